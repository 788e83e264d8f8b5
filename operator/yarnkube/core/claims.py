"""A round of preemption in one partition: who may claim room, and how much."""

from collections.abc import Callable, Iterator
from heapq import heapify, heappop, heapreplace

from yarnkube.core import delays, gangs, master_limits
from yarnkube.core.applications import Ask, Locality, Reservation
from yarnkube.core.books import Books
from yarnkube.core.clearings import Search, steps
from yarnkube.core.fair_shares import Entitlements
from yarnkube.core.partitions import Partition
from yarnkube.core.pools import Pool
from yarnkube.core.queues import Share, User
from yarnkube.core.reservations import Reservations
from yarnkube.core.resources import NOTHING, Resources, Tally
from yarnkube.core.victims import Victims, is_over, is_protected, served

DEFAULT_FAIR_THRESHOLD = 0.5
INTRA_QUEUE_THRESHOLD = 0.5  # Of its guarantee, that a leaf must use before its applications preempt each other.
MOST_VICTIMS = 1000  # A round holds up scheduling, and the API server could not stop many more pods before the next.


class Starvation:
    """How much each leaf may claim from others: its guarantee or, if fair, what it has lacked for long enough."""

    def __init__(self, books: Books) -> None:
        self._books = books
        self._since: dict[tuple[Share, str], float] = {}

    def review(self, waiting: list[Share]) -> dict[Share, Resources]:
        """What is owed to those of the leaves that have less. One that is left out starts its time-outs afresh."""
        before, self._since = self._since, {}
        entitlements, policy, now = Entitlements(), self._books.policy, self._books.timers.now
        starved: dict[Share, Resources] = {}
        for share in waiting:
            for name, level, timeout in _levels(share, entitlements):
                if timeout is not None and served(share, share.used, level, policy) < 1:
                    since = self._since[share, name] = before.get((share, name), now)
                    if now - since >= timeout:
                        starved[share] = starved.get(share, NOTHING).combine(level, max)
        return starved


def _levels(share: Share, entitlements: Entitlements) -> list[tuple[str, Resources, float | None]]:
    queue = share.queue
    if not queue.shares_fairly:
        return [("guarantee", share.guarantee, 0)]
    threshold = queue.inherited(lambda config: config.fair_share_preemption_threshold)
    fair = entitlements[share] * (DEFAULT_FAIR_THRESHOLD if threshold is None else threshold)
    return [
        ("minimum", share.minimum, queue.inherited(lambda config: config.min_share_preemption_timeout)),
        ("fair", fair, queue.inherited(lambda config: config.fair_share_preemption_timeout)),
    ]


