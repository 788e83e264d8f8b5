"""Keeping requests from slowing the scheduler, whose event loop they share.

All of them together get a fixed share of the time, in short slices. What is costly to work out is kept for longer,
so a small cluster's answers are always fresh, and a large one's are a few seconds old.
"""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Hashable, Iterable
from typing import Any, TypeVar

T = TypeVar("T")

SHARE = 0.05
BURST_SECONDS = 0.5  # Of work that may be done at full speed after a quiet time.
SLICE_SECONDS = 0.004
BATCH = 100
MOST_AT_ONCE = 8
KEEP_FACTOR = 200  # An answer is kept for this many times as long as it took.
LONGEST_KEEP = 10


class Pacer:
    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._paid_until = -float("inf")
        self._turns = asyncio.Semaphore(MOST_AT_ONCE)
        self._kept: dict[Hashable, asyncio.Task[Any]] = {}

    async def spend(self, seconds: float) -> None:
        """Let others run, and wait until the share covers this much work."""
        now = self._loop.time()
        self._paid_until = max(self._paid_until, now - BURST_SECONDS / SHARE) + seconds / SHARE
        await asyncio.sleep(max(0, self._paid_until - now))

    async def kept(self, key: Hashable, work: Callable[["Stint"], Awaitable[T]], factor: float = KEEP_FACTOR) -> T:
        """The result of the work, shared by all who ask with this key. The work must not ask for another."""
        if key not in self._kept:
            self._kept[key] = self._loop.create_task(self._do(key, work, factor))
        result: T = await asyncio.shield(self._kept[key])
        return result

    async def _do(self, key: Hashable, work: Callable[["Stint"], Awaitable[T]], factor: float) -> T:
        async with self._turns:
            stint = Stint(self)
            try:
                return await work(stint)
            finally:
                await stint.pause()
                self._loop.call_later(min(factor * stint.spent, LONGEST_KEEP), self._kept.pop, key)


class Stint:
    """One piece of work, and the CPU time that it has taken."""

    def __init__(self, pacer: Pacer) -> None:
        self.spent = 0.0
        self._pacer = pacer
        self._resumed = time.thread_time()

    async def batches(self, items: Iterable[T], size: int = BATCH) -> AsyncIterator[list[T]]:
        """The items that there are now. The scheduler may change them between two batches."""
        listed = list(items)
        for start in range(0, len(listed), size):
            if time.thread_time() - self._resumed > SLICE_SECONDS:
                await self.pause()
            yield listed[start : start + size]

    async def select(self, items: Iterable[T], wanted: Callable[[T], object]) -> list[T]:
        return [item async for batch in self.batches(items) for item in batch if wanted(item)]

    async def pause(self) -> None:
        seconds = time.thread_time() - self._resumed
        self.spent += seconds
        await self._pacer.spend(seconds)
        self._resumed = time.thread_time()
