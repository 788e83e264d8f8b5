"""Finding, editing and waiting for applications."""

import asyncio
import re
import time
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Self

from yarnkube.api import names, quantities
from yarnkube.api.yarn_terms import APPLICATION_STATES, application_type, milliseconds, tags
from yarnkube.cluster import times
from yarnkube.cluster.client import ApiError, Json
from yarnkube.core.resources import VCORE, Resources
from yarnkube.remote.caller import CORE, OURS, Caller
from yarnkube.remote.errors import Failure, NotFound

ID = re.compile(r"application_([0-9]{1,19})_([0-9]{1,10})")
NAME = re.compile(r"(?:([a-z0-9][-a-z0-9]*)/)?([a-z0-9][-.a-z0-9]*)")
LIVE = ("SUBMITTED", "ACCEPTED", "RUNNING")
FINAL = ("FINISHED", "FAILED", "KILLED")
ALL_APPLICATIONS = "`yarnkube application -list -appStates ALL` shows those that exist."
PATIENCE_SECONDS = 60
FIRST_PAUSE, LONGEST_PAUSE = 0.05, 1


@dataclass(frozen=True, slots=True)
class Application:
    """Read from raw JSON, not through the models: a list has thousands, and a newer operator may add fields."""

    metadata: Json
    spec: Json
    status: Json

    @classmethod
    def of(cls, body: Json) -> Self:
        return cls(body["metadata"], body["spec"], body.get("status", {}))

    @property
    def name(self) -> str:
        return str(self.metadata["name"])

    @property
    def namespace(self) -> str:
        return str(self.metadata["namespace"])

    @property
    def path(self) -> str:
        return f"{OURS}/namespaces/{self.namespace}/{names.APPLICATIONS}/{self.name}"

    @property
    def id(self) -> str:
        """Until the operator has given it one, what the commands take in its place."""
        return self.status.get("applicationId") or f"{self.namespace}/{self.name}"

    @property
    def order(self) -> tuple[int, ...]:
        return tuple(map(int, found.groups())) if (found := ID.fullmatch(self.id)) else (2**63,)

    @property
    def state(self) -> str:
        return str(self.status.get("state", "SUBMITTED"))

    @property
    def has_ended(self) -> bool:
        return self.state in FINAL

    @property
    def type(self) -> str:
        return application_type(self.spec)

    @property
    def user(self) -> str:
        return str(self.status.get("user") or self.metadata.get("annotations", {}).get(names.USER, ""))

    @property
    def queue(self) -> str:
        return str(self.status.get("queue") or self.spec.get("queue", ""))

    @property
    def tags(self) -> list[str]:
        return tags(self.metadata)

    @property
    def progress(self) -> float:
        """As in YARN, one that has ended is at 100, however it ended."""
        done, total = map(int, self.status.get("progress", "0/0").split("/"))
        return 100 if self.has_ended else round(100 * done / total, 2) if total else 0

    @property
    def pod_key(self) -> tuple[str, str]:
        """What `key_of` gives for its pods."""
        return self.namespace, self.name if "workload" in self.spec else self.metadata["uid"]

    def containers(self, which: str) -> int:
        return 0 if self.has_ended else sum(task.get(which, 0) for task in self.status.get("tasks", ()))

    @property
    def held(self) -> Resources:
        return Resources.of(quantities.amounts(self.status.get("usage", {}).get("held", {})))

    def usage(self) -> Json:
        """The status has a reading, and what it has held since."""
        usage, held = self.status.get("usage", {}), self.held
        seconds = max(0, times.seconds_since(usage["time"])) if held else 0
        return {
            "allocatedMB": held.memory,
            "allocatedVCores": held.cpu / VCORE,
            "memorySeconds": int(usage.get("memorySeconds", 0) + held.memory * seconds),
            "vcoreSeconds": int(usage.get("vcoreSeconds", 0) + held.cpu / VCORE * seconds),
        }

    def summary(self) -> Json:
        """With the names that the ResourceManager's REST API uses."""
        return {
            "id": self.status.get("applicationId"),
            "namespace": self.namespace,
            "name": self.name,
            "applicationType": self.type,
            "applicationTags": ",".join(self.tags),
            "user": self.user,
            "queue": self.queue,
            "priority": self.status.get("priority", 0),
            "state": self.state,
            "finalStatus": self.status.get("finalStatus", "UNDEFINED"),
            "progress": self.progress,
            "startedTime": milliseconds(self.metadata["creationTimestamp"]),
            "finishedTime": milliseconds(self.status.get("finishTime")),
            "runningContainers": self.containers("running"),
            "pendingContainers": self.containers("waiting"),
            **self.usage(),
            "diagnostics": self.status.get("diagnostics", ""),
            "locality": self.status.get("locality"),
        }


