"""The cluster-wide settings: Helm's values under `scheduler`."""

from math import floor
from typing import Annotated, Literal, Self

from pydantic import Field, WithJsonSchema, model_validator

from yarnkube.api import names, quantities
from yarnkube.api.fields import Count, Fraction, LabelName, Model, Principals, Priority, Quantity, Seconds
from yarnkube.api.node_labels import Cpu
from yarnkube.api.queues import PositiveOrOff, UserLimitPercent
from yarnkube.core import config
from yarnkube.core.resources import Calculator, Resources

Offers = Annotated[int, Field(ge=-1)]
# Elsewhere null only stands for unset, and the chart's schema leaves it out.
CountOrNever = Annotated[
    Count | None, WithJsonSchema({"type": ["integer", "null"], "minimum": 0, "maximum": 2**31 - 1})
]

COUNTED_DELAYS = {"node_locality_delay", "rack_locality_additional_delay"}


class AclSettings(Model):
    enable: bool = True
    """The one switch for every ACL: submit, kill, edit, delete and priority."""
    admins: Principals = Principals()
    """Who may kill, edit and delete any application, besides those whom RBAC lets edit Queues."""


class WebSettings(Model):
    anonymous_read: bool = False
    """Whether a caller with no token may read all of the page and the REST API. No change is ever anonymous."""


class LocalityThreshold(Model):
    node: Fraction
    rack: Fraction


class LocalityDelay(Model):
    node: Seconds
    rack: Seconds


class IntraQueuePreemption(Model):
    enable: bool = False
    """Whether a leaf's applications may preempt each other, for priority, user limits and fairness."""
    preemption_order_policy: Literal["userlimit_first", "priority_first"] = "userlimit_first"
    """Whether a higher priority may take another user below their user limit."""


class Preemption(Model):
    enable: bool = False
    """Whether a queue under its guarantee takes room back."""
    monitoring_interval: Annotated[Seconds, Field(ge=0.1)] = 3
    """The time between rounds."""
    max_wait_before_kill: Seconds = 15
    """The notice that a container gets."""
    total_preemption_per_round: Annotated[Fraction, Field(gt=0)] = 0.1
    """A round ends once it has chosen this fraction of a partition."""
    max_ignored_over_capacity: Annotated[float, Field(ge=0)] = 0.1
    """A queue is left alone until it exceeds its guarantee by this fraction."""
    intra_queue_preemption: IntraQueuePreemption = IntraQueuePreemption()

    def config(self) -> config.Preemption:
        return config.Preemption(
            self.enable,
            self.monitoring_interval,
            self.max_wait_before_kill,
            self.total_preemption_per_round,
            self.max_ignored_over_capacity,
            self.intra_queue_preemption.enable,
            self.intra_queue_preemption.preemption_order_policy == "priority_first",
        )


class PlacementRule(Model):
    policy: config.RulePolicy
    """How the queue's name is made."""
    type: Literal["user", "group", "application"] = "user"
    """What `matches` is compared with."""
    matches: str = "*"
    """The name that the rule is for; `*` is any."""
    parent_queue: str | None = None
    """The queue below which that name is looked for."""
    create: bool = True
    """Whether the queue may be made, below a parent with autoQueueCreation."""
    value: str | None = None
    """The queue, for the policies defaultQueue and setDefaultQueue."""
    custom_placement: str | None = None
    """For `custom`: a path with %user, %primary_group, %secondary_group, %application, %specified, %default."""
    fallback_result: Literal["skip", "reject", "placeDefault"] = "skip"
    """What happens if that queue cannot take the application."""

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.policy == "custom" and not self.custom_placement:
            raise ValueError("the policy custom needs customPlacement")
        if self.policy == "setDefaultQueue" and not self.value:
            raise ValueError("the policy setDefaultQueue needs a value")
        return self


