"""Node labels. Each node is in exactly one partition, and every share and limit is per partition."""

from collections import OrderedDict
from collections.abc import Iterator, Sequence

from yarnkube.core.config import DEFAULT_PARTITION, LabelConfig
from yarnkube.core.nodes import Directory, Node, NodeInfo
from yarnkube.core.resources import Tally
from yarnkube.core.selectors import selects


class Partition:
    def __init__(self, name: str) -> None:
        self.name = name
        self.config: LabelConfig | None = None
        self.total = Tally()
        self.tick = 0
        self.nodes: OrderedDict[Node, int] = OrderedDict()  # With the tick of each one's last change, oldest first.

    @property
    def is_lent(self) -> bool:
        """Whether unlabelled work may borrow its idle room."""
        return self.config is not None and not self.config.exclusive

    def lends_to(self, path: str) -> bool:
        if self.config is None or self.config.exclusive:
            return False
        borrowers = self.config.borrowers
        return borrowers is None or any(f"{path}.".startswith(f"{borrower}.") for borrower in borrowers)

    def touch(self, node: Node) -> None:
        self.tick += 1
        self.nodes[node] = self.tick
        self.nodes.move_to_end(node)

    def changed_since(self, tick: int) -> Iterator[Node]:
        """The newest change first."""
        for node, changed in reversed(self.nodes.items()):
            if changed <= tick:
                return
            yield node

    def __str__(self) -> str:
        return f'partition "{self.name}"' if self.name else "the default partition"


class Topology:
    """The nodes, and the partition that each belongs in."""

    def __init__(self) -> None:
        self.nodes: dict[str, Node] = {}
        self.directory = Directory()
        self.default = Partition(DEFAULT_PARTITION)
        self.partitions = {DEFAULT_PARTITION: self.default}
        self.labels: dict[str, LabelConfig] = {}
        self.total = Tally()
        self.size = 0  # The number of nodes that are present.
        self._listed: dict[str, str] = {}

    def partition(self, name: str) -> Partition:
        if name not in self.partitions:
            self.partitions[name] = Partition(name)
        return self.partitions[name]

    def node(self, name: str) -> Node:
        if name not in self.nodes:
            self.nodes[name] = Node(name, self.default)
        return self.nodes[name]

    def define(self, labels: Sequence[LabelConfig]) -> None:
        """`labels` come oldest first."""
        self.labels = {label.name: label for label in labels}
        self._listed = {node: label.name for label in reversed(labels) for node in label.nodes}
        for name in (*self.partitions, *self.labels):
            self.partition(name).config = self.labels.get(name)

    def label_of(self, info: NodeInfo, accept_unknown: bool) -> str:
        """A list of names wins over the node's own label, and that over a selector. Among equals, the oldest."""
        if info.name in self._listed:
            return self._listed[info.name]
        if info.own_label and (accept_unknown or info.own_label in self.labels):
            return info.own_label
        for label in self.labels.values():
            if label.selector is not None and selects(label.selector, info.labels):
                return label.name
        return DEFAULT_PARTITION

    def exists(self, label: str) -> bool:
        return not label or label in self.labels or (label in self.partitions and bool(self.partitions[label].nodes))

    def count(self, node: Node, sign: int) -> None:
        """Add the node's capacity to the totals, or take it out."""
        contribution = node.contribution
        node.partition.total.add(contribution, sign)
        self.total.add(contribution, sign)
