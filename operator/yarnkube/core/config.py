"""What administrators configure, in the core's units. Times are seconds; None means inherited, or no limit."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, StrEnum
from math import gcd
from typing import Literal

from yarnkube.core.acl import Acl, PriorityAcl
from yarnkube.core.resources import VCORE, Calculator, Resources
from yarnkube.core.selectors import Selector

ROOT = "root"
DEFAULT_PARTITION = ""
ANY_LABEL = "*"


class Unit(Enum):
    PERCENT = "%"
    WEIGHT = "w"
    ABSOLUTE = ""


@dataclass(frozen=True, slots=True)
class Amount:
    value: float
    unit: Unit = Unit.PERCENT


@dataclass(frozen=True, slots=True)
class Vector:
    """An amount for each resource."""

    default: Amount | None = None
    named: Mapping[str, Amount] = field(default_factory=dict)

    def get(self, resource: str, otherwise: Amount) -> Amount:
        return self.named.get(resource) or self.default or otherwise

    @property
    def is_some(self) -> bool:
        return any(amount and amount.value for amount in (self.default, *self.named.values()))


@dataclass(frozen=True, slots=True)
class Allotment:
    """A queue's part of one partition."""

    capacity: Vector = field(default_factory=Vector)
    maximum: Vector = field(default_factory=Vector)
    minimum: Vector = field(default_factory=Vector)
    maximum_am_resource_percent: float | None = None


class Ordering(StrEnum):
    UTILIZATION = "utilization"
    PRIORITY_UTILIZATION = "priority-utilization"
    FIFO = "fifo"
    FAIR = "fair"
    DRF = "drf"

    @property
    def is_fair(self) -> bool:
        return self is Ordering.FAIR or self is Ordering.DRF


@dataclass(frozen=True, slots=True)
class AutoCreation:
    template: "QueueConfig"
    max_queues: int = 1000
    maximum_queue_depth: int = 2
    queue_expiration_time: float = 300


@dataclass(frozen=True, slots=True)
class QueueConfig:
    allotments: Mapping[str, Allotment] = field(default_factory=dict)  # By label; ANY_LABEL stands for the rest.
    accessible_node_labels: frozenset[str] | None = None
    default_node_label: str | None = None
    submit: Acl = field(default_factory=Acl)
    administer: Acl = field(default_factory=Acl)
    priority_acls: tuple[PriorityAcl, ...] = ()
    stopped: bool = False
    priority: int = 0
    ordering_policy: Ordering | None = None
    size_based_weight: bool | None = None
    default_application_priority: int = 0
    minimum_user_limit_percent: float | None = None
    user_limit_factor: float | None = None
    user_weights: Mapping[str, float] = field(default_factory=dict)
    maximum_am_resource_percent: float | None = None
    max_am_share: float | None = None
    maximum_applications: int | None = None
    max_parallel_apps: int | None = None
    maximum_allocation: Mapping[str, int] = field(default_factory=dict)
    maximum_application_lifetime: float | None = None
    default_application_lifetime: float | None = None
    disable_preemption: bool | None = None
    disable_intra_queue_preemption: bool | None = None
    min_share_preemption_timeout: float | None = None
    fair_share_preemption_timeout: float | None = None
    fair_share_preemption_threshold: float | None = None
    auto_creation: AutoCreation | None = None


@dataclass(frozen=True, slots=True)
class LabelConfig:
    name: str
    exclusive: bool = True
    nodes: frozenset[str] = frozenset()
    selector: Selector | None = None
    borrowers: tuple[str, ...] | None = None  # Paths of the queues that may borrow, with all below them.


RulePolicy = Literal[
    "specified",
    "reject",
    "defaultQueue",
    "user",
    "applicationName",
    "primaryGroup",
    "primaryGroupUser",
    "secondaryGroup",
    "secondaryGroupUser",
    "setDefaultQueue",
    "custom",
]


@dataclass(frozen=True, slots=True)
class PlacementRule:
    policy: RulePolicy
    type: Literal["user", "group", "application"] = "user"
    matches: str = "*"
    parent_queue: str | None = None
    create: bool = True
    value: str | None = None
    custom_placement: str | None = None
    fallback_result: Literal["skip", "reject", "placeDefault"] = "skip"


@dataclass(frozen=True, slots=True)
class Delays:
    """How long a container waits for a better place: in missed offers, fractions of the nodes, or seconds."""

    offers: tuple[int, int] = (40, 40)  # Before its rack opens, and from then until anywhere does.
    fractions: tuple[float, float] | None = None
    seconds: tuple[float, float] | None = None
    longest: float = 10
    by_task_times: bool = False  # In a queue that has seen some, they decide instead, and the wait is at least:
    shortest: float = 0


@dataclass(frozen=True, slots=True)
class Preemption:
    enable: bool = False
    monitoring_interval: float = 3
    max_wait_before_kill: float = 15
    total_preemption_per_round: float = 0.1
    max_ignored_over_capacity: float = 0.1
    intra_queue: bool = False
    priority_first: bool = False


@dataclass(frozen=True, slots=True)
class Policy:
    """The cluster-wide settings."""

    acl_enable: bool = True
    admins: Acl = field(default_factory=Acl)
    calculator: Calculator = Calculator.MEMORY
    minimum_allocation: Resources = field(default_factory=lambda: Resources(1, 1))
    maximum_allocation: Mapping[str, int] = field(default_factory=dict)
    delays: Delays = field(default_factory=lambda: Delays(by_task_times=True))
    minimum_user_limit_percent: float = 100
    user_limit_factor: float = -1
    maximum_am_resource_percent: float = 0.1
    maximum_applications: int = 10_000
    max_parallel_apps: int | None = None
    user_max_parallel_apps: Mapping[str, int] = field(default_factory=dict)  # By user; `*` stands for the rest.
    max_application_priority: int | None = None
    placement_rules: tuple[PlacementRule, ...] = ()
    queue_mappings_override: bool = False
    accept_unknown_node_labels: bool = False
    am_default_node_label: str | None = None
    reservation_delay: float = 10
    reservation_timeout: float = 600
    preemption: Preemption = field(default_factory=Preemption)

    @property
    def grain(self) -> Resources:
        """The steps in which shares are worked out. Where containers come in whole vcores, as in YARN, so do shares."""
        return Resources(1, gcd(self.minimum_allocation.cpu, VCORE))

    def normalize(self, asked: Resources) -> Resources:
        """A container is charged a whole number of minimum allocations, and at least one."""
        return asked.combine(self.minimum_allocation, max).rounded_up(self.minimum_allocation)
