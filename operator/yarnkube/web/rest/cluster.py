"""`/info` and `/metrics`. They say nothing of any one application, so they need no token."""

from importlib.metadata import version

from aiohttp import web

from yarnkube.api.yarn_terms import NodeState
from yarnkube.cluster.client import Json
from yarnkube.core.lifecycle import State
from yarnkube.core.resources import NOTHING
from yarnkube.web.pacing import Stint
from yarnkube.web.rest.amounts import offered, taken, vcores_offered, vcores_taken
from yarnkube.web.visits import Visit

HADOOP_VERSION = "3.5.0"
BUILD = f"{HADOOP_VERSION} as spoken by yarnkube {version('yarnkube')}"
OUT_OF_SERVICE = [state for state in NodeState if state not in (NodeState.NEW, NodeState.RUNNING)]


async def info(visit: Visit) -> web.StreamResponse:
    facts = {
        "id": visit.desk.started,
        "startedOn": visit.desk.started,
        "state": "STARTED",
        "haState": "ACTIVE",
        "rmStateStoreName": "Kubernetes",
        "resourceManagerVersion": HADOOP_VERSION,
        "resourceManagerBuildVersion": BUILD,
        "resourceManagerVersionBuiltOn": "",
        "hadoopVersion": HADOOP_VERSION,
        "hadoopBuildVersion": BUILD,
        "hadoopVersionBuiltOn": "",
        "haZooKeeperConnectionState": "",
    }
    return await visit.reply({"clusterInfo": facts})


async def metrics(visit: Visit) -> web.StreamResponse:
    census = await visit.desk.census()

    async def work(_: Stint) -> Json:
        root = visit.books.tree.root
        load, shares, total = census.loads[root], root.shares.values(), visit.books.topology.total
        used = sum((share.used + share.borrowed for share in shares), NOTHING)
        held = sum((share.held for share in shares), NOTHING)
        pending, free = sum(load.pending.values(), NOTHING), total - used - held
        figures = {
            "appsSubmitted": census.applications.total(),
            "appsCompleted": census.in_state(State.FINISHED),
            "appsPending": census.in_state(State.ACCEPTED),
            "appsRunning": census.in_state(State.RUNNING),
            "appsFailed": census.in_state(State.FAILED),
            "appsKilled": census.in_state(State.KILLED),
            "reservedMB": held.memory,
            "availableMB": max(0, free.memory),
            "allocatedMB": used.memory,
            "pendingMB": pending.memory,
            "totalMB": total.memory,
            "reservedVirtualCores": vcores_taken(held),
            "availableVirtualCores": vcores_offered(free),
            "allocatedVirtualCores": vcores_taken(used),
            "pendingVirtualCores": vcores_taken(pending),
            "totalVirtualCores": vcores_offered(total),
            "containersAllocated": load.containers,
            "containersReserved": load.reserved,
            "containersPending": load.waiting.total(),
            "totalNodes": census.nodes.total(),
            "activeNodes": census.nodes_in_state(NodeState.RUNNING),
            **{f"{state.lower()}Nodes": census.nodes_in_state(state) for state in OUT_OF_SERVICE},
            "totalUsedResourcesAcrossPartition": taken(used),
            "totalClusterResourcesAcrossPartition": offered(total),
            "totalReservedResourcesAcrossPartition": taken(held),
            "totalAllocatedContainersAcrossPartition": load.containers,
            "crossPartitionMetricsAvailable": True,
            "rmEventQueueSize": visit.replica.writer.backlog,
            "schedulerEventQueueSize": visit.replica.pod_writer.backlog,
        }
        return {"clusterMetrics": figures}

    return await visit.reply_kept(None, work)
