"""Reading applications."""

import time
from collections import Counter
from dataclasses import dataclass
from functools import partial
from typing import Self

from aiohttp import web

from yarnkube.api.application_status import Preempted
from yarnkube.api.yarn_terms import APPLICATION_STATES, milliseconds
from yarnkube.cluster.client import Json
from yarnkube.controllers.records import Record
from yarnkube.core.books import Books
from yarnkube.core.errors import InvalidQueue
from yarnkube.core.lifecycle import Outcome
from yarnkube.core.resources import NOTHING, VCORE, Resources
from yarnkube.core.tasks import MASTER
from yarnkube.web import entries
from yarnkube.web.failures import BadRequest
from yarnkube.web.pacing import Stint
from yarnkube.web.rest.amounts import LARGEST_LONG, percent, vcores_taken
from yarnkube.web.rest.nodes import node_id
from yarnkube.web.visits import Pieces, Visit, listing

FINAL_STATUSES = ("UNDEFINED", "SUCCEEDED", "FAILED", "KILLED", "ENDED")
NONE_PREEMPTED = Preempted()


@dataclass(frozen=True, slots=True)
class Filter:
    """What is empty admits all."""

    states: frozenset[str]
    final_statuses: frozenset[str]
    kinds: frozenset[str]
    tags: frozenset[str]
    user: str
    name: str
    queue: str
    started: range | None
    finished: range | None

    @classmethod
    def of(cls, visit: Visit) -> Self:
        query = visit.request.query
        return cls(
            _among(visit.values("state", "states"), APPLICATION_STATES, "application-state"),
            _among(visit.values("finalStatus"), FINAL_STATUSES, "finalStatus"),
            visit.values("applicationTypes"),
            visit.values("applicationTags"),
            query.get("user", ""),
            query.get("name", ""),
            _queue_path(visit.books, query["queue"]) if query.get("queue") else "",
            _period(visit, "startedTime"),
            _period(visit, "finishedTime"),
        )

    def admits(self, record: Record) -> bool:
        return (
            (not self.states or entries.state(record) in self.states)
            and (not self.final_statuses or record.stored.final_status in self.final_statuses)
            and (not self.kinds or entries.kind(record) in self.kinds)
            and (not self.tags or any(tag.upper() in self.tags for tag in entries.tags(record)))
            and (not self.user or record.stored.user == self.user)
            and (not self.name or entries.name(record) == self.name)
            and (not self.queue or f"{entries.queue(record)}.".startswith(f"{self.queue}."))
            and (not self.started or milliseconds(record.created) in self.started)
            and (not self.finished or milliseconds(record.stored.finish_time) in self.finished)
        )


async def every(visit: Visit) -> web.StreamResponse:
    sight, visible = await visit.visible()
    wanted, limit, origin = Filter.of(visit), visit.number("limit", LARGEST_LONG, least=1), visit.origin

    async def work(stint: Stint) -> Pieces:
        records = await stint.select(await visible(stint), wanted.admits)
        return await listing(stint, "apps", "app", records[:limit], partial(_describe, visit.books, origin))

    return await visit.reply_kept((sight, wanted, limit, origin), work)


async def statistics(visit: Visit) -> web.StreamResponse:
    sight, visible = await visit.visible()
    states, kinds = (
        _among(visit.values("states"), APPLICATION_STATES, "application-state"),
        visit.values("applicationTypes"),
    )
    if len(kinds) > 1:
        raise BadRequest("applicationTypes takes one type at most")

    async def work(stint: Stint) -> Json:
        counts: Counter[str] = Counter()
        async for records in stint.batches(await visible(stint)):
            counts.update(entries.state(record) for record in records if not kinds or entries.kind(record) in kinds)
        kind = next(iter(kinds), "*").lower()
        items = [
            {"state": each, "type": kind, "count": counts[each]}
            for each in APPLICATION_STATES
            if each in (states or APPLICATION_STATES)
        ]
        return {"appStatInfo": {"statItem": items}}

    return await visit.reply_kept((sight, states, kinds), work)


async def one(visit: Visit) -> web.StreamResponse:
    return await visit.reply({"app": _describe(visit.books, visit.origin, await visit.application())})


async def state(visit: Visit) -> web.StreamResponse:
    return await visit.reply({"state": entries.state(await visit.application())})


async def queue(visit: Visit) -> web.StreamResponse:
    return await visit.reply({"queue": entries.queue(await visit.application())})


async def priority(visit: Visit) -> web.StreamResponse:
    return await visit.reply({"priority": entries.priority(await visit.application())})


async def attempts(visit: Visit) -> web.StreamResponse:
    """One for each of the master's pods that still exists; failing that, one. Their times are the application's."""
    record = await visit.application()

    async def work(stint: Stint) -> Json:
        pods = await stint.select(entries.pods(visit.replica, record), lambda pod: pod.charge)
        masters = {pod.charge.attempt: pod for pod in pods if pod.charge and pod.charge.task == MASTER}
        rows = []
        for number in sorted(masters) or [0]:
            row = _attempt(record, number + 1, masters[number].node if masters else "")
            if masters and (ending := masters[number].ending) and number < max(masters):
                row["appAttemptState"] = "FINISHED" if ending.outcome is Outcome.SUCCEEDED else "FAILED"
            rows.append(row)
        return {"appAttempts": {"appAttempt": rows}}

    return await visit.reply_kept(entries.identifier(record), work)


