"""The Fair Scheduler's configuration: its allocation file, and its settings in yarn-site."""

from yarnkube.api import quantities
from yarnkube.api.templates import Object
from yarnkube.core.acl import EVERYBODY
from yarnkube.core.config import ROOT
from yarnkube.hadoop import acls, fair_placement, site
from yarnkube.hadoop.drafts import Draft, given, seconds
from yarnkube.hadoop.fair_queues import QUEUES, Fields, Tree, defaults, read_pools
from yarnkube.hadoop.markup import Element
from yarnkube.hadoop.properties import Properties, Scope
from yarnkube.hadoop.report import Report
from yarnkube.hadoop.settings import LARGEST_INT, Setting, Verdict

PREFIX = "yarn.scheduler.fair."


def convert(properties: Properties, allocations: Element) -> Draft:
    report, scope = properties.report, Scope(properties, PREFIX)
    top = Fields(report, "")
    top.add(each for each in allocations.children if each.tag not in (*QUEUES, "user", "queuePlacementPolicy"))
    pools = read_pools(report, allocations)
    parents = {path: pool.is_parent for path, pool in pools.items()}
    rules, makers = fair_placement.convert(scope, allocations.all("queuePlacementPolicy"), parents)
    parallel = top.take("queueMaxAppsDefault")
    draft = Draft(
        given(
            {
                "acl": _acl(properties),
                "minimumAllocation": _increment(properties),
                "maximumAllocation": site.sizes(properties, "maximum"),
                "cpu": site.cpu(properties, counts_vcores=True),
                "maximumApplications": LARGEST_INT,
                "maxParallelApps": parallel and parallel.integer(),
                "userMaxParallelApps": _user_parallelism(report, allocations, top.take("userMaxAppsDefault")),
                "maxApplicationPriority": 0,
                **_delays(scope),
                "preemption": _preemption(scope),
                "placementRules": rules,
                "queueMappingsOverride": True,
            }
        )
    )
    properties.dismiss("yarn.cluster.max-application-priority", Verdict.DEAD, "The Fair Scheduler has no priorities.")
    Tree(draft, top, makers).read(ROOT, pools[ROOT], None)
    draft.queues[ROOT] = given(defaults(top, scope) | draft.queues[ROOT])
    top.dismiss_the_rest()
    return draft


def _acl(properties: Properties) -> Object:
    acl = site.acl(properties)
    if acl["enable"]:
        return acl
    properties.report.warnings.append(
        f"With {site.ACL_SWITCH} off, the Fair Scheduler still checks who submits, and lets anybody kill. "
        "So acl.enable is true, and acl.admins is everybody."
    )
    if admins := properties.get(site.ADMINS):
        admins.judge(Verdict.DEAD, f"With {site.ACL_SWITCH} off, anybody may kill an application.")
    return {"enable": True, "admins": acls.everybody()}


def _increment(properties: Properties) -> site.Sizes:
    """Sizes round up to the increment. We have one step, which is also the least."""
    least, step = site.sizes(properties, "minimum"), site.sizes(properties, "increment")
    for name, key in (("memory", "mb"), ("cpu", "vcores")):
        setting = properties.get(f"yarn.scheduler.minimum-allocation-{key}")
        if quantities.amount(name, least[name]) > quantities.amount(name, step[name]):
            note = f"A container's {name} rounds up to {step[name]}, and may be below YARN's minimum of {least[name]}."
            if setting:
                setting.judge(Verdict.APPROXIMATED, note)
            else:
                properties.report.warnings.append(note)
    return step


def _user_parallelism(report: Report, allocations: Element, default: Setting | None) -> Object:
    limits = {EVERYBODY: default.integer()} if default else {}
    for user in allocations.all("user"):
        name = user.attributes.get("name", "")
        fields = Fields(report, f"user {name}")
        fields.add(user.children)
        if most := fields.take("maxRunningApps"):
            limits[name] = most.integer()
        fields.dismiss_the_rest()
    return dict(sorted(limits.items()))


def _delays(scope: Scope) -> Object:
    """If either of a pair is negative, as it is by default, nothing waits."""
    times, fractions = "locality-delay-{}-ms", "locality.threshold.{}"
    by_time = scope.flag("continuous-scheduling-enabled")
    for level in ("node", "rack"):
        unused = fractions if by_time else times
        scope.dismiss(unused.format(level), Verdict.DEAD, "continuous-scheduling-enabled selects the other pair.")
    settings = {level: scope.get((times if by_time else fractions).format(level)) for level in ("node", "rack")}
    delays = {level: setting.number(-LARGEST_INT) if setting else -1 for level, setting in settings.items()}
    if min(delays.values()) < 0:
        for setting in filter(None, settings.values()):
            if setting.number(-LARGEST_INT) >= 0:
                setting.judge(Verdict.DEAD, "Unless both delays are set, neither applies.")
        return {"nodeLocalityDelay": 0, "rackLocalityAdditionalDelay": 0}
    if by_time:
        longest = seconds(int(sum(delays.values())))
        return {"localityDelay": {level: seconds(int(ms)) for level, ms in delays.items()}, "maxLocalityWait": longest}
    return {"localityThreshold": {level: min(1, fraction) for level, fraction in delays.items()}}


def _preemption(scope: Scope) -> Object | None:
    threshold = "preemption.cluster-utilization-threshold"
    if not scope.flag("preemption"):
        for name in ("waitTimeBeforeKill", threshold):
            scope.dismiss(name, Verdict.DEAD, f"Nothing is preempted: see {PREFIX}preemption.")
        return None
    scope.dismiss(threshold, Verdict.APPROXIMATED, "A starved queue preempts whenever it finds no room.")
    notice = scope.get("waitTimeBeforeKill")
    return given({"enable": True, "maxWaitBeforeKill": notice and seconds(notice.integer())})
