"""A scenario as the manifests and Helm values that a user would write, read by the public models."""

from functools import cache

from tests.hadoop.scenario import DEFAULT
from yarnkube.api import quantities
from yarnkube.api.applications import ApplicationSpec
from yarnkube.api.node_labels import NodeLabelSpec
from yarnkube.api.queues import QueueSpec
from yarnkube.api.settings import Settings
from yarnkube.api.templates import PodTemplate
from yarnkube.core.nodes import NodeInfo
from yarnkube.core.resources import Resources

RESOURCES = {"mb": "memory", "vcores": "cpu", "gpus": "nvidia.com/gpu"}


def settings(scenario):
    values = {
        "acl": _set({"enable": scenario.acls}),
        "resourceCalculator": "dominant" if scenario.dominant else None,
        "minimumAllocation": _quantities(scenario.minimum_allocation),
        "maximumAllocation": _quantities(scenario.maximum_allocation),
        "maxApplicationPriority": scenario.max_priority,
        "maximumApplications": scenario.max_applications,
        "userMaxParallelApps": scenario.user_max_parallel,
    }
    return Settings.model_validate(_set(values))


def node_labels(scenario):
    return {name: NodeLabelSpec(exclusive=exclusive) for name, exclusive in scenario.labels.items()}


def nodes(scenario):
    return [
        NodeInfo(f"node-{number}", Resources.of(quantities.amounts(_quantities(node.size))), own_label=node.label)
        for number, node in enumerate(scenario.nodes)
    ]


def queues(scenario):
    return {queue.path: QueueSpec.model_validate(_queue(queue, scenario.scheduler)) for queue in scenario.queues}


def application(submitted):
    tasks = [
        {"name": f"task-{number}", "count": ask.count, "nodeLabel": ask.label, "template": _template(ask.size)}
        for number, ask in enumerate(submitted.asks)
    ]
    return ApplicationSpec.model_validate(
        {
            "queue": submitted.queue,
            "nodeLabel": submitted.label,
            "priority": submitted.priority,
            "master": {"template": _template(submitted.master)},
            "tasks": tasks,
        }
    )


def _queue(queue, scheduler):
    fair = scheduler == "fair"
    priorities = [
        _principals(rule) | {"maxPriority": rule.maximum, "defaultPriority": rule.default}
        for rule in queue.priority_rules
    ]
    acl = {
        "submit": _principals(queue.submit),
        "administer": _principals(queue.administer),
        "applicationMaxPriority": priorities,
    }
    spec = _capacities(queue, DEFAULT) | {
        "minResources": _quantities(queue.minimum),
        "accessibleNodeLabels": queue.labels,
        "nodeLabelCapacities": {label: _capacities(queue, label) for label in queue.capacity if label != DEFAULT},
        "defaultNodeLabel": queue.default_label,
        "state": "STOPPED" if queue.stopped else None,
        "acl": _set(acl),
        "priority": queue.priority,
        "orderingPolicy": queue.ordering or ("fair" if fair else None),
        "sizeBasedWeight": queue.size_based_weight,
        "defaultApplicationPriority": queue.default_priority,
        "userLimitFactor": queue.user_limit_factor,
        "minimumUserLimitPercent": queue.user_limit_percent,
        "userWeights": queue.user_weights,
        "maxAMShare" if fair else "maximumAmResourcePercent": queue.master_share,
        "maximumApplications": queue.max_applications,
        "maxParallelApps": queue.max_parallel,
        "maximumAllocation": _quantities(queue.maximum_allocation),
    }
    return _set(spec)


def _capacities(queue, partition):
    spec = {}
    for name, share in (("capacity", queue.capacity.get(partition)), ("maximumCapacity", queue.maximum.get(partition))):
        if isinstance(share, dict):
            spec[f"{name}ByResource"] = {RESOURCES[field]: _quantity(field, part) for field, part in share.items()}
        elif share:
            spec[name] = share
    return spec


def _principals(acl):
    return acl and {"users": acl.users, "groups": acl.groups}


@cache
def _template(size):
    container = {"name": "work", "resources": {"requests": _quantities(size)}}
    return PodTemplate.model_validate({"spec": {"containers": [container]}})


def _quantities(size):
    return size and {RESOURCES[field]: _quantity(field, amount) for field, amount in size._asdict().items() if amount}


def _quantity(field, amount):
    return f"{amount}Mi" if field == "mb" and isinstance(amount, int) else amount


def _set(fields):
    return {name: value for name, value in fields.items() if value is not None}
