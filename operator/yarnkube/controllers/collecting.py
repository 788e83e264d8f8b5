"""When the garbage collector runs.

Python's own rule counts objects. In a burst of events it would keep walking the books, and in a quiet week it would
let large cycles lie: kopf leaves each body in one, and so does every application that ends. So it goes by the clock.
"""

import asyncio
import gc
import time

BURST_OBJECTS = 50_000
YOUNG_SECONDS = 5
FULL_SECONDS = 60
FULL_SHARE = 0.002  # Of the time, at most.


def tolerate_bursts() -> None:
    gc.set_threshold(BURST_OBJECTS, 20, 20)


async def run() -> None:
    gc.freeze()
    tolerate_bursts()
    due = time.monotonic() + FULL_SECONDS
    while True:
        await asyncio.sleep(YOUNG_SECONDS)
        if (began := time.monotonic()) < due:
            gc.collect(1)
        else:
            gc.collect()
            due = began + max(FULL_SECONDS, (time.monotonic() - began) / FULL_SHARE)
