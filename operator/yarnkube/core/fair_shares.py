"""The Fair Scheduler's shares: by weight, between each queue's minimum and maximum. Demand is no input."""

from collections.abc import Sequence

from yarnkube.core.queues import Share
from yarnkube.core.resources import NOTHING, Resources

BISECTIONS = 50


def fair_split(whole: int, claims: Sequence[tuple[float, int, int]]) -> list[int]:
    """For claims of (weight, minimum, maximum), find the R at which the sum of clamp(weight * R) reaches the whole.

    Minimums are not scaled down when they exceed it.
    """

    def at(ratio: float) -> list[int]:
        return [int(min(max(weight * ratio, least), most)) for weight, least, most in claims]

    low, high = 0.0, (whole + 1) / min((weight for weight, _, _ in claims if weight), default=1)
    for _ in range(BISECTIONS):
        middle = (low + high) / 2
        total = sum(parts := at(middle))
        if total == whole:
            return parts
        low, high = (middle, high) if total < whole else (low, middle)
    return at(high)


def divide(whole: Resources, shares: Sequence[Share]) -> list[Resources]:
    columns = {
        name: fair_split(amount, [(share.weight, share.minimum[name], share.maximum[name]) for share in shares])
        for name, amount in whole.items()
    }
    return [Resources.of({name: column[row] for name, column in columns.items()}) for row in range(len(shares))]


class Entitlements:
    """What each queue is owed at one moment: its guarantee or, if fair, its share among the siblings with work."""

    def __init__(self) -> None:
        self._known: dict[Share, Resources] = {}

    def __getitem__(self, share: Share) -> Resources:
        parent = share.parent
        if parent is None or not share.queue.shares_fairly:
            return share.guarantee
        if share not in self._known:
            siblings = [child.share(share.partition) for child in parent.queue.children.values()]
            busy = [sibling for sibling in siblings if _has_work(sibling)]
            self._known |= dict.fromkeys(siblings, NOTHING)
            self._known |= zip(busy, divide(self[parent], busy), strict=True)
        return self._known[share]


def _has_work(share: Share) -> bool:
    if share.partition.name:
        return bool(share.used or share.masters or share.lanes[False] or share.wanting[False])
    return share.queue.application_count > 0
