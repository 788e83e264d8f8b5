"""`yarn node`. No object records a node's partition or usage, so they are worked out by the operator's own rules."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

import yaml
from pydantic import ValidationError

from yarnkube.api import names
from yarnkube.api.node_labels import NodeLabelSpec
from yarnkube.api.settings import Settings
from yarnkube.api.yarn_terms import NodeState, milliseconds, node_state, readiness
from yarnkube.cluster import footprints, node_specs
from yarnkube.cluster.client import Json
from yarnkube.cluster.cpu_offers import Offers
from yarnkube.core.nodes import Node, NodeInfo
from yarnkube.core.partitions import Topology
from yarnkube.core.resources import NOTHING, VCORE, Resources
from yarnkube.remote import text
from yarnkube.remote.caller import CORE, OURS, Caller, if_allowed
from yarnkube.remote.errors import NotFound
from yarnkube.remote.reports import Report

STATES = tuple(state.value for state in NodeState)
WIDTHS = (16, 15, 17, 28)
HEADER = ("Node-Id", "Node-State", "Node-Http-Address", "Number-of-Running-Containers")
TABLE = "application/json;as=Table;g=meta.k8s.io;v=v1"
HOLDING_ROOM = f"spec.schedulerName={names.SCHEDULER},spec.nodeName!=,status.phase!=Succeeded,status.phase!=Failed"


@dataclass(frozen=True, slots=True)
class Machine:
    info: NodeInfo
    label: str
    body: Json


@dataclass(frozen=True, slots=True)
class Fleet:
    machines: dict[str, Machine]
    labels: dict[str, Json]  # The NodeLabels that are in force, by YARN's spelling.
    topology: Topology
    notes: list[str]

    def find(self, host: str) -> Machine | None:
        """By any name that a split could give it."""
        return self.machines[node.name] if (node := self.topology.directory.find(host)) else None


async def labels_in_force(caller: Caller) -> dict[str, Json]:
    """Oldest first, and of two that claim one label, the older."""
    found: dict[str, Json] = {}
    for body in sorted(await caller.items(f"{OURS}/{names.NODE_LABELS}", fresh=True), key=age):
        found.setdefault(body.get("spec", {}).get("name") or body["metadata"]["name"], body)
    return found


def age(body: Json) -> str:
    return str(body["metadata"]["creationTimestamp"])


async def survey(caller: Caller) -> Fleet:
    bodies, labels = await caller.items(f"{CORE}/nodes"), await labels_in_force(caller)
    found = await _settings(caller)
    settings, topology, offers, machines = found or Settings(), Topology(), Offers(), {}
    specs = {name: NodeLabelSpec.model_validate(body.get("spec", {})) for name, body in labels.items()}
    topology.define([spec.config(name) for name, spec in specs.items()])
    for body in sorted(bodies, key=lambda body: body["metadata"]["name"]):
        info = node_specs.describe(body, settings)
        label = topology.label_of(info, settings.accept_unknown_node_labels)
        node = Node(info.name, topology.default)
        node.describe(offers.describe(body, info, settings.cpu, *[specs[label].cpu] if label in specs else ()))
        topology.directory.add(node)
        machines[info.name] = Machine(node.info, label, body)
    notes = [] if found else ["yarnkube's settings cannot be read, so racks and vcores assume the defaults."]
    return Fleet(machines, labels, topology, notes)


async def containers(caller: Caller, node: str | None = None) -> list[Json]:
    """The pods that hold room for a queue."""
    return await caller.items(f"{CORE}/pods", fieldSelector=HOLDING_ROOM + (f",spec.nodeName={node}" if node else ""))


async def _counts(caller: Caller) -> Counter[str]:
    """How many of them each node has. As rows of a table they are a small part of the bytes."""
    table = await caller.get(
        f"{CORE}/pods", TABLE, fieldSelector=HOLDING_ROOM, includeObject="None", resourceVersion="0"
    )
    column = [each["name"] for each in table["columnDefinitions"]].index("Node")
    return Counter(row["cells"][column] for row in table["rows"] or ())


async def _usage(caller: Caller) -> tuple[Counter[str], dict[str, Resources]]:
    by_node = defaultdict(list)
    for pod in await containers(caller):
        by_node[pod["spec"]["nodeName"]].append(pod)
    counts = Counter({name: len(pods) for name, pods in by_node.items()})
    return counts, {name: size(pods) for name, pods in by_node.items()}


def size(pods: Collection[Json]) -> Resources:
    return sum((footprints.of(pod).size for pod in pods), NOTHING)


async def listing(caller: Caller, states: Collection[str], details: bool, as_text: bool) -> Report:
    for state in states:
        if state not in STATES:
            raise NotFound(
                f"The node state {state} is invalid.\n"
                f"The valid node state can be one of the following: {','.join(STATES)}."
            )
    fleet = await survey(caller)
    counts, used = (await _counts(caller), {}) if as_text and not details else await _usage(caller)
    summaries = (_summary(machine, counts[name], used.get(name, NOTHING)) for name, machine in fleet.machines.items())
    found = [each for each in summaries if each["state"] in states]
    lines = [f"Total Nodes:{len(found)}", text.row(WIDTHS, HEADER)]
    for each in found:
        lines.append(text.row(WIDTHS, (each["id"], each["state"], text.NOT_AVAILABLE, each["numContainers"])))
        if details:
            entries = {
                "Configured Resources": f"<memory:{each['totalMemoryMB']}, vCores:{each['totalVirtualCores']:g}>",
                "Allocated Resources": f"<memory:{each['usedMemoryMB']}, vCores:{each['usedVirtualCores']:g}>",
                "Resource Utilization by Node": "",
                "Resource Utilization by Containers": "",
                "Node-Labels": ",".join(each["nodeLabels"]),
            }
            lines += ["Detailed Node Information :", *text.entries(entries)]
    return Report(found, lines, fleet.notes)


async def status(caller: Caller, host: str) -> Report:
    fleet = await survey(caller)
    if not (machine := fleet.find(host)):
        raise NotFound(f"Could not find the node report for node id : {host}")
    pods = await containers(caller, machine.info.name)
    summary = _summary(machine, len(pods), size(pods))
    heard = datetime.fromtimestamp(summary["lastHealthUpdate"] / 1000).astimezone()
    entries = {
        "Node-Id": summary["id"],
        "Rack": summary["rack"],
        "Node-State": summary["state"],
        "Node-Http-Address": None,
        "Last-Health-Update": f"{heard:%a %d/%b/%y %I:%M:%S:00%Z}" if summary["lastHealthUpdate"] else None,
        "Health-Report": summary["healthReport"],
        "Containers": summary["numContainers"],
        "Memory-Used": f"{summary['usedMemoryMB']}MB",
        "Memory-Capacity": f"{summary['totalMemoryMB']}MB",
        "CPU-Used": f"{summary['usedVirtualCores']:g} vcores",
        "CPU-Capacity": f"{summary['totalVirtualCores']:g} vcores",
        "Node-Labels": machine.label,
        "Node Attributes": "",
        "Resource Utilization by Node": "",
        "Resource Utilization by Containers": "",
    }
    return Report(summary, ["Node Report : ", *text.entries(entries), ""], fleet.notes)


def _summary(machine: Machine, count: int, used: Resources) -> Json:
    info, ready = machine.info, readiness(machine.body)
    return {
        "id": info.name,
        "rack": f"/{info.rack}",
        "state": node_state(machine.body, count).value,
        "lastHealthUpdate": milliseconds(ready.get("lastHeartbeatTime")),
        "healthReport": "" if ready.get("status") == "True" else ready.get("message", ""),
        "numContainers": count,
        "usedMemoryMB": used.memory,
        "totalMemoryMB": info.capacity.memory,
        "usedVirtualCores": used.cpu / VCORE,
        "totalVirtualCores": info.capacity.cpu / VCORE,
        "nodeLabels": [machine.label] if machine.label else [],
    }


async def _settings(caller: Caller) -> Settings | None:
    """Anybody can label a ConfigMap, so the oldest counts."""
    with if_allowed():
        found = await caller.items(f"{CORE}/configmaps", labelSelector=f"app.kubernetes.io/name={names.SCHEDULER}")
        for body in sorted(found, key=age):
            if written := body.get("data", {}).get("settings.yaml"):
                try:
                    return Settings.model_validate(yaml.safe_load(written))
                except (ValidationError, yaml.YAMLError):
                    return None
    return None
