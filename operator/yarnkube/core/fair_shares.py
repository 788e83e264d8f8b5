"""The Fair Scheduler's shares: by weight, between each queue's minimum and maximum. Demand is no input."""

from collections.abc import Iterator, Sequence

from yarnkube.core.applications import Ask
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
    def column(name: str, amount: int) -> list[int]:
        grain = shares[0].grain[name] or 1
        claims = [(share.weight, share.minimum[name] // grain, share.maximum[name] // grain) for share in shares]
        return [part * grain for part in fair_split(amount // grain, claims)]

    columns = {name: column(name, amount) for name, amount in whole.items() if shares}
    return [Resources.of({name: parts[row] for name, parts in columns.items()}) for row in range(len(shares))]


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


def demand(share: Share, enough: int) -> int:
    """The memory that a queue holds or waits for in the partition, counted no further than `enough`."""
    total = share.used.memory
    for ask in _waiting(share):
        if total >= enough:
            break
        total += ask.waiting * ask.shape.size.memory if ask.shape else 0
    return min(total, enough)


def _has_work(share: Share) -> bool:
    return bool(share.used or share.wanting[False]) or any(ask.app.active for ask in _waiting(share))


def _waiting(share: Share) -> Iterator[Ask]:
    label = share.partition.name
    for queue in share.queue.walk():
        for app in queue.applications:
            yield from (ask for ask in app.asks if ask.waiting and ask.label == label)
