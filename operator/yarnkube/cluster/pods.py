"""What the scheduler needs to know of one of its pods."""

import re
from dataclasses import dataclass
from typing import NamedTuple, Self

from yarnkube.api import names
from yarnkube.cluster import footprints, pod_rules
from yarnkube.cluster.claims import Claim
from yarnkube.cluster.client import Json
from yarnkube.cluster.events import Reference
from yarnkube.cluster.footprints import Footprint
from yarnkube.core.applications import Locality
from yarnkube.core.lifecycle import Outcome
from yarnkube.core.pools import Shape
from yarnkube.core.resources import Resources
from yarnkube.core.rules import Traits

_NUMBER = re.compile("[0-9]{1,19}")
CUT_OFF = ("Unknown", "ContainerStatusUnknown")  # What the kubelet says of a container after a reboot.
DISRUPTION = "DisruptionTarget"
ORDINARY_WAITS = (None, "ContainerCreating", "PodInitializing")


class Charge(NamedTuple):
    """The container that a pod is. Spelt out, it is the annotation `charged-to`."""

    application: str  # Its UID.
    task: str
    index: int  # type: ignore[assignment]  # A tuple, since several are made and looked up for each pod.
    attempt: int

    @classmethod
    def parse(cls, text: str) -> Self | None:
        match text.split("/"):
            case [application, task, index, attempt] if _NUMBER.fullmatch(index) and _NUMBER.fullmatch(attempt):
                return cls(application, task, int(index), int(attempt))
        return None

    def __str__(self) -> str:
        return f"{self.application}/{self.task}/{self.index}/{self.attempt}"


@dataclass(frozen=True, slots=True)
class Ending:
    outcome: Outcome
    detail: str = ""
    rejected: bool = False  # Its node would not run it.


@dataclass(slots=True)
class Pod:
    uid: str
    namespace: str
    name: str
    labels: dict[str, str]
    charge: Charge | None
    node: str
    footprint: Footprint
    locality: Locality
    gated: bool
    running: bool
    deleting: bool
    warned: bool
    trouble: str  # Why it cannot start.
    ending: Ending | None
    claim: Claim | None  # If it is a plain pod, which has no charge.
    traits: Traits
    staged_as: Shape | None  # If it has a charge, until it is bound.

    @classmethod
    def of(cls, pod: Json) -> Self:
        metadata, spec, status = pod["metadata"], pod["spec"], pod["status"]
        annotations, phase = metadata.get("annotations", {}), status.get("phase")
        deleting = "deletionTimestamp" in metadata
        charge = Charge.parse(annotations.get(names.CHARGED_TO, ""))
        return cls(
            metadata["uid"],
            metadata["namespace"],
            metadata["name"],
            metadata.get("labels", {}),
            charge,
            spec.get("nodeName", ""),
            footprints.of(pod),
            Locality.__members__.get(annotations.get(names.LOCALITY), Locality.OFF_SWITCH),
            "schedulingGates" in spec,
            phase == "Running",
            deleting,
            names.PREEMPT_AT in annotations,
            _trouble(status),
            _ending(status, deleting) if phase in ("Succeeded", "Failed") else None,
            None if charge else Claim.of(pod),
            pod_rules.traits(pod),
            pod_rules.shape(pod) if charge and "nodeName" not in spec else None,
        )

    @property
    def size(self) -> Resources:
        return self.footprint.size

    @property
    def path(self) -> str:
        return f"{collection(self.namespace)}/{self.name}"

    @property
    def reference(self) -> Reference:
        return Reference("v1", "Pod", self.name, self.uid, self.namespace)


def collection(namespace: str) -> str:
    return f"/api/v1/namespaces/{namespace}/pods"


def _containers(status: Json) -> list[Json]:
    return [*status.get("initContainerStatuses", ()), *status.get("containerStatuses", ())]


def _trouble(status: Json) -> str:
    for container in _containers(status):
        waiting = container.get("state", {}).get("waiting", {})
        if waiting.get("reason") not in ORDINARY_WAITS:
            return _explained(waiting)
    return ""


def _ending(status: Json, deleting: bool) -> Ending:
    """A program that is told to stop may well exit with 0, so that is no success."""
    for condition in status.get("conditions", ()):
        if condition["type"] == DISRUPTION and condition["status"] == "True":
            return Ending(Outcome.LOST, _explained(condition))
    if deleting:
        return Ending(Outcome.LOST, "it was deleted")
    if status["phase"] == "Succeeded":
        return Ending(Outcome.SUCCEEDED)
    reason, message = status.get("reason"), status.get("message", "")
    over_its_storage_limit = reason == "Evicted" and "exceed" in message and "low on resource" not in message
    if reason == "DeadlineExceeded" or over_its_storage_limit:
        return Ending(Outcome.FAILED, _explained(status))
    if reason:
        return Ending(Outcome.LOST, _explained(status), rejected=message.startswith("Pod was rejected"))
    for container in _containers(status):
        ended = container.get("state", {}).get("terminated", {})
        if ended.get("exitCode"):
            detail = f'container "{container["name"]}" exited with code {ended["exitCode"]} ({_explained(ended)})'
            return Ending(Outcome.LOST if ended.get("reason") in CUT_OFF else Outcome.FAILED, detail)
    return Ending(Outcome.FAILED, message or "it failed")


def _explained(report: Json) -> str:
    return ": ".join(filter(None, (report.get("reason"), report.get("message", "")[:500])))
