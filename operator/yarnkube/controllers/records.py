"""One YarnApplication as the leader holds it, and its status."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from typing import Literal

from yarnkube.api import names
from yarnkube.api.application_status import ApplicationStatus, LocalityCounts, TaskStatus
from yarnkube.cluster import times
from yarnkube.cluster.accounts import Account
from yarnkube.cluster.client import Json
from yarnkube.cluster.events import Event
from yarnkube.controllers import diagnostics
from yarnkube.controllers.metering import Consumption, held_by
from yarnkube.controllers.statistics import LAUNCH_SECONDS
from yarnkube.controllers.statuses import LONGEST_MESSAGE, Subject, find_condition
from yarnkube.core.books import Books
from yarnkube.core.lifecycle import State
from yarnkube.core.plans import Terms
from yarnkube.core.reasons import Reason, some
from yarnkube.core.scheduler import Scheduler

SCHEDULED = "Scheduled"
HOSTS_SHOWN = 10
FINAL_STATUS: dict[State, Literal["SUCCEEDED", "FAILED", "KILLED"]] = {
    State.FINISHED: "SUCCEEDED",
    State.FAILED: "FAILED",
    State.KILLED: "KILLED",
}


@dataclass(frozen=True, slots=True)
class Figures:
    tasks: list[TaskStatus]
    succeeded: int
    count: int
    localities: list[list[int]]


def stored_terms(books: Books, status: ApplicationStatus) -> Terms | None:
    """What was accepted stays so, whatever has become of its queue."""
    if not status.queue:
        return None
    labels = {task.name: task.node_label for task in status.tasks}
    return Terms(books.tree.draft(status.queue), status.priority or 0, labels)


class Record(Subject):
    def __init__(self, body: Json, scheduler: Scheduler) -> None:
        super().__init__("YarnApplication", names.APPLICATIONS, body)
        self.written = body.get("status", {})
        self.stored = ApplicationStatus.model_validate(self.written)  # All but what is read from the account.
        self.body = body
        self.consumption = Consumption(self.stored.usage)
        self.asked_priority: int | None = None
        self.expired = False
        self.account: Account | None = None
        self.waits = False
        self._scheduler = scheduler
        self._told = {find_condition(self.written, SCHEDULED).get("reason"), *diagnostics.ROUTINE}

    @property
    def has_ended(self) -> bool:
        return self.stored.finish_time is not None

    @property
    def age(self) -> float:
        """The timestamp is cut to whole seconds, and no lifetime should end early."""
        return max(0, times.seconds_since(self.created) - 1)

    def has_expired(self, seconds: int | None) -> bool:
        """Its time to live runs from when its end is on record."""
        finished = self.has_ended and self.written.get("finishTime")
        return bool(finished and seconds is not None and times.seconds_since(finished) > seconds)

    def terms(self) -> Terms | None:
        return stored_terms(self._scheduler.books, self.stored)

    def begin(self, application_id: str, user: str | None, requested_queue: str | None) -> None:
        self.consumption = Consumption(None)
        self.note(
            usage=None,
            launch_time=None,
            application_id=application_id,
            user=user,
            requested_queue=requested_queue,
            final_status="UNDEFINED",
            finish_time=None,
        )

    def figures(self, account: Account) -> Figures:
        tasks = [TaskStatus.of(task) for task in account.run.tasks.values()]
        succeeded, count = sum(min(task.succeeded, task.count) for task in tasks), sum(task.count for task in tasks)
        return Figures(tasks, succeeded, count, [task.locality() for task in account.run.tasks.values()])

    def note(self, **fields: object) -> None:
        self.stored = self.stored.model_copy(update=fields)

    def conclude(self, state: State, reason: Reason) -> None:
        """Its status is final, and needs the run no more."""
        if self.account:
            self._note_run(self.account)
            self.consumption = Consumption(self.stored.usage)
        self.account, self.waits = None, False
        self.note(
            state=state,
            final_status=FINAL_STATUS[state],
            diagnostics=reason.text[:LONGEST_MESSAGE],
            finish_time=times.from_now(),
            tasks=[task.model_copy(update={"running": 0}) for task in self.stored.tasks],
            conditions=[
                self.condition("Complete" if state is State.FINISHED else "Failed", True, reason.kind, reason.text)
            ],
        )

    def status(self) -> ApplicationStatus:
        if account := self.account:
            self._note_run(account)
            waits = diagnostics.waits(account, self._scheduler)
            self.waits = bool(waits)
            text = " ".join(reason.text for reason in waits)
            if unknown := some(self.stored.unknown_hosts):
                text += f" Hosts that are not in the cluster: {unknown}."
            self.note(
                state=account.run.state,
                diagnostics=text.strip()[:LONGEST_MESSAGE],
                conditions=[self.condition(SCHEDULED, not waits, waits[0].kind if waits else "Placed")],
            )
        self.note(observed_generation=self.generation)
        return self.stored

    def news(self, before: Json) -> Iterable[Event]:
        status = ApplicationStatus.model_validate(self.written | {"tasks": []})
        if status.queue and status.queue != before.get("queue"):
            yield Event(
                "Moved" if "queue" in before else "Accepted", f"It is {status.application_id} in {status.queue}."
            )
        if status.unknown_hosts and not before.get("unknownHosts"):
            advice = f"Give their nodes the annotation {names.HOST_ALIASES}."
            yield Event("UnknownHosts", f"No node is known as {some(status.unknown_hosts)}. {advice}", warning=True)
        for condition in status.conditions:
            ended = condition.type != SCHEDULED and "finishTime" not in before
            if ended or (condition.status == "False" and condition.reason not in self._told):
                self._told.add(condition.reason)
                warning = condition.type == "Failed" or condition.reason == "CannotStart"
                yield Event(condition.reason, status.diagnostics or "It has finished.", warning)

    def _note_run(self, account: Account) -> None:
        app, figures = account.run.app, self.figures(account)
        stored, progress = self.stored, f"{figures.succeeded}/{figures.count}"
        held = stored.usage.held if stored.usage else None
        if app.finished or (figures.tasks, progress, held_by(app)) != (stored.tasks, stored.progress, held):
            self.note(usage=self.consumption.reading(app))
        if not stored.launch_time and account.run.state in (State.RUNNING, State.FINISHED):
            self.note(launch_time=times.from_now())
            LAUNCH_SECONDS.observe(self.age)
        self.note(
            queue=app.queue.path,
            priority=app.priority,
            tasks=figures.tasks,
            progress=progress,
            locality=LocalityCounts.of([sum(counts) for counts in zip(*figures.localities, strict=True)]),
            unknown_hosts=list(islice(diagnostics.unknown_hosts(account, self._scheduler), HOSTS_SHOWN)),
        )
