"""Each queue's effective limits in each partition, as the core works them out."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from yarnkube.core import master_limits, user_limits
from yarnkube.core.config import DEFAULT_PARTITION, Policy
from yarnkube.core.nodes import NodeInfo
from yarnkube.core.queues import Share
from yarnkube.core.resources import CPU, MEMORY, Resources, quantity
from yarnkube.core.scheduler import Scheduler
from yarnkube.offline.setups import Setup

VAST = 10**14  # Beside a partition of this size, rounding and fixed amounts come to nothing.


@dataclass(frozen=True, slots=True)
class Figure:
    """For each resource: an amount, a fraction of the partition, or both where the nodes are known."""

    amounts: dict[str, int]
    fractions: dict[str, float]

    def spelt(self) -> dict[str, str]:
        percentages = {name: percent(fraction) for name, fraction in self.fractions.items()}
        spelt = percentages | {name: quantity(name, amount) for name, amount in self.amounts.items()}
        return {MEMORY: spelt[MEMORY]} | spelt

    def __str__(self) -> str:
        spelt = self.spelt()
        if not any([*self.amounts.values(), *self.fractions.values()]):
            return "0"
        if not self.amounts and len(set(spelt.values())) == 1:
            return spelt[MEMORY]
        listed = ", ".join(
            text if name == MEMORY and name in self.amounts else f"{text} {name}" for name, text in spelt.items()
        )
        both = MEMORY in self.amounts and MEMORY in self.fractions
        return f"{percent(self.fractions[MEMORY])} ({listed})" if both else listed


@dataclass(frozen=True, slots=True)
class Limits:
    queue: str
    partition: str
    guarantee: Figure
    maximum: Figure
    # Only in a leaf of the Capacity Scheduler's model.
    one_user: Figure | None = None
    masters: Figure | None = None


def percent(fraction: float) -> str:
    return f"{float(f'{100 * fraction:.4g}'):g}%"


def effective(setup: Setup) -> list[Limits]:
    """By partition, then in the tree's order. A queue has no row where it can run nothing."""
    scheduler, _ = setup.scheduler()
    known = {name for name, partition in scheduler.books.topology.partitions.items() if partition.total.memory}
    rows = [
        Limits(share.queue.path, share.partition.name, *(_measured(size, share.partition.total) for size in sizes))
        for share, sizes in _sizes(scheduler)
        if share.partition.name in known
    ]
    unknown = {DEFAULT_PARTITION, *setup.labels} - known
    return sorted([*rows, *_whatever_the_size(setup, unknown)], key=lambda row: row.partition)


def _whatever_the_size(setup: Setup, partitions: set[str]) -> Iterator[Limits]:
    """With no nodes to go by, a limit that stays the same when the partition doubles is an amount."""
    if not partitions:
        return
    scheduler, _ = replace(setup, nodes=[]).scheduler()
    resources = sorted({MEMORY, CPU, *_named_resources(setup)})
    rounds = []
    for size in (VAST, 2 * VAST):
        for name in partitions:
            scheduler.fleet.put(
                NodeInfo(f"all of {name}", Resources.of(dict.fromkeys(resources, size)), own_label=name)
            )
        scheduler.apportion()
        rounds.append([(share, sizes) for share, sizes in _sizes(scheduler) if share.partition.name in partitions])
    for (share, small), (_, large) in zip(*rounds, strict=True):
        yield Limits(share.queue.path, share.partition.name, *map(_inferred, small, large))


def _sizes(scheduler: Scheduler) -> Iterator[tuple[Share, list[Resources]]]:
    books = scheduler.books
    for partition in books.topology.partitions.values():
        for queue in books.tree.root.walk():
            share = queue.share(partition)
            if not any(above.barred for above in share.lineage):
                yield share, [share.guarantee, share.maximum, *_in_a_leaf(share, books.policy)]


def _in_a_leaf(share: Share, policy: Policy) -> list[Resources]:
    if not share.queue.is_leaf or share.queue.shares_fairly:
        return []
    factor = user_limits.factor(share.queue, policy)
    unlimited = factor == user_limits.NO_FACTOR or not share.guarantee
    one_user = share.maximum if unlimited else (share.guarantee * factor).combine(share.maximum, min)
    return [one_user, master_limits.of_queue(share, policy)]


def _measured(size: Resources, total: Resources) -> Figure:
    offered = {name: whole for name, whole in total.items() if whole}
    return Figure({name: size[name] for name in offered}, {name: size[name] / whole for name, whole in offered.items()})


def _inferred(small: Resources, large: Resources) -> Figure:
    fixed = {name: amount for name, amount in small.items() if amount and amount == large[name]}
    return Figure(fixed, {name: (large[name] - amount) / VAST for name, amount in small.items() if name not in fixed})


def _named_resources(setup: Setup) -> Iterator[str]:
    for queue in setup.queues.values():
        for entry in (queue.spec, *queue.spec.node_label_capacities.values()):
            yield from (*entry.capacity_by_resource, *entry.maximum_capacity_by_resource, *entry.min_resources)
