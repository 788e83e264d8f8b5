"""What a Node offers, in the core's terms."""

from math import floor

from yarnkube.api import names, quantities
from yarnkube.api.settings import Settings
from yarnkube.api.templates import Object as Json
from yarnkube.core.nodes import DEFAULT_RACK, NodeInfo, rack_name
from yarnkube.core.resources import Resources
from yarnkube.core.selectors import Taint

HOST_NAME = "kubernetes.io/hostname"


def describe(node: Json, settings: Settings) -> NodeInfo:
    metadata, spec, status = node["metadata"], node["spec"], node["status"]
    labels = metadata.get("labels", {})
    capacity = quantities.amounts(status.get("allocatable", {}), floor)
    max_containers = capacity.pop("pods", 0)
    aliases = [
        *(address["address"] for address in status.get("addresses", ())),
        labels.get(HOST_NAME, ""),
        *metadata.get("annotations", {}).get(names.HOST_ALIASES, "").split(","),
    ]
    # A partition's own taint is for other schedulers.
    taints = tuple(
        Taint(taint["key"], taint.get("value", ""), taint["effect"])
        for taint in spec.get("taints", ())
        if not is_partition_taint(taint)
    )
    ready = any(each["type"] == "Ready" and each["status"] == "True" for each in status.get("conditions", ()))
    return NodeInfo(
        metadata["name"],
        Resources.of(capacity),
        max_containers,
        rack_name(labels.get(settings.rack_label, "")) or DEFAULT_RACK,
        tuple(filter(None, map(str.strip, aliases))),
        labels.get(names.NODE_LABEL),
        labels,
        taints,
        closed="cordoned" if spec.get("unschedulable") else "" if ready else "not ready",
        counted=all(taint.key in settings.counted_taints for taint in taints if taint.is_hard),
    )


def is_partition_taint(taint: Json) -> bool:
    return bool(taint["key"] == names.NODE_LABEL and taint["effect"] == "NoSchedule")