def key_of(pod: Json) -> tuple[str, str]:
    metadata = pod["metadata"]
    return metadata["namespace"], metadata.get("annotations", {}).get(names.CHARGED_TO, "").partition("/")[0]


async def listed(caller: Caller, states: Collection[str]) -> list[Application]:
    """Oldest first. The server leaves out the other states, so a long history does not slow a list of live ones."""
    unwanted = ",".join(f"status.state!={state}" for state in APPLICATION_STATES if state not in states)
    found = map(Application.of, await caller.visible(OURS, names.APPLICATIONS, fieldSelector=unwanted))
    return sorted((each for each in found if each.state in states), key=lambda each: each.order)


async def find(caller: Caller, target: str) -> Application:
    """By its ID, its name in the caller's namespace, or NAMESPACE/NAME."""
    if found := ID.fullmatch(target):
        selector = f"status.applicationId=application_{int(found[1])}_{int(found[2]):04}"
        for fresh in (False, True):
            for body in await caller.visible(OURS, names.APPLICATIONS, fresh, fieldSelector=selector):
                present = await caller.find(Application.of(body).path)
                if present and present["metadata"]["uid"] == body["metadata"]["uid"]:
                    return Application.of(present)
        where = f' Only the namespace "{caller.namespace}" was searched.' if caller.is_confined else ""
        raise NotFound(f"Application with id '{target}' doesn't exist in RM.{where}", ALL_APPLICATIONS)
    namespace, name = split_name(caller, target)
    if named := await caller.find(f"{caller.path(OURS, names.APPLICATIONS, namespace)}/{name}"):
        return Application.of(named)
    others = await caller.visible(OURS, names.APPLICATIONS, fieldSelector=f"metadata.name={name}")
    hint = f" Do you mean {others[0]['metadata']['namespace']}/{name}?" if others else ""
    advice = "" if others else ALL_APPLICATIONS
    raise NotFound(f"Application with name '{name}' doesn't exist in the namespace \"{namespace}\".{hint}", advice)


def split_name(caller: Caller, target: str) -> tuple[str, str]:
    if not (found := NAME.fullmatch(target)):
        raise NotFound(f"'{target}' is neither an ID, like application_1798900000000_0001, nor a name.")
    return found[1] or caller.namespace, found[2]


async def pods(caller: Caller, application: Application, selector: str = "") -> list[Json]:
    """Ended ones too, oldest first. `selector` is on fields."""
    labels = "" if "workload" in application.spec else f"{names.APPLICATION}={application.name}"
    fields = f"spec.schedulerName={names.SCHEDULER},{selector}".rstrip(",")
    found = await caller.items(
        caller.path(CORE, "pods", application.namespace), labelSelector=labels, fieldSelector=fields
    )

    def order(pod: Json) -> tuple[str, int, str]:
        metadata = pod["metadata"]
        return metadata["creationTimestamp"], len(metadata["name"]), metadata["name"]

    return sorted((pod for pod in found if key_of(pod) == application.pod_key), key=order)


def is_master(pod: Json) -> bool:
    charge = pod["metadata"].get("annotations", {}).get(names.CHARGED_TO, "")
    return bool(pod["metadata"].get("labels", {}).get(names.TASK) == "master" or charge.split("/")[3:] == ["master"])


async def edit(caller: Caller, application: Application, change: Json) -> Application:
    """Returns it once the operator has acted, so that the next command of a script sees the effect."""
    edited = await caller.patch(application.path, {"metadata": {"uid": application.metadata["uid"]}, "spec": change})
    generation = edited["metadata"]["generation"]

    def is_applied(now: Application) -> bool:
        return now.has_ended or (not change.get("kill") and now.status.get("observedGeneration", 0) >= generation)

    if applied := await wait(caller, application, is_applied, PATIENCE_SECONDS):
        return applied
    raise Failure(f"The change is stored, but the operator has not acted on it in {PATIENCE_SECONDS} s.")


async def wait(
    caller: Caller, application: Application, until: Callable[[Application], bool], seconds: float
) -> Application | None:
    """None if the time runs out. It outlasts a restart of the API server."""
    heard = time.monotonic()
    deadline, pause = heard + seconds, FIRST_PAUSE
    while True:
        try:
            body, heard = await caller.find(application.path), time.monotonic()
        except ApiError as error:
            if not error.is_transient or time.monotonic() > heard + PATIENCE_SECONDS:
                raise
        else:
            if body is None or body["metadata"]["uid"] != application.metadata["uid"]:
                raise Failure(f"The application {application.id} has been deleted.")
            if until(application := Application.of(body)):
                return application
        if time.monotonic() > deadline:
            return None
        await asyncio.sleep(pause := min(1.5 * pause, LONGEST_PAUSE))
