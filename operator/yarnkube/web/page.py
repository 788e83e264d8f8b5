"""What the page shows. It asks for one screen's worth at a time, so its size does not grow with the cluster's."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from aiohttp import web

from yarnkube.api.yarn_terms import milliseconds
from yarnkube.cluster.client import Json
from yarnkube.cluster.pods import Pod
from yarnkube.controllers import identifiers
from yarnkube.controllers.records import Record
from yarnkube.controllers.replica import Replica
from yarnkube.core.lifecycle import State
from yarnkube.core.nodes import Node
from yarnkube.core.queues import Share
from yarnkube.core.resources import NOTHING, VCORE, Resources
from yarnkube.web import entries
from yarnkube.web.census import Load, present_nodes, shares_of, state_of, used_on
from yarnkube.web.pacing import Stint
from yarnkube.web.rest.amounts import percent
from yarnkube.web.visits import Visit

T = TypeVar("T")

ROWS = 100


async def queues(visit: Visit) -> web.StreamResponse:
    await visit.sight()
    census, books = await visit.desk.census(), visit.books

    def describe(share: Share, load: Load) -> Json:
        queue, total = share.queue, share.partition.total
        amounts = {"guarantee": share.guarantee, "used": share.used + share.borrowed, "maximum": share.maximum}
        return {
            "path": queue.path,
            "state": queue.state,
            **{key: _size(amount) | {"percent": percent(books, amount, total)} for key, amount in amounts.items()},
            "applications": queue.application_count,
            "waiting": load.waiting[share.partition.name],
        }

    async def work(stint: Stint) -> Json:
        rows: dict[str, list[Json]] = {}
        async for batch in stint.batches(books.tree.root.walk()):
            for share in (share for queue in batch for share in shares_of(books, queue)):
                rows.setdefault(share.partition.name, []).append(describe(share, census.loads[share.queue]))
        partitions = [books.topology.partitions[name] for name in sorted(rows)]
        load = census.loads[books.tree.root]
        return {
            "running": census.in_state(State.RUNNING),
            "accepted": census.in_state(State.ACCEPTED),
            "containers": load.containers,
            "waiting": load.waiting.total(),
            "nodes": census.nodes.total(),
            "partitions": [
                {"name": each.name, "lent": each.is_lent, "total": _size(each.total), "queues": rows[each.name]}
                for each in partitions
            ],
        }

    return await visit.reply_kept(None, work)


async def applications(visit: Visit) -> web.StreamResponse:
    sight, visible = await visit.visible()
    matches, states = _search(visit), visit.values("state")

    def is_wanted(record: Record) -> bool:
        if states and entries.state(record) not in states:
            return False
        status, wait = record.stored, entries.wait(record)
        names = entries.identifier(record), entries.name(record), record.reference.namespace, entries.queue(record)
        return matches(*names, status.user or "", entries.kind(record), wait.reason if wait else "")

    async def work(stint: Stint) -> Json:
        found = await stint.select(await visible(stint), is_wanted)
        found.sort(key=lambda record: -identifiers.order(entries.identifier(record)))
        return _screen(visit, found, _application)

    return await visit.reply_kept((sight, visit.request.query_string), work)


async def application(visit: Visit) -> web.StreamResponse:
    record, matches = await visit.application(), _search(visit)

    async def work(stint: Stint) -> Json:
        pods = await stint.select(entries.pods(visit.replica, record), lambda pod: matches(pod.name, pod.node))
        pods.sort(key=lambda pod: (pod.ending is not None, len(pod.name), pod.name))
        memory_seconds, vcore_seconds = record.consumption.seconds(entries.live(record))
        return {
            "application": _application(record) | {"memorySeconds": memory_seconds, "vcoreSeconds": vcore_seconds},
            "tasks": [task.model_dump(exclude={"retries", "succeeded_indexes"}) for task in record.stored.tasks],
            **_screen(visit, pods, _container),
        }

    return await visit.reply_kept((entries.identifier(record), visit.request.query_string), work)


async def nodes(visit: Visit) -> web.StreamResponse:
    await visit.sight()
    matches = _search(visit)

    def is_wanted(node: Node) -> bool:
        return matches(node.name, node.rack, node.partition.name, state_of(visit.replica, node))

    async def work(stint: Stint) -> Json:
        found = await stint.select(present_nodes(visit.replica), is_wanted)
        found.sort(key=lambda node: (node.partition.name, node.rack, len(node.name), node.name))
        return _screen(visit, found, lambda node: _node(visit.replica, node))

    return await visit.reply_kept(visit.request.query_string, work)


def _search(visit: Visit) -> Callable[..., bool]:
    """Whether each word of the search is in one of some texts."""
    words = visit.request.query.get("search", "").lower().split()

    def matches(*texts: str) -> bool:
        joined = " ".join(texts).lower() if words else ""
        return all(word in joined for word in words)

    return matches


def _screen(visit: Visit, items: Sequence[T], row: Callable[[T], Json]) -> Json:
    pages = max(1, -(-len(items) // ROWS))
    page = min(visit.number("page", 1, least=1), pages)
    rows = [row(item) for item in items[(page - 1) * ROWS : page * ROWS]]
    return {"total": len(items), "page": page, "pages": pages, "rows": rows}


def _size(amount: Resources) -> Json:
    return {"memory": amount.memory, "vcores": amount.cpu / VCORE}


def _application(record: Record) -> Json:
    status, app, wait = record.stored, entries.live(record), entries.wait(record)
    return {
        "id": entries.identifier(record),
        "name": entries.name(record),
        "namespace": record.reference.namespace,
        "type": entries.kind(record),
        "user": status.user or "",
        "queue": entries.queue(record),
        "priority": entries.priority(record),
        "state": entries.state(record),
        "started": milliseconds(record.created),
        "finished": milliseconds(status.finish_time),
        "progress": status.progress or "",
        "running": sum(task.running for task in status.tasks),
        "waiting": sum(task.waiting for task in status.tasks) if app else 0,
        "used": _size(app.used if app else NOTHING),
        "locality": status.locality.model_dump(),
        "reason": wait.reason if wait else "",
        "diagnostics": status.diagnostics,
    }


def _container(pod: Pod) -> Json:
    phase = "running" if pod.running else "starting" if pod.node else "waiting"
    return {
        "pod": pod.name,
        "node": pod.node,
        "locality": pod.locality.name if pod.node else "",
        "size": _size(pod.size),
        "state": pod.ending.outcome.value if pod.ending else phase,
        "detail": pod.ending.detail if pod.ending else pod.trouble,
    }


def _node(replica: Replica, node: Node) -> Json:
    cpu = replica.inventory.cpu
    offer = cpu.by_node.get(node.name)
    limit = None
    if offer and offer.allotment.is_limited:
        limit = {
            "cores": offer.allotment.cores / VCORE,
            "nodeCores": offer.allotment.node_cores / VCORE,
            "used": cpu.agents.cores_used(node.name),
        }
    return {
        "name": node.name,
        "label": node.partition.name,
        "rack": node.rack,
        "state": state_of(replica, node),
        "note": node.info.closed or node.info.paused,
        "containers": len(node.containers),
        "used": _size(used_on(node)),
        "total": _size(node.usable),
        "limit": limit,
    }
