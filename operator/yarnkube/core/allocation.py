"""One pass: hand out the room there is, one container at a time, each to whoever deserves it most by then.

Each queue's turn is a generator that yields after every grant, so that its parent can choose again.
"""

from collections.abc import Iterator
from functools import partial
from heapq import heapify, heappop, heappush, heapreplace

from yarnkube.core import delays, gangs, master_limits, ordering, user_limits
from yarnkube.core.applications import Action, Ask, Container, Decision, Locality, Rank, Want
from yarnkube.core.books import Books
from yarnkube.core.demand import Lane
from yarnkube.core.locality import Choice, Wishes
from yarnkube.core.matching import Matching
from yarnkube.core.nodes import Node
from yarnkube.core.pools import Pool
from yarnkube.core.queues import Queue, Share
from yarnkube.core.reservations import Reservations

GUARDED = 8  # How many of the first asks that a pass has to skip it guards against starving.


class Pass:
    def __init__(self, books: Books, reservations: Reservations) -> None:
        self._books = books
        self._reservations = reservations
        self._number = 0  # Each partition is served under a number of its own.
        self._now = books.timers.now
        self._granted = 0
        self._fair_limits = master_limits.FairLimits()
        self._matchings: dict[Pool, Matching] = {}
        self._declined: dict[Ask, int] = {}  # In how many of its pools.
        self._limited: set[Queue] = set()  # Leaves whose turn in a partition ended with a user over the limit.
        self._skipped: list[tuple[Ask, Share | None]] = []  # Each with the share whose maximum stopped it, if any.

    def run(self, limit: int) -> bool:
        """Return whether it ran to its end, rather than to the limit on grants."""
        books, pools = self._books, self._books.demand.pools
        for pool in pools.in_use.values():
            pool.count_offers(self._now)
        self._start(self._reservations.redeem())
        books.unsettled = False
        finished = self._serve_partitions(limit)
        self._reservations.drop_unwanted()
        for pool in pools.in_use.values():
            pool.refresh()
        if finished:
            self._park()
        return finished

    def _serve_partitions(self, limit: int) -> bool:
        pools = self._books.demand.pools
        for borrowing in (False, True):
            for partition in self._books.topology.partitions.values():
                root = self._books.tree.root.share(partition)
                if not (root.wanting[borrowing] and pools.have_room(partition)):
                    continue
                self._books.passes += 1
                self._number, self._skipped = self._books.passes, []
                for pool in self._serve(root, borrowing):
                    if self._granted >= limit:
                        return False
                    if not pool.refresh() and not pools.have_room(partition):
                        break
        return True

    def _serve(self, share: Share, borrowing: bool) -> Iterator[Pool]:
        """A parent has lanes of its own only while it drains the applications that it had as a leaf."""
        if share.lanes[borrowing]:
            yield from self._serve_lanes(share, borrowing)
        if not share.wanting[borrowing]:
            return
        rank = ordering.among_children(share, self._books.policy, borrowing)
        children = (child for child in share.wanting[borrowing] if borrowing or not _is_at_maximum(child))
        heap = [(rank(child), child.queue.order, child) for child in children]
        heapify(heap)
        turns: dict[Share, Iterator[Pool]] = {}
        while heap:
            _, order, child = heap[0]
            if child not in turns:
                turns[child] = self._serve(child, borrowing)
            if pool := next(turns[child], None):
                heapreplace(heap, (rank(child), order, child))
                yield pool
            else:
                heappop(heap)

    def _serve_lanes(self, share: Share, borrowing: bool) -> Iterator[Pool]:
        policy = self._books.policy
        limits_users = not borrowing and user_limits.terms(share, policy).apply
        user_limit = None  # It only rises while the same users want more, so one that is not current may say yes.
        heap: list[tuple[Rank, int, Lane]] = []
        over_limit: list[tuple[Rank, int, Lane]] = []
        for number, lane in enumerate(share.lanes[borrowing].values()):
            lane.cursor = 0
            heap.append((lane.asks[0].rank, number, lane))
        heapify(heap)
        while heap:
            rank, number, lane = heap[0]
            if (ask := lane.head(self._number)) is None:
                heappop(heap)
            elif ask.rank != rank:
                heapreplace(heap, (ask.rank, number, lane))
            elif self._fair_limits.obstacle(ask):
                ask.declined_in = self._number
            elif ask.delayed_since and self._holds_out(ask, lane.pool):
                self._decline(ask)
            elif limits_users and not (user_limit and user_limit.allows(lane.user)):
                if user_limit and user_limit.is_current:
                    over_limit.append(heappop(heap))
                else:
                    user_limit = user_limits.present(share, policy)
            elif (blocker := None if borrowing else share.blocker(lane.pool.size)) or not lane.pool.refresh():
                heappop(heap)
                self._skip(ask, lane, blocker)
            elif self._offer(ask, lane):
                user_limit = user_limit if ask.waiting else None
                while over_limit:
                    heappush(heap, over_limit.pop())
                yield lane.pool
        if over_limit:
            self._limited.add(share.queue)

    def _offer(self, ask: Ask, lane: Lane) -> bool:
        """Grant a container from the lane's pool, which has room; or else note that the ask declined."""
        books, pool = self._books, lane.pool
        if gangs.waits(ask):
            return self._offer_gang(ask, lane)
        wishes = books.demand.wishes(ask)
        choice = wishes.on_its_host(pool, self._number)
        if not choice and wishes.on_host and pool in self._matchings:
            choice = self._matchings[pool].make_room(wishes)
        choice = choice or wishes.elsewhere(pool, Locality.NODE_LOCAL) or self._further(ask, wishes, pool)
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

    def _holds_out(self, ask: Ask, pool: Pool) -> bool:
        """Whether it is sure to decline. On a full cluster most do, and this spares working out their limits."""
        return (
            ask.relax_locality
            and not ask.app.gang
            and pool not in self._matchings
            and pool.refresh()
            and self._books.demand.wishes(ask).finds_no_host(pool)
            and self._most_patience(ask)[0] is Locality.NODE_LOCAL
        )

    def _further(self, ask: Ask, wishes: Wishes, pool: Pool) -> Choice | None:
        """Away from its hosts, if the delay allows. Those that would wait longest leave first."""
        leavers = self._leavers(ask)
        for ahead, want in leavers:
            if self._patience(ask, ahead)[0] is Locality.NODE_LOCAL:
                break
            if node := wishes.in_its_rack(want, pool):
                return want, node
        if (level := self._patience(ask)[0]) is not Locality.NODE_LOCAL and (choice := wishes.elsewhere(pool, level)):
            return choice
        if leavers and self._most_patience(ask)[0] is Locality.OFF_SWITCH and (node := pool.any_node(wishes.allows)):
            return leavers[0][1], node
        return None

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
            if container.ask.app.queue in self._limited:
                self._books.unsettled = True  # With this user's demand met, the others' limit may have risen.
            container.ask.overtaken_since = None
            self._books.decisions.append(Decision(Action.START, container))
            self._books.changed[container.ask.app] = None

    def _leavers(self, ask: Ask) -> list[tuple[float, Want]]:
        weighs_waits = self._books.policy.delays.by_task_times and ask.relax_locality and ask.app.queue.task_seconds
        return self._books.demand.wishes(ask).worst_off() if weighs_waits else []

    def _patience(self, ask: Ask, ahead: float = 0) -> tuple[Locality, float | None]:
        return delays.patience(ask, self._books.policy.delays, self._books.topology.size, self._now, ahead)

    def _most_patience(self, ask: Ask) -> tuple[Locality, float | None]:
        """That of the container which is first to leave."""
        leavers = self._leavers(ask)
        return self._patience(ask, leavers[0][0] if leavers else 0)

    def _park(self) -> None:
        """An ask that declined is offered room again when its patience runs out, or a place that it wants is free."""
        books = self._books
        for ask, declined in self._declined.items():
            if not ask.lanes:
                continue
            delays.start_waiting(ask, self._now)  # A node-local grant in another partition may have ended the wait.
            level, seconds = self._most_patience(ask)
            if declined == len(ask.pools):
                books.demand.park(ask, level)
            if not ask.alarm_set and seconds is not None:
                ask.alarm_set = True
                books.timers.after(seconds, partial(_wake, books, ask))


def _is_at_maximum(share: Share) -> bool:
    """Whether a leaf's own maximum stops all its work. That is common, and this spares setting up its turn."""
    if not share.ceiling or share.wanting[False]:
        return False
    return all(share.over_ceiling(pool.size) for pool, _ in share.lanes[False])


def _wake(books: Books, ask: Ask) -> None:
    ask.alarm_set = False
    books.demand.wake([ask])
    books.unsettled = True
