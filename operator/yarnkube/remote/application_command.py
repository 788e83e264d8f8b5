"""`yarn application`: what it prints and does."""

from collections.abc import Collection

from yarnkube.api.yarn_terms import APPLICATION_STATES
from yarnkube.cluster.client import Json
from yarnkube.remote import applications, text
from yarnkube.remote.applications import Application
from yarnkube.remote.caller import Caller, if_allowed
from yarnkube.remote.errors import Failure, NotFound
from yarnkube.remote.reports import Report
from yarnkube.remote.text import NOT_AVAILABLE

WIDTHS = (30, 20, 20, 10, 10, 18, 18, 15, 35)
HEADER = "Application-Id Application-Name Application-Type User Queue State Final-State Progress Tracking-URL"


async def listing(caller: Caller, states: Collection[str], types: Collection[str], tags: Collection[str]) -> Report:
    for state in states:
        if state not in (*APPLICATION_STATES, "ALL"):
            raise NotFound(
                f"The application state {state} is invalid.\n"
                f"The valid application state can be one of the following: ALL,{','.join(APPLICATION_STATES)}"
            )
    wanted = [state for state in APPLICATION_STATES if state in (states or applications.LIVE) or "ALL" in states]
    found = [
        each.summary()
        for each in await applications.listed(caller, wanted)
        if (not types or each.type in types) and (not tags or not set(tags).isdisjoint(each.tags))
    ]
    filters = f"application-types: {_set(types)}, states: {_set(wanted)} and tags: {_set(tags)}"
    lines = [f"Total number of applications ({filters}):{len(found)}", text.row(WIDTHS, HEADER.split())]
    return Report(found, [*lines, *map(_row, found)])


async def status(caller: Caller, target: str) -> Report:
    application = await applications.find(caller, target)
    summary, master_host = application.summary(), None
    if "master" in application.spec or "workload" in application.spec:
        with if_allowed():
            masters = list(filter(applications.is_master, await applications.pods(caller, application)))
            master_host = masters[-1]["spec"].get("nodeName") if masters else None
    labels = {task["name"]: task.get("nodeLabel") for task in application.status.get("tasks", ())}
    entries = {
        "Application-Id": summary["id"],
        "Application-Name": application.name,
        "Application-Type": application.type,
        "User": application.user,
        "Queue": application.queue,
        "Application Priority": summary["priority"],
        "Start-Time": summary["startedTime"],
        "Finish-Time": summary["finishedTime"],
        "Progress": f"{application.progress:g}%",
        "State": application.state,
        "Final-State": summary["finalStatus"],
        "Tracking-URL": None,
        "RPC Port": -1,
        "AM Host": master_host,
        "Aggregate Resource Allocation": "{memorySeconds} MB-seconds, {vcoreSeconds} vcore-seconds".format_map(summary),
        "Aggregate Resource Preempted": None,
        "Log Aggregation Status": "DISABLED",
        "Diagnostics": summary["diagnostics"],
        "Unmanaged Application": "false",
        "Application Node Label Expression": application.spec.get("nodeLabel") or "<Not set>",
        "AM container Node Label Expression": labels.get("master") or "<DEFAULT_PARTITION>",
        "Namespace": application.namespace,
    }
    return Report(summary | {"amHost": master_host}, ["Application Report : ", *text.entries(entries), ""])


async def kill(caller: Caller, target: str) -> Report:
    application = await applications.find(caller, target)
    if application.has_ended:
        return _already_finished(application)
    killed = await applications.edit(caller, application, {"kill": True})
    return Report(killed.summary(), [f"Killing application {application.id}"])


async def move(caller: Caller, target: str, queue: str) -> Report:
    application = await applications.find(caller, target)
    if application.has_ended:
        return _already_finished(application)
    moved = await applications.edit(caller, application, {"queue": queue})
    if moved.status.get("requestedQueue") != queue:
        describe = f"kubectl describe yapp -n {moved.namespace} {moved.name}"
        raise Failure(f"It stays in {moved.queue}. For the cause, run `{describe}`.")
    lines = [f"Moving application {application.id} to queue {text.printable(queue)}", "Successfully completed move."]
    return Report(moved.summary(), lines)


async def set_priority(caller: Caller, target: str, priority: int) -> Report:
    application = await applications.find(caller, target)
    if not application.has_ended:
        application = await applications.edit(caller, application, {"priority": priority})
    outcome = f"Successfully updated the application {application.id} with priority '{priority}'"
    if application.status.get("priority") != priority:
        outcome = (
            f"Updated priority of an application  {application.id} to cluster max priority "
            "OR keeping old priority as application is in final states"
        )
    return Report(application.summary(), [f"Updating priority of an application {application.id}", outcome])


def _already_finished(application: Application) -> Report:
    return Report(application.summary(), [f"Application {application.id} has already finished "])


def _row(summary: Json) -> str:
    cells = (summary[key] for key in ("name", "applicationType", "user", "queue", "state", "finalStatus"))
    return text.row(WIDTHS, (summary["id"] or NOT_AVAILABLE, *cells, f"{summary['progress']:g}%", NOT_AVAILABLE))


def _set(members: Collection[str]) -> str:
    return f"[{text.printable(', '.join(members))}]"