class Round:
    def __init__(
        self, books: Books, reservations: Reservations, partition: Partition, waiting: dict[Share, list[Ask]]
    ) -> None:
        self._books = books
        self._policy = books.policy
        self._reservations = reservations
        self._partition = partition
        self._waiting = waiting
        self._entitlements = Entitlements()
        self._fair_limits = master_limits.FairLimits()
        self._taken = Tally()
        self._effort = 0
        self._claims: list[list[Reservation]] = []

    def run(self, owed: dict[Share, Resources], view: Callable[[], Victims]) -> list[list[Reservation]]:
        """Return the claims, each the reservations of one container or one gang. Starved leaves go first."""
        borrowed = bool(self._books.tree.root.share(self._partition).borrowed)
        starved = [share for share in self._waiting if share in owed]
        starved = starved if starved and (borrowed or self._any_over()) else []
        others = [share for share in self._waiting if borrowed or self._preempts_inside(share)]
        if starved or others:
            victims = view()
            asks = {share: self._claimants(share) for share in (*starved, *others)}
            # What others hold against being overtaken must not stand in a starved queue's way.
            plain = [held for held in self._reservations.all() if not held.preempts and held.share not in owed]
            with self._reservations.lifted(plain if starved else []):
                self._serve({share: asks[share] for share in starved}, owed, victims)
            self._displace(plain)
            self._serve({share: asks[share] for share in others}, {}, victims)
        return self._claims

    def _any_over(self) -> bool:
        leaves = (queue.share(self._partition) for queue in self._books.tree.by_path.values() if queue.applications)
        return any(is_over(share, share.used, self._entitlements, self._policy) for share in leaves)

    def _preempts_inside(self, share: Share) -> bool:
        return (
            self._policy.preemption.intra_queue
            and len(share.queue.applications) > 1
            and not is_protected(share)
            and not share.queue.inherited(lambda config: config.disable_intra_queue_preemption)
            and served(share, share.used, share.guarantee, self._policy) >= INTRA_QUEUE_THRESHOLD
        )

    def _claimants(self, share: Share) -> list[Ask]:
        """Not those that wait for something other than room."""
        books = self._books

        def is_delayed(ask: Ask) -> bool:
            if ask.delayed_since is None or not ask.pools[0].refresh():
                return False
            level, _ = delays.patience(ask, self._policy.delays, books.topology.size, books.timers.now)
            return level is not Locality.OFF_SWITCH

        return [
            ask
            for ask in sorted(self._waiting[share], key=lambda ask: ask.rank)
            if not (is_delayed(ask) or self._fair_limits.obstacle(ask))
        ]

    def _serve(self, asks: dict[Share, list[Ask]], owed: dict[Share, Resources], victims: Victims) -> None:
        """The least served leaf claims first, one container at a time, until the round has taken its part."""
        search = Search(self._books, self._partition, victims)
        turns = {share: self._turn(share, asks[share], owed.get(share), victims, search) for share in asks}

        def rank(share: Share) -> tuple[float, int, Share]:
            amount = victims.left(share) + share.held
            return served(share, amount, self._entitlements[share], self._policy), share.queue.order, share

        heap = [rank(share) for share in turns]
        heapify(heap)
        while heap and not self._is_spent():
            share = heap[0][2]
            if claim := next(turns[share], None):
                self._claims.append(claim)
                heapreplace(heap, rank(share))
            else:
                heappop(heap)

    def _is_spent(self) -> bool:
        part = self._policy.calculator.ratio(self._taken, self._partition.total)
        return self._effort >= MOST_VICTIMS or part >= self._policy.preemption.total_preemption_per_round

    def _turn(
        self, share: Share, asks: list[Ask], owed: Resources | None, victims: Victims, search: Search
    ) -> Iterator[list[Reservation]]:
        """With nothing `owed` it claims only from borrowers, and inside the leaf."""
        inside = owed is None and self._preempts_inside(share)
        hopeless: set[tuple[Pool, User]] = set()  # The asks come in order, so a later one could take no more.
        for ask in asks:
            kind, app = (ask.pools[0], ask.app.user), ask.app
            if kind in hopeless or not share.could_hold(ask.pools[0].size):
                continue
            holds = [held for held in app.reservations() if held.ask is ask or gangs.waits(ask)]
            if gangs.waits(ask) and any(held.preempts for held in holds):
                continue
            plain = [held for held in holds if not held.preempts]
            alone = bool(plain) or gangs.waits(ask) or bool(app.blacklist) or not ask.relax_locality
            while ask.waiting > len(ask.reservations) - len(plain):
                with self._reservations.lifted(plain):
                    claim = self._claim(ask, owed, inside, alone, victims, search)
                if not claim:
                    hopeless.update([] if alone else [kind])
                    break
                self._reservations.drop(plain)
                self._keep(claim)
                plain = []
                yield claim
                if gangs.waits(ask):
                    break

    def _claim(
        self, ask: Ask, owed: Resources | None, inside: bool, alone: bool, victims: Victims, search: Search
    ) -> list[Reservation]:
        """Draft reservations for one container or for the whole gang, or none at all."""
        members, needed = gangs.unit(ask)
        app, share = ask.app, ask.app.queue.share(self._partition)
        drafts: list[Reservation] = []
        for member in (member for member in members if member.pools[0].partition is self._partition):
            for _ in range(min(member.waiting, needed - len(drafts))):
                starved = owed is not None and served(share, victims.left(share) + share.held, owed, self._policy) < 1
                if not (starved or drafts or owed is None):
                    break
                if not self._books.within_user_limit(app, share, victims.promised[app.user]):
                    break
                if (clearing := search.clear(member, steps(starved, inside), alone)) is None:
                    break
                drafts.append(self._reservations.draft(member, clearing.want, clearing.node, clearing.victims))
                victims.promise(drafts[-1], 1)
        if len(drafts) == needed:
            return drafts
        for draft in drafts:
            victims.spare(draft.victims)
            victims.promise(draft, -1)
        self._reservations.discard(drafts)
        return []

    def _keep(self, claim: list[Reservation]) -> None:
        self._reservations.keep(claim)
        for reservation in claim:
            self._effort += len(reservation.victims) or 1
            for victim in reservation.victims:
                victim.doomed_for = reservation
                self._taken.add(victim.size)

    def _displace(self, lifted: list[Reservation]) -> None:
        """Drop those that hold room, or headroom, which the claims have been given."""
        given = {
            place
            for claim in self._claims
            for held in claim
            for place in (held.node, *(above for above in held.share.lineage if above.ceiling))
        }
        self._reservations.drop(held for held in lifted if not given.isdisjoint((held.node, *held.share.lineage)))
