"""What a set of files would put in a cluster, and a scheduler that runs with it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any, Generic, TypeVar

from yarnkube.api import names
from yarnkube.api.fields import LABEL_NAME
from yarnkube.api.node_labels import NodeLabelSpec
from yarnkube.api.queues import PATH, QueueSpec
from yarnkube.api.settings import Settings
from yarnkube.api.spellings import FIELDS, OBJECT_NAME
from yarnkube.cluster import node_specs
from yarnkube.core import queue_edits
from yarnkube.core.nodes import NodeInfo
from yarnkube.core.resources import VCORE, Resources
from yarnkube.core.scheduler import Scheduler
from yarnkube.offline import workloads
from yarnkube.offline.documents import Document
from yarnkube.offline.sources import InputError, Place
from yarnkube.offline.workloads import Submission, Workload

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Declared(Generic[T]):
    spec: T
    place: Place


@dataclass(slots=True)
class Setup:
    settings: Settings = field(default_factory=Settings)
    queues: dict[str, Declared[QueueSpec]] = field(default_factory=dict)  # By path.
    labels: dict[str, Declared[NodeLabelSpec]] = field(default_factory=dict)
    nodes: list[NodeInfo] = field(default_factory=list)
    submissions: list[Submission] = field(default_factory=list)
    has_values: bool = False
    errors: list[str] = field(default_factory=list)  # What they concern is left out.

    def scheduler(self) -> tuple[Scheduler, list[str]]:
        """One with the valid queues and the nodes, and what is wrong with the other queues."""
        wanted = {path: queue.spec.config() for path, queue in self.queues.items()}
        configs, problems = queue_edits.settle(wanted, {}) if wanted else (queue_edits.IMPLICIT_TREE, {})
        scheduler = Scheduler()
        labels = [label.spec.config(name) for name, label in self.labels.items()]
        scheduler.configure(self.settings.policy(), labels, configs)
        for node in self.nodes:
            label = scheduler.books.topology.label_of(node, self.settings.accept_unknown_node_labels)
            scheduler.fleet.put(self._with_vcores(node, label))
        scheduler.apportion()
        return scheduler, [self.queues[path].place.says(problem) for path, problem in problems.items()]

    def amended(self, other: "Setup") -> "Setup":
        """With the other's queues, labels, settings and nodes, each if it has any."""
        errors = [each.place.says("both trees get the same work: give it with the first") for each in other.submissions]
        return replace(
            self,
            settings=other.settings if other.has_values else self.settings,
            queues=other.queues or self.queues,
            labels=other.labels or self.labels,
            nodes=other.nodes or self.nodes,
            errors=other.errors + errors[:1],
        )

    def _with_vcores(self, node: NodeInfo, label: str) -> NodeInfo:
        own = self.labels[label].spec.cpu.vcores if label in self.labels else None
        if vcores := own or self.settings.cpu.vcores:
            return replace(node, capacity=Resources(node.capacity.memory, vcores * VCORE, node.capacity.other))
        return node


def assemble(documents: Iterable[Document]) -> Setup:
    """Objects of other kinds are passed over, so a whole rendered release will do."""
    reader = _Reader()
    for document in documents:
        try:
            reader.take(document)
        except InputError as error:
            reader.setup.errors.append(str(error))
    return reader.finish()


