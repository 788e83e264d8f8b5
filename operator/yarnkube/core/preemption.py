"""Taking room back. A set of containers is preempted only if that lets a waiting one start, and the room is held.

Victims are warned, and stopped after a grace period unless the waiting container has found room by then.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from heapq import heapify, heappop, heappush, heapreplace

from yarnkube.core import gangs
from yarnkube.core.applications import Action, Ask, Container, Decision, Reservation
from yarnkube.core.books import Books
from yarnkube.core.nodes import Node
from yarnkube.core.partitions import Partition
from yarnkube.core.pools import Pool
from yarnkube.core.queues import Share
from yarnkube.core.reservations import Reservations
from yarnkube.core.resources import NOTHING, Resources, Tally
from yarnkube.core.victims import Budgets, Victims

DEFAULT_FAIR_THRESHOLD = 0.5
INTRA_QUEUE_THRESHOLD = 0.5  # Of its guarantee, that a leaf must use before its applications preempt each other.


class Preemptor:
    def __init__(self, books: Books, reservations: Reservations) -> None:
        self.budgets: Budgets = lambda _: ()
        self._books = books
        self._reservations = reservations
        self._alarm_set = False
        self._due = False
        self._expired: list[tuple[Reservation, str]] = []
        self._starved_since: dict[tuple[Share, str], float] = {}

    def after_pass(self) -> None:
        """Rounds run only while something waits, and only once all free room has been handed out."""
        books, settings = self._books, self._books.policy.preemption
        self._preempt_expired()
        if not settings.enable or not books.demand.asks:
            self._starved_since, self._due = {}, False
            return
        if self._due:
            self._due = False
            self._round()
        if not self._alarm_set:
            self._alarm_set = True
            books.timers.after(settings.monitoring_interval, self._ring)

    def _ring(self) -> None:
        self._alarm_set, self._due = False, True
        self._books.unsettled = True

    def _round(self) -> None:
        books = self._books
        waiting: dict[Partition, dict[Share, list[Ask]]] = defaultdict(lambda: defaultdict(list))
        for ask in books.demand.asks:
            partition = ask.pools[0].partition
            waiting[partition][ask.app.queue.share(partition)].append(ask)
        # Plain reservations must not stand in a starved queue's way, so they are lifted meanwhile.
        plain = [reservation for reservation in self._reservations.all() if not reservation.preempts]
        for reservation in plain:
            books.hold(reservation, -1)
        before, self._starved_since = self._starved_since, {}
        made = [held for partition, asks in waiting.items() for held in self._reclaim(partition, asks, before)]
        for reservation in plain:
            books.hold(reservation)
        taken = {place for held in made for place in (held.node, held.ask.app, *held.share.lineage[:-1])}
        for old in plain:
            if old in old.ask.app.reservations and not taken.isdisjoint((old.node, old.ask.app, *old.share.lineage)):
                self._reservations.drop(held for held in old.ask.app.reservations if not held.preempts)
        for reservation in made:
            self._warn(reservation)

    def _reclaim(
        self, partition: Partition, waiting: dict[Share, list[Ask]], before: dict[tuple[Share, str], float]
    ) -> list[Reservation]:
        """The least served leaf claims first, one container at a time, until the round's share is taken."""
        policy = self._books.policy
        victims = Victims(self._books, partition, self.budgets)
        claims = {
            share: self._claims(share, asks, self._owed(share, victims, before), victims)
            for share, asks in waiting.items()
        }

        def turn(share: Share) -> tuple[float, int, Share]:
            return victims.served(share, victims.entitlements[share], share.held), share.queue.order, share

        heap = [turn(share) for share in claims]
        heapify(heap)
        made: list[Reservation] = []
        taken = Tally()
        while heap and policy.calculator.ratio(taken, partition.total) < policy.preemption.total_preemption_per_round:
            share = heap[0][2]
            if reservations := next(claims[share], None):
                made += reservations
                for victim in (victim for reservation in reservations for victim in reservation.victims):
                    taken.add(victim.size)
                heapreplace(heap, turn(share))
            else:
                heappop(heap)
        return made

    def _owed(self, share: Share, victims: Victims, before: dict[tuple[Share, str], float]) -> Resources:
        """How much a leaf may claim from others: its guarantee or, if fair, what it has lacked for long enough."""
        queue, now = share.queue, self._books.timers.now
        if not queue.shares_fairly:
            return share.guarantee
        threshold = queue.inherited(lambda config: config.fair_share_preemption_threshold) or DEFAULT_FAIR_THRESHOLD
        levels = {
            "minimum": (share.minimum, queue.inherited(lambda config: config.min_share_preemption_timeout)),
            "fair": (
                victims.entitlements[share] * threshold,
                queue.inherited(lambda config: config.fair_share_preemption_timeout),
            ),
        }
        owed = NOTHING
        for name, (level, timeout) in levels.items():
            if timeout is not None and victims.served(share, level) < 1:
                since = self._starved_since[share, name] = before.get((share, name), now)
                if now - since >= timeout:
                    owed = owed.combine(level, max)
        return owed

    def _claims(self, share: Share, asks: list[Ask], owed: Resources, victims: Victims) -> Iterator[list[Reservation]]:
        inside = (
            self._books.policy.preemption.intra_queue
            and not share.queue.inherited(lambda config: config.disable_preemption)
            and not share.queue.inherited(lambda config: config.disable_intra_queue_preemption)
            and victims.served(share, share.guarantee) >= INTRA_QUEUE_THRESHOLD
        )
        limit = self._books.user_limit(share)
        hopeless: set[Pool] = set()
        for ask in sorted(asks, key=lambda ask: ask.rank):
            app, pool = ask.app, ask.pools[0]
            gang = 0 if ask.is_master else gangs.missing(app)
            if (
                pool in hopeless
                or not share.could_hold(pool.size)
                or (gang and any(r.preempts for r in app.reservations))
            ):
                continue
            search = None
            while ask.waiting > sum(held.ask is ask and held.preempts for held in app.reservations):
                starved = victims.served(share, owed, share.held) < 1
                promised = (
                    sum(
                        (
                            held.size
                            for held in self._reservations.all()
                            if held.preempts and held.ask.app.user is app.user
                        ),
                        NOTHING,
                    )
                    if limit
                    else NOTHING
                )
                if limit and not limit.allows(app.user, promised):
                    break
                if search is None or search.starved != starved:
                    search = _Search(victims, share, starved, inside)
                if not (made := self._claim(gangs.members(app) if gang else [ask], gang or 1, search)):
                    if ask.relax_locality and not (inside or gang or app.blacklist.hosts or app.blacklist.racks):
                        hopeless.add(pool)
                    break
                yield made
                if gang:
                    break

    def _claim(self, asks: list[Ask], needed: int, search: "_Search") -> list[Reservation]:
        """Reservations for all of `needed` containers, or for none."""
        made: list[Reservation] = []
        for ask in asks:
            wishes = self._books.demand.wishes(ask)
            while len(made) < needed and (found := search.cheapest(ask)):
                node, victims = found
                if want := wishes.wanting(node):
                    made.append(self._reservations.make(ask, want, node, victims))
                    for victim in victims:
                        search.victims.count(victim, 1)
                    search.again(ask, node)
        if len(made) == needed:
            return made
        for reservation in made:
            for victim in reservation.victims:
                search.victims.count(victim, -1)
                victim.doomed_for = None
            reservation.victims = []
        self._reservations.drop(made)
        return []

    def _warn(self, reservation: Reservation) -> None:
        app = reservation.ask.app
        reason = f"to make room for an application of queue {app.queue}"
        self._books.decisions += [Decision(Action.WARN, victim, reason) for victim in reservation.victims]
        wait = self._books.policy.preemption.max_wait_before_kill
        self._books.timers.after(wait, partial(self._grace_over, reservation, reason))

    def _grace_over(self, reservation: Reservation, reason: str) -> None:
        self._expired.append((reservation, reason))
        self._books.unsettled = True

    def _preempt_expired(self) -> None:
        """Choose again among the warned: work may have ended, or the queues changed, during the grace period."""
        expired, self._expired = self._expired, []
        views: dict[Partition, Victims] = {}
        confirmed = []
        for reservation, reason in expired:
            app, partition = reservation.ask.app, reservation.node.partition
            if reservation not in app.reservations:
                continue
            if partition not in views:
                views[partition] = Victims(self._books, partition, self.budgets)
            view = views[partition]
            warned = [victim for victim in reservation.victims if victim.is_running]
            for victim in warned:
                victim.doomed_for = None
                view.count(victim, -1)
            self._books.hold(reservation, -1)
            here = [victim for victim in warned if victim.node is reservation.node]
            needed = view.plan(reservation.ask, reservation.node, here, warned)
            self._books.hold(reservation)
            if needed is None or not self._books.policy.preemption.enable:
                self._reservations.drop(app.reservations if gangs.missing(app) else [reservation])
                continue
            self._books.decisions += [Decision(Action.SPARE, victim) for victim in warned if victim not in needed]
            reservation.victims = needed
            for victim in needed:
                victim.doomed_for = reservation
                view.count(victim, 1)
                confirmed.append((victim, reason))
        for victim, reason in confirmed:
            if victim.doomed_for:
                victim.stopping = True
                self._books.decisions.append(Decision(Action.PREEMPT, victim, reason))