def _describe(books: Books, origin: str, record: Record) -> Json:
    status, app, application_id = record.stored, entries.live(record), entries.identifier(record)
    started, finished = milliseconds(record.created), milliseconds(status.finish_time)
    succeeded, _, count = (status.progress or "0/0").partition("/")
    memory_seconds, vcore_seconds = record.consumption.seconds(app)
    preempted = (status.usage and status.usage.preempted) or NONE_PREEMPTED
    labels = {task.name: task.node_label for task in status.tasks}
    used: Resources = NOTHING
    held, containers, master_node, of_queue, of_cluster = NOTHING, 0, "", 0.0, 0.0
    if app:
        used = app.used
        for ask in app.asks:
            containers += len(ask.live)
            if ask.reservations:
                held = sum((reservation.size for reservation in ask.reservations), held)
        if used:
            owed = sum((share.guarantee for share in app.queue.shares.values()), NOTHING)
            of_queue, of_cluster = percent(books, used, owed), percent(books, used, books.topology.total)
        if app.master and app.master.live:
            master_node = node_id(next(iter(app.master.live.values())).node.name)
    return {
        "id": application_id,
        "user": status.user or "",
        "name": entries.name(record),
        "queue": entries.queue(record),
        "state": entries.state(record),
        "finalStatus": status.final_status or "UNDEFINED",
        "progress": 100.0 if finished else 100.0 * int(succeeded) / (int(count) or 1),
        "trackingUI": "History" if finished else "ApplicationMaster",
        "trackingUrl": f"{origin}/cluster/app/{application_id}",
        "diagnostics": status.diagnostics,
        "clusterId": int(application_id.split("_")[1]),
        "applicationType": entries.kind(record),
        "applicationTags": ",".join(entries.tags(record)),
        "priority": entries.priority(record),
        "startedTime": started,
        "launchTime": milliseconds(status.launch_time),
        "finishedTime": finished,
        "elapsedTime": max(0, (finished or int(time.time() * 1000)) - started),
        "amContainerLogs": "",
        "amHostHttpAddress": master_node,
        "masterNodeId": master_node,
        "allocatedMB": used.memory,
        "allocatedVCores": vcores_taken(used),
        "reservedMB": held.memory,
        "reservedVCores": vcores_taken(held),
        "runningContainers": containers,
        "memorySeconds": memory_seconds,
        "vcoreSeconds": vcore_seconds,
        "queueUsagePercentage": of_queue,
        "clusterUsagePercentage": of_cluster,
        "resourceSecondsMap": {
            "entry": [{"key": "memory-mb", "value": memory_seconds}, {"key": "vcores", "value": vcore_seconds}]
        },
        "preemptedResourceMB": preempted.memory_mb,
        "preemptedResourceVCores": -(-preempted.millicores // VCORE),
        "numNonAMContainerPreempted": preempted.containers,
        "numAMContainerPreempted": preempted.masters,
        "logAggregationStatus": "DISABLED",
        "unmanagedApplication": MASTER not in labels,
        "amNodeLabelExpression": labels.pop(MASTER, ""),
        "appNodeLabelExpression": next(iter(labels.values()), ""),
    }


def _attempt(record: Record, number: int, node: str) -> Json:
    stem, reached = entries.identifier(record).removeprefix("application_"), entries.state(record)
    return {
        "id": number,
        "appAttemptId": f"appattempt_{stem}_{number:06}",
        "appAttemptState": "SCHEDULED" if reached == "ACCEPTED" else reached,
        "startTime": milliseconds(record.created),
        "finishedTime": milliseconds(record.stored.finish_time),
        "containerId": node and f"container_{stem}_{number:02}_000001",
        "nodeId": node and node_id(node),
        "nodeHttpAddress": node and node_id(node),
        "logsLink": "",
        "blacklistedNodes": ",".join(app.blacklist.hosts) if (app := entries.live(record)) else "",
    }


def _among(given: frozenset[str], known: tuple[str, ...], what: str) -> frozenset[str]:
    if unknown := given.difference(known):
        raise BadRequest(f"Invalid {what} {min(unknown).lower()} specified. It should be one of [{', '.join(known)}]")
    return given


def _queue_path(books: Books, name: str) -> str:
    try:
        found = books.tree.find(name)
    except InvalidQueue as error:
        raise BadRequest(str(error)) from None
    if not found:
        raise BadRequest(f"Unknown queue: {name}")
    return found.path


def _period(visit: Visit, field: str) -> range | None:
    begin, end = visit.number(f"{field}Begin", 0), visit.number(f"{field}End", LARGEST_LONG)
    if begin > end:
        raise BadRequest(f"{field}End must be greater than {field}Begin")
    return None if (begin, end) == (0, LARGEST_LONG) else range(begin, end + 1)
