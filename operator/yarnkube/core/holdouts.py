"""Asks that hold out for a better place: where they may go meanwhile, and when they are offered room again."""

from collections.abc import Mapping
from functools import partial

from yarnkube.core import delays
from yarnkube.core.applications import Ask, Locality, Want
from yarnkube.core.books import Books
from yarnkube.core.locality import Choice, Wishes
from yarnkube.core.pools import Pool


class Holdouts:
    def __init__(self, books: Books) -> None:
        self._books = books
        self._impatient: list[Ask] = []  # Their alarms have rung since the last pass.

    def further(self, ask: Ask, wishes: Wishes, pool: Pool) -> Choice | None:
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

    def park(self, declined: Mapping[Ask, int]) -> None:
        """After a pass, given in how many of its pools each ask turned down the room that there was."""
        books = self._books
        for ask, pools in declined.items():
            if not ask.lanes:
                continue
            delays.start_waiting(ask, books.timers.now)  # A grant in another partition may have ended the wait.
            level, seconds = self._most_patience(ask)
            if pools == len(ask.pools):
                books.demand.park(ask, level)
            self._set_alarm(ask, seconds)

    def review(self) -> None:
        """Before a pass. An alarm is only an estimate, so an ask that still holds out for its hosts stays parked."""
        demand, impatient, self._impatient = self._books.demand, self._impatient, []
        for ask in impatient:
            if ask in demand.parked:
                level, seconds = self._most_patience(ask)
                if level is Locality.NODE_LOCAL:
                    self._set_alarm(ask, seconds)
                else:
                    demand.wake([ask])

    def _set_alarm(self, ask: Ask, seconds: float | None) -> None:
        if not ask.alarm_set and seconds is not None:
            ask.alarm_set = True
            self._books.timers.after(seconds, partial(self._ring, ask))

    def _ring(self, ask: Ask) -> None:
        ask.alarm_set = False
        self._impatient.append(ask)
        self._books.unsettled = True

    def _leavers(self, ask: Ask) -> list[tuple[float, Want]]:
        weighs_waits = self._books.policy.delays.by_task_times and ask.relax_locality and ask.app.queue.task_seconds
        return self._books.demand.wishes(ask).worst_off() if weighs_waits else []

    def _patience(self, ask: Ask, ahead: float = 0) -> tuple[Locality, float | None]:
        books = self._books
        return delays.patience(ask, books.policy.delays, books.topology.size, books.timers.now, ahead)

    def _most_patience(self, ask: Ask) -> tuple[Locality, float | None]:
        """That of the container which is first to leave."""
        leavers = self._leavers(ask)
        return self._patience(ask, leavers[0][0] if leavers else 0)
