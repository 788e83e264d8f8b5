"""Taking room back. A set of containers is preempted only if that lets a waiting one start, and the room is held.

Victims are warned, and stopped after a grace period unless the waiting container has found room by then. `claims`
says who may take room, `victims` from whom, and `clearings` where.
"""

from collections import defaultdict
from functools import partial

from yarnkube.core.applications import Action, Ask, Container, Decision, Reservation
from yarnkube.core.books import Books
from yarnkube.core.claims import Round, Starvation
from yarnkube.core.partitions import Partition
from yarnkube.core.queues import Share
from yarnkube.core.reservations import Reservations
from yarnkube.core.victims import Budgets, Claim, Reach, Victims

_ANY_WARNED = Reach(queues=True, masters=True, own_leaf=True, past_budgets=True)


class Preemptor:
    def __init__(self, books: Books, reservations: Reservations) -> None:
        self.budgets: Budgets = lambda _: ()
        self._books = books
        self._reservations = reservations
        self._starvation = Starvation(books)
        self._alarm_set = False
        self._round_due = False
        self._due: list[list[Reservation]] = []

    def after_pass(self) -> None:
        """Rounds run only while something waits, and only once all free room has been handed out."""
        books, settings = self._books, self._books.policy.preemption
        if self._due:
            self._carry_out_due()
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
        if held := [reservation for reservation in claim if reservation in reservation.ask.reservations]:
            self._due.append(held)
            self._books.unsettled = True

    def _carry_out_due(self) -> None:
        """Choose again among the warned: work may have ended, or the cluster changed, during the grace period.

        A claim is checked from then on until it is redeemed, since another scheduler's pod can take its room.
        """
        due, self._due = self._due, []
        views: dict[Partition, Victims] = {}
        for claim in due:
            if not all(reservation in reservation.ask.reservations for reservation in claim):
                continue
            partition = claim[0].node.partition
            view = views[partition] = views.get(partition) or self._view(partition)
            if self._confirm(claim, view):
                self._books.timers.after(self._books.policy.reservation_delay, partial(self._fall_due, claim))
            else:
                self._reservations.drop(claim)

    def _confirm(self, claim: list[Reservation], view: Victims) -> bool:
        """Preempt those of the warned that may still be taken and are still needed, if they are enough."""
        warned = {victim: held for held in claim for victim in held.victims if victim.is_running}
        view.spare(warned)
        chosen = []
        for victim, held in warned.items():
            view.promise(held, -1)
            if view.may_take(victim, Claim(held.ask, held.share, held.size, _ANY_WARNED)):
                view.take(victim)
                chosen.append(victim)
            view.promise(held, 1)
        if not all(map(view.covers, claim)):
            view.spare(chosen)
            return False
        one_of_each = {held.ask: held for held in claim}.values()

        def enough_without(victim: Container) -> bool:
            return all(map(view.covers, [*one_of_each, *(held for held in claim if held.node is victim.node)]))

        needed = set(view.without_needless(chosen, enough_without))
        for victim, held in warned.items():
            if victim in needed:
                victim.stopping = True
                self._books.decisions.append(Decision(Action.PREEMPT, victim, _reason(held)))
            else:
                victim.doomed_for = None
                held.victims.remove(victim)
                self._books.decisions.append(Decision(Action.SPARE, victim))
        return True


def _reason(reservation: Reservation) -> str:
    return f"to make room for an application of queue {reservation.ask.app.queue}"
