"""Which containers may be preempted for a waiting one, and in which order."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from heapq import heapify, heappop, heapreplace
from math import inf

from yarnkube.core import ordering, user_limits
from yarnkube.core.applications import Application, Ask, Container, Rank, Reservation
from yarnkube.core.books import Books
from yarnkube.core.config import Policy
from yarnkube.core.fair_shares import Entitlements
from yarnkube.core.fits import Fit
from yarnkube.core.nodes import Node
from yarnkube.core.partitions import Partition
from yarnkube.core.queues import Share, User
from yarnkube.core.resources import NOTHING, Resources, Tally


@dataclass(frozen=True, slots=True)
class Budget:
    """A group of containers, and how many of them may be disrupted."""

    key: str
    allowed: int


Budgets = Callable[[Container], Iterable[Budget]]
Holder = Node | Share | User | Application
Holdings = dict[Share, dict[Ask, list[Container]]]


@dataclass(frozen=True, slots=True)
class Reach:
    """Whose containers a claim may take. Borrowers yield to any labelled work."""

    queues: bool = False  # Those of other queues that are over their share.
    masters: bool = False
    own_leaf: bool = False
    past_budgets: bool = False


@dataclass(frozen=True, slots=True)
class Claim:
    ask: Ask
    share: Share
    size: Resources
    reach: Reach


def served(share: Share, amount: Resources, level: Resources, policy: Policy) -> float:
    """The fraction of `level` that `amount` is, by the measure of the share's queue."""
    calculator = ordering.calculator(share.queue, policy)
    return calculator.ratio(amount, level) if calculator.ratio(level, share.partition.total) else inf


def is_protected(share: Share) -> bool:
    return bool(share.queue.inherited(lambda config: config.disable_preemption))


def is_over(share: Share, amount: Resources, entitlements: Entitlements, policy: Policy) -> bool:
    """Whether a leaf that holds `amount` is far enough over its share for others to take from it."""
    margin = 0 if share.queue.shares_fairly else policy.preemption.max_ignored_over_capacity
    return bool(amount) and served(share, amount, entitlements[share], policy) > 1 + margin and not is_protected(share)


