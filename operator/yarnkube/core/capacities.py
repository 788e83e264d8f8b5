"""From configured capacities to each queue's guarantee and maximum in a partition."""

from collections.abc import Sequence

from yarnkube.core import fair_shares
from yarnkube.core.config import Allotment, Amount, Policy, Unit, Vector
from yarnkube.core.partitions import Partition
from yarnkube.core.queues import Queue, Share
from yarnkube.core.resources import MEMORY, NOTHING, Calculator, Resources

NONE = Amount(0)
ALL = Amount(100)
ONE_WEIGHT = Amount(1, Unit.WEIGHT)


def apportion(root: Queue, partition: Partition, policy: Policy) -> None:
    top = root.share(partition)
    top.guarantee = top.maximum = partition.total + NOTHING
    for queue in root.walk():
        if queue.children:
            _apportion_children(queue.share(partition), policy)


def divide(whole: int, amounts: Sequence[Amount]) -> list[int]:
    """Share one resource among siblings, as YARN's non-legacy mode does.

    Absolute amounts come first, scaled down if they exceed the whole. Percentages are of what then remains, and
    weights split the rest.
    """
    asked = {unit: sum(amount.value for amount in amounts if amount.unit is unit) for unit in Unit}
    absolute = min(whole, asked[Unit.ABSOLUTE])
    percent = (whole - absolute) * min(100, asked[Unit.PERCENT]) / 100
    given = {Unit.ABSOLUTE: absolute, Unit.PERCENT: percent, Unit.WEIGHT: whole - absolute - percent}
    return [_whole(given[amount.unit] * amount.value / asked[amount.unit]) if amount.value else 0 for amount in amounts]


def _apportion_children(parent: Share, policy: Policy) -> None:
    partition = parent.partition
    fair = parent.queue.ordering.is_fair
    shares = [child.share(partition) for child in parent.queue.children.values()]
    capacities = []
    for share in shares:
        allotment = share.queue.allotment(partition.name)
        share.barred = allotment is None
        _limit(
            share,
            parent,
            allotment or Allotment(maximum=Vector(NONE)),
            fair or policy.calculator is Calculator.DOMINANT,
        )
        capacity = allotment.capacity if allotment and not share.queue.removed else Vector(NONE)
        share.weight = capacity.get(MEMORY, ONE_WEIGHT).value
        capacities.append(capacity)
    if fair:
        guarantees = fair_shares.divide(parent.guarantee, shares)
    else:
        columns = {
            name: divide(whole, [capacity.get(name, NONE) for capacity in capacities])
            for name, whole in parent.guarantee.items()
        }
        guarantees = [Resources.of(dict(zip(columns, row, strict=True))) for row in zip(*columns.values(), strict=True)]
    for share, guarantee in zip(shares, guarantees, strict=True):
        share.guarantee = guarantee.combine(share.maximum, min)


def _limit(share: Share, parent: Share, allotment: Allotment, every_resource: bool) -> None:
    """A percentage is of the parent's maximum. A resource that the maximum names binds under either calculator."""
    maximum = allotment.maximum
    share.maximum = parent.maximum.map(lambda name, whole: min(whole, _part(maximum.get(name, ALL), whole)))
    share.minimum = share.partition.total.map(lambda name, whole: _part(allotment.minimum.get(name, NONE), whole))
    share.ceiling = {
        name: share.maximum[name]
        for name, whole in parent.maximum.items()
        if share.maximum[name] < whole and (every_resource or name == MEMORY or name in maximum.named)
    }
    share.ceiling |= {name: int(most.value) for name, most in maximum.named.items() if most.unit is Unit.ABSOLUTE}


def _part(amount: Amount, whole: int) -> int:
    return _whole(amount.value if amount.unit is Unit.ABSOLUTE else whole * amount.value / 100)


def _whole(amount: float) -> int:
    """Round down, but not what only the float's error put below a whole number."""
    return int(amount + 1e-6)
