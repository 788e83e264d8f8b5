"""A cluster, its queues and a workload, in terms that belong to neither scheduler.

Where the two schedulers have different defaults, a scenario has a value of its own and both are given it.
`None` leaves a setting to the scheduler.
"""

from pathlib import Path
from typing import Literal, NamedTuple

import yaml
from pydantic import BaseModel, ConfigDict

DEFAULT = ""  # the partition of the nodes that have no label

# "30%" or "3w"; or, by the name of a field of Size, either of those or an amount.
Share = str | dict[str, str | int]


class Size(NamedTuple):
    mb: int
    vcores: int
    gpus: int = 0


class Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Node(Part):
    size: Size
    label: str = DEFAULT


class Acl(Part):
    users: list[str] = []
    groups: list[str] = []


class PriorityRule(Acl):
    maximum: int
    default: int


class Queue(Part):
    path: str
    capacity: dict[str, Share] = {}  # by partition; the Fair Scheduler takes only weights
    maximum: dict[str, Share] = {}
    minimum: Size | None = None  # the Fair Scheduler's
    labels: list[str] | None = None
    default_label: str | None = None
    stopped: bool = False
    submit: Acl | None = None
    administer: Acl | None = Acl()
    priority: int | None = None
    ordering: Literal["fifo", "fair", "drf", "utilization", "priority-utilization"] | None = None
    size_based_weight: bool = False
    priority_rules: list[PriorityRule] = []
    default_priority: int | None = None
    user_limit_factor: float | None = -1
    user_limit_percent: int | None = None
    user_weights: dict[str, float] = {}
    master_share: float | None = None
    max_applications: int | None = 10000
    max_parallel: int | None = None
    maximum_allocation: Size | None = None

    @property
    def parent(self):
        return self.path.rpartition(".")[0]

    @property
    def name(self):
        return self.path.rpartition(".")[2]


class Ask(Part):
    count: int
    size: Size
    label: str | None = None


class Application(Part):
    queue: str
    user: str = "alice"
    priority: int | None = None
    label: str | None = None
    master: Size = Size(1024, 1)
    asks: list[Ask] = []


class Step(Part):
    """Kills applications, numbered from 0 in order of submission, and submits others. The cluster then settles."""

    kill: list[int] = []
    submit: list[Application] = []


class Scenario(Part):
    name: str
    scheduler: Literal["capacity", "fair"] = "capacity"
    dominant: bool = False  # the Capacity Scheduler's calculator
    reservations: bool = True  # whether Hadoop's Fair Scheduler makes any
    minimum_allocation: Size | None = Size(1024, 1)
    maximum_allocation: Size | None = Size(8192, 4, 4)
    max_priority: int | None = 10
    max_applications: int | None = None
    user_max_parallel: dict[str, int] = {}
    acls: bool | None = True
    users: dict[str, list[str]] = {"alice": ["eng"], "bob": ["ops"]}  # and their groups
    labels: dict[str, bool] = {}  # and whether each is exclusive
    nodes: list[Node]
    queues: list[Queue]  # root first, and each parent before its children
    steps: list[Step]

    @classmethod
    def read(cls, path: Path):
        return cls(name=path.stem, **yaml.safe_load(path.read_text()))

    @property
    def applications(self):
        return [application for step in self.steps for application in step.submit]

    @property
    def has_gpus(self):
        return any(node.size.gpus for node in self.nodes)

    def children(self, queue):
        return [child for child in self.queues if child.parent == queue.path]

    def lineage(self, path):
        """The queue and those above it."""
        return [queue for queue in self.queues if f"{path}.".startswith(f"{queue.path}.")]

    def total(self, partition):
        return Size(*map(sum, zip(*(node.size for node in self.nodes if node.label == partition), strict=True)))
