"""NodeLabel objects: the partitions that they make, and the status of each."""

from collections.abc import Collection

from pydantic import ValidationError

from yarnkube.api import names
from yarnkube.api.fields import explain
from yarnkube.api.node_labels import NodeLabelSpec, NodeLabelStatus
from yarnkube.api.quantities import spelt
from yarnkube.cluster.client import Json
from yarnkube.controllers.declarations import Declaration, winners
from yarnkube.core.books import Books
from yarnkube.core.reasons import Reason, some
from yarnkube.core.selectors import selects


class LabelObject(Declaration):
    def __init__(self, body: Json, books: Books) -> None:
        super().__init__("NodeLabel", names.NODE_LABELS, body, books, "name")
        self.spec = NodeLabelSpec()
        self.error = ""

    def read_spec(self, spec: Json) -> None:
        try:
            self.spec, self.error = NodeLabelSpec.model_validate(spec), ""
        except ValidationError as error:
            self.error = explain(error, "spec")

    def status(self) -> NodeLabelStatus:
        if not self.in_force:
            return NodeLabelStatus(conditions=self.ready())
        self.problem = Reason("Invalid", self.error) if self.error else self._clash()
        partition = self.books.topology.partition(self.claim)
        root = self.books.tree.root.share(partition)
        return NodeLabelStatus(
            conditions=self.ready(),
            exclusive=self.spec.exclusive,
            nodes=sum(node.present for node in partition.nodes),
            unknown_nodes=[name for name in self.spec.nodes if not self._is_present(name)],
            capacity=spelt(partition.total),
            used=spelt(root.used),
            borrowed=spelt(root.borrowed),
        )

    def _is_present(self, name: str) -> bool:
        return name in self.books.topology.nodes and self.books.topology.nodes[name].present

    def _clash(self) -> Reason | None:
        """Nodes that another label claims in the same way, and has because it is older."""
        topology = self.books.topology
        own = topology.labels[self.claim]
        lost = [topology.nodes[name] for name in sorted(own.nodes) if self._is_present(name)]
        if own.selector is not None:
            lost += [
                node
                for node in topology.nodes.values()
                if (other := node.partition.config)
                and node.name not in own.nodes
                and node.name not in other.nodes
                and node.info.own_label != other.name
                and selects(own.selector, node.info.labels)
            ]
        if taken := some(f'{node} ("{node.partition.name}")' for node in lost if node.partition.name != own.name):
            return Reason("NodesTaken", f"a node is in one partition, and an older NodeLabel has {taken}.")
        return None


def in_force(objects: Collection[LabelObject]) -> dict[str, NodeLabelSpec]:
    """By label, oldest first."""
    return {name: each.spec for name, each in winners(objects).items()}
