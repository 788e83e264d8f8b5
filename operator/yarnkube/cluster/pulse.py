"""What ties the event loop to the core, which has no clock and does not run by itself."""

import asyncio
from collections.abc import Callable
from typing import TypeVar

from yarnkube.core.timers import Timers

T = TypeVar("T")


class Pulse:
    """Call it before telling the core anything: it sets the core's time, and has a scheduling cycle follow."""

    def __init__(self, timers: Timers) -> None:
        self._timers = timers
        self._clock = asyncio.get_running_loop().time
        self._beat = asyncio.Event()
        self._alarm: asyncio.TimerHandle | None = None
        self._alarm_at: float | None = None
        self.news = 0  # How often something has happened.

    def __call__(self) -> None:
        self.news += 1
        self.tick()

    def tick(self) -> None:
        """The same for a routine look, which is no news."""
        self._timers.now = self._clock()
        self._beat.set()

    def before(self, handler: Callable[[T], None]) -> Callable[[T], None]:
        def handle(news: T) -> None:
            self()
            handler(news)

        return handle

    async def wait(self) -> float:
        """Until there is news, or one of the core's timers is due. Returns the time."""
        if self._beat.is_set():
            await asyncio.sleep(0)
        if self._alarm_at != (deadline := self._timers.next_deadline):
            if self._alarm:
                self._alarm.cancel()
            self._alarm_at = deadline
            self._alarm = None if deadline is None else asyncio.get_running_loop().call_at(deadline, self._ring)
        await self._beat.wait()
        self._beat.clear()
        return self._clock()

    def _ring(self) -> None:
        self._alarm_at = None  # The loop's clock is coarse, so this may be a little early.
        self()
