"""Objects in YARN's words. The REST API and the `yarn` commands must agree on these."""

from datetime import datetime
from enum import StrEnum
from functools import lru_cache

from yarnkube.api.templates import Object

APPLICATION_STATES = ("NEW", "NEW_SAVING", "SUBMITTED", "ACCEPTED", "RUNNING", "FINISHED", "FAILED", "KILLED")


class NodeState(StrEnum):
    NEW = "NEW"
    RUNNING = "RUNNING"
    UNHEALTHY = "UNHEALTHY"
    DECOMMISSIONED = "DECOMMISSIONED"
    LOST = "LOST"
    REBOOTED = "REBOOTED"
    DECOMMISSIONING = "DECOMMISSIONING"
    SHUTDOWN = "SHUTDOWN"


def readiness(node: Object) -> Object:
    return next((each for each in node.get("status", {}).get("conditions", ()) if each["type"] == "Ready"), {})


def node_state(node: Object, containers: int) -> NodeState:
    ready = readiness(node).get("status", "")
    if ready != "True":
        return {"False": NodeState.UNHEALTHY, "Unknown": NodeState.LOST}.get(ready, NodeState.NEW)
    if node["spec"].get("unschedulable"):
        return NodeState.DECOMMISSIONING if containers else NodeState.DECOMMISSIONED
    return NodeState.RUNNING


def application_type(spec: Object) -> str:
    return str(spec["workload"]["kind"]).upper() if "workload" in spec else "YARNKUBE"


def tags(metadata: Object) -> list[str]:
    return [f"{key}={value}" for key, value in metadata.get("labels", {}).items()]


@lru_cache(maxsize=1 << 15)
def milliseconds(timestamp: str | None) -> int:
    """Since 1970. As in YARN, 0 is what has not happened yet."""
    return int(datetime.fromisoformat(timestamp).timestamp() * 1000) if timestamp else 0
