"""The Capacity Scheduler's configuration."""

import re

from yarnkube.api.templates import Object
from yarnkube.core.acl import EVERYBODY
from yarnkube.core.config import ROOT
from yarnkube.core.resources import FLOAT_ERROR, MEMORY
from yarnkube.hadoop import acls, capacity_queues, mappings, site
from yarnkube.hadoop.capacity_queues import PREFIX, unless_negative
from yarnkube.hadoop.capacity_shares import Shares
from yarnkube.hadoop.drafts import Draft, given, seconds
from yarnkube.hadoop.estate import Estate
from yarnkube.hadoop.properties import Properties, Scope
from yarnkube.hadoop.settings import LARGEST_INT, Verdict
from yarnkube.offline import limits
from yarnkube.offline.setups import Setup

MONITOR = "yarn.resourcemanager.scheduler.monitor."
PREEMPTION = "yarn.resourcemanager.monitor.capacity.preemption."
DEFAULT_MOST_APPLICATIONS = 10_000

_USER_PARALLEL = re.compile(rf"{re.escape(PREFIX)}user\.(?:(.+)\.)?max-parallel-apps")


def convert(estate: Estate) -> Draft:
    properties = estate.properties
    top = Scope(properties, PREFIX)
    by_memory = _counts_only_memory(top)
    draft = Draft(
        {
            "acl": site.acl(properties),
            "resourceCalculator": None if by_memory else "dominant",
            "minimumAllocation": site.sizes(properties, "minimum"),
            "maximumAllocation": site.sizes(properties, "maximum"),
            "cpu": site.cpu(properties, counts_vcores=not by_memory),
            "userLimitFactor": 1,
            **capacity_queues.user_limits(top),
            "maximumApplications": unless_negative(top.get("maximum-applications")),
            "maxParallelApps": unless_negative(top.get("max-parallel-apps")),
            "userMaxParallelApps": _user_parallelism(properties),
            "maxApplicationPriority": site.highest_priority(properties),
            **_delays(top),
            "preemption": _preemption(properties),
            **site.labels(properties),
        }
    )
    if (listed := top.get(f"{ROOT}.queues")) and listed.items():
        is_legacy = properties.flag(f"{PREFIX}legacy-queue-mode.enabled", default=True)
        capacity_queues.Tree(properties, draft, Shares(is_legacy, by_memory)).read()
    else:
        _shipped_tree(estate, draft)
    draft.settings = given(draft.settings | mappings.convert(estate, draft))
    if by_memory:
        estate.report.warnings.append(
            "YARN's DefaultResourceCalculator ignored CPU. Shares still go by memory, but a container's CPU must "
            "also fit its node, so a node may hold fewer. To overcommit, raise cpu.vcores."
        )
    return draft


def count_applications(estate: Estate, draft: Draft, setup: Setup) -> None:
    """In YARN a leaf with no maximum-applications gets the cluster's in proportion to its largest guarantee."""
    unset = {path: spec for path, spec in draft.queues.items() if "maximumApplications" not in spec}
    cluster = draft.settings.get("maximumApplications", DEFAULT_MOST_APPLICATIONS)
    everywhere = unless_negative(estate.properties.get(f"{PREFIX}global-queue-max-application"))
    fractions: dict[str, float] = {}
    sized = set()
    for row in limits.effective(setup):
        if row.one_user is not None and row.queue in unset:
            fractions[row.queue] = max(fractions.get(row.queue, 0), row.guarantee.fractions.get(MEMORY, 0))
            if MEMORY in row.guarantee.amounts:
                sized.add(row.queue)
    for path, fraction in fractions.items():
        if everywhere or path not in sized:
            most = min(everywhere, cluster) if everywhere else int(cluster * fraction + FLOAT_ERROR)
            if most != cluster:
                unset[path]["maximumApplications"] = most
    if sized and not everywhere:
        estate.report.warnings.append(
            "A queue whose guarantee is an amount may hold as many applications as the cluster, "
            "where YARN gave it a part by the cluster's size. Set its maximumApplications to limit it."
        )


def _shipped_tree(estate: Estate, draft: Draft) -> None:
    estate.report.warnings.append(
        f"No file sets {PREFIX}root.queues, so queues.yaml holds the tree that Hadoop ships with: one queue, "
        "open to everybody. Do not apply it over a tree of your own."
    )
    draft.queues[ROOT] = {"acl": acls.of_queue(None, None, is_root=True)}
    draft.queues[f"{ROOT}.default"] = {"capacity": "100%"}


def _counts_only_memory(top: Scope) -> bool:
    if not (setting := top.get("resource-calculator")):
        return True
    if not setting.text.endswith((".DefaultResourceCalculator", ".DominantResourceCalculator")):
        setting.judge(Verdict.APPROXIMATED, "No Java class is loaded. Shares go by the dominant resource.")
    return setting.text.endswith(".DefaultResourceCalculator")


def _user_parallelism(properties: Properties) -> Object:
    named = {found[1] or EVERYBODY: key for key in properties if (found := _USER_PARALLEL.fullmatch(key))}
    return given({user: unless_negative(properties.get(named[user])) for user in sorted(named)})


def _delays(top: Scope) -> Object:
    node, rack = top.get("node-locality-delay"), top.get("rack-locality-additional-delay")
    if rack and unless_negative(rack) is None:
        rack.judge(
            Verdict.APPROXIMATED,
            "YARN's formula could let a container go anywhere before its rack opened. It now waits 40 more offers.",
        )
    return {
        "nodeLocalityDelay": node and max(0, node.integer(-LARGEST_INT)),
        "rackLocalityAdditionalDelay": unless_negative(rack),
    }


def _preemption(properties: Properties) -> Object | None:
    scope, policies = Scope(properties, PREEMPTION), properties.get(f"{MONITOR}policies")
    is_monitored = properties.flag(f"{MONITOR}enable")
    observes = scope.flag("observe_only")
    if observes or not is_monitored or (policies and "ProportionalCapacityPreemptionPolicy" not in policies.text):
        why = "observe_only is set" if observes else f"see {MONITOR}enable and .policies"
        for key in [key for key in properties if key.startswith(PREEMPTION)]:
            properties.dismiss(key, Verdict.DEAD, f"Nothing is preempted: {why}.")
        return None
    interval, notice = scope.get("monitoring_interval"), scope.get("max_wait_before_kill")
    per_round, ignored = scope.get("total_preemption_per_round"), scope.get("max_ignored_over_capacity")
    order = scope.get("intra-queue-preemption.preemption-order-policy")
    within = {"enable": True, "preemptionOrderPolicy": order and order.choice("userlimit_first", "priority_first")}
    return given(
        {
            "enable": True,
            "monitoringInterval": interval and seconds(max(100, interval.integer())),
            "maxWaitBeforeKill": notice and seconds(notice.integer()),
            "totalPreemptionPerRound": per_round and min(1, per_round.number(0.000001)),
            "maxIgnoredOverCapacity": ignored and ignored.number(),
            "intraQueuePreemption": given(within) if scope.flag("intra-queue-preemption.enabled") else None,
        }
    )
