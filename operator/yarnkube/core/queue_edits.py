"""Which edits of the queue tree are applied.

A bad queue hurts only itself: it keeps its last valid settings and says why. An edit that is held back is tried
again whenever anything changes, so a set of edits that ends in a valid tree applies in any order.
"""

from collections import defaultdict
from collections.abc import Mapping

from yarnkube.core.acl import EVERYBODY, Acl
from yarnkube.core.config import (
    ANY_LABEL,
    DEFAULT_PARTITION,
    ROOT,
    Allotment,
    Amount,
    QueueConfig,
    Unit,
    Vector,
)

TOLERANCE = 0.05  # YARN's, so that thirds add up.
OTHER_RESOURCES = "*"

_EVERYTHING = Allotment(Vector(Amount(100)))
IMPLICIT_TREE = {
    f"{ROOT}.default": QueueConfig(
        allotments={DEFAULT_PARTITION: _EVERYTHING, ANY_LABEL: _EVERYTHING}, submit=Acl(frozenset([EVERYBODY]))
    )
}


def settle(
    wanted: Mapping[str, QueueConfig], applied: Mapping[str, QueueConfig]
) -> tuple[dict[str, QueueConfig], dict[str, str]]:
    """Return the tree to run with, and the problem of each path that has one. `wanted` comes oldest first."""
    tree = _Draft()
    paths = sorted(wanted, key=lambda path: path.count("."))
    for path in paths:
        if path in applied and tree.has_parent(path):
            tree.put(path, applied[path])
    pending = [path for path in paths if tree.configs.get(path) != wanted[path]]
    while pending:
        held_back = [path for path in pending if not tree.apply(path, wanted[path])]
        if len(held_back) == len(pending):
            edits: dict[str, dict[str, QueueConfig]] = defaultdict(dict)
            for path in held_back:
                if path in tree.configs:
                    edits[_parent(path)][path] = wanted[path]
            for siblings in edits.values():
                tree.apply_together(siblings)
            held_back = [path for path in held_back if tree.configs.get(path) != wanted[path]]
            if len(held_back) == len(pending):
                break
        pending = held_back
    return tree.configs, {path: problem for path in paths if (problem := tree.problem(path, wanted[path]))}


class _Draft:
    def __init__(self) -> None:
        self.configs: dict[str, QueueConfig] = {}
        # For each parent and label: the percentages that its children take, by resource. Named resources hold
        # only their difference from OTHER_RESOURCES, so that a child is added without knowing its siblings' names.
        self._taken: dict[tuple[str, str], dict[str, float]] = defaultdict(lambda: defaultdict(float))

    def has_parent(self, path: str) -> bool:
        return path == ROOT or _parent(path) == ROOT or _parent(path) in self.configs

    def put(self, path: str, config: QueueConfig) -> None:
        if path in self.configs:
            self._count(path, self.configs[path], -1)
        self.configs[path] = config
        self._count(path, config, 1)

    def apply(self, path: str, config: QueueConfig) -> bool:
        valid = not self.problem(path, config)
        if valid:
            self.put(path, config)
        return valid

    def apply_together(self, edits: Mapping[str, QueueConfig]) -> None:
        """Siblings that trade one partition or resource for another each wait for the other to go first."""
        before = {path: self.configs[path] for path, config in edits.items() if not self._label_problem(path, config)}
        for path in before:
            self.put(path, edits[path])
        for path in reversed(before):
            if self._sum_problem(path, edits[path]):
                self.put(path, before[path])
        if any(self._sum_problem(path, self.configs[path]) for path in before):
            for path, config in before.items():
                self.put(path, config)

    def problem(self, path: str, config: QueueConfig) -> str:
        if not self.has_parent(path):
            return f"queue {path} has no parent: create a valid Queue {_parent(path)}."
        return "" if path == ROOT else self._label_problem(path, config) or self._sum_problem(path, config)

    def _label_problem(self, path: str, config: QueueConfig) -> str:
        own = config.accessible_node_labels
        for label in sorted((own or frozenset()) - {ANY_LABEL}):
            if closed := self._closed_at(_parent(path), label):
                return f'queue {path} lists the label "{label}", which {closed} lacks in its accessibleNodeLabels.'
        uses = dict.fromkeys(config.allotments, "has capacity on")
        uses.setdefault(config.default_node_label or DEFAULT_PARTITION, "has as its defaultNodeLabel")
        for label, use in uses.items():
            if label in (DEFAULT_PARTITION, ANY_LABEL):
                continue
            if closed := path if _lacks(own, label) else self._closed_at(_parent(path), label):
                return (
                    f'queue {path} {use} the label "{label}", which it cannot access: '
                    f"add it to accessibleNodeLabels of {closed}."
                )
        return ""

    def _closed_at(self, path: str, label: str) -> str | None:
        while path != ROOT:
            if _lacks(self.configs[path].accessible_node_labels, label):
                return path
            path = _parent(path)
        return None

    def _sum_problem(self, path: str, config: QueueConfig) -> str:
        before = self.configs.get(path, QueueConfig())
        self._count(path, before, -1)
        self._count(path, config, 1)
        sums = {label: dict(self._taken[_parent(path), label]) for label in config.allotments}
        self._count(path, config, -1)
        self._count(path, before, 1)
        for label, taken in sums.items():
            total = taken.pop(OTHER_RESOURCES, 0) + max([0, *taken.values()])
            if total > 100 + TOLERANCE:
                where = f' on the label "{label}"' if label else ""
                return (
                    f"with the capacity of queue {path}{where}, the children of {_parent(path)} would sum to "
                    f"{total:g}%. Lower this capacity or a sibling's, so that they sum to at most 100%."
                )
        return ""

    def _count(self, path: str, config: QueueConfig, sign: int) -> None:
        for label, allotment in config.allotments.items():
            taken = self._taken[_parent(path), label]
            default = _percent(allotment.capacity.default)
            taken[OTHER_RESOURCES] += sign * default
            for resource, amount in allotment.capacity.named.items():
                taken[resource] += sign * (_percent(amount) - default)


def _percent(amount: Amount | None) -> float:
    return amount.value if amount and amount.unit is Unit.PERCENT else 0


def _lacks(labels: frozenset[str] | None, label: str) -> bool:
    return labels is not None and label not in labels and ANY_LABEL not in labels


def _parent(path: str) -> str:
    return path.rpartition(".")[0]
