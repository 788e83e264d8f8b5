"""Which containers may be preempted for a waiting one, and the cheapest set of them that lets it start."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from yarnkube.core import ordering, user_limits
from yarnkube.core.applications import Application, Ask, Container, Rank
from yarnkube.core.books import Books
from yarnkube.core.fair_shares import Entitlements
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
Cost = tuple[int, int, int, int, int]


class Victims:
    """One round's view of a partition, as it will be once the containers that are stopping or doomed have gone."""

    def __init__(self, books: Books, partition: Partition, budgets: Budgets) -> None:
        self._books = books
        self._policy = books.policy
        self._partition = partition
        self._budgets = budgets
        self.entitlements = Entitlements()
        self._leaving: dict[Node | Share | User | Application, Tally] = defaultdict(Tally)
        self._leaving_count: Counter[Node | str] = Counter()
        self._staying: dict[Share, list[Container]] = defaultdict(list)
        self.borrowed: list[Container] = []
        for node in partition.nodes:
            for container in node.containers:
                if container.stopping or container.doomed_for:
                    self.count(container, 1)
                else:
                    (self.borrowed if container.borrowed else self._staying[container.share]).append(container)
        margin = 1 + self._policy.preemption.max_ignored_over_capacity
        self._over = {
            share
            for share in self._staying
            if not share.queue.inherited(lambda config: config.disable_preemption)
            and self.served(share, self.entitlements[share]) > (1 if share.queue.shares_fairly else margin)
        }

    def served(self, share: Share, level: Resources, held: Resources = NOTHING) -> float:
        """The fraction of `level` that a share will have."""
        calculator = ordering.calculator(share.queue, self._policy)
        if not calculator.ratio(level, self._partition.total):
            return float("inf")
        return calculator.ratio(share.used + held - self._leaving[share], level)

    def candidates(self, share: Share, starved: bool, inside: bool) -> list[Container]:
        """Borrowers yield to any labelled work; other queues to a starved one; a leaf's own to their betters."""
        shares = [other for other in self._staying if other in self._over and other is not share] if starved else []
        shares += [share] if inside else []
        return [*self.borrowed, *(container for other in shares for container in self._staying.get(other, ()))]

    def plan(self, ask: Ask, node: Node, here: list[Container], anywhere: list[Container]) -> list[Container] | None:
        """The victims that make room on `node` and headroom in the queues, none of them needless."""
        size, share = ask.pools[0].size, ask.app.queue.share(self._partition)
        chosen: list[Container] = []

        def has_room() -> bool:
            return node.slots + self._leaving_count[node] > 0 and size.within(node.free + self._leaving[node])

        def full() -> Share | None:
            return next((above for above in share.lineage if above.over_ceiling(size, self._leaving[above])), None)

        def take(container: Container) -> None:
            if not container.doomed_for and container not in chosen and self._may_take(container, ask, share):
                chosen.append(container)
                self.count(container, 1)

        for container in here:
            if not has_room():
                take(container)
        for container in anywhere if has_room() else ():
            if (blocker := full()) is None:
                break
            if blocker in container.share.lineage and not container.borrowed:
                take(container)
        enough = has_room() and full() is None
        for container in reversed(chosen[:] if enough else ()):
            self.count(container, -1)
            if has_room() and full() is None:
                chosen.remove(container)
            else:
                self.count(container, 1)
        for container in chosen:
            self.count(container, -1)
        return chosen if enough else None

    def order(self, container: Container) -> Rank:
        """Borrowers first and masters last; then the application that is served last, and its newest container."""
        ask = container.ask
        app_rank = (*ordering.of_application(ask.app, self._books.topology.total), 0)[:3]
        protected = self._breaks_budget([container])
        return protected, not container.borrowed, ask.is_master, *(-part for part in app_rank), -container.serial

    def cost(self, victims: list[Container]) -> Cost:
        return (
            self._breaks_budget(victims),
            sum(victim.ask.is_master for victim in victims),
            sum(not victim.borrowed for victim in victims),
            len(victims),
            -min((victim.serial for victim in victims), default=0),
        )

    def count(self, container: Container, sign: int) -> None:
        """Treat a container as leaving, or as staying again."""
        app = container.ask.app
        holders = (
            (container.node, app) if container.borrowed else (container.node, app, app.user, *container.share.lineage)
        )
        for holder in holders:
            self._leaving[holder].add(container.size, sign)
        self._leaving_count[container.node] += sign
        if not container.stopping:  # A budget has already noticed those.
            for budget in self._budgets(container):
                self._leaving_count[budget.key] += sign

    def _breaks_budget(self, victims: list[Container]) -> int:
        taken = Counter(budget for victim in victims for budget in self._budgets(victim))
        return sum(count + self._leaving_count[budget.key] > budget.allowed for budget, count in taken.items())

    def _may_take(self, container: Container, ask: Ask, share: Share) -> bool:
        if container.ask.app is ask.app:
            return container.borrowed
        if container.borrowed:
            return True
        if container.share is share:
            return not container.ask.is_master and self._outranks(ask, container, share)
        # No queue on the victim's side of the tree may fall below what it is owed. So preemption settles.
        return all(
            self.served(above, self.entitlements[above], NOTHING - container.size) >= 1
            for above in container.share.lineage
            if above not in share.lineage
        )

    def _outranks(self, ask: Ask, container: Container, share: Share) -> bool:
        """Inside a leaf: whether the claimant would still be the more deserving after the exchange."""
        mine, theirs, total = ask.app, container.ask.app, self._books.topology.total
        coming = ask.pools[0].size + _held(mine)
        if share.queue.ordering.is_fair:
            left = theirs.used - self._leaving[theirs] - container.size
            after = ordering.of_application(mine, total, mine.used + coming)
            return after[0] <= ordering.of_application(theirs, total, left)[0]
        if mine.user is theirs.user or (self._policy.preemption.priority_first and mine.priority != theirs.priority):
            return mine.priority > theirs.priority
        limit = user_limits.UserLimit(share, self._policy)
        going = self._leaving[theirs.user] + container.size
        return limit.allows(mine.user, coming) and not limit.allows(theirs.user, NOTHING - going)


def _held(app: Application) -> Resources:
    return sum((reservation.size for reservation in app.reservations), NOTHING)
