"""How well a scheduler used a cluster, for scenarios in which Hadoop's own answer depends on its heartbeats."""

from statistics import fmean
from typing import NamedTuple

from tests.hadoop.answers import Stage
from tests.hadoop.scenario import DEFAULT


class Outcome(NamedTuple):
    """Both are fractions of the cluster, after the last step."""

    idle: float
    shortfall: float  # how far the leaves that have applications are below their guarantees, in all


def outcome(scenario, answer, limits):
    """`limits` gives the guarantees, so that both schedulers are held to the same ones."""
    partitions = [DEFAULT, *scenario.labels]
    cluster = _sum(scenario.total(partition) for partition in partitions)

    def share(size):
        """Of memory or, under the dominant calculator, of whichever resource it has most of."""
        counted = zip(size, cluster if scenario.dominant else cluster[:1], strict=False)
        return max(amount / whole for amount, whole in counted if whole)

    stages = zip(scenario.applications, answer.states[-1].stages, strict=True)
    leaves = {application.queue for application, stage in stages if stage not in (Stage.REFUSED, Stage.KILLED)}
    shortfalls = (
        share(limits[leaf][partition][0]) - share(answer.used.get(partition, {}).get(leaf, (0, 0, 0)))
        for leaf in leaves
        for partition in partitions
    )
    used = _sum(size for by_leaf in answer.used.values() for size in by_leaf.values())
    return Outcome(1 - share(used), sum(max(0, shortfall) for shortfall in shortfalls))


def mean(outcomes):
    return Outcome(*map(fmean, zip(*outcomes, strict=True)))


def _sum(sizes):
    return [sum(amounts) for amounts in zip((0, 0, 0), *sizes, strict=True)]
