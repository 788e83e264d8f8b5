"""A Queue: a share of the cluster, and who may use it."""

from collections.abc import Mapping
from math import floor
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field

from yarnkube.api import quantities
from yarnkube.api.fields import (
    LABEL_NAME,
    Conditions,
    Count,
    Fraction,
    LabelChoice,
    Model,
    Principals,
    Priority,
    Quantity,
    Seconds,
    number_or_text,
    spelt_as,
)
from yarnkube.api.quantities import NUMBER, SUFFIX
from yarnkube.core.acl import PriorityAcl
from yarnkube.core.config import DEFAULT_PARTITION, Allotment, Amount, AutoCreation, Ordering, QueueConfig, Unit, Vector

DEEPEST = 32
PATH = rf"^root(\.[^.\s]+){{0,{DEEPEST}}}$"

_PERCENT = r"(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+)"
_WEIGHT = r"[0-9]{1,5}(\.[0-9]*)?w"
_MAXIMUM = f"{_PERCENT}%?"
_CAPACITY = f"{_MAXIMUM}|{_WEIGHT}"
_BOUND = f"{_PERCENT}%|{NUMBER}({SUFFIX})?"
_PORTION = f"{_BOUND}|{_WEIGHT}"

Capacity = Annotated[str, spelt_as(_CAPACITY, "60, 12.5% or 3w"), number_or_text(_CAPACITY, minimum=0, maximum=100)]
Maximum = Annotated[str, spelt_as(_MAXIMUM, "80 or 80%"), number_or_text(_MAXIMUM, minimum=0, maximum=100)]
Portion = Annotated[str, spelt_as(_PORTION, "64Gi, 50% or 3w"), number_or_text(_PORTION, minimum=0)]
Bound = Annotated[str, spelt_as(_BOUND, "64Gi or 50%"), number_or_text(_BOUND, minimum=0)]
LabelOrAll = Annotated[str, Field(pattern=rf"^({LABEL_NAME}|\*)$", max_length=255)]
QueuePath = Annotated[str, Field(pattern=PATH, max_length=1024)]


def _positive_or_off(value: float) -> float:
    if value <= 0 and value != -1:
        raise ValueError(f"{value:g} must be above 0, or else -1 for no limit")
    return value


PositiveOrOff = Annotated[float, Field(ge=-1, le=10**6), AfterValidator(_positive_or_off)]
FractionOrOff = Annotated[float, Field(ge=-1, le=1), AfterValidator(_positive_or_off)]
UserLimitPercent = Annotated[float, Field(gt=0, le=100)]


class Capacities(Model):
    capacity: Capacity | None = None
    """Its guarantee: a percentage of its parent's (`60`, `12.5%`), or a weight (`3w`). Unset is 0, or `1w` under a
    fair parent. Siblings' percentages sum to at most 100."""
    capacity_by_resource: dict[str, Portion] = {}
    """The guarantee for each resource, where it differs: a quantity, a percentage or a weight."""
    maximum_capacity: Maximum | None = None
    """The most that it may use, as a percentage of its parent's maximum or, under a fair parent, of the partition.
    Unset is 100."""
    maximum_capacity_by_resource: dict[str, Bound] = {}
    """The maximum for each resource, where it differs: a quantity or a percentage."""
    min_resources: dict[str, Bound] = {}
    """Under a fair parent, what it is served before its siblings: quantities, or percentages of the partition."""
    maximum_am_resource_percent: Fraction | None = None
    """The fraction of the queue that masters may hold. Unset is the cluster's setting."""

    def allotment(self) -> Allotment:
        return Allotment(
            _vector(self.capacity, self.capacity_by_resource),
            _vector(self.maximum_capacity, self.maximum_capacity_by_resource),
            _vector(None, self.min_resources),
            self.maximum_am_resource_percent,
        )


class PriorityRule(Principals):
    max_priority: Priority
    """The highest priority that they may ask for."""
    default_priority: Priority | None = None
    """What they get when they ask for none."""


class QueueAcl(Model):
    submit: Principals = Principals()
    """Who may submit here, and in every queue below."""
    administer: Principals = Principals()
    """Who may submit, and also kill, edit and delete others' applications, here and in every queue below."""
    application_max_priority: list[PriorityRule] = []
    """If there are entries, a submitter needs one that covers the application's priority. Not inherited."""


