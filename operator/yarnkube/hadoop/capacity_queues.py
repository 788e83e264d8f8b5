"""The Capacity Scheduler's queues. Only `.queues` makes one, so the tree is read from root downwards."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from yarnkube.api.queues import DEEPEST
from yarnkube.api.templates import Object
from yarnkube.core.config import ANY_LABEL, DEFAULT_PARTITION, ROOT
from yarnkube.core.resources import CPU, MEMORY
from yarnkube.hadoop import acls, amounts, capacity_shares
from yarnkube.hadoop.capacity_shares import Shares
from yarnkube.hadoop.drafts import Draft, child_path, given
from yarnkube.hadoop.hosts import label_name
from yarnkube.hadoop.properties import Properties, Scope
from yarnkube.hadoop.settings import LARGEST_INT, Setting, Verdict
from yarnkube.offline.sources import Place

PREFIX = "yarn.scheduler.capacity."
LABELS = "accessible-node-labels"
FLEXIBLE = "auto-queue-creation-v2"
SIZE_BASED = "ordering-policy.fair.enable-size-based-weight"
OF_LEAVES = (
    "minimum-user-limit-percent",
    "user-limit-factor",
    "maximum-applications",
    "maximum-am-resource-percent",
    "default-application-priority",
    "acl_application_max_priority",
    SIZE_BASED,
)

_BY_NAME = re.compile(rf"(.*?\.)(?:({LABELS})\.([^.]+)\.[^.]+|(user-settings)\.(.+)\.weight)")


@dataclass(frozen=True, slots=True)
class Access:
    """The labels that a queue may use, and its default among them, as YARN inherits them."""

    labels: frozenset[str] = field(default_factory=lambda: frozenset([ANY_LABEL]))
    default: str = DEFAULT_PARTITION

    def allows(self, label: str) -> bool:
        return not label or label in self.labels or ANY_LABEL in self.labels


class Tree:
    def __init__(self, properties: Properties, draft: Draft, shares: Shares) -> None:
        self._properties = properties
        self._top = Scope(properties, PREFIX)
        self._draft = draft
        self._shares = shares
        # The labels and the users that occur in keys, by the prefix of their queue or template.
        self._named: dict[tuple[str, str], set[str]] = defaultdict(set)
        for key in properties:
            if key.startswith(PREFIX) and (found := _BY_NAME.fullmatch(key)):
                self._named[found[1], found[2] or found[4]].add(found[3] or found[5])

    def read(self, path: str = ROOT, above: Access | None = None, place: Place | None = None) -> Object:
        scope = self._top.below(path)
        listed = scope.get("queues")
        is_managed = path != ROOT and scope.flag("auto-create-child-queue.enabled")
        is_flexible = scope.flag(f"{FLEXIBLE}.enabled")
        names = list(dict.fromkeys(listed.items())) if listed else []
        if listed and names and is_managed:
            raise listed.error("a queue with auto-create-child-queue.enabled may list no children.")
        spec, access = self._settings(scope, above, is_leaf=not (names or is_managed or is_flexible))
        self._draft.queues[path] = spec
        self._draft.places[path] = place or (listed.place if listed else Place())
        if is_managed:
            spec["autoQueueCreation"] = self._managed(scope, access)
        elif is_flexible:
            spec["autoQueueCreation"] = self._flexible(scope, access)
        if listed:
            paths = [child_path(path, name, listed.place) for name in names]
            self._shares.reconcile(listed, {child: self.read(child, access, listed.place) for child in paths})
        return spec

    def _settings(self, scope: Scope, above: Access | None, is_leaf: bool) -> tuple[Object, Access]:
        """Of a queue or a template. Only root has nothing `above`."""
        labelling, access = self._access(scope, above)
        spec = (self._shares.of(scope) if above else self._shares.of_root(scope)) | labelling
        spec["nodeLabelCapacities"] = self._label_capacities(scope, access, above is None, is_leaf)
        spec["acl"] = acls.of_queue(scope.get("acl_submit_applications"), scope.get("acl_administer_queue"), not above)
        spec |= _of_any_queue(scope)
        spec["userWeights"] = {
            user: setting.number(0, 10**6)
            for user in self._names(scope, "user-settings")
            if (setting := scope.get(f"user-settings.{user}.weight"))
        }
        if is_leaf:
            spec |= _of_a_leaf(scope)
            if (setting := scope.get("acl_application_max_priority")) and (rules := acls.priority_rules(setting)):
                spec["acl"]["applicationMaxPriority"] = rules
        else:
            spec["orderingPolicy"] = _parent_ordering(scope.get("ordering-policy"))
            for name in OF_LEAVES:
                scope.dismiss(name, Verdict.DEAD, "Only a leaf reads this, and it is not inherited.")
        return given(spec), access

    def _names(self, scope: Scope, kind: str) -> list[str]:
        return sorted({name for prefix in scope.prefixes for name in self._named.get((prefix, kind), ())})

    def _access(self, scope: Scope, above: Access | None) -> tuple[Object, Access]:
        spec: Object = {}
        parent = above or Access()
        labels = parent.labels
        if setting := scope.get(LABELS):
            own = {label if label == ANY_LABEL else label_name(label, setting.place) for label in setting.items()}
            self._draft.labels |= own - {ANY_LABEL}
            if not above and own != {ANY_LABEL}:
                setting.judge(Verdict.DEAD, "Root may use every label, whatever it lists.")
            elif above and ANY_LABEL in own:
                spec["accessibleNodeLabels"] = [ANY_LABEL]
            elif above:
                spec["accessibleNodeLabels"], labels = sorted(own), frozenset(own)
                if closed := [label for label in sorted(own) if not parent.allows(label)]:
                    raise setting.error(f'its parent cannot access "{closed[0]}".')
        # A queue inherits the default only if it has all of its parent's labels. With us it need only have that one.
        access = Access(labels, parent.default if labels >= parent.labels else DEFAULT_PARTITION)
        if setting := scope.get("default-node-label-expression"):
            access = Access(labels, setting.text and label_name(setting.text, setting.place))
            if not access.allows(access.default):
                raise setting.error(f"the queue cannot access this label. Add it to its {LABELS}.")
            self._draft.labels |= {access.default} - {DEFAULT_PARTITION}
        if access.default != parent.default:
            spec["defaultNodeLabel"] = access.default
        return spec, access

    def _label_capacities(self, scope: Scope, access: Access, is_root: bool, is_leaf: bool) -> Object:
        entries = {}
        for label in self._names(scope, LABELS):
            within = scope.below(f"{LABELS}.{label}")
            if not access.allows(label) or label == ANY_LABEL:
                for name in ("capacity", "maximum-capacity", "maximum-am-resource-percent"):
                    within.dismiss(name, Verdict.DEAD, "The queue cannot access a label of this name.")
                continue
            masters = within.get("maximum-am-resource-percent")
            if setting := within.get("capacity") or within.get("maximum-capacity") or masters:
                self._draft.labels.add(label_name(label, setting.place))
                entry = self._shares.of_root(within, label) if is_root else self._shares.of(within)
                if masters and is_leaf:
                    entry["maximumAmResourcePercent"] = capacity_shares.master_fraction(masters)
                if not is_root:
                    entries[label] = entry or {"capacity": "0%"}
        return entries

    def _managed(self, scope: Scope, access: Access) -> Object:
        """The older kind, whose leaves take the cluster's defaults."""
        if switch := scope.get("auto-create-child-queue.enabled"):
            switch.judge(
                Verdict.APPROXIMATED,
                "Once the parent is full, all its queues shrink alike, where YARN gave the newest nothing. "
                "Whom the ACLs admit can also make a queue by naming it.",
            )
        template = self._settings(scope.below("leaf-queue-template"), access, is_leaf=True)[0]
        defaults = {
            "capacity": "0%",
            "userLimitFactor": self._draft.settings["userLimitFactor"],
            "maximumAmResourcePercent": self._draft.settings.get("maximumAmResourcePercent", 0.1),
        }
        most = scope.get("auto-create-child-queue.max-queues")
        return {
            "template": defaults | template,
            "maxQueues": most.integer() if most else LARGEST_INT,
            "maximumQueueDepth": 1,
        }

    def _flexible(self, scope: Scope, access: Access) -> Object:
        own, everywhere = scope.below(FLEXIBLE), self._top.below(FLEXIBLE)
        most, expiry = own.get("max-queues"), everywhere.get("queue-expiration-time")
        depth = own.get("maximum-queue-depth") or everywhere.get("maximum-queue-depth")
        return given(
            {
                "template": self._settings(own.below("leaf-template", "template"), access, is_leaf=True)[0],
                "maxQueues": most and most.integer(),
                "maximumQueueDepth": depth and min(depth.integer(1), DEEPEST),
                "queueExpirationTime": expiry and expiry.integer(),
            }
        ) or {"maxQueues": 1000}


