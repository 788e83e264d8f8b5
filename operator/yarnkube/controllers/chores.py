"""Work that is repeated by the clock, and whose cost grows with the cluster."""

import asyncio
import time
from collections.abc import Callable

MOST_OF_THE_TIME = 0.002


async def repeat(chore: Callable[[], object], seconds: float) -> None:
    """Every so many seconds, or less often if it would otherwise take more than its part of the time."""
    spent = 0.0
    while True:
        await asyncio.sleep(max(seconds, spent / MOST_OF_THE_TIME))
        began = time.thread_time()
        chore()
        spent = time.thread_time() - began
