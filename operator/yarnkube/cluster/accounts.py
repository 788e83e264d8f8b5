"""One running application as the cluster has it: its run in the core, and the pods that are its containers."""

from dataclasses import dataclass, field

from yarnkube.cluster.blueprints import Blueprint
from yarnkube.cluster.events import Reference
from yarnkube.cluster.pods import Charge, Pod
from yarnkube.core.applications import Container
from yarnkube.core.lifecycle import Run
from yarnkube.core.tasks import Split, Task


@dataclass(slots=True, eq=False)
class Account:
    reference: Reference
    run: Run
    blueprints: dict[str, Blueprint]
    pods: dict[Charge, Pod] = field(default_factory=dict)
    splits_read: int = 0  # From ConfigMaps, like the next.
    characters_read: int = 0
    hosts: dict[str, None] = field(init=False)  # All that its tasks prefer.

    def __post_init__(self) -> None:
        self.hosts = dict.fromkeys(host for part in self.run.plan.parts for host in part.place.hosts)

    def set_splits(self, task: Task, splits: list[Split]) -> None:
        self.hosts |= dict.fromkeys(host for split in splits for host in split.hosts)
        self.run.set_splits(task, splits)

    def charge(self, task: Task, index: int) -> Charge:
        """Of the index's present container, or else of its next."""
        return Charge(self.reference.uid, task.plan.name, index, task.attempt(index).number)

    def task(self, container: Container) -> Task:
        return self.run.tasks[container.ask.name]

    def pod(self, container: Container) -> Pod | None:
        return self.pods.get(self.charge(self.task(container), container.index))

    def container(self, charge: Charge) -> Container | None:
        task = self.run.tasks.get(charge.task)
        return task.ask.live.get(charge.index) if task and task.attempt(charge.index).number == charge.attempt else None

    def awaits(self, charge: Charge) -> bool:
        """Whether the run has yet to hear of this container's end."""
        task = self.run.tasks.get(charge.task)
        return (
            task is not None
            and not self.run.state.is_final
            and charge.index not in task.progress.succeeded
            and charge.attempt >= task.attempt(charge.index).number
        )


def is_live(container: Container) -> bool:
    """Still charged. After any await it may not be."""
    return container.ask.live.get(container.index) is container
