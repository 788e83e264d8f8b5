"""Queue objects: the tree that they make, and the status of each."""

from collections.abc import Collection

from pydantic import ValidationError

from yarnkube.api import names
from yarnkube.api.fields import explain
from yarnkube.api.quantities import spelt
from yarnkube.api.queues import PartitionFigures, QueueInfo, QueueSpec, QueueStatus
from yarnkube.cluster.client import Json
from yarnkube.controllers.declarations import Declaration, winners
from yarnkube.core import queue_edits
from yarnkube.core.books import Books
from yarnkube.core.config import ANY_LABEL, DEFAULT_PARTITION, Policy, QueueConfig, Unit
from yarnkube.core.queues import Share
from yarnkube.core.reasons import Reason
from yarnkube.core.resources import Resources

Version = tuple[Json, QueueConfig]


class QueueObject(Declaration):
    def __init__(self, body: Json, books: Books) -> None:
        super().__init__("Queue", names.QUEUES, body, books, "path")
        self.wanted: Version | str = ""  # Or else what is wrong with it.
        self.applied: Version | None = None

    def read_spec(self, spec: Json) -> None:
        self.wanted = _parse(spec)

    def read_status(self, status: Json) -> bool:
        """Which edits were applied depends on their order, so the leader's record decides."""
        super().read_status(status)
        spec = status.get("applied")
        if spec is None or (self.applied and spec == self.applied[0]) or isinstance(parsed := _parse(spec), str):
            return False
        self.applied = parsed
        return True

    def status(self) -> QueueStatus:
        books = self.books
        queue = books.tree.by_path.get(self.claim)
        if not self.applied or not queue or queue.removed:
            return QueueStatus(conditions=self.ready())
        shares = [queue.share(partition) for partition in books.topology.partitions.values()]
        plain = queue.share(books.topology.default)

        def percent(amount: Resources) -> str:
            return f"{round(100 * books.policy.calculator.ratio(amount, plain.partition.total), 1):g}%"

        return QueueStatus(
            conditions=self.ready(),
            applied=self.applied[0],
            state=queue.state,
            absolute_capacity=percent(plain.guarantee),
            absolute_maximum_capacity=percent(plain.maximum),
            absolute_used_capacity=percent(plain.used),
            applications=queue.application_count,
            partitions=[
                PartitionFigures(
                    node_label=share.partition.name,
                    guarantee=spelt(share.guarantee),
                    maximum=spelt(share.maximum),
                    used=spelt(share.used),
                    borrowed=spelt(share.borrowed) if share.borrowed else None,
                )
                for share in shares
                if share is plain or share.maximum or share.used or share.borrowed
            ],
            info=_info(plain, books.policy),
        )


def tree(objects: Collection[QueueObject]) -> dict[str, QueueConfig]:
    """Apply every edit that is valid, and note on each object whether its own was."""
    if not objects:
        return queue_edits.IMPLICIT_TREE
    by_path = winners(objects)
    applied = {path: each.applied[1] for path, each in by_path.items() if each.applied}
    valid = {path: each.wanted[1] for path, each in by_path.items() if not isinstance(each.wanted, str)}
    wanted = {path: config for path in by_path if (config := valid.get(path) or applied.get(path))}
    configs, problems = queue_edits.settle(wanted, applied)
    for each in objects:
        if not each.in_force:
            each.applied = None
            continue
        if not isinstance(each.wanted, str) and configs.get(each.claim) == each.wanted[1]:
            each.applied = each.wanted
        if problem := each.wanted if isinstance(each.wanted, str) else problems.get(each.claim):
            if each.claim not in configs:
                problem += " Until then it accepts nothing."
            elif each.applied is not each.wanted:
                problem += " Until then it keeps the settings in status.applied."
            each.problem = Reason("Invalid", problem)
    return configs


def _info(share: Share, policy: Policy) -> QueueInfo:
    queue, parent = share.queue, share.parent or share
    capacity = queue.config.allotments[DEFAULT_PARTITION].capacity.default
    weight = capacity.value if capacity and capacity.unit is Unit.WEIGHT else None
    named = (each.config.accessible_node_labels for each in queue.lineage[:-1])
    labels = next((each for each in named if each is not None and ANY_LABEL not in each), None)
    preempted = policy.preemption.enable and not queue.inherited(lambda config: config.disable_preemption)
    parallel = queue.config.max_parallel_apps

    def percent(part: Resources, whole: Resources) -> float:
        return round(100 * policy.calculator.ratio(part, whole), 2)

    return QueueInfo(
        capacity=percent(share.guarantee, parent.guarantee),
        used_capacity=percent(share.used, share.guarantee),
        max_capacity=percent(share.maximum, parent.maximum),
        weight=share.weight if queue.shares_fairly else weight,
        max_parallel_apps=policy.max_parallel_apps if parallel is None else parallel,
        default_node_label=queue.default_label,
        accessible_node_labels=[ANY_LABEL] if labels is None else sorted(filter(queue.can_access, labels)),
        preemption=preempted,
        intra_queue_preemption=preempted
        and policy.preemption.intra_queue
        and not queue.inherited(lambda config: config.disable_intra_queue_preemption),
    )


def _parse(spec: Json) -> Version | str:
    try:
        return spec, QueueSpec.model_validate(spec).config()
    except ValidationError as error:
        return f"{explain(error, 'spec')}. Correct it."
