"""A YarnApplication, as it is submitted."""

from collections import Counter
from graphlib import CycleError, TopologicalSorter
from typing import Annotated, Self

from pydantic import Field, model_validator

from yarnkube.api.fields import Count, LabelChoice, Model, Priority, Seconds
from yarnkube.api.templates import PodTemplate
from yarnkube.core import applications, tasks
from yarnkube.core.plans import Plan
from yarnkube.core.tasks import MASTER, TaskPlan

MOST_TASKS = 100
MOST_CONTAINERS = 1_000_000
MOST_INLINE_SPLITS = 1000

Places = Annotated[tuple[Annotated[str, Field(min_length=1, max_length=260)], ...], Field(max_length=10_000)]
TaskName = Annotated[str, Field(pattern=r"^[a-z0-9]([-a-z0-9]*[a-z0-9])?$", max_length=63)]
ObjectName = Annotated[str, Field(pattern=r"^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$", max_length=253)]
Attempts = Annotated[int, Field(ge=1, le=10_000)]


class Split(Model):
    hosts: Places = ()
    """The nodes that have its data, by name, address or alias."""
    racks: Places = ()
    """The racks that have its data, besides those of the hosts."""
    input: Annotated[str, Field(max_length=32_768)] = ""
    """Given to the container as YARNKUBE_INPUT."""

    def split(self) -> tasks.Split:
        return tasks.Split(self.hosts, self.racks, self.input)


class Part(Model):
    template: PodTemplate
    """The pod to run. It cannot be edited."""
    node_label: LabelChoice | None = None
    """Its partition, in place of the application's. An empty one is the default partition."""
    hosts: Places = ()
    """The nodes that each container prefers, unless its split names places of its own."""
    racks: Places = ()
    """The racks that each container prefers, unless its split names places of its own."""
    relax_locality: bool = True
    """If false, it runs only on the named hosts and racks, however long that takes."""

    def _plan(self, name: str, count: int, max_attempts: int, after: tuple[str, ...] = ()) -> TaskPlan:
        place = tasks.Split(self.hosts, self.racks)
        return TaskPlan(name, count, place, self.node_label, self.relax_locality, after, max_attempts)


class Master(Part):
    max_attempts: Attempts = 2
    """The application fails when the master has failed this often. Evictions count only if this is 1."""

    def plan(self) -> TaskPlan:
        return self._plan(MASTER, 1, self.max_attempts)


class Task(Part):
    name: TaskName
    count: Annotated[int, Field(ge=0, le=MOST_CONTAINERS)] | None = None
    """How many containers, if it has no splits; unset is 1. It may be edited, and the highest indexes go first."""
    splits: Annotated[list[Split], Field(max_length=MOST_INLINE_SPLITS)] | None = None
    """One container each. More than 1,000 go in splitsFrom."""
    splits_from: Annotated[list[ObjectName], Field(min_length=1, max_length=1000)] | None = None
    """Immutable ConfigMaps of this namespace. Each value, in the order of the keys, is a JSON list of splits."""
    after: Annotated[list[TaskName], Field(max_length=MOST_TASKS)] = []
    """The tasks that must succeed before this one starts."""
    max_attempts: Attempts = 4
    """The application fails when one container has failed this often. Evictions and lost nodes do not count."""

    @model_validator(mode="after")
    def _one_size(self) -> Self:
        if sum(size is not None for size in (self.count, self.splits, self.splits_from)) > 1:
            raise ValueError(f'task "{self.name}" may have only one of count, splits and splitsFrom')
        return self

    def plan(self) -> TaskPlan:
        count = self.count if self.count is not None else len(self.splits) if self.splits is not None else 1
        return self._plan(self.name, 0 if self.splits_from else count, self.max_attempts, tuple(self.after))


class Blacklist(Model):
    nodes: Places = ()
    """By name, address or alias."""
    racks: Places = ()


