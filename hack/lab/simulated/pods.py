"""Played pods: the statuses that a kubelet would report, as their annotations direct. These may change at any time."""

import math
from dataclasses import dataclass
from typing import Self

from lab.simulated.nodes import timestamp, with_condition
from yarnkube.api import names
from yarnkube.cluster.client import Json

SECONDS = f"{names.GROUP}/simulated-seconds"
EXIT_CODE = f"{names.GROUP}/simulated-exit-code"
WAITING = f"{names.GROUP}/simulated-waiting"
STOP_SECONDS = f"{names.GROUP}/simulated-stop-seconds"

ENDED_BY_SIGTERM = 143


@dataclass(frozen=True)
class Script:
    seconds: float = math.inf
    exit_code: int = 0
    waiting: str = ""
    complaint: str = "played as the annotation " + WAITING + " says"
    stop_seconds: float = 0

    @classmethod
    def of(cls, pod: Json) -> Self:
        """A pod whose annotations make no sense cannot start, and says why."""
        annotations = pod["metadata"].get("annotations", {})
        for key in (SECONDS, EXIT_CODE, STOP_SECONDS):
            text = annotations.get(key, "0")
            if not (text if key == EXIT_CODE else text.replace(".", "", 1)).isdecimal():
                return cls(waiting="CreateContainerConfigError", complaint=f"{key} is {text!r}: give a number, like 5")
        return cls(
            seconds=float(annotations.get(SECONDS, math.inf)),
            exit_code=int(annotations.get(EXIT_CODE, 0)) % 256,
            waiting=annotations.get(WAITING, ""),
            stop_seconds=float(annotations.get(STOP_SECONDS, 0)),
        )


def waiting(pod: Json, script: Script) -> Json:
    state = {"waiting": {"reason": script.waiting, "message": script.complaint}}
    reported = [container["state"] for container in pod["status"].get("containerStatuses", [])]
    return pod["status"] if state in reported else _status(pod, "Pending", state)


def running(pod: Json) -> Json:
    return _status(pod, "Running", {"running": {"startedAt": timestamp()}})


def ended(pod: Json, exit_code: int) -> Json:
    state = {
        "exitCode": exit_code,
        "reason": "Error" if exit_code else "Completed",
        "startedAt": pod["status"].get("startTime"),
        "finishedAt": timestamp(),
    }
    return _status(pod, "Failed" if exit_code else "Succeeded", {"terminated": state})


def _status(pod: Json, phase: str, state: Json) -> Json:
    is_running = phase == "Running"
    containers = [
        # Without `resources`, the API server takes the node for one that cannot resize pods.
        {"name": each["name"], "image": each["image"], "resources": each["resources"]}
        | {"state": state, "ready": is_running, "started": is_running}
        for each in pod["spec"]["containers"]
    ]
    status: Json = {"startTime": timestamp()} | pod["status"] | {"phase": phase, "containerStatuses": containers}
    for kind in ("ContainersReady", "Ready"):
        status = with_condition(status, kind, str(is_running))
    return status