class Victims:
    """One round's view of a partition, as it will be once the containers that are stopping or doomed have gone."""

    def __init__(self, books: Books, partition: Partition, budgets: Budgets, held: Iterable[Reservation]) -> None:
        self._books = books
        self._policy = books.policy
        self._budgets = budgets
        self._entitlements = Entitlements()
        self._is_protected = cache(is_protected)
        self._ask_order = cache(self._order_of_ask)
        self._user_limit = cache(lambda share: user_limits.UserLimit(share, books.policy))
        self._donor_orders: dict[Share, Rank] = {}  # Like the next, until a container of the share is counted.
        self._affordable: dict[Share, dict[Resources, bool]] = defaultdict(dict)
        self._leaving: dict[Holder, Tally] = defaultdict(Tally)
        self._leaving_count: Counter[Node | str] = Counter()
        self._gone: set[Container] = set()
        self.taken: dict[Container, None] = {}  # Through this view, in order.
        self.promised: dict[User | Application, Tally] = defaultdict(Tally)  # The room that preemption holds for each.
        self.budgets_bind = False
        self._fits: set[Fit] = set()  # Of those that room is held for.
        for node in partition.nodes:
            for container in node.containers:
                if container.stopping or container.doomed_for:
                    self._count(container, 1)
        self.vacated = [node for node in self._leaving if isinstance(node, Node)]
        for reservation in held:
            if reservation.preempts and reservation.share.partition is partition:
                self.promise(reservation, 1)
        leaves = (queue.share(partition) for queue in books.tree.by_path.values() if queue.applications)
        self._over = {share for share in leaves if is_over(share, self.left(share), self._entitlements, self._policy)}

    def left(self, share: Share) -> Resources:
        return share.used - self._leaving[share]

    def promise(self, reservation: Reservation, sign: int) -> None:
        app = reservation.ask.app
        self.promised[app].add(reservation.size, sign)
        self.promised[app.user].add(reservation.size, sign)
        self._fits.update(pool.fit for pool in reservation.ask.pools[:1] if pool.fit)

    def take(self, container: Container) -> None:
        self.taken[container] = None
        self._count(container, 1)

    def spare(self, containers: Iterable[Container]) -> None:
        for container in containers:
            self.taken.pop(container, None)
            self._count(container, -1)

    # Finding candidates.

    def holdings(self, nodes: Iterable[Node]) -> Holdings:
        holdings: Holdings = defaultdict(lambda: defaultdict(list))
        for node in nodes:
            for container in node.containers:
                holdings[container.share][container.ask].append(container)
        return holdings

    def most_room(self, node: Node) -> Resources:
        """A bound on the room that other queues and borrowers could give up on a node."""
        room = Tally()
        room.add(node.free + node.held)
        for container in node.containers:
            if container.borrowed or container.share in self._over or container in self._gone:
                room.add(container.size)
        return room

    def candidates(self, claim: Claim, holdings: Holdings) -> Iterator[Container]:
        """Of the last kind that the claim reaches, each from the queue that is furthest over its share by then."""
        reach = claim.reach
        donors = [claim.share] if reach.own_leaf else [s for s in holdings if s in self._over or not reach.queues]
        lines = {share: self._line(claim, holdings.get(share, {})) for share in donors}
        heap = [(self._donor_order(share), share) for share in donors]
        heapify(heap)
        while heap:
            known, share = heap[0]
            if (order := self._donor_order(share)) != known:
                heapreplace(heap, (order, share))
            elif container := next(lines[share], None):
                yield container
            else:
                heappop(heap)

    def on(self, node: Node, claim: Claim) -> list[Container]:
        """A node's containers that the claim reaches, in the order in which to take them."""

        def order(container: Container) -> Rank:
            kind = not container.borrowed, container.share is claim.share, container.ask.is_master
            return *kind, *self._donor_order(container.share), *self._ask_order(container.ask), -container.serial

        reach = claim.reach
        shares = {*(self._over if reach.queues else ()), *([claim.share] if reach.own_leaf else ())}
        reached = (c for c in node.containers if (c.borrowed or c.share in shares) and c not in self._gone)
        return sorted((container for container in reached if self._yields(container, claim)), key=order)

    # Taking them.

    def has_room(self, node: Node, size: Resources) -> bool:
        return node.slots + self._leaving_count[node] > 0 and size.within(node.free + self._leaving[node])

    def blocker(self, claim: Claim) -> Share | None:
        """The share whose maximum would still keep the claimant out."""
        full = (s for s in claim.share.lineage if s.ceiling and s.over_ceiling(claim.size, self._leaving[s]))
        return next(full, None)

    def make_room(self, claim: Claim, node: Node, candidates: Iterable[Container]) -> list[Container] | None:
        """Take candidates until the claimant would fit on the node. If it never would, take none."""
        chosen: list[Container] = []
        for container in candidates:
            if self.has_room(node, claim.size):
                break
            free = node.free + self._leaving[node]
            helps = node.slots + self._leaving_count[node] <= 0 or any(
                amount > free[name] and container.size[name] for name, amount in claim.size.items()
            )
            if container.node is node and helps and self.may_take(container, claim):
                self.take(container)
                chosen.append(container)
        return self._all_or_none(chosen, self.has_room(node, claim.size))

    def make_headroom(self, claim: Claim, candidates: Iterable[Container]) -> list[Container] | None:
        """Likewise, until it would fit under every maximum."""
        chosen: list[Container] = []
        blocker = self.blocker(claim)
        for container in candidates if blocker else ():
            if blocker in container.share.lineage and not container.borrowed and self.may_take(container, claim):
                self.take(container)
                chosen.append(container)
                if (blocker := self.blocker(claim)) is None:
                    break
        return self._all_or_none(chosen, blocker is None)

    def covers(self, held: Reservation) -> bool:
        """Whether there will be room, and headroom, for all that is held beside this reservation and for itself."""
        node, size = held.node, held.size
        return (
            node.slots + self._leaving_count[node] >= 0
            and size.within(node.free + self._leaving[node] + size)
            and not any(s.ceiling and s.over_ceiling(size, self._leaving[s] + size) for s in held.share.lineage)
        )

    def keeps_rules(self, held: Reservation) -> bool:
        """Whether its container's rules would still admit the node, once those that are leaving have gone."""
        if not (held.ask.pools and (fit := held.ask.pools[0].fit)):
            return True
        self._books.hold(held, -1)
        with self._books.neighbourhood.without([container for container in self._gone if fit.leans_on(container)]):
            objection = fit.objection(held.node)
        self._books.hold(held)
        return not objection

    def without_needless(self, chosen: list[Container], enough_without: Callable[[Container], bool]) -> list[Container]:
        """Spare those whose room the others make up for. A master's containers go with it in any case."""
        needed: list[Container] = []
        beheaded: set[Application] = set()
        for container in reversed(chosen):
            self.spare([container])
            if container.ask.app in beheaded or not enough_without(container):
                self.take(container)
                needed.append(container)
                if container.ask.is_master:
                    beheaded.add(container.ask.app)
        return needed[::-1]

    def _all_or_none(self, chosen: list[Container], enough: bool) -> list[Container] | None:
        if enough:
            return chosen
        self.spare(chosen)
        return None

    # The rules.

    def may_take(self, container: Container, claim: Claim) -> bool:
        if container in self._gone or not self._yields(container, claim):
            return False
        if container in self._books.neighbourhood.counted and self._is_leaned_on(container, claim):
            return False
        # The end of a master ends its application's other containers, so they must be accounted for first.
        if container.ask.is_master and any(self._dependants(container)):
            return False
        if claim.reach.past_budgets:
            return True
        breaks = any(self._leaving_count[budget.key] >= budget.allowed for budget in self._budgets(container))
        self.budgets_bind |= breaks
        return not breaks

    def _is_leaned_on(self, container: Container, claim: Claim) -> bool:
        """Whether a claimant's affinity or spread counts on it."""
        return any(fit and fit.leans_on(container) for fit in (*self._fits, *(pool.fit for pool in claim.ask.pools)))

    def _yields(self, container: Container, claim: Claim) -> bool:
        """Whether fairness allows it."""
        reach, ask = claim.reach, container.ask
        if container.borrowed:
            return True
        if self._is_protected(container.share):
            return False
        if container.share is claim.share:
            return reach.own_leaf and not ask.is_master and self._outranks(claim, container)
        # No queue on the victim's side of the tree may fall below what it is owed. So preemption settles.
        return (reach.masters if ask.is_master else reach.queues) and all(
            self._affords(above, container.size)
            for above in container.share.lineage
            if above not in claim.share.lineage
        )

    def _affords(self, share: Share, size: Resources) -> bool:
        known = self._affordable[share]
        if size not in known:
            known[size] = served(share, self.left(share) - size, self._entitlements[share], self._policy) >= 1
        return known[size]

    def _outranks(self, claim: Claim, container: Container) -> bool:
        """Inside a leaf: whether the claimant would still be the more deserving after the exchange."""
        mine, theirs, total = claim.ask.app, container.ask.app, self._books.topology.total
        if mine is theirs:
            return False
        if mine.queue.ordering.is_fair:
            after = ordering.of_application(mine, total, mine.used + self.promised[mine] + claim.size)
            left = ordering.of_application(theirs, total, theirs.used - self._leaving[theirs] - container.size)
            return after[0] <= left[0]
        if mine.user is theirs.user or (self._policy.preemption.priority_first and mine.priority != theirs.priority):
            return self._ask_order(claim.ask)[0] > self._ask_order(container.ask)[0]
        limit, going = self._user_limit(claim.share), self._leaving[theirs.user] + container.size
        return limit.allows(mine.user, self.promised[mine.user] + claim.size) and not limit.allows(
            theirs.user, NOTHING - going
        )

    def _dependants(self, master: Container) -> Iterator[Container]:
        others = (c for ask in master.ask.app.asks if ask is not master.ask for c in ask.live.values())
        return (container for container in others if not container.stopping and container not in self.taken)

    def _line(self, claim: Claim, holdings: dict[Ask, list[Container]]) -> Iterator[Container]:
        """One queue's candidates: the application that is served last first, and of it the newest container."""
        borrowed = not (claim.reach.queues or claim.reach.own_leaf)
        masters = claim.reach.masters
        asks = (ask for ask, held in holdings.items() if held[0].borrowed == borrowed and ask.is_master == masters)
        for ask in sorted(asks, key=self._ask_order):
            held = holdings[ask]
            if not self._yields(held[-1], claim):
                continue
            held.sort(key=lambda container: -container.serial)
            for container in held:
                if container not in self._gone and all(c.node is container.node for c in self._doomed_with(container)):
                    yield container
                    if container in self._gone and not self._yields(container, claim):
                        break

    def _doomed_with(self, container: Container) -> Iterable[Container]:
        return self._dependants(container) if container.ask.is_master else ()

    def _donor_order(self, share: Share) -> Rank:
        if share not in self._donor_orders:
            left = self.left(share)
            excess = served(share, left, self._entitlements[share], self._policy)
            self._donor_orders[share] = -excess, -left.memory - share.borrowed.memory, -share.queue.order
        return self._donor_orders[share]

    def _order_of_ask(self, ask: Ask) -> Rank:
        return *(-part for part in ordering.of_application(ask.app, self._books.topology.total)), -ask.order

    def _count(self, container: Container, sign: int) -> None:
        app, node = container.ask.app, container.node
        holders: list[Holder] = [node, app] if container.borrowed else [node, app, app.user, *container.share.lineage]
        for holder in holders:
            self._leaving[holder].add(container.size, sign)
        self._leaving_count[node] += sign
        for share in container.share.lineage:
            self._donor_orders.pop(share, None)
            self._affordable.pop(share, None)
        if not container.stopping:  # A budget has already noticed those.
            for budget in self._budgets(container):
                self._leaving_count[budget.key] += sign
        if sign > 0:
            self._gone.add(container)
        else:
            self._gone.remove(container)
