"""From configured capacities to each queue's guarantee and maximum in a partition."""

from collections.abc import Sequence

from yarnkube.core import fair_shares
from yarnkube.core.config import ANY_LABEL, Allotment, Amount, Policy, Unit, Vector
from yarnkube.core.partitions import Partition
from yarnkube.core.queues import Queue, Share
from yarnkube.core.resources import FLOAT_ERROR, MEMORY, NOTHING, Calculator, Resources

NONE = Amount(0)
ALL = Amount(100)
ONE_WEIGHT = Amount(1, Unit.WEIGHT)
BARRED = Allotment(Vector(NONE), Vector(NONE))


def apportion(root: Queue, partition: Partition, policy: Policy) -> None:
    top = root.share(partition)
    top.guarantee, top.grain = partition.total + NOTHING, policy.grain
    entries = root.config.allotments
    own = entries.get(partition.name) or (entries.get(ANY_LABEL) if partition.name else None)
    _limit(top, own or Allotment(), policy)
    for queue in root.walk():
        if queue.children:
            _apportion_children(queue.share(partition), policy)


def divide(whole: int, claims: Sequence[tuple[Amount, int]], grain: int = 1) -> list[int]:
    """Share one resource among siblings, each with its capacity and its maximum, as YARN's non-legacy mode does.

    Absolute amounts come first, scaled down if they exceed the whole. Percentages are of what then remains, and
    weights split the rest. Weights round to the nearest grain, and the others down.
    """
    parts = [0] * len(claims)
    left = whole
    for unit in (Unit.ABSOLUTE, Unit.PERCENT, Unit.WEIGHT):
        asked = sum(amount.value for amount, _ in claims if amount.unit is unit)
        if not asked:
            continue
        pool, out_of = left, max(asked, {Unit.ABSOLUTE: left, Unit.PERCENT: 100, Unit.WEIGHT: 0}[unit])
        for place, (amount, maximum) in enumerate(claims):
            if amount.unit is unit:
                part = _down(amount.value / out_of * pool + (grain / 2 if unit is Unit.WEIGHT else 0), grain)
                parts[place] = min(part, maximum, left)
                left -= parts[place]
    return parts


def _apportion_children(parent: Share, policy: Policy) -> None:
    partition, grain = parent.partition, policy.grain
    shares = [child.share(partition) for child in parent.queue.children.values()]
    capacities = []
    for share in shares:
        allotment = share.queue.allotment(partition.name)
        share.barred, share.grain = allotment is None, grain
        share.standing = share.user_terms = None
        share.queue.stir()
        _limit(share, allotment or BARRED, policy)
        capacity = (allotment or BARRED).capacity
        if share.queue.removed:
            capacity, share.minimum = BARRED.capacity, NOTHING
        share.weight = round(capacity.get(MEMORY, ONE_WEIGHT).value, 6)  # It is divided by.
        capacities.append(capacity)
    if parent.queue.ordering.is_fair:
        guarantees = fair_shares.divide(parent.guarantee, shares)
    else:
        whole = parent.guarantee.combine(parent.maximum, min)  # They cross only at root.
        guarantees = _guarantees(whole, capacities, [share.maximum for share in shares], grain)
    for share, guarantee in zip(shares, guarantees, strict=True):
        share.guarantee = guarantee


def _guarantees(
    whole: Resources, capacities: list[Vector], maxima: list[Resources], grain: Resources
) -> list[Resources]:
    """As in YARN, a queue whose part of the memory comes to nothing is guaranteed nothing else either."""
    columns: dict[str, list[int]] = {}
    for name, amount in whole.items():
        claims = [(capacity.get(name, NONE), most[name]) for capacity, most in zip(capacities, maxima, strict=True)]
        columns[name] = divide(amount, claims, grain[name] or 1)
        if name == MEMORY:
            maxima = [
                most if memory or capacity.get(MEMORY, NONE) is NONE else NOTHING
                for capacity, most, memory in zip(capacities, maxima, columns[name], strict=True)
            ]
    return [Resources.of(dict(zip(columns, row, strict=True))) for row in zip(*columns.values(), strict=True)]


def _limit(share: Share, allotment: Allotment, policy: Policy) -> None:
    """A percentage is of the parent's maximum or, in a fair queue, of the partition, and is never under its minimum.

    A resource that the maximum names binds under either calculator.
    """
    maximum, total, fair = allotment.maximum, share.partition.total, (share.parent or share).queue.ordering.is_fair

    def part(amount: Amount, name: str, whole: int) -> int:
        if amount is ALL:
            return whole
        exact = amount.value if amount.unit is Unit.ABSOLUTE else whole * amount.value / 100
        return min(whole, _down(exact, policy.grain[name] or 1))

    share.minimum = total.map(lambda name, whole: part(allotment.minimum.get(name, NONE), name, whole) if fair else 0)
    outer = share.parent.maximum if share.parent and not fair else total
    share.maximum = outer.map(lambda name, whole: max(part(maximum.get(name, ALL), name, whole), share.minimum[name]))
    every_resource = fair or policy.calculator is Calculator.DOMINANT
    share.ceiling = {
        name: share.maximum[name]
        for name, whole in outer.items()
        if share.maximum[name] < whole and (every_resource or name == MEMORY or name in maximum.named)
    }
    # An amount holds even while the partition is smaller, as it is when nodes that are not counted take containers.
    for name, most in maximum.named.items():
        if most.unit is Unit.ABSOLUTE:
            share.ceiling.setdefault(name, max(int(most.value), share.minimum[name]))


def _down(amount: float, grain: int) -> int:
    return int(amount / grain + FLOAT_ERROR) * grain
