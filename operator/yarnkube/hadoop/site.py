"""yarn-site's settings that hold under either scheduler. Where YARN's default is not ours, it is written out."""

from yarnkube.api.templates import Object
from yarnkube.core.resources import CPU, MEMORY
from yarnkube.hadoop import acls, amounts
from yarnkube.hadoop.hosts import label_name
from yarnkube.hadoop.properties import CAPACITY_FILE, Properties
from yarnkube.hadoop.settings import LARGEST_INT, Verdict

ACL_SWITCH = "yarn.acl.enable"
ADMINS = "yarn.admin.acl"
NODE = "yarn.nodemanager."
CGROUPS = f"{NODE}linux-container-executor."
PERCENTAGE = f"{NODE}resource.percentage-physical-cpu-limit"
DEFAULT_VCORES = 8

Sizes = dict[str, str | int]

_DEFAULT_SIZES: dict[str, Sizes] = {
    "minimum": {MEMORY: "1Gi", CPU: 1},
    "increment": {MEMORY: "1Gi", CPU: 1},
    "maximum": {MEMORY: "8Gi", CPU: 4},
}


def acl(properties: Properties) -> Object:
    enable, admins = properties.flag(ACL_SWITCH), properties.get(ADMINS)
    for key in (ACL_SWITCH, ADMINS):
        if (setting := properties.get(key)) and properties.source_of(key) == CAPACITY_FILE:
            setting.warnings.append("This is taken as meant, although YARN reads it only from yarn-site.xml.")
    who = acls.principals(admins) if admins else acls.everybody() if enable else {}
    return {"enable": enable} | ({"admins": who} if who else {})


def sizes(properties: Properties, bound: str) -> Sizes:
    """The minimum, increment or maximum of a container's size. The newer keys, by resource type, win."""
    declared = properties.get("yarn.resource-types")
    result = dict(_DEFAULT_SIZES[bound])
    for written in ("memory-mb", "vcores", *(declared.items() if declared else ())):
        name = amounts.resource(written)
        older = properties.get(f"yarn.scheduler.{bound}-allocation-{written.removeprefix('memory-')}")
        newer = properties.get(f"yarn.resource-types.{written}.{bound}-allocation")
        if older and newer:
            older.judge(Verdict.DEAD, "A more specific key wins.")
        if setting := newer or older:
            result[name] = amounts.amount(setting, name)
        if declared and bound == "maximum" and name not in (MEMORY, CPU):
            declared.warnings.append(
                f"Pods must ask for {written} as {name}, and the nodes must offer it by that name."
            )
    return amounts.in_order(result)


def labels(properties: Properties) -> Object:
    setting = properties.get("yarn.resourcemanager.node-labels.am.default-node-label-expression")
    return {"amDefaultNodeLabel": label_name(setting.text, setting.place)} if setting and setting.text else {}


def highest_priority(properties: Properties) -> int:
    setting = properties.get("yarn.cluster.max-application-priority")
    return setting.integer(-LARGEST_INT) if setting else 0


def cpu(properties: Properties, counts_vcores: bool) -> Object:
    """YARN's default of 8 vcores is written only where it limited something."""
    detects = properties.flag(f"{NODE}resource.detect-hardware-capabilities")
    enforced = _has_cgroups(properties)
    result = _limit(properties) if enforced else {}
    vcores = properties.get(f"{NODE}resource.cpu-vcores")
    if vcores and vcores.integer(-1) > 0:
        result["vcores"] = vcores.integer(1, 10**6)
        detects = False
    elif not detects and (counts_vcores or result):
        result["vcores"] = DEFAULT_VCORES
        properties.report.warnings.append(
            f"Every node offers {DEFAULT_VCORES} vcores, YARN's default. Remove cpu.vcores to get one for each core."
        )
    unused = (Verdict.APPROXIMATED, "A node offers a vcore for each core. Set cpu.vcores to offer another number.")
    properties.dismiss(
        f"{NODE}resource.pcores-vcores-multiplier",
        *unused if detects else (Verdict.DEAD, "YARN uses this only to detect a node's vcores, and did not."),
    )
    if not enforced:
        idle = "Without the LinuxContainerExecutor and its CPU cgroups this throttled nothing, so no CPU limit is set."
        properties.dismiss(PERCENTAGE, *unused if detects else (Verdict.DEAD, idle))
        properties.dismiss(f"{CGROUPS}cgroups.strict-resource-usage", Verdict.DEAD, idle)
    elif detects and (percentage := properties.get(PERCENTAGE)) and "percentageLimit" in result:
        percentage.judge(*unused)
    return result


def _has_cgroups(properties: Properties) -> bool:
    executor = properties.get(f"{NODE}container-executor.class")
    handler = properties.get(f"{CGROUPS}resources-handler.class")
    handled = properties.flag(f"{NODE}resource.cpu.enabled") or (handler and "CgroupsLCE" in handler.text)
    return bool(executor and executor.text.endswith("LinuxContainerExecutor") and handled)


def _limit(properties: Properties) -> Object:
    result: Object = {}
    counts_threads = properties.flag(f"{NODE}resource.count-logical-processors-as-cores")
    if (setting := properties.get(PERCENTAGE)) and (percentage := setting.integer(1)) < 100:
        result["percentageLimit"] = percentage
        if not counts_threads:
            setting.warnings.append(
                "YARN took this percentage of the physical cores. Kubernetes counts hardware threads, "
                "so where a core has two, halve it to keep the same quota."
            )
    if properties.flag(f"{CGROUPS}cgroups.strict-resource-usage"):
        result["strict"] = True
    return result