def user_limits(scope: Scope) -> Object:
    """These three are also the cluster's defaults."""
    percent, factor, masters = map(
        scope.get, ("minimum-user-limit-percent", "user-limit-factor", "maximum-am-resource-percent")
    )
    if factor and factor.number(-1) != -1 and factor.number(-1) <= 0:
        raise factor.error("this must be above 0, or -1 for no limit.")
    return given(
        {
            "minimumUserLimitPercent": percent and percent.number(0.001, 100),
            "userLimitFactor": factor and min(factor.number(-1), 10**6),
            "maximumAmResourcePercent": masters and capacity_shares.master_fraction(masters),
        }
    )


def unless_negative(setting: Setting | None) -> int | None:
    """To YARN a negative count or time is unset."""
    return number if setting and (number := setting.integer(-LARGEST_INT)) >= 0 else None


def _of_any_queue(scope: Scope) -> Object:
    state, priority = scope.get("state"), scope.get("priority")
    protected, at_peace = scope.get("disable_preemption"), scope.get("intra-queue-preemption.disable_preemption")
    return {
        "state": "STOPPED" if state and state.choice("RUNNING", "STOPPED") == "STOPPED" else None,
        "priority": (priority and priority.integer(-LARGEST_INT)) or None,
        "maxParallelApps": unless_negative(scope.get("max-parallel-apps")),
        "maximumAllocation": _maximum_allocation(scope),
        "maximumApplicationLifetime": unless_negative(scope.get("maximum-application-lifetime")),
        "defaultApplicationLifetime": unless_negative(scope.get("default-application-lifetime")),
        "disablePreemption": protected and protected.boolean(),
        "disableIntraQueuePreemption": at_peace and at_peace.boolean(),
    }


