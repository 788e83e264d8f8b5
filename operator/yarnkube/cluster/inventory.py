"""The nodes, and what pods outside the queues take of them."""

from collections.abc import Callable, Mapping

from yarnkube.api.node_labels import NodeLabelSpec
from yarnkube.api.settings import Settings
from yarnkube.cluster import node_specs, pod_rules, pod_specs
from yarnkube.cluster.client import Json
from yarnkube.cluster.cpu_offers import Offers
from yarnkube.core.resources import NOTHING, Resources
from yarnkube.core.rules import Traits
from yarnkube.core.scheduler import Scheduler


class Inventory:
    def __init__(self, scheduler: Scheduler) -> None:
        self.nodes: dict[str, Json] = {}  # By name.
        self.listeners: list[Callable[[Json], None]] = []  # Told of each node once the core has it.
        self.cpu = Offers()
        self._scheduler = scheduler
        self.settings = Settings()
        self._labels: Mapping[str, NodeLabelSpec] = {}
        self._names: dict[str, str] = {}
        self.occupants: dict[str, tuple[str, Resources]] = {}

    def configure(self, settings: Settings, labels: Mapping[str, NodeLabelSpec]) -> None:
        """After a change of the settings or the NodeLabels."""
        self.settings, self._labels = settings, labels
        for node in self.nodes.values():
            self._put(node)

    def node_changed(self, node: Json) -> None:
        metadata = node["metadata"]
        metadata.pop("managedFields", None)
        node["status"].pop("images", None)
        self._names[metadata["uid"]] = metadata["name"]
        self.nodes[metadata["name"]] = node
        self._put(node)

    def node_removed(self, uid: str) -> None:
        name = self._names.pop(uid)
        if name in self.nodes and self.nodes[name]["metadata"]["uid"] == uid:
            del self.nodes[name]
            self.cpu.forget(name)
            self._scheduler.fleet.remove(name)

    def pause(self, name: str, reason: str) -> None:
        """Keep containers off a node with a CPU limit, or with no reason, let them on again."""
        self.cpu.paused[name] = reason
        self._put(self.nodes[name])

    def foreign_pod_changed(self, pod: Json) -> None:
        self.occupy(pod["metadata"]["uid"], pod["spec"]["nodeName"], pod_specs.size(pod["spec"]), pod_rules.traits(pod))

    def occupy(self, uid: str, node: str, size: Resources, traits: Traits) -> None:
        if node and self.occupants.get(uid) != (node, size):
            self.vacate(uid)
            self.occupants[uid] = node, size
            self._count(node, size, 1)
        if node:
            self._scheduler.books.neighbourhood.set_outsider(uid, node, traits)

    def vacate(self, uid: str) -> None:
        if occupant := self.occupants.pop(uid, None):
            self._scheduler.books.neighbourhood.set_outsider(uid, occupant[0], None)
            self._count(*occupant, -1)

    def _count(self, name: str, size: Resources, sign: int) -> None:
        node = self._scheduler.books.topology.node(name)
        taken = node.outside + size * sign
        taken = Resources(taken.memory, self.cpu.count_outside(name, size.cpu * sign), taken.other)
        if sign or taken != node.outside:
            self._scheduler.fleet.set_outside(name, taken, node.outside_count + sign)

    def _put(self, node: Json) -> None:
        settings, info = self.settings, node_specs.describe(node, self.settings)
        label = self._labels.get(self._scheduler.books.topology.label_of(info, settings.accept_unknown_node_labels))
        self._scheduler.fleet.put(self.cpu.describe(node, info, settings.cpu, *[label.cpu] if label else ()))
        self._count(info.name, NOTHING, 0)
        for listener in self.listeners:
            listener(node)
