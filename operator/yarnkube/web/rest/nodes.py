"""Nodes and their labels."""

from functools import partial

from aiohttp import web

from yarnkube.api.yarn_terms import NodeState, milliseconds, readiness
from yarnkube.cluster.client import Json
from yarnkube.controllers.replica import Replica
from yarnkube.core.nodes import Node
from yarnkube.core.partitions import Partition
from yarnkube.web.census import present_nodes, state_of, used_on
from yarnkube.web.failures import BadRequest, NotFound
from yarnkube.web.pacing import Stint
from yarnkube.web.rest.amounts import offered, taken, vcores_offered, vcores_taken
from yarnkube.web.visits import Pieces, Visit, listing

STATES = frozenset(NodeState)


def node_id(name: str) -> str:
    """YARN's are HOST:PORT, and its port 0 stands for any."""
    return f"{name}:0"


async def every(visit: Visit) -> web.StreamResponse:
    await visit.sight()
    states = visit.values("states") or STATES
    if unknown := states - STATES:
        raise BadRequest(f"Invalid node state {min(unknown)}. It should be one of [{', '.join(sorted(STATES))}]")

    async def work(stint: Stint) -> Pieces:
        nodes = await stint.select(present_nodes(visit.replica), lambda node: state_of(visit.replica, node) in states)
        return await listing(stint, "nodes", "node", nodes, partial(_describe, visit.replica))

    return await visit.reply_kept(states, work)


async def one(visit: Visit) -> web.StreamResponse:
    await visit.sight()
    asked = visit.request.match_info["id"]
    if not (node := visit.books.topology.directory.find(asked)):
        raise NotFound(f"nodeId, {asked}, is not found")
    return await visit.reply({"node": _describe(visit.replica, node)})


async def labels(visit: Visit) -> web.StreamResponse:
    await visit.sight()
    rows = [_label(partition) | _size(partition) for partition in _labelled(visit)]
    return await visit.reply({"nodeLabelInfo": rows} if rows else {})


async def labels_by_node(visit: Visit) -> web.StreamResponse:
    await visit.sight()

    def entry(node: Node) -> Json:
        return {"key": node_id(node.name), "value": {"nodeLabelInfo": [_label(node.partition)]}}

    async def work(stint: Stint) -> Json | Pieces:
        nodes = [node for partition in _labelled(visit) for node in partition.nodes if node.present]
        return await listing(stint, "nodeToLabels", "entry", nodes, entry) if nodes else {}

    return await visit.reply_kept(None, work)


async def nodes_by_label(visit: Visit) -> web.StreamResponse:
    await visit.sight()
    wanted = frozenset(visit.request.query.getall("labels", ()))

    async def work(_: Stint) -> Json:
        rows = [
            {"key": _label(partition), "value": {"nodes": nodes} | _size(partition)}
            for partition in _labelled(visit)
            if not wanted or partition.name in wanted
            if (nodes := sorted(node_id(node.name) for node in partition.nodes if node.present))
        ]
        return {"labelsToNodes": {"entry": rows}} if rows else {}

    return await visit.reply_kept(wanted, work)


def _describe(replica: Replica, node: Node) -> Json:
    body = replica.inventory.nodes.get(node.name, {})
    status, ready = body.get("status", {}), readiness(body)
    total = node.usable
    used = used_on(node)
    row = {
        "rack": f"/{node.rack}",
        "state": state_of(replica, node),
        "id": node_id(node.name),
        "nodeHostName": node.name,
        "nodeHTTPAddress": node_id(node.name),
        "lastHealthUpdate": milliseconds(ready.get("lastHeartbeatTime") or ready.get("lastTransitionTime")),
        "version": status.get("nodeInfo", {}).get("kubeletVersion", ""),
        "healthReport": node.info.closed or node.info.paused,
        "numContainers": len(node.containers),
        "usedMemoryMB": used.memory,
        "availMemoryMB": max(0, node.free.memory),
        "usedVirtualCores": vcores_taken(used),
        "availableVirtualCores": vcores_offered(node.free),
        "usedResource": taken(used),
        "availableResource": offered(node.free),
        "totalResource": offered(total),
    }
    if node.partition.name:
        row["nodeLabels"] = [node.partition.name]
    if (cores := replica.inventory.cpu.agents.cores_used(node.name)) is not None:
        row["resourceUtilization"] = {"containersCPUUsage": float(cores)}
    return row


def _labelled(visit: Visit) -> list[Partition]:
    topology = visit.books.topology
    return [partition for name, partition in sorted(topology.partitions.items()) if name and topology.exists(name)]


def _label(partition: Partition) -> Json:
    return {"name": partition.name, "exclusivity": not partition.is_lent}


def _size(partition: Partition) -> Json:
    return {"partitionInfo": {"resourceAvailable": offered(partition.total)}}