def _maximum_allocation(scope: Scope) -> Object:
    older = {MEMORY: "maximum-allocation-mb", CPU: "maximum-allocation-vcores"}
    if setting := scope.get("maximum-allocation"):
        for name in older.values():
            scope.dismiss(name, Verdict.DEAD, "A more specific key wins.")
        return amounts.vector(setting, setting.text)
    return {
        resource: amounts.amount(setting, resource)
        for resource, name in older.items()
        if (setting := scope.get(name)) and unless_negative(setting) is not None
    }


def _of_a_leaf(scope: Scope) -> Object:
    ordering, priority = scope.get("ordering-policy"), scope.get("default-application-priority")
    is_fair = bool(ordering and (ordering.text == "fair" or ordering.text.endswith(".FairOrderingPolicy")))
    if ordering and not is_fair and ordering.text != "fifo" and not ordering.text.endswith(".FifoOrderingPolicy"):
        ordering.judge(Verdict.APPROXIMATED, "The leaf orders its applications by priority and age, as fifo does.")
    if not is_fair:
        scope.dismiss(SIZE_BASED, Verdict.DEAD, "The leaf's ordering-policy is not fair.")
    return user_limits(scope) | {
        "orderingPolicy": "fair" if is_fair else None,
        "sizeBasedWeight": scope.flag(SIZE_BASED) or None,
        "defaultApplicationPriority": (priority and priority.integer(-LARGEST_INT)) or None,
        "maximumApplications": unless_negative(scope.get("maximum-applications")),
    }


def _parent_ordering(setting: Setting | None) -> str | None:
    if setting is None or setting.text in ("utilization", "priority-utilization"):
        return setting.text if setting else None
    if setting.text in ("fifo", "fair"):
        setting.judge(Verdict.DEAD, "These are policies of leaves. On a parent, YARN refuses or ignores them.")
    else:
        setting.judge(Verdict.UNSUPPORTED, "No Java class is loaded. The children are ordered by utilization.")
    return None
