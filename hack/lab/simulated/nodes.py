"""Played nodes: how to make one, and what its kubelet would report."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime

from yarnkube.api import names
from yarnkube.cluster.client import Json

SIMULATED = f"{names.GROUP}/simulated"
RUNS_PODS = "true"
IDLE = "idle"

CAPACITY = {"cpu": "4", "memory": "16Gi", "ephemeral-storage": "100Gi", "pods": "110"}
PLAYED = "Simulated"
ABANDONED = "NoLongerSimulated"


def node(
    name: str,
    *,
    rack: str | None = None,
    resources: Mapping[str, str] = {},
    labels: Mapping[str, str] = {},
    annotations: Mapping[str, str] = {},
    taints: Sequence[Json] = (),
    addresses: Sequence[Json] = (),
    idle: bool = False,
) -> Json:
    """The manifest of a played node. `resources` adds to CAPACITY, or overrides it."""
    labels = {"kubernetes.io/hostname": name, "kubernetes.io/os": "linux", **labels}
    return {
        "apiVersion": "v1",
        "kind": "Node",
        "metadata": {
            "name": name,
            "labels": labels | ({names.RACK: rack} if rack else {}),
            "annotations": {SIMULATED: IDLE if idle else RUNS_PODS, **annotations},
        },
        "spec": {"taints": list(taints)},
        "status": {"capacity": {**CAPACITY, **resources}, "addresses": list(addresses)},
    }


def mode_of(node: Json) -> str | None:
    """RUNS_PODS, IDLE, or None for a node that is not played."""
    mode = node["metadata"].get("annotations", {}).get(SIMULATED)
    return mode if mode in (RUNS_PODS, IDLE) else None


def next_status(node: Json) -> Json:
    """A played node is Ready, and one that stops being played is lost. What somebody else has reported stands."""
    status: Json = node["status"]
    ready = next((each for each in status.get("conditions", []) if each["type"] == "Ready"), None)
    if not mode_of(node):
        was_played = ready and ready["status"] == "True" and ready.get("reason") == PLAYED
        return with_condition(status, "Ready", "Unknown", ABANDONED) if was_played else status
    capacity = CAPACITY | status.get("allocatable", {}) | status.get("capacity", {})
    status = status | {"capacity": capacity, "allocatable": capacity | status.get("allocatable", {})}
    if ready is None or ready.get("reason") in (ABANDONED, "NodeStatusNeverUpdated"):
        return with_condition(status, "Ready", "True", PLAYED)
    return status


def is_starting(node: Json) -> bool:
    """Whether a new node still has the taint that Kubernetes takes off once it is Ready."""
    return any(taint["key"] == "node.kubernetes.io/not-ready" for taint in node["spec"].get("taints", []))


def with_condition(status: Json, kind: str, value: str, reason: str = PLAYED) -> Json:
    others = [each for each in status.get("conditions", []) if each["type"] != kind]
    condition = {"type": kind, "status": value, "reason": reason, "lastTransitionTime": timestamp()}
    return status | {"conditions": [*others, condition]}


def timestamp() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
