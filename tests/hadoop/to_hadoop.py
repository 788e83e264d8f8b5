"""A scenario as Hadoop's properties and allocation file, in the format that hack/hadoop reads."""

import zlib
from xml.etree.ElementTree import Element, SubElement, tostring

from tests.hadoop.scenario import DEFAULT

RESOURCES = {"mb": "memory-mb", "vcores": "vcores", "gpus": "yarn.io/gpu"}
CAPACITY = "yarn.scheduler.capacity."


def translate(scenario):
    fair = scenario.scheduler == "fair"
    properties = _site(scenario) | ({} if fair else _capacity_scheduler(scenario))
    return {
        "properties": {name: str(value) for name, value in properties.items() if value is not None},
        "allocations": _allocation_file(scenario) if fair else None,
        "labels": scenario.labels,
        "nodes": [{"label": node.label, "size": _amounts(node.size)} for node in scenario.nodes],
        "users": scenario.users,
        "steps": [{"kill": step.kill, "submit": list(map(_application, step.submit))} for step in scenario.steps],
        "seed": zlib.crc32(scenario.name.encode()),
    }


def _amounts(size):
    return {RESOURCES[field]: amount for field, amount in size._asdict().items() if amount}


def _application(application):
    return application.model_dump(include={"queue", "user", "priority", "label"}) | {
        "master": _amounts(application.master),
        "asks": [{"count": ask.count, "label": ask.label, "size": _amounts(ask.size)} for ask in application.asks],
    }


def _site(scenario):
    site = {"yarn.acl.enable": scenario.acls, "yarn.cluster.max-application-priority": scenario.max_priority}
    if least := scenario.minimum_allocation:
        site["yarn.scheduler.minimum-allocation-mb"] = least.mb
        site["yarn.scheduler.minimum-allocation-vcores"] = least.vcores
        site["yarn.resource-types.memory-mb.increment-allocation"] = least.mb
    if most := scenario.maximum_allocation:
        site["yarn.scheduler.maximum-allocation-mb"] = most.mb
        site["yarn.scheduler.maximum-allocation-vcores"] = most.vcores
    if not scenario.reservations:  # No container is large enough for one.
        site["yarn.scheduler.reservation-threshold.increment-multiple"] = 1000
    if scenario.has_gpus:
        site["yarn.resource-types"] = RESOURCES["gpus"]
        site[f"yarn.resource-types.{RESOURCES['gpus']}.maximum-allocation"] = most and most.gpus
    return site


def _acl(acl):
    return acl and f"{','.join(acl.users)} {','.join(acl.groups)}"


def _capacity_scheduler(scenario):
    calculator = "Dominant" if scenario.dominant else "Default"
    settings = {
        "legacy-queue-mode.enabled": False,
        "resource-calculator": f"org.apache.hadoop.yarn.util.resource.{calculator}ResourceCalculator",
        "maximum-applications": scenario.max_applications,
    }
    settings |= {f"user.{user}.max-parallel-apps": most for user, most in scenario.user_max_parallel.items()}
    settings |= {f"root.accessible-node-labels.{label}.capacity": 100 for label in scenario.labels}
    for queue in scenario.queues:
        settings |= {f"{queue.path}.{name}": value for name, value in _capacity_queue(scenario, queue).items()}
    return {CAPACITY + name: value for name, value in settings.items()}


def _capacity_queue(scenario, queue):
    settings = {
        "queues": ",".join(child.name for child in scenario.children(queue)) or None,
        "accessible-node-labels": None if queue.labels is None else ",".join(queue.labels) or " ",
        "default-node-label-expression": queue.default_label,
        "state": "STOPPED" if queue.stopped else None,
        "acl_submit_applications": _acl(queue.submit),
        "acl_administer_queue": _acl(queue.administer),
        "acl_application_max_priority": "".join(map(_priority_rule, queue.priority_rules)) or None,
        "default-application-priority": queue.default_priority,
        "priority": queue.priority,
        "ordering-policy": queue.ordering,
        "ordering-policy.fair.enable-size-based-weight": queue.size_based_weight or None,
        "user-limit-factor": queue.user_limit_factor,
        "minimum-user-limit-percent": queue.user_limit_percent,
        "maximum-am-resource-percent": queue.master_share,
        "maximum-applications": queue.max_applications,
        "max-parallel-apps": queue.max_parallel,
        "maximum-allocation": queue.maximum_allocation and _pairs(_amounts(queue.maximum_allocation)),
    }
    settings |= {f"user-settings.{user}.weight": weight for user, weight in queue.user_weights.items()}
    for name, shares in (("capacity", queue.capacity), ("maximum-capacity", queue.maximum)):
        for partition, share in shares.items():
            prefix = "" if partition == DEFAULT else f"accessible-node-labels.{partition}."
            settings[prefix + name] = _capacity(share)
    return settings


def _pairs(amounts):
    return ",".join(f"{name}={amount}" for name, amount in amounts.items())


def _capacity(share):
    if isinstance(share, str):
        return share.removesuffix("%")
    names = RESOURCES | {"mb": "memory"}
    return f"[{_pairs({names[field]: amount for field, amount in share.items()})}]"


def _priority_rule(rule):
    # Hadoop reads the two lists by position, so groups need a list of users before them.
    groups = f" group={','.join(rule.groups)}" if rule.groups else ""
    return f"[user={','.join(rule.users)}{groups} max_priority={rule.maximum} default_priority={rule.default}]"


def _allocation_file(scenario):
    allocations = Element("allocations")
    elements = {"": allocations}
    for queue in scenario.queues:
        elements[queue.path] = SubElement(elements[queue.parent], "queue", name=queue.name)
        for tag, value in _fair_queue(scenario, queue).items():
            if value is not None:
                SubElement(elements[queue.path], tag).text = str(value)
    for user, most in scenario.user_max_parallel.items():
        SubElement(SubElement(allocations, "user", name=user), "maxRunningApps").text = str(most)
    placement = SubElement(allocations, "queuePlacementPolicy")
    SubElement(placement, "rule", name="specified", create="false")
    SubElement(placement, "rule", name="reject")
    return tostring(allocations, encoding="unicode")


def _fair_queue(scenario, queue):
    maximum = queue.maximum.get(DEFAULT)
    if isinstance(maximum, dict):
        maximum = _pairs({RESOURCES[field]: amount for field, amount in maximum.items()})
    return {
        "weight": queue.capacity.get(DEFAULT, "1w").removesuffix("w"),
        "minResources": queue.minimum and _pairs(_amounts(queue.minimum)),
        "maxResources": maximum,
        "schedulingPolicy": queue.ordering,
        "maxAMShare": None if scenario.children(queue) else queue.master_share,
        "maxRunningApps": queue.max_parallel,
        "maxContainerAllocation": queue.maximum_allocation and _pairs(_amounts(queue.maximum_allocation)),
        "aclSubmitApps": _acl(queue.submit),
        "aclAdministerApps": _acl(queue.administer),
    }
