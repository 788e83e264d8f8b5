"""Taking room back. A set of containers is preempted only if that lets a waiting one start, and the room is held.

Victims are warned, and stopped after a grace period unless the waiting container has found room by then. `claims`
says who may take room, `victims` from whom, and `clearings` where.
"""

from collections import defaultdict
from functools import partial

from yarnkube.core.applications import Action, Ask, Container, Decision, Reservation
from yarnkube.core.books import Books
from yarnkube.core.claims import Round, Starvation
from yarnkube.core.nodes import Node
from yarnkube.core.partitions import Partition
from yarnkube.core.queues import Share
from yarnkube.core.reservations import Reservations
from yarnkube.core.victims import Budgets, Claim, Reach, Victims

RECHECK_SECONDS = 10
_ANY_WARNED = Reach(queues=True, masters=True, own_leaf=True, past_budgets=True)


class Preemptor:
    def __init__(self, books: Books, reservations: Reservations) -> None:
        self.budgets: Budgets = lambda _: ()
        self._books = books
        self._reservations = reservations
        self._starvation = Starvation(books)
        self._alarm_set = False
        self._round_due = False
        self._due: dict[Partition, list[list[Reservation]]] = defaultdict(list)

    def after_pass(self) -> None:
        """Rounds run only while something waits, and only once all free room has been handed out."""
        books, settings = self._books, self._books.policy.preemption
        while self._due:
            self._carry_out(*self._due.popitem())
        round_due, self._round_due = self._round_due, False
        if not settings.enable or not books.demand.asks:
            self._starvation.review([])
            return
        if round_due:
            self._round()
        if not self._alarm_set:
            self._alarm_set = True
            books.timers.after(settings.monitoring_interval, self._ring)

    def _ring(self) -> None:
        self._alarm_set, self._round_due = False, True
        self._books.unsettled = True

    def _view(self, partition: Partition) -> Victims:
        return Victims(self._books, partition, self.budgets, self._reservations.all())

    def _round(self) -> None:
        books = self._books
        waiting: dict[Partition, dict[Share, list[Ask]]] = defaultdict(lambda: defaultdict(list))
        for ask in books.demand.asks:
            partition = ask.pools[0].partition
            waiting[partition][ask.app.queue.share(partition)].append(ask)
        owed = self._starvation.review([share for shares in waiting.values() for share in shares])
        for partition, asks in waiting.items():
            for claim in Round(books, self._reservations, partition, asks).run(owed, partial(self._view, partition)):
                for held in claim:
                    books.decisions += [Decision(Action.WARN, victim, _reason(held)) for victim in held.victims]
                books.timers.after(books.policy.preemption.max_wait_before_kill, partial(self._fall_due, claim))

    def _fall_due(self, claim: list[Reservation]) -> None:
        if any(held.is_kept for held in claim):
            self._due[claim[0].share.partition].append(claim)
            self._books.unsettled = True

    def _carry_out(self, partition: Partition, due: list[list[Reservation]]) -> None:
        """Judge the claims again in their order: work may have ended, or the cluster changed, since the warning.

        A claim is judged from time to time until it is redeemed, since another scheduler's pod can take its room.
        """
        books, view = self._books, self._view(partition)
        preempting = [held for held in self._reservations.all() if held.preempts and held.node.partition is partition]
        warned = [held for held in preempting if not held.confirmed]
        for held in warned:
            books.hold(held, -1)
            view.promise(held, -1)
            view.spare(_running(held))
        failed: dict[Reservation, None] = {}
        for claim in due:
            claim[:] = [held for held in claim if held.is_kept]
            if self._confirm(claim, view):
                books.timers.after(RECHECK_SECONDS, partial(self._fall_due, claim))
            else:
                failed |= dict.fromkeys(claim)
        self._preempt([held for held in preempting if held.confirmed and held not in failed], view)
        for held in warned:
            if not held.confirmed:
                books.hold(held)
        self._reservations.drop(failed)

    def _confirm(self, claim: list[Reservation], view: Victims) -> bool:
        """Take those of its victims that may still be taken, if they are enough."""
        fresh = [held for held in claim if not held.confirmed]
        for held in fresh:
            for victim in _running(held):
                if view.may_take(victim, Claim(held.ask, held.share, held.size, _ANY_WARNED)):
                    view.take(victim)
            self._books.hold(held)
            view.promise(held, 1)
        enough = all(map(view.covers, claim)) and all(map(view.keeps_rules, fresh))
        for held in fresh:
            held.confirmed = enough
            if not enough:
                view.spare([victim for victim in held.victims if victim in view.taken])
                self._books.hold(held, -1)
                view.promise(held, -1)
        return enough

    def _preempt(self, confirmed: list[Reservation], view: Victims) -> None:
        """A large victim of one claim can make a small victim of another needless."""
        counting_on: dict[Node | Share, dict[Ask, Reservation]] = defaultdict(dict)
        for held in confirmed:
            counting_on[held.node][held.ask] = held
            for share in held.share.lineage:
                if share.ceiling:
                    counting_on[share][held.ask] = held

        def enough_without(victim: Container) -> bool:
            places: list[Node | Share] = [victim.node, *victim.share.lineage]
            return all(view.covers(held) for place in places for held in counting_on[place].values())

        warned = {victim: held for held in confirmed for victim in _running(held)}
        needed = set(view.without_needless(list(view.taken), enough_without))
        for victim, held in warned.items():
            if victim in needed:
                self._books.stop(victim, Action.PREEMPT, _reason(held))
            else:
                victim.doomed_for = None
                held.victims.remove(victim)
                self._books.decisions.append(Decision(Action.SPARE, victim))


def _running(reservation: Reservation) -> list[Container]:
    return [victim for victim in reservation.victims if victim.is_running]


def _reason(reservation: Reservation) -> str:
    return f"to make room for an application of queue {reservation.ask.app.queue}"
