"""YARN's application IDs. They are stored, and give the order of submission, which timestamps are too coarse for."""

import time
from collections.abc import Iterable, Iterator

PER_EPOCH = 10**9


def following(known: Iterable[str]) -> Iterator[str]:
    """New IDs, later than all the known ones even if the last leader's clock was ahead."""
    epoch = max(time.time_ns() // 10**6, max(map(order, known), default=0) // PER_EPOCH + 1)
    return (f"application_{epoch}_{number:04}" for number in range(1, PER_EPOCH))


def order(application_id: str) -> int:
    _, epoch, number = application_id.split("_")
    return int(epoch) * PER_EPOCH + int(number)
