"""Things to do at a later time. The core never reads a clock: `now` is whatever its caller last said."""

from collections.abc import Callable
from heapq import heappop, heappush
from itertools import count


class Timers:
    def __init__(self, now: float) -> None:
        self.now = now
        self._due: list[tuple[float, int, Callable[[], None]]] = []
        self._serials = count()

    def after(self, seconds: float, action: Callable[[], None]) -> None:
        """A timer cannot be cancelled, so the action checks that it is still wanted."""
        heappush(self._due, (self.now + seconds, next(self._serials), action))

    def advance(self, now: float) -> None:
        self.now = max(self.now, now)
        while self._due and self._due[0][0] <= self.now:
            heappop(self._due)[2]()

    @property
    def next_deadline(self) -> float | None:
        return self._due[0][0] if self._due else None