class QueueSettings(Capacities):
    accessible_node_labels: list[LabelOrAll] | None = None
    """The partitions that it may ask for, at most its parent's. `*` is all, and unset is its parent's."""
    node_label_capacities: dict[LabelOrAll, Capacities] = {}
    """Its capacities in labelled partitions; `*` stands for the rest. With no entry it runs nothing there."""
    default_node_label: LabelChoice | None = None
    """The partition for work that names none. Inherited."""
    acl: QueueAcl = QueueAcl()
    """Who may use it. A right is the union over the queue and its ancestors; by default nobody has any."""
    state: Literal["RUNNING", "STOPPED"] = "RUNNING"
    """A stopped queue, and each below it, accepts no applications and lets the present ones finish."""
    priority: Priority = 0
    """Among its siblings, when the parent's orderingPolicy is priority-utilization. Higher goes first."""
    ordering_policy: Ordering | None = None
    """Who goes first: in a leaf fifo (as if unset), fair or drf; in a parent utilization (as if unset),
    priority-utilization, or fair or drf, which give its children the Fair Scheduler's model. Inherited."""
    size_based_weight: bool | None = None
    """In a fair leaf, whether larger applications get larger shares. Inherited."""
    default_application_priority: Priority = 0
    """The priority of an application that asks for none."""
    minimum_user_limit_percent: UserLimitPercent | None = None
    """With competition, each user may hold at least this percentage of the leaf. Unset is the cluster's setting."""
    user_limit_factor: PositiveOrOff | None = None
    """One user may hold this multiple of the guarantee; -1 is no limit. Unset is the cluster's setting."""
    user_weights: dict[str, Annotated[float, Field(ge=0, le=10**6)]] = {}
    """By user name, a multiplier of the user limit. Inherited."""
    max_am_share: FractionOrOff | None = Field(None, alias="maxAMShare")
    """Under a fair parent, the fraction of its fair share that masters may hold; -1 is no limit. Inherited, or 0.5."""
    maximum_applications: Count | None = None
    """How many may wait or run in the leaf; more are refused. Unset is the cluster's setting."""
    max_parallel_apps: Count | None = None
    """How many may run at once, here and below; more wait. Unset is the cluster's setting."""
    maximum_allocation: dict[str, Quantity] = {}
    """The largest container, by resource. Inherited."""
    maximum_application_lifetime: Seconds | None = None
    """An application is killed this long after its submission, as seconds or like `2h`; 0 is never. Inherited."""
    default_application_lifetime: Seconds | None = None
    """The lifetime of an application that sets none. Inherited."""
    disable_preemption: bool | None = None
    """Whether its containers are safe from preemption, unless they borrow a partition. Inherited."""
    disable_intra_queue_preemption: bool | None = None
    """Whether its applications are safe from each other. Inherited."""
    min_share_preemption_timeout: Seconds | None = None
    """Under a fair parent, how long it stays below minResources before it preempts. Inherited, or never."""
    fair_share_preemption_timeout: Seconds | None = None
    """Under a fair parent, how long it stays below the threshold before it preempts. Inherited, or never."""
    fair_share_preemption_threshold: Fraction | None = None
    """The fraction of its fair share below which it is starved. Inherited, or 0.5."""

    def config(self, auto_creation: AutoCreation | None = None) -> QueueConfig:
        labels = self.accessible_node_labels
        return QueueConfig(
            allotments={
                DEFAULT_PARTITION: self.allotment(),
                **{label: entry.allotment() for label, entry in self.node_label_capacities.items()},
            },
            accessible_node_labels=None if labels is None else frozenset(labels),
            default_node_label=self.default_node_label,
            submit=self.acl.submit.acl(),
            administer=self.acl.administer.acl(),
            priority_acls=tuple(
                PriorityAcl(rule.acl(), rule.max_priority, rule.default_priority)
                for rule in self.acl.application_max_priority
            ),
            stopped=self.state == "STOPPED",
            priority=self.priority,
            ordering_policy=self.ordering_policy,
            size_based_weight=self.size_based_weight,
            default_application_priority=self.default_application_priority,
            minimum_user_limit_percent=self.minimum_user_limit_percent,
            user_limit_factor=self.user_limit_factor,
            user_weights=self.user_weights,
            maximum_am_resource_percent=self.maximum_am_resource_percent,
            max_am_share=self.max_am_share,
            maximum_applications=self.maximum_applications,
            max_parallel_apps=self.max_parallel_apps,
            maximum_allocation=quantities.amounts(self.maximum_allocation, floor),
            maximum_application_lifetime=self.maximum_application_lifetime,
            default_application_lifetime=self.default_application_lifetime,
            disable_preemption=self.disable_preemption,
            disable_intra_queue_preemption=self.disable_intra_queue_preemption,
            min_share_preemption_timeout=self.min_share_preemption_timeout,
            fair_share_preemption_timeout=self.fair_share_preemption_timeout,
            fair_share_preemption_threshold=self.fair_share_preemption_threshold,
            auto_creation=auto_creation,
        )