class _Reader:
    def __init__(self) -> None:
        self.setup = Setup()
        self._values: dict[str, Any] = {}
        self._values_place = Place()
        self._nodes: list[Document] = []
        self._applications: list[Document] = []
        self._names: dict[tuple[str, str], Place] = {}

    def take(self, document: Document) -> None:
        kind, version = document["kind"].data, document["apiVersion"].data
        if not isinstance(document.data, dict):
            raise InputError(document.place, "this is no manifest, Helm values or Workload")
        if kind is None and document.data.keys() & {"apiVersion", "metadata", "spec", "applications"}:
            raise InputError(document.place, "kind is missing: Queue, NodeLabel, YarnApplication, Node or Workload")
        if kind is None:
            self._take_values(document)
        elif kind == "Workload" and version is None:
            workload = document.parse(Workload)
            self.setup.nodes += workload.node_infos(first=len(self.setup.nodes) + 1)
            self.setup.submissions += workload.submissions(document)
        elif (version, kind) == ("v1", "Node"):
            self._nodes.append(document)
        elif version is None or str(version).startswith(names.SCHEDULER):
            self._take_object(document)

    def finish(self) -> Setup:
        setup = self.setup
        try:
            setup.settings = Document(self._values, self._values_place).parse(Settings, "scheduler")
            setup.nodes += [_node(document, setup.settings) for document in self._nodes]
        except InputError as error:
            setup.errors.append(str(error))
        for document in self._applications:
            try:
                setup.submissions.append(workloads.from_manifest(document))
            except InputError as error:
                setup.errors.append(str(error))
        return setup

    def _take_values(self, document: Document) -> None:
        if "scheduler" in document.data:
            self.setup.has_values, self._values_place = True, document.place
            written = document["scheduler"]
            merged = _merged(self._values, written.data or {})
            Document(merged, written.place, written.node).parse(Settings, "scheduler")
            self._values = merged
        elif stray := sorted(document.data.keys() & {field.alias for field in Settings.model_fields.values()}):
            raise InputError(document[stray[0]].place, f"{stray[0]} belongs under `scheduler:`")

    def _take_object(self, document: Document) -> None:
        kind, name = document["kind"].data, document["metadata"]["name"]
        if document["apiVersion"].data != names.API_VERSION:
            raise InputError(document["apiVersion"].place, f"apiVersion must be {names.API_VERSION}")
        if kind not in ("Queue", "NodeLabel", "YarnApplication"):
            raise InputError(document["kind"].place, f'there is no kind "{kind}": Queue, NodeLabel or YarnApplication')
        if stray := sorted(map(str, document.data.keys() - {"apiVersion", "kind", "metadata", "spec", "status"})):
            raise InputError(document[stray[0]].place, f"{stray[0]} is no field of an object: is it meant for spec?")
        if kind == "YarnApplication":
            self._applications.append(document)
            return
        if not (isinstance(name.data, str) and OBJECT_NAME.fullmatch(name.data)):
            raise InputError(
                name.place,
                f"metadata.name is {name.data!r}, and a Kubernetes name has only lower-case letters, digits, "
                f"- and dots. YARN's spelling goes in spec.{FIELDS[kind]}",
            )
        if (kind, name.data) in self._names:
            raise InputError(name.place, f'{kind} "{name.data}" is also at {self._names[kind, name.data]}')
        self._names[kind, name.data] = name.place
        if kind == "Queue":
            queue = document["spec"].parse(QueueSpec, "spec")
            _claim(self.setup.queues, queue.path or name.data, Declared(queue, name.place), PATH, "path, like root.eng")
        else:
            label = document["spec"].parse(NodeLabelSpec, "spec")
            _claim(self.setup.labels, label.name or name.data, Declared(label, name.place), LABEL_NAME, "label")


def _claim(claims: dict[str, Declared[T]], claim: str, declared: Declared[T], pattern: str, what: str) -> None:
    if not re.fullmatch(pattern, claim):
        raise InputError(declared.place, f'the name "{claim}" is not a {what}')
    if (earlier := claims.setdefault(claim, declared)) is not declared:
        raise InputError(declared.place, f"the object at {earlier.place} is also {claim}")


def _merged(base: Any, over: Any) -> Any:
    """As Helm merges values: maps by key, and null removes."""
    if not (isinstance(base, dict) and isinstance(over, dict)):
        return over
    return {key: _merged(base.get(key), value) for key, value in (base | over).items() if value is not None}


def _node(document: Document, settings: Settings) -> NodeInfo:
    if not document["status"]["allocatable"].data:
        raise InputError(
            document.place, "this Node has no status.allocatable: take it from `kubectl get nodes -o yaml`"
        )
    try:
        return node_specs.describe({"spec": {}} | document.data, settings)
    except (LookupError, TypeError, AttributeError, ValueError) as error:
        raise InputError(document.place, f"this is not a Node as Kubernetes gives it: {error!r}") from error
