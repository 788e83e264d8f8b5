"""Where two answers to a scenario disagree."""

from collections import Counter
from typing import NamedTuple

from tests.hadoop.answers import LIMITS, Stage

ACTIVATED = {Stage.ACTIVE, Stage.RUNNING}  # Whether the master has its container is counted with the containers.


class Disagreement(NamedTuple):
    topic: str  # "limit", "stage", "containers", "priority" or "size"
    step: int | None
    subject: object
    hadoop: object
    ours: object


def disagreements(scenario, hadoop, ours):
    """The earliest first."""
    yield from _limits(scenario, hadoop, ours)
    for step, states in enumerate(zip(hadoop.states, ours.states, strict=True)):
        for index, stages in enumerate(zip(*(state.stages for state in states), strict=True)):
            if stages[0] != stages[1] and set(stages) != ACTIVATED:
                yield Disagreement("stage", step, index, *map(Stage, stages))
        theirs, mine = (holdings(scenario, state) for state in states)
        for holder in theirs | mine:
            if abs(theirs[holder] - mine[holder]) > 1:
                yield Disagreement("containers", step, holder, theirs[holder], mine[holder])
    yield from _sizes(scenario, hadoop, ours)
    if scenario.scheduler == "capacity":  # The Fair Scheduler has no priorities.
        for index, priorities in enumerate(zip(hadoop.priorities, ours.priorities, strict=True)):
            if priorities[0] != priorities[1]:
                yield Disagreement("priority", None, index, *priorities)


def holdings(scenario, state):
    """The containers of each queue, parents included, and of each user in each leaf; all by partition."""
    held = Counter()
    for partition, counts in state.containers.items():
        for application, count in zip(scenario.applications, counts, strict=False):
            held[partition, application.queue, application.user] += count
            for queue in scenario.lineage(application.queue):
                held[partition, queue.path] += count
    return held


def _sizes(scenario, hadoop, ours):
    """What a leaf is charged for each container at the end. By memory alone, Hadoop charges any container 1 vcore."""
    counted = 1 if scenario.scheduler == "capacity" and not scenario.dominant else None
    theirs, mine = (_mean_sizes(scenario, answer) for answer in (hadoop, ours))
    for leaf in theirs.keys() & mine.keys():
        if theirs[leaf][:counted] != mine[leaf][:counted]:
            yield Disagreement("size", None, leaf, theirs[leaf], mine[leaf])


def _mean_sizes(scenario, answer):
    held = holdings(scenario, answer.states[-1])
    return {
        (partition, path): [amount / held[partition, path] for amount in total]
        for partition, leaves in answer.used.items()
        for path, total in leaves.items()
    }


def _limits(scenario, hadoop, ours):
    for queue in scenario.queues:
        for partition, limits in hadoop.limits[queue.path].items():
            for name, theirs, mine in zip(LIMITS, limits, ours.limits[queue.path][partition], strict=False):
                counted = len(theirs) if _counts_every_resource(scenario, queue, name) else 1
                if any(abs(a - b) > 1 for a, b in zip(theirs[:counted], mine, strict=False)):
                    yield Disagreement("limit", None, (queue.path, partition, name), theirs, mine)


def _counts_every_resource(scenario, queue, limit):
    """Where Hadoop works by memory alone, it leaves a placeholder for the vcores."""
    if scenario.scheduler == "fair":
        return limit == "maximum" or all(above.ordering == "drf" for above in scenario.lineage(queue.parent))
    return limit != "masters" or scenario.dominant
