"""One pass: hand out the room there is, one container at a time, each to whoever deserves it most by then.

Each queue's turn is a generator that yields after every grant, so that its parent can choose again.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from heapq import heapify, heappop, heappush, heapreplace

from yarnkube.core import delays, gangs, master_limits, ordering, user_limits
from yarnkube.core.applications import Action, Ask, Container, Decision, Locality, Rank
from yarnkube.core.books import Books
from yarnkube.core.demand import Lane
from yarnkube.core.holdouts import Holdouts
from yarnkube.core.matching import Matching
from yarnkube.core.nodes import Node
from yarnkube.core.pools import Pool
from yarnkube.core.queues import Queue, Share
from yarnkube.core.reservations import Reservations

GUARDED = 8  # How many of the first asks that a pass has to skip it guards against starving.


class Pass:
    def __init__(self, books: Books, reservations: Reservations, holdouts: Holdouts) -> None:
        self._books = books
        self._reservations = reservations
        self._holdouts = holdouts
        self._number = 0  # Each partition is served under a number of its own.
        self._now = books.timers.now
        self._granted = 0
        self._fair_limits = master_limits.FairLimits()
        self._matchings: dict[Pool, Matching] = {}
        self._declined: dict[Ask, int] = {}  # In how many of its pools.
        self._turned_away: list[Ask] = []  # Invited, but over the user limit.
        self._skipped: list[tuple[Ask, Share | None]] = []  # Each with the share whose maximum stopped it, if any.

    def run(self, limit: int) -> bool:
        """Return whether it ran to its end, rather than to the limit on grants."""
        books, pools = self._books, self._books.demand.pools
        for pool in pools.in_use.values():
            pool.count_offers(self._now)
        self._holdouts.review()
        self._start(self._reservations.redeem())
        books.unsettled = False
        roomier, books.demand.roomier = books.demand.roomier, set()
        finished = self._serve_partitions(roomier, limit)
        self._reservations.drop_unwanted()
        for pool in pools.in_use.values():
            pool.refresh()
        if finished:
            self._holdouts.park(self._declined)
        else:
            books.demand.roomier |= roomier
        return finished

    def _serve_partitions(self, roomier: set[Node], limit: int) -> bool:
        demand, pools = self._books.demand, self._books.demand.pools
        for borrowing in (False, True):
            for partition in self._books.topology.partitions.values():
                if borrowing and not partition.is_lent:
                    continue
                root, invited = self._books.tree.root.share(partition), demand.invited(roomier, partition, borrowing)
                if not ((root.wanting[borrowing] or invited) and pools.have_room(partition)):
                    continue
                self._books.unsettled |= borrowing and bool(invited)  # They have missed their own partition's turn.
                self._books.passes += 1
                self._number, self._skipped, self._turned_away = self._books.passes, [], []
                for pool in self._serve(root, borrowing, invited):
                    if self._granted >= limit:
                        return False
                    if not pool.refresh() and not pools.have_room(partition):
                        break
                else:
                    demand.wake(self._turned_away)  # Room is left, which they may have once their limit rises.
        return True

    def _serve(self, share: Share, borrowing: bool, invited: Sequence[Ask]) -> Iterator[Pool]:
        """A parent has lanes of its own only while it drains the applications that it had as a leaf."""
        if share.queue.children:
            guests = _by_next_share(share, invited)
            invited = guests.pop(share, ())
        elif not borrowing and share.is_idle and self._are_limited(invited, share):
            self._turned_away += invited
            share.limits_a_user = True
            return
        self._books.demand.wake(invited)
        if share.lanes[borrowing]:
            yield from self._serve_lanes(share, borrowing)
        if not share.queue.children:
            return
        children = share.wanting[borrowing].keys() | guests.keys()
        rank = ordering.among_children(share, self._books.policy, borrowing)
        heap = [(rank(child), child.queue.order, child) for child in children]
        heapify(heap)
        turns: dict[Share, Iterator[Pool]] = {}
        while heap:
            _, order, child = heap[0]
            if child not in turns:
                turns[child] = self._serve(child, borrowing, guests.get(child, ()))
            if pool := next(turns[child], None):
                heapreplace(heap, (rank(child), order, child))
                yield pool
            else:
                heappop(heap)

    def _are_limited(self, asks: Sequence[Ask], share: Share) -> bool:
        limit = self._books.user_limit(share)
        return limit is not None and not any(limit.allows(ask.app.user) for ask in asks)

    def _serve_lanes(self, share: Share, borrowing: bool) -> Iterator[Pool]:
        limits_users = not borrowing and user_limits.terms(share, self._books.policy).apply
        user_limit = None  # It only rises while the same users want more, so one that is not current may say yes.
        heap: list[tuple[Rank, int, Lane]] = []
        over_limit: list[tuple[Rank, int, Lane]] = []
        for number, lane in enumerate(share.lanes[borrowing].values()):
            lane.cursor = 0
            heap.append((lane.asks[0].rank, number, lane))
        heapify(heap)
        if not borrowing:
            share.limits_a_user = False
        while heap:
            rank, number, lane = heap[0]
            if (ask := lane.head(self._number)) is None:
                heappop(heap)
            elif ask.rank != rank:
                heapreplace(heap, (ask.rank, number, lane))
            elif self._fair_limits.obstacle(ask):
                ask.declined_in = self._number
            elif limits_users and not (user_limit and user_limit.allows(lane.user)):
                if user_limit and user_limit.is_current:
                    over_limit.append(heappop(heap))
                else:
                    user_limit = self._books.user_limit(share)
            elif (blocker := None if borrowing else share.blocker(lane.pool.size)) or not lane.pool.refresh():
                heappop(heap)
                self._skip(ask, lane, blocker)
            elif self._offer(ask, lane):
                user_limit = user_limit if ask.waiting else None
                while over_limit:
                    heappush(heap, over_limit.pop())
                yield lane.pool
        if not borrowing:
            share.limits_a_user = bool(over_limit)
            if _is_stuck(share, {lane for _, _, lane in over_limit}):
                share.rest()

    def _offer(self, ask: Ask, lane: Lane) -> bool:
        """Grant a container from the lane's pool, which has room; or else note that the ask declined."""
        books, pool = self._books, lane.pool
        if gangs.waits(ask):
            return self._offer_gang(ask, lane)
        wishes = books.demand.wishes(ask)
        choice = wishes.on_its_host(pool, self._number)
        if not choice and wishes.on_host and pool in self._matchings:
            choice = self._matchings[pool].make_room(wishes)
        choice = choice or wishes.elsewhere(pool, Locality.NODE_LOCAL) or self._holdouts.further(ask, wishes, pool)
        if not choice:
            self._decline(ask)
            if not ask.relax_locality:
                self._skip(ask, lane, None)
            return False
        want, node = choice
        if self._skipped and self._held_for_another(lane, node):
            return False
        container = books.grant(ask, want, node)
        if container.locality is Locality.NODE_LOCAL and not (pool.fit or container in books.neighbourhood.counted):
            if pool not in self._matchings:
                self._matchings[pool] = Matching(pool)
            self._matchings[pool].add(container, wishes)
        self._start([container])
        return True

    def _decline(self, ask: Ask) -> None:
        delays.start_waiting(ask, self._now)
        ask.declined_in = self._number
        self._declined[ask] = self._declined.get(ask, 0) + 1

    def _offer_gang(self, ask: Ask, lane: Lane) -> bool:
        tried = ask.app.holds_room and not lane.borrowing  # When reservations were redeemed.
        granted = [] if tried else self._reservations.start_gang(ask.app, lane.borrowing)
        self._start(granted)
        if granted:
            self._books.unsettled = True  # The rest of its containers may have missed their turn in this pass.
        else:
            for member in gangs.members(ask.app):
                member.declined_in = self._number
            self._skip(ask, lane, None)
        return bool(granted)

    def _skip(self, ask: Ask, lane: Lane, blocker: Share | None) -> None:
        """Only an ask that could ever run is worth guarding."""
        if len(self._skipped) >= GUARDED or lane.borrowing or ask.app.holds_room:
            return
        lane.pool.refresh()
        if lane.pool.eligible and lane.share.could_hold(lane.pool.size):
            self._skipped.append((ask, blocker))

    def _held_for_another(self, lane: Lane, node: Node) -> bool:
        """Before room goes to later work, let an ask that has been overtaken for too long reserve it."""
        for skipped in self._skipped:
            ask, blocker = skipped
            if not ask.pools or (ask.pools[0] is lane.pool and not ask.app.gang):
                continue
            if blocker:
                competes = blocker in lane.share.lineage
            else:
                competes = node in ask.pools[0].eligible and self._books.demand.wishes(ask).wanting(node) is not None
            if competes and self._reservations.overtaken(ask, node):
                self._skipped.remove(skipped)
                return True
        return False

    def _start(self, containers: list[Container]) -> None:
        for container in containers:
            self._granted += 1
            affected = *container.ask.app.queue.shares.values(), *container.share.lineage
            if any(share.limits_a_user for share in affected):
                self._books.unsettled = True  # With this user's demand met, the others' limit may have risen.
            container.ask.overtaken_since = None
            self._books.decisions.append(Decision(Action.START, container))
            self._books.changed[container.ask.app] = None


def _by_next_share(share: Share, asks: Sequence[Ask]) -> dict[Share, list[Ask]]:
    """Asks at or below a share, by the child that leads to each; its own come under itself."""
    groups: dict[Queue, list[Ask]] = defaultdict(list)
    queue, step = share.queue, -len(share.lineage) - 1
    for ask in asks:
        leaf = ask.app.queue
        groups[leaf if leaf is queue else leaf.lineage[step]].append(ask)
    return {below.share(share.partition): group for below, group in groups.items()}


def _is_stuck(share: Share, over_user_limit: set[Lane]) -> bool:
    """Whether each of a leaf's lanes is over the user limit or the leaf's own maximum, or suits no node."""
    for lane in share.lanes[False].values():
        pool = lane.pool
        if lane not in over_user_limit and not share.over_ceiling(pool.size) and (pool.refresh() or pool.eligible):
            return False
    return not share.queue.children
