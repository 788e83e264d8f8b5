"""Work to simulate: a Workload, which is brief, or YarnApplications as they would be submitted."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from math import floor, inf
from typing import Annotated, Literal, Self

from pydantic import Field, TypeAdapter, ValidationError, model_validator

from yarnkube.api import names, quantities
from yarnkube.api.applications import MOST_CONTAINERS, ApplicationSpec, TaskName
from yarnkube.api.fields import Count, Fraction, LabelChoice, LabelName, Model, Priority, Quantity, Seconds, explain
from yarnkube.api.templates import Object
from yarnkube.core.acl import Identity
from yarnkube.core.nodes import NodeInfo
from yarnkube.core.resources import CPU, MEMORY, Resources
from yarnkube.core.tasks import MASTER
from yarnkube.offline.documents import Document
from yarnkube.offline.sources import InputError, Place

SIMULATED_SECONDS = f"{names.GROUP}/simulated-seconds"

Several = Annotated[int, Field(ge=1, le=100_000)]


@dataclass(frozen=True, slots=True)
class Behaviour:
    """What a manifest does not say of a task's containers."""

    seconds: float = inf
    spread: float = 0
    replicas: int = 0


@dataclass(frozen=True, slots=True)
class Submission:
    name: str
    spec: ApplicationSpec
    behaviours: Mapping[str, Behaviour]  # By task.
    place: Place
    owner: Identity | None = None  # If nobody is named, no ACL is checked.
    at: float = 0
    created: datetime | None = None


class Sized(Model):
    cpu: Quantity = "1"
    memory: Quantity = "1Gi"
    resources: dict[str, Quantity] = Field(default_factory=dict)

    def amounts(self) -> dict[str, str]:
        return {CPU: self.cpu, MEMORY: self.memory} | self.resources

    def template(self) -> Object:
        return {"spec": {"containers": [{"name": "work", "resources": {"requests": self.amounts()}}]}}


class NodeGroup(Sized):
    count: Several = 1
    cpu: Quantity = "4"
    memory: Quantity = "16Gi"
    racks: Several = 1
    node_label: LabelName | None = None


class Containers(Sized):
    name: TaskName = "work"
    count: Annotated[int, Field(ge=1, le=MOST_CONTAINERS)] = 1
    duration: Seconds
    spread: Fraction = 0
    replicas: Count = 0
    relax_locality: bool = True
    node_label: LabelChoice | None = None
    after: list[TaskName] = Field(default_factory=list)


class Series(Model):
    """Applications that differ only in when they come."""

    name: str
    at: Seconds = 0
    times: Several = 1
    every: Seconds = 0
    user: str | None = None
    groups: tuple[str, ...] = ()
    queue: str | None = None
    node_label: LabelChoice | None = None
    priority: Priority | None = None
    gang_size: Count = 0
    master: Sized | None = None
    tasks: Annotated[list[Containers], Field(min_length=1)]

    @model_validator(mode="after")
    def _submittable(self) -> Self:
        if self.groups and not self.user:
            raise ValueError("groups need a user")
        try:
            self.spec()
        except ValidationError as error:
            raise ValueError(explain(error)) from None
        return self

    def spec(self) -> ApplicationSpec:
        kept = {"name", "count", "relax_locality", "node_label", "after"}
        return ApplicationSpec.model_validate(
            self.model_dump(include={"queue", "node_label", "priority", "gang_size"})
            | {"master": self.master and {"template": self.master.template()}}
            | {"tasks": [task.model_dump(include=kept) | {"template": task.template()} for task in self.tasks]}
        )


class Workload(Model):
    kind: Literal["Workload"] = "Workload"
    nodes: list[NodeGroup] = Field(default_factory=list)
    applications: list[Series] = Field(default_factory=list)

    def node_infos(self, first: int = 1) -> list[NodeInfo]:
        members = [(group, turn) for group in self.nodes for turn in range(group.count)]
        return [
            NodeInfo(
                f"node-{number}",
                Resources.of(quantities.amounts(group.amounts(), floor)),
                rack=f"rack-{turn % group.racks + 1}",
                own_label=group.node_label,
            )
            for number, (group, turn) in enumerate(members, first)
        ]

    def submissions(self, document: Document) -> Iterator[Submission]:
        for number, series in enumerate(self.applications):
            spec, place = series.spec(), document["applications"][number].place
            behaviours = {task.name: Behaviour(task.duration, task.spread, task.replicas) for task in series.tasks}
            behaviours.setdefault(MASTER, Behaviour())
            owner = Identity(series.user, series.groups) if series.user else None
            for turn in range(series.times):
                yield Submission(series.name, spec, behaviours, place, owner, series.at + turn * series.every)


def from_manifest(document: Document) -> Submission:
    """Its owner, its arrival and its containers' times are those in its metadata."""
    spec, metadata = document["spec"].parse(ApplicationSpec, "spec"), document["metadata"]
    name = metadata["name"].data or metadata["generateName"].data
    if not isinstance(name, str):
        raise InputError(metadata.place, "metadata.name is missing")
    user, groups = (metadata["annotations"][key].data for key in (names.USER, names.GROUPS))
    created = metadata["creationTimestamp"].data
    try:
        behaviours = {
            task: Behaviour(_seconds(part.template.metadata.annotations.get(SIMULATED_SECONDS)))
            for task, part in spec.parts.items()
        }
        owner = Identity(str(user), tuple(map(str, json.loads(groups or "[]")))) if user else None
        moment = datetime.fromisoformat(str(created)).astimezone() if created else None
    except (ValueError, TypeError) as error:
        raise InputError(
            metadata.place, f"{SIMULATED_SECONDS} is a number, {names.GROUPS} a JSON list, and creationTimestamp a time"
        ) from error
    return Submission(name, spec, behaviours, metadata["name"].place, owner, created=moment)


def _seconds(written: str | None) -> float:
    return inf if written is None else _SECONDS.validate_python(written)


_SECONDS: TypeAdapter[float] = TypeAdapter(Seconds)