class Workload(Model):
    kind: str
    """What makes its pods, such as Spark, Job or Deployment. `Pods` are one user's that have no owner."""
    name: str


class ApplicationSpec(Model):
    """Work for a queue: tasks of numbered containers, and a master if it wants one."""

    queue: Annotated[str, Field(max_length=1024)] | None = None
    """A leaf's path, or its name if that is unique. Unset: the placement rules, then `default`. An edit moves it."""
    node_label: LabelChoice | None = None
    """Its partition. Unset is the queue's defaultNodeLabel."""
    priority: Priority | None = None
    """Higher goes first in its queue. It may be edited."""
    blacklist: Blacklist = Blacklist()
    """Where no more of its containers start. It may be edited."""
    kill: bool = False
    """True kills it, for good, and keeps the record."""
    gang_size: Count = 0
    """This many containers of its first tasks start together, or none does."""
    lifetime: Seconds | None = None
    """It is killed this long after its submission, as seconds or like `2h`. The queue may set a lower maximum."""
    ttl_seconds_after_finished: Count | None = None
    """How long it is kept after its end, with its pods and their logs. Unset is the cluster's setting, a week."""
    workload: Workload | None = None
    """Set by yarnkube alone, on the record of plain pods. Such an application has no tasks of its own."""
    master: Master | None = None
    """It starts first. Its exit 0 finishes the application and stops the tasks; any other exit fails the attempt."""
    tasks: Annotated[
        list[Task],
        Field(
            max_length=MOST_TASKS,
            json_schema_extra={"x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["name"]},
        ),
    ] = []
    """Without a master, the application finishes when all of these have succeeded."""

    @model_validator(mode="after")
    def _runnable(self) -> Self:
        if not (self.tasks or self.master or self.workload):
            raise ValueError("there is nothing to run: give it tasks or a master")
        named = Counter([MASTER] * bool(self.master) + [task.name for task in self.tasks])
        if twice := [name for name, times in named.items() if times > 1]:
            raise ValueError(f'the name "{twice[0]}" is taken twice: rename a task')
        order = {task.name: task.after for task in self.tasks}
        for name, after in order.items():
            if unknown := [earlier for earlier in after if earlier not in order]:
                raise ValueError(f'task "{name}" comes after "{unknown[0]}", and there is no such task')
        try:
            TopologicalSorter(order).prepare()
        except CycleError as cycle:
            raise ValueError(f"`after` goes in a circle: {', '.join(cycle.args[1])}") from None
        return self

    @property
    def parts(self) -> dict[str, Part]:
        return {**({MASTER: self.master} if self.master else {}), **{task.name: task for task in self.tasks}}

    def plan(self, name: str) -> Plan:
        return Plan(
            name,
            tuple(task.plan() for task in self.tasks),
            self.master.plan() if self.master else None,
            self.queue or None,
            self.node_label,
            self.priority,
            applications.Blacklist(self.blacklist.nodes, self.blacklist.racks),
            self.gang_size,
            self.lifetime,
        )

    def forbidden_edit(self, before: Self) -> str:
        """What may not change from `before` to this, or nothing."""
        if before.kill and not self.kill:
            return "spec.kill cannot be undone"
        if list(self.parts) != list(before.parts):
            return "tasks and the master cannot be added, removed, renamed or reordered"
        editable = {"queue", "priority", "blacklist", "kill", "ttl_seconds_after_finished", "master", "tasks"}
        edited = _edited(self, before, editable, "spec")
        for name, part in self.parts.items():
            edited += _edited(
                part, before.parts[name], {"count"}, f"spec.tasks[{name}]" if isinstance(part, Task) else "spec.master"
            )
        return f"{edited[0]} cannot be edited" if edited else ""


def _edited(after: Model, before: Model, editable: set[str], path: str) -> list[str]:
    fields = type(after).model_fields
    return [
        f"{path}.{field.alias}"
        for name, field in fields.items()
        if name not in editable and getattr(after, name) != getattr(before, name)
    ]