class _Search:
    """Nodes by what it would cost to make room on them. Costs only rise in a round, so each is checked when taken."""

    def __init__(self, victims: Victims, share: Share, starved: bool, inside: bool) -> None:
        self.victims = victims
        self.starved = starved
        self._candidates = sorted(victims.candidates(share, starved, inside), key=victims.order)
        self._on: dict[Node, list[Container]] = defaultdict(list)
        for container in self._candidates:
            self._on[container.node].append(container)
        self._heaps: dict[Ask, list[tuple[tuple[int, ...], str, Node]]] = {}

    def cheapest(self, ask: Ask) -> tuple[Node, list[Container]] | None:
        if ask not in self._heaps:
            pool = ask.pools[0]
            pool.refresh()
            nodes = {*self._on, *pool.roomy} if self._candidates else ()
            self._heaps[ask] = sorted(((), node.name, node) for node in nodes if node in pool.eligible)
        heap = self._heaps[ask]
        while heap:
            known, name, node = heappop(heap)
            plan = self.victims.plan(ask, node, self._on.get(node, []), self._candidates)
            if plan is None:
                continue
            if (cost := self.victims.cost(plan)) <= known:
                return node, plan
            heappush(heap, (cost, name, node))
        return None

    def again(self, ask: Ask, node: Node) -> None:
        heappush(self._heaps[ask], ((), node.name, node))