class AutoQueueCreation(Model):
    template: QueueSettings = QueueSettings()
    """The settings of each new queue. Unless it says otherwise: a capacity of 1w, no user limit, no master limit."""
    max_queues: Count = 1000
    """How many it may make."""
    maximum_queue_depth: Annotated[int, Field(ge=1, le=DEEPEST)] = 2
    """How far below it they may be."""
    queue_expiration_time: Seconds = 300
    """How long an empty one is kept."""

    def rule(self) -> AutoCreation:
        defaults = {"capacity": "1w", "user_limit_factor": -1, "maximum_am_resource_percent": 1}
        unset = {field: value for field, value in defaults.items() if getattr(self.template, field) is None}
        template = self.template.model_copy(update=unset).config()
        return AutoCreation(template, self.max_queues, self.maximum_queue_depth, self.queue_expiration_time)


class QueueSpec(QueueSettings):
    """A queue of YARN's tree. Its name is its path, such as root.eng; `root` itself needs no object."""

    path: QueuePath | None = None
    """Its path, where YARN's spelling is no Kubernetes name."""
    auto_queue_creation: AutoQueueCreation | None = None
    """Makes it a parent below which a queue comes to be when an application is placed there."""

    def config(self, auto_creation: AutoCreation | None = None) -> QueueConfig:
        return super().config(self.auto_queue_creation.rule() if self.auto_queue_creation else auto_creation)


class PartitionFigures(Model):
    node_label: str
    """Empty for the default partition."""
    guarantee: dict[str, str]
    maximum: dict[str, str]
    used: dict[str, str]
    borrowed: dict[str, str] | None = None
    """What its unlabelled work holds of this partition."""


class QueueInfo(Model):
    capacity: float
    """Its guarantee, as a percentage of its parent's in the default partition."""
    used_capacity: float
    """Its usage, as a percentage of its guarantee."""
    max_capacity: float
    """Its maximum, as a percentage of its parent's."""
    weight: float | None = None
    max_parallel_apps: int | None = None
    default_node_label: str = ""
    accessible_node_labels: list[str] = []
    preemption: bool = False
    intra_queue_preemption: bool = False


class QueueStatus(Model):
    conditions: Conditions = []
    """Ready is false, with the cause, while the spec is not applied."""
    applied: dict[str, Any] | None = None
    """The last valid spec, which the queue runs with."""
    state: Literal["RUNNING", "DRAINING", "STOPPED"] | None = None
    absolute_capacity: str | None = None
    """Its guarantee, as a percentage of the default partition."""
    absolute_maximum_capacity: str | None = None
    """Its maximum, as a percentage of the default partition."""
    absolute_used_capacity: str | None = None
    """Its usage, as a percentage of the default partition."""
    applications: int | None = None
    """How many wait or run, here and below."""
    partitions: list[PartitionFigures] = []
    """Its figures in each partition that it can use."""
    info: QueueInfo | None = None
    """What `yarn queue -status` tells, with inheritance and the cluster's settings worked in."""


def _vector(default: str | None, by_resource: Mapping[str, str]) -> Vector:
    named = {
        resource: _relative(text) or Amount(quantities.amount(resource, text, floor), Unit.ABSOLUTE)
        for resource, text in by_resource.items()
    }
    return Vector(None if default is None else _relative(default) or Amount(float(default)), named)


def _relative(text: str) -> Amount | None:
    return Amount(float(text[:-1]), Unit(text[-1])) if text[-1] in "%w" else None
