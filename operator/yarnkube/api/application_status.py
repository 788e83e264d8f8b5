"""A YarnApplication's status. Besides telling its owner, it holds all that a new operator needs to go on."""

from collections import defaultdict
from typing import Literal, Self

from yarnkube.api.fields import Conditions, Model, Time
from yarnkube.core import tasks
from yarnkube.core.lifecycle import State
from yarnkube.core.ranges import Ranges


class LocalityCounts(Model):
    node_local: int = 0
    rack_local: int = 0
    off_switch: int = 0

    @classmethod
    def of(cls, counts: list[int]) -> Self:
        return cls(node_local=counts[0], rack_local=counts[1], off_switch=counts[2])


class Retry(Model):
    indexes: str
    attempt: int
    """The number of their present or next container, from 0."""
    failures: int
    """How many of the earlier ones count against maxAttempts."""


class TaskStatus(Model):
    name: str
    node_label: str = ""
    count: int = 0
    waiting: int = 0
    running: int = 0
    succeeded: int = 0
    succeeded_indexes: str = ""
    """Like `0-4,7`. These never run again."""
    succeeded_locality: LocalityCounts = LocalityCounts()
    retries: list[Retry] = []

    @classmethod
    def of(cls, task: tasks.Task) -> Self:
        progress = task.progress
        retried: dict[tasks.Attempt, Ranges] = defaultdict(Ranges)
        for index, attempt in sorted(progress.attempts.items()):
            retried[attempt].add(index, index + 1)
        return cls(
            name=task.plan.name,
            node_label=task.ask.label,
            count=task.count,
            waiting=task.waiting,
            running=len(task.ask.live),
            succeeded=len(progress.succeeded),
            succeeded_indexes=str(progress.succeeded),
            succeeded_locality=LocalityCounts.of(progress.locality),
            retries=[
                Retry(indexes=str(indexes), attempt=attempt.number, failures=attempt.failures)
                for attempt, indexes in retried.items()
            ],
        )

    def progress(self) -> tasks.Progress:
        attempts = {
            index: tasks.Attempt(retry.attempt, retry.failures)
            for retry in self.retries
            for index in Ranges(retry.indexes)
        }
        locality = [count for _, count in self.succeeded_locality]
        return tasks.Progress(Ranges(self.succeeded_indexes), attempts, locality)


class Preempted(Model):
    containers: int = 0
    masters: int = 0
    memory_mb: int = 0
    millicores: int = 0


class Usage(Model):
    memory_seconds: int = 0
    """In MiB-seconds, until `time`."""
    vcore_seconds: int = 0
    time: Time
    held: dict[str, str] | None = None
    """What it has held since then."""
    preempted: Preempted | None = None
    """What preemption has taken from it."""


class ApplicationStatus(Model):
    application_id: str | None = None
    """YARN's form. It also gives the order of submission."""
    user: str | None = None
    """Who submitted it."""
    queue: str | None = None
    """The path of the queue that it runs in."""
    requested_queue: str | None = None
    """The spec.queue that this came from."""
    priority: int | None = None
    """The priority that it runs at."""
    state: State | None = None
    final_status: Literal["UNDEFINED", "SUCCEEDED", "FAILED", "KILLED"] | None = None
    diagnostics: str = ""
    """What it waits for, or why it ended."""
    progress: str | None = None
    """How many containers have succeeded, of how many."""
    locality: LocalityCounts = LocalityCounts()
    """How near their data its running and succeeded containers are."""
    unknown_hosts: list[str] = []
    """Some of the hosts that it names and that are not in the cluster."""
    usage: Usage | None = None
    """What it has consumed, for chargeback. It is final once the application has ended."""
    launch_time: Time | None = None
    """When it was first RUNNING."""
    finish_time: Time | None = None
    tasks: list[TaskStatus] = []
    conditions: Conditions = []
    """Scheduled is false while containers wait. Complete and Failed are as on a Job."""
    observed_generation: int | None = None