class Settings(Model):
    """The scheduler's settings. A change takes effect without a restart. Times are seconds, or like `1m30s`."""

    acl: AclSettings = AclSettings()
    web: WebSettings = WebSettings()
    cpu: Cpu = Cpu()
    """The CPU limit on every node, unless its NodeLabel says otherwise."""
    rack_label: str = names.RACK
    """The label of a Node that names its rack."""
    counted_taints: list[str] = []
    """Keys of taints that leave a node's capacity in the queues' shares. Containers must still tolerate them."""
    node_locality_delay: Offers = 40
    """The offers that a container passes up before its rack will do. Each node with room is one offer a second.

    Setting this or any of the next three selects YARN's rule for good. Otherwise task times decide, once known.
    """
    rack_locality_additional_delay: Offers = 40
    """The further offers that it passes up before any node will do."""
    locality_threshold: LocalityThreshold | None = None
    """The two delays as the Fair Scheduler gives them: fractions of the number of nodes."""
    locality_delay: LocalityDelay | None = None
    """The two delays as times."""
    min_locality_wait: Seconds = 0
    """While task times decide, the least wait before a rack will do; any node takes twice as long."""
    max_locality_wait: Seconds = 10
    """The longest that both delays together may last."""
    resource_calculator: Calculator = Calculator.MEMORY
    """Whether shares are compared by memory, or by the dominant resource. Every resource must fit the node."""
    minimum_allocation: dict[str, Quantity] = {}
    """By resource, the step to which a container's charge is rounded up. Unset is 1Mi and 1m."""
    maximum_allocation: dict[str, Quantity] = {}
    """The largest container, by resource."""
    minimum_user_limit_percent: UserLimitPercent = 100
    """For queues that do not set their own."""
    user_limit_factor: PositiveOrOff = -1
    """For queues that do not set their own."""
    maximum_am_resource_percent: Fraction = 0.1
    """For queues that do not set their own."""
    maximum_applications: Count = 10_000
    """How many may wait or run in the cluster, and in a leaf that does not set its own."""
    max_parallel_apps: Count | None = None
    """For queues that do not set their own."""
    user_max_parallel_apps: dict[str, Count] = {}
    """By user name, how many applications may run at once; `*` stands for the rest."""
    max_application_priority: Priority | None = None
    """A higher priority is lowered to this."""
    placement_rules: list[PlacementRule] = []
    """They choose the queue of an application that names none, or `default`. The first that places wins."""
    queue_mappings_override: bool = False
    """Whether the placement rules also apply to an application that names a queue."""
    accept_unknown_node_labels: bool = False
    """Whether a node's own label makes an exclusive partition with no NodeLabel."""
    am_default_node_label: LabelName | None = None
    """The partition of masters that name none themselves."""
    reservation_delay: Seconds = 10
    """How long later work may overtake a container before room is reserved for it."""
    reservation_timeout: Annotated[Seconds, Field(ge=1)] = 600
    """How long a reservation is held on one node."""
    preemption: Preemption = Preemption()
    ttl_seconds_after_finished: CountOrNever = 7 * 24 * 3600
    """How long an application that sets no time of its own is kept after its end, with its pods and their logs.
    null keeps them all."""
    max_completed_applications: Count = 10_000
    """Beyond this many of those, the ones that ended first expire early. With no time to live, none does."""

    @model_validator(mode="after")
    def _one_kind_of_delay(self) -> Self:
        if self.locality_threshold and self.locality_delay:
            raise ValueError("set localityThreshold or localityDelay, not both")
        return self

    def policy(self) -> config.Policy:
        fractions, times = self.locality_threshold, self.locality_delay
        return config.Policy(
            acl_enable=self.acl.enable,
            admins=self.acl.admins.acl(),
            calculator=self.resource_calculator,
            minimum_allocation=Resources.of(quantities.amounts(self.minimum_allocation)).combine(Resources(1, 1), max),
            maximum_allocation=quantities.amounts(self.maximum_allocation, floor),
            delays=config.Delays(
                (max(0, self.node_locality_delay), max(0, self.rack_locality_additional_delay)),
                (fractions.node, fractions.rack) if fractions else None,
                (times.node, times.rack) if times else None,
                self.max_locality_wait,
                by_task_times=not (fractions or times or self.model_fields_set & COUNTED_DELAYS),
                shortest=self.min_locality_wait,
            ),
            minimum_user_limit_percent=self.minimum_user_limit_percent,
            user_limit_factor=self.user_limit_factor,
            maximum_am_resource_percent=self.maximum_am_resource_percent,
            maximum_applications=self.maximum_applications,
            max_parallel_apps=self.max_parallel_apps,
            user_max_parallel_apps=self.user_max_parallel_apps,
            max_application_priority=self.max_application_priority,
            placement_rules=tuple(config.PlacementRule(**dict(rule)) for rule in self.placement_rules),
            queue_mappings_override=self.queue_mappings_override,
            accept_unknown_node_labels=self.accept_unknown_node_labels,
            am_default_node_label=self.am_default_node_label,
            reservation_delay=self.reservation_delay,
            reservation_timeout=self.reservation_timeout,
            preemption=self.preemption.config(),
        )
