"""`yarn queue`, from the status of each Queue.

Root, the implicit `root.default` and automatically created queues have no object. They are listed all the same, with
the figures that can be told from outside.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from yarnkube.api import names
from yarnkube.cluster.client import Json
from yarnkube.remote import applications, text
from yarnkube.remote.caller import OURS, Caller
from yarnkube.remote.errors import Failure, NotFound
from yarnkube.remote.reports import Report

ROOT = "root"
ALL_QUEUES = "`yarnkube queue -list all` shows those that exist."
NO_LIMIT = 2**31 - 1
WHOLE_CLUSTER = {"capacity": 100, "maxCapacity": 100, "accessibleNodeLabels": ["*"]}
HEADER = (
    "Queue Name",
    "Queue Path",
    "State",
    "Capacity",
    "Current Capacity",
    "Maximum Capacity",
    "Weight",
    "Maximum Parallel Apps",
)


@dataclass(frozen=True, slots=True)
class Queue:
    path: str
    status: Json

    @property
    def name(self) -> str:
        return self.path.rpartition(".")[2]

    @property
    def parent(self) -> str:
        return self.path.rpartition(".")[0]

    @property
    def problem(self) -> str:
        return next((each.get("message", "") for each in self.status.get("conditions", ())), "")

    def summary(self) -> Json:
        figures = {key: self.status[key] for key in ("applications", "partitions") if key in self.status}
        state = self.status.get("state", "STOPPED")  # One whose spec was never valid accepts nothing.
        return {
            "queueName": self.name,
            "queuePath": self.path,
            "state": state,
            **self.status.get("info", {}),
            **figures,
        }


async def tree(caller: Caller) -> dict[str, Queue]:
    """By path, parents before their children."""
    bodies = await caller.items(f"{OURS}/{names.QUEUES}")
    found = {}
    for body in sorted(bodies, key=lambda body: "state" in body.get("status", {})):  # The one in force is last.
        path = body.get("spec", {}).get("path") or body["metadata"]["name"]
        found[path] = Queue(path, body.get("status", {}))
    top = [each.status.get("absoluteUsedCapacity") for each in found.values() if each.parent == ROOT]
    used = {"usedCapacity": sum(float(each.rstrip("%")) for each in top if each)} if top else {}
    for path in (ROOT,) if bodies else (ROOT, f"{ROOT}.default"):
        found.setdefault(path, Queue(path, {"state": "RUNNING", "info": WHOLE_CLUSTER | used}))
    if any("autoQueueCreation" in body.get("spec", {}) for body in bodies):
        for application in await applications.listed(caller, applications.LIVE):
            for path in _lineage(application.status.get("queue", "")):
                found.setdefault(path, Queue(path, {"state": "RUNNING"}))
    return {path: found[path] for path in sorted(found, key=lambda path: path.split("."))}


def find(queues: dict[str, Queue], name: str) -> Queue:
    """By its path, with or without `root.`, or by its own name if that is unique; a leaf's before a parent's."""
    if "." in name or name == ROOT:
        found = [queues[path] for path in (name, f"{ROOT}.{name}") if path in queues][:1]
    else:
        named, parents = (
            [each for each in queues.values() if each.name == name],
            {each.parent for each in queues.values()},
        )
        found = [each for each in named if each.path not in parents] or named
    if len(found) > 1:
        raise Failure(f'"{name}" fits {" and ".join(each.path for each in found)}. Give the full path.')
    if not found:
        raise NotFound(f"Cannot get queue from RM by queueName = {name}, please check.", ALL_QUEUES)
    return found[0]


async def status(caller: Caller, name: str) -> Report:
    queue = find(await tree(caller), name)
    summary = queue.summary()
    entries = _figures(summary)
    if "capacity" in summary:
        entries["Default Node Label expression"] = summary.get("defaultNodeLabel") or "<DEFAULT_PARTITION>"
        entries["Accessible Node Labels"] = ",".join(summary.get("accessibleNodeLabels", ()))
    for title, key in (("Preemption", "preemption"), ("Intra-queue Preemption", "intraQueuePreemption")):
        if key in summary:
            entries[title] = "enabled" if summary[key] else "disabled"
    heading = {"Scheduler Name": "CapacityScheduler", "Queue Name": queue.name, "Queue Path": queue.path}
    lines = ["Queue Information : ", *text.entries(heading, indent=""), *text.entries(entries)]
    return Report(summary, lines, problems([queue]))


async def listing(caller: Caller, parent: str) -> Report:
    queues = await tree(caller)
    above = None if parent.lower() == "all" else find(queues, parent).path
    found = [each for each in queues.values() if each.parent and above in (None, each.parent)]
    summaries = [each.summary() for each in found]
    rows = ([each["queueName"], each["queuePath"], *_figures(each).values()] for each in summaries)
    return Report(summaries, text.boxed(f"{len(found)} queues were found", HEADER, rows), problems(found))


async def refresh(caller: Caller) -> Report:
    """Edits apply by themselves. What is left of `-refreshQueues` is that it fails on a bad configuration."""
    found = problems(list((await tree(caller)).values()))
    return Report({"problems": found}, [], found, failed=bool(found))


def problems(queues: list[Queue]) -> list[str]:
    return [f"{each.path} is not Ready: {each.problem}" for each in queues if each.problem]


def _figures(summary: Json) -> dict[str, object]:
    def percent(key: str) -> str | None:
        return f"{_decimal(summary[key])}%" if key in summary else None

    known = "capacity" in summary
    return {
        "State": summary["state"],
        "Capacity": percent("capacity"),
        "Current Capacity": percent("usedCapacity"),
        "Maximum Capacity": percent("maxCapacity"),
        "Weight": _decimal(summary.get("weight", -1)) if known else None,
        "Maximum Parallel Apps": summary.get("maxParallelApps", NO_LIMIT) if known else None,
    }


def _decimal(number: float) -> str:
    """YARN prints no zero before the point."""
    return f"{number:.2f}".removeprefix("0")


def _lineage(path: str) -> Iterator[str]:
    while path:
        yield path
        path = path.rpartition(".")[0]
