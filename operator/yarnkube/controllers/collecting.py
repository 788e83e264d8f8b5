"""When the garbage collector runs.

Python's own rule counts objects. In a burst of events it would keep walking the books, and in a quiet week it would
let large cycles lie: kopf leaves each body in one, and so does every application that ends. So it goes by the clock.
"""

import asyncio
import gc

from yarnkube.controllers import chores

BURST_OBJECTS = 50_000
YOUNG_SECONDS = 5
FULL_SECONDS = 60


def tolerate_bursts() -> None:
    gc.set_threshold(BURST_OBJECTS, 20, 20)


async def run() -> None:
    gc.freeze()
    tolerate_bursts()
    await asyncio.gather(_collect_young(), chores.repeat(gc.collect, FULL_SECONDS))


async def _collect_young() -> None:
    while True:
        await asyncio.sleep(YOUNG_SECONDS)
        gc.collect(1)
