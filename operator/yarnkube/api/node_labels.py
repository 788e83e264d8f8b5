"""A NodeLabel: a partition of the nodes."""

from typing import Annotated, Literal

from pydantic import Field

from yarnkube.api.fields import Conditions, LabelName, Model
from yarnkube.api.queues import QueuePath
from yarnkube.core.config import LabelConfig
from yarnkube.core.selectors import Requirement, Selector


class Expression(Model):
    key: str
    operator: Literal["In", "NotIn", "Exists", "DoesNotExist"]
    values: list[str] = []


class LabelSelector(Model):
    match_labels: dict[str, str] = {}
    match_expressions: list[Expression] = []

    def selector(self) -> Selector:
        return (
            *(Requirement(key, "In", frozenset([value])) for key, value in self.match_labels.items()),
            *(Requirement(each.key, each.operator, frozenset(each.values)) for each in self.match_expressions),
        )


class Cpu(Model):
    percentage_limit: Annotated[float, Field(gt=0, le=100)] | None = None
    """The percentage of a node's cores that YARN's containers may use together. Unset is 100."""
    strict: bool | None = None
    """Whether a container is held to its own share even when the rest is idle. Unset is false."""
    vcores: Annotated[int, Field(ge=1, le=10**6)] | None = None
    """How many vcores those cores are offered as. Unset is the node's allocatable cores."""


class NodeLabelSpec(Model):
    """A partition. Each node is in exactly one, and every share and limit of a queue is per partition."""

    name: LabelName | None = None
    """The label, where YARN's spelling is no Kubernetes name."""
    exclusive: bool = True
    """If false, unlabelled work may borrow its idle room."""
    nodes: list[str] = []
    """Its nodes, by name. This wins over a node's own label yarnkube.dev/node-label."""
    node_selector: LabelSelector | None = None
    """Its nodes, by their labels. A node's own label yarnkube.dev/node-label wins over this."""
    borrowers: list[QueuePath] | None = None
    """If it is not exclusive, the queues that may borrow it, with all below them. Unset is every queue."""
    taint: bool = False
    """If it is exclusive, whether its nodes are tainted to keep other schedulers' pods off."""
    cpu: Cpu = Cpu()
    """The CPU limit on its nodes. What is unset here follows the cluster's setting `cpu`."""

    def config(self, name: str) -> LabelConfig:
        return LabelConfig(
            self.name or name,
            self.exclusive,
            frozenset(self.nodes),
            self.node_selector.selector() if self.node_selector else None,
            None if self.borrowers is None else tuple(self.borrowers),
        )


class NodeLabelStatus(Model):
    conditions: Conditions = []
    """Ready is false if the label is not in force, or if an older one has taken nodes that it names."""
    exclusive: bool | None = None
    nodes: int | None = None
    """How many are in the partition."""
    unknown_nodes: list[str] = []
    """Those in spec.nodes that are not in the cluster."""
    capacity: dict[str, str] = {}
    """What they offer."""
    used: dict[str, str] = {}
    """What labelled work holds."""
    borrowed: dict[str, str] = {}
    """What unlabelled work holds."""
