"""The queues of the Fair Scheduler's allocation file."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from yarnkube.api.templates import Object
from yarnkube.core.config import ROOT
from yarnkube.hadoop import acls, amounts
from yarnkube.hadoop.drafts import Draft, child_path, given
from yarnkube.hadoop.markup import Element
from yarnkube.hadoop.properties import Scope
from yarnkube.hadoop.report import Report
from yarnkube.hadoop.settings import LARGEST_INT, Setting, Verdict
from yarnkube.offline.sources import InputError, Place

QUEUES = ("queue", "pool")
ALIASES = {"schedulingMode": "schedulingPolicy", "defaultQueueSchedulingMode": "defaultQueueSchedulingPolicy"}
POLICIES = {"fairsharepolicy": "fair", "dominantresourcefairnesspolicy": "drf", "fifopolicy": "fifo"}
NO_MASTER = 0.000001  # Our maxAMShare is above 0, and this much admits no master either.


class Fields:
    """The elements within one, by tag. The last of a tag wins."""

    def __init__(self, report: Report, owner: str) -> None:
        self._report = report
        self._owner = owner
        self._unread: dict[str, Setting] = {}

    def add(self, elements: Iterable[Element]) -> None:
        for element in elements:
            tag = ALIASES.get(element.tag, element.tag)
            if earlier := self._unread.get(tag):
                earlier.judge(Verdict.DEAD, "Another definition of the key wins: the last, or a final one.")
            key = f"{self._owner} <{element.tag}>".strip()
            self._unread[tag] = self._report.add(Setting(key, element.text, element.place))

    def take(self, tag: str) -> Setting | None:
        setting = self._unread.pop(tag, None)
        if setting and not setting.value:
            raise setting.error("YARN does not start with an empty element. An ACL that admits nobody is one space.")
        return setting

    def dismiss_the_rest(self) -> None:
        for tag, setting in self._unread.items():
            if "reservation" in tag.lower():
                setting.judge(Verdict.UNSUPPORTED, "There is no ReservationSystem.")
            else:
                setting.judge(Verdict.DEAD, "The Fair Scheduler reads no such element there.")


@dataclass(slots=True)
class Pool:
    place: Place
    fields: Fields
    is_parent: bool = False
    children: dict[str, "Pool"] = field(default_factory=dict)


def read_pools(report: Report, allocations: Element) -> dict[str, Pool]:
    """By path. Two elements of one name add up."""
    pools = {ROOT: Pool(allocations.place, Fields(report, ROOT), is_parent=True)}

    def enter(path: str, element: Element) -> None:
        pool = pools[path]
        pool.fields.add(child for child in element.children if child.tag not in QUEUES)
        pool.is_parent |= element.attributes.get("type") == "parent" or bool(element.all(*QUEUES))
        descend(path, element)

    def descend(path: str, element: Element) -> None:
        for child in element.all(*QUEUES):
            below = child_path(path, child.attributes.get("name", "").strip(), child.place)
            pools[path].children[below] = pools.setdefault(below, Pool(child.place, Fields(report, below)))
            enter(below, child)

    tops = allocations.all(*QUEUES)
    roots = [top for top in tops if top.attributes.get("name", "").lower() == ROOT]
    if roots and len(tops) > 1:
        raise InputError(roots[0].place, "no queue may stand beside root. Move the others inside it.")
    if roots:
        enter(ROOT, roots[0])
    else:
        descend(ROOT, allocations)
    return pools


class Tree:
    def __init__(self, draft: Draft, top: Fields, makers: dict[str, int]) -> None:
        self._draft = draft
        self._makers = makers
        self._default_policy = _policy(top.take("defaultQueueSchedulingPolicy"), is_parent=True) or "fair"
        self._default_maximum = top.take("queueMaxResourcesDefault")

    def read(self, path: str, pool: Pool, policy_above: str | None) -> None:
        """A policy is not inherited in YARN, but is with us."""
        fields = pool.fields
        policy = _policy(fields.take("schedulingPolicy"), pool.is_parent) or self._default_policy
        parallel, preemptable = fields.take("maxRunningApps"), fields.take("allowPreemptionFrom")
        spec = _shares(fields, path == ROOT, self._default_maximum) | {
            "acl": acls.of_queue(fields.take("aclSubmitApps"), fields.take("aclAdministerApps"), path == ROOT),
            "orderingPolicy": policy if policy != policy_above else None,
            "maxAMShare": _master_share(fields.take("maxAMShare"), pool.is_parent),
            "maxParallelApps": parallel and parallel.integer(),
            "maximumAllocation": _absolute(fields.take("maxContainerAllocation")),
            "disablePreemption": True if preemptable and not preemptable.boolean() else None,
            **_starvation(*map(fields.take, _STARVATION)),
            "autoQueueCreation": self._creation(path, pool, policy),
        }
        self._draft.queues[path], self._draft.places[path] = given(spec), pool.place
        fields.dismiss_the_rest()
        for below, child in pool.children.items():
            self.read(below, child, policy)

    def _creation(self, path: str, pool: Pool, policy: str) -> Object | None:
        most = pool.fields.take("maxChildResources")
        if path not in self._makers:
            if most:
                most.judge(Verdict.DEAD, "No placement rule makes a queue there.")
            # Only this keeps a parent with no children from being a leaf.
            return {"maxQueues": 0} if pool.is_parent and not pool.children else None
        template = _maximum(most or self._default_maximum)
        template["orderingPolicy"] = self._default_policy if policy != self._default_policy else None
        return given({"template": given(template), "maxQueues": LARGEST_INT, "maximumQueueDepth": self._makers[path]})


_STARVATION = ("minSharePreemptionTimeout", "fairSharePreemptionTimeout", "fairSharePreemptionThreshold")


def _starvation(minimum: Setting | None, fair: Setting | None, threshold: Setting | None) -> Object:
    """A negative time is inherited, and the longest that Java has is never."""

    def timeout(setting: Setting | None) -> int | None:
        number = setting.integer(-LARGEST_INT, amounts.LARGEST_LONG) if setting else -1
        return min(number, 10**10) if number >= 0 else None

    fraction = threshold and min(1, max(0, threshold.number(-LARGEST_INT)))
    return dict(zip(_STARVATION, (timeout(minimum), timeout(fair), fraction), strict=True))


def defaults(top: Fields, scope: Scope) -> Object:
    """These are written on root, from which every queue inherits them."""
    older = top.take("fairSharePreemptionTimeout")
    minimum, fair, threshold = (top.take(f"default{tag[0].upper()}{tag[1:]}") for tag in _STARVATION)
    return _starvation(minimum, fair or older, threshold) | {
        "maxAMShare": _master_share(top.take("queueMaxAMShareDefault"), is_parent=False),
        "sizeBasedWeight": scope.flag("sizebasedweight") or None,
    }


def _shares(fields: Fields, is_root: bool, default_maximum: Setting | None) -> Object:
    weight, least, most = map(fields.take, ("weight", "minResources", "maxResources"))
    spec = {"capacity": amounts.weight(weight) if weight else "1w", "minResources": _absolute(least)}
    return ({} if is_root else spec) | _maximum(most or default_maximum)


def _maximum(setting: Setting | None) -> Object:
    most = amounts.fair(setting) if setting else None
    return {"maximumCapacity" if isinstance(most, str) else "maximumCapacityByResource": most}


def _absolute(setting: Setting | None) -> Object | None:
    if setting and "%" in setting.text:
        setting.judge(Verdict.DEAD, "YARN takes only amounts here, and ignores percentages.")
        return None
    amount = amounts.fair(setting) if setting else None
    return amount if isinstance(amount, dict) else None


def _policy(setting: Setting | None, is_parent: bool) -> str | None:
    if not setting:
        return None
    name = setting.text.rpartition(".")[2].lower()
    policy = POLICIES.get(name, name)
    if policy not in POLICIES.values() and "." in setting.text:
        setting.judge(Verdict.APPROXIMATED, "No Java class is loaded. The policy is fair.")
        return "fair"
    if policy not in POLICIES.values() or (is_parent and policy == "fifo"):
        raise setting.error("this must be fair or drf or, in a leaf, fifo.")
    return policy


def _master_share(setting: Setting | None, is_parent: bool) -> float | None:
    if setting and is_parent:
        setting.judge(Verdict.DEAD, "Only a leaf reads this, and it is not inherited.")
    if not setting or is_parent:
        return None
    return -1 if setting.number(-1) == -1 else min(1, setting.number() or NO_MASTER)
