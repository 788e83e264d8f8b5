"""What a partition leaves on a Node: its taint, or word that the label which the node names does not exist."""

from functools import partial
from http import HTTPStatus

from yarnkube.api import names
from yarnkube.cluster import events
from yarnkube.cluster.client import ApiError, Json
from yarnkube.cluster.events import Event, Reference
from yarnkube.cluster.inventory import Inventory
from yarnkube.cluster.node_specs import is_partition_taint
from yarnkube.cluster.writer import Writer
from yarnkube.controllers.configuration import Configuration
from yarnkube.core.partitions import Topology

RETRY_SECONDS = 5


class NodeMarks:
    def __init__(self, topology: Topology, configuration: Configuration, inventory: Inventory, writer: Writer) -> None:
        self._topology = topology
        self._configuration = configuration
        self._inventory = inventory
        self._writer = writer
        self._unknown: dict[str, str] = {}  # The label that each node has been told of.

    def check(self, node: Json) -> None:
        name = node["metadata"]["name"]
        if self._taints(node) is not None:
            self._writer.submit(partial(self._retaint, name))
        seen = self._topology.nodes[name]
        if not (label := seen.info.own_label) or self._topology.exists(label):
            self._unknown.pop(name, None)
        elif self._unknown.get(name) != label:
            self._unknown[name] = label
            text = (
                f'Its label {names.NODE_LABEL} names "{label}", which has no NodeLabel, so it is in {seen.partition}.'
            )
            about = Reference("v1", "Node", name, node["metadata"]["uid"])
            events.post(self._writer, about, Event("InvalidNodeLabel", text, warning=True))

    def _taints(self, node: Json) -> list[Json] | None:
        """Those that it should have, unless it has them."""
        label = self._topology.nodes[node["metadata"]["name"]].partition.name
        spec = self._configuration.labels.get(label)
        value = label[:63].rstrip("_-")
        wanted = (
            [{"key": names.NODE_LABEL, "value": value, "effect": "NoSchedule"}]
            if spec and spec.taint and spec.exclusive
            else []
        )
        taints = node["spec"].get("taints", [])
        if list(filter(is_partition_taint, taints)) == wanted:
            return None
        return [taint for taint in taints if not is_partition_taint(taint)] + wanted

    async def _retaint(self, name: str) -> None:
        if (node := self._inventory.nodes.get(name)) and (taints := self._taints(node)) is not None:
            patch = {"metadata": {"resourceVersion": node["metadata"]["resourceVersion"]}, "spec": {"taints": taints}}
            try:
                await self._writer.call(self._writer.client.patch, f"/api/v1/nodes/{name}", patch)
            except ApiError as error:
                if error.status != HTTPStatus.CONFLICT:  # The newer version is on its way, and will be checked.
                    self._writer.submit(partial(self._retaint, name), after=RETRY_SECONDS)
                    raise
