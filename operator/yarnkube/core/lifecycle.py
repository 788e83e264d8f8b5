"""One run of an application: its master's attempts, its tasks' order and retries, and its end."""

import weakref
from collections.abc import Mapping, Sequence
from dataclasses import replace
from enum import Enum, StrEnum
from functools import partial

from yarnkube.core import delays, submission
from yarnkube.core.acl import Identity
from yarnkube.core.applications import Application, Blacklist, Container, Locality
from yarnkube.core.errors import Refusal
from yarnkube.core.plans import Plan, Terms, judged, vet_move
from yarnkube.core.pools import Shape
from yarnkube.core.ranges import Ranges
from yarnkube.core.reasons import Reason
from yarnkube.core.resources import Resources
from yarnkube.core.scheduler import Scheduler
from yarnkube.core.tasks import MASTER, Attempt, Progress, Split, Task

LONGEST_BACKOFF = 30


class State(StrEnum):
    ACCEPTED = "ACCEPTED"
    RUNNING = "RUNNING"
    FINISHED = "FINISHED"
    FAILED = "FAILED"
    KILLED = "KILLED"

    @property
    def is_final(self) -> bool:
        return self not in (State.ACCEPTED, State.RUNNING)


class Outcome(Enum):
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    LOST = "lost"  # Evicted, preempted or on a lost node: no fault of its own, so it uses up no attempt.


class Run:
    """Call `proceed` once the containers that already exist have been adopted."""

    def __init__(
        self,
        scheduler: Scheduler,
        key: str,
        order: int,
        owner: Identity,
        plan: Plan,
        terms: Terms,
        progress: Mapping[str, Progress] | None = None,
        age: float = 0,
    ) -> None:
        self._scheduler = scheduler
        self.plan = plan
        self.state = State.ACCEPTED
        self.ending: Reason | None = None
        self.app = Application(key, plan.name, owner, order, terms.queue, terms.priority, plan.blacklist)
        scheduler.add(self.app)
        self.tasks: dict[str, Task] = {}
        for part in plan.parts:
            ask = scheduler.add_ask(
                self.app, part.name, terms.labels[part.name], part.relax_locality, part is plan.master
            )
            self.tasks[part.name] = Task(part, ask, (progress or {}).get(part.name) or Progress(), part.count)
        self._master = self.tasks[MASTER] if plan.master else None
        self._unread: set[str] = set()
        if self._has_history() and not self._master:
            self.state = State.RUNNING
        if (lifetime := submission.lifetime(terms.queue, plan.lifetime)) is not None:
            reason = Reason("LifetimeExceeded", f"It was killed when its lifetime of {lifetime:g}s ran out.")
            scheduler.books.timers.after(lifetime - age, partial(_end_if_there, weakref.ref(self), reason))

    @property
    def terms(self) -> Terms:
        """As they are now, after any move or change of priority."""
        return Terms(self.app.queue, self.app.priority, {ask.name: ask.label for ask in self.app.asks})

    # What its owner, or the cluster, says of it. A refused change raises a Refusal and changes nothing.

    def move(self, queue: str, caller: Identity | None = None) -> None:
        if not self.state.is_final:
            target = vet_move(self._scheduler.books, self.terms, self.app.owner, queue, caller)
            if target is not self.app.queue:
                self._scheduler.move(self.app, target)
                self._touch()

    def set_priority(self, priority: int | None, caller: Identity | None = None) -> None:
        if not self.state.is_final:
            allowed = submission.priority(
                self.app.queue, *judged(self._scheduler.books.policy, caller, self.app.owner), priority
            )
            self._scheduler.amend(self.app, allowed, self.app.blacklist)
            self._touch()

    def set_blacklist(self, blacklist: Blacklist) -> None:
        """Containers that already run on the nodes stay there."""
        if not self.state.is_final:
            self._scheduler.amend(self.app, self.app.priority, blacklist)
            self._touch()

    def set_shape(self, task: Task, shape: Shape) -> None:
        if self.state.is_final:
            return
        try:
            if not task.ask.live:
                submission.check_size(self.app.queue, self._scheduler.books.policy, task.plan.name, shape.size)
        except Refusal as refusal:
            self.end(State.FAILED, Reason(refusal.reason, str(refusal)))
        else:
            self._scheduler.set_shape(task.ask, shape)

    def await_splits(self, task: Task) -> None:
        """Its splits are stored elsewhere. Until they are set it neither starts nor counts as complete."""
        self._unread.add(task.plan.name)

    def set_splits(self, task: Task, splits: Sequence[Split]) -> None:
        self._unread.discard(task.plan.name)
        self._hold_back(task)
        task.splits = splits
        self.resize(task, len(splits))

    def resize(self, task: Task, count: int) -> None:
        """The highest indexes go first. Call `proceed` afterwards."""
        if count != task.count and not self.state.is_final:
            self._hold_back(task)
            task.count = count

    def end(self, state: State, reason: Reason) -> None:
        if not self.state.is_final:
            for task in self.tasks.values():
                task.progress.locality = task.locality()
            self.state, self.ending = state, reason
            self._scheduler.finish(self.app, reason.text)
            self._touch()

    # What becomes of its containers.

    def adopt(self, task: Task, index: int, node: str, size: Resources, locality: Locality) -> Container:
        """It exists, but this scheduler did not grant it, or thought that it had not come to be."""
        container = self._scheduler.adopt(task.ask, task.want(index), index, node, size, locality)
        if task.released and index >= task.count:
            self._stop_strays()
        return container

    def started(self, container: Container) -> None:
        task = self.tasks[container.ask.name]
        if not task.ask.paused:
            task.setbacks, task.obstacle = 0, ""
        if self.state is State.ACCEPTED and self._master in (None, task):
            self.state = State.RUNNING
            self.proceed()

    def ended(self, container: Container, outcome: Outcome, detail: str = "") -> None:
        task, index = self.tasks[container.ask.name], container.index
        self._scheduler.release(container)
        self._touch()
        if self.state.is_final:
            return
        if outcome is Outcome.SUCCEEDED:
            delays.learn(container, self._scheduler.books.timers.now)
            task.progress.succeeded.add(index, index + 1)
            task.progress.attempts.pop(index, None)
            task.progress.locality[container.locality] += 1
            if task.is_complete:
                self.proceed()
        else:
            self._retry(task, index, outcome is Outcome.FAILED and not container.stopping, detail)
        self._arm_gang()

    def _retry(self, task: Task, index: int, at_fault: bool, detail: str) -> None:
        before = task.attempt(index)
        # As in YARN, a master with a single attempt does not outlive even a preemption.
        counts = at_fault or (task is self._master and task.plan.max_attempts == 1)
        attempt = task.progress.attempts[index] = Attempt(before.number + 1, before.failures + counts)
        if attempt.failures >= task.plan.max_attempts:
            what = "The master" if task is self._master else f'Container {index} of task "{task.plan.name}"'
            text = f"{what} used up its {attempt.failures} attempts (maxAttempts). The last one: {detail}"
            self.end(State.FAILED, Reason("AttemptsExhausted", text))
        elif task is self._master:
            self.state = State.ACCEPTED
            self.proceed()
        self.ask_again(task, index)

    def not_started(self, container: Container) -> None:
        """It was granted but never came to exist, so the same attempt waits again."""
        self._scheduler.release(container)
        self.ask_again(self.tasks[container.ask.name], container.index)
        self._arm_gang()
        self._touch()

    def back_off(self, task: Task, obstacle: str) -> None:
        """The cluster will not have its containers. Ask for no more of them for a while, longer each time."""
        task.obstacle = obstacle
        self._touch()
        if not task.ask.paused:
            self._scheduler.pause(task.ask, True)
            delay = min(2 ** min(task.setbacks, 10), LONGEST_BACKOFF)
            self._scheduler.books.timers.after(delay, partial(self._resume, task))
            task.setbacks += 1

    def _resume(self, task: Task) -> None:
        self._scheduler.pause(task.ask, False)
        self._touch()

    def proceed(self) -> None:
        """Ask for whatever may run now, or finish."""
        self._touch()
        if self.state.is_final:
            return
        if all(map(self._is_complete, [self._master] if self._master else self.tasks.values())):
            self.end(State.FINISHED, Reason("Completed", ""))
            return
        for task in self.tasks.values():
            if self.predecessors(task) or task.plan.name in self._unread:
                self._hold_back(task)
            elif not task.released:
                self._release(task)
        self._stop_strays()
        self._arm_gang()

    def wants(self, task: Task, index: int) -> bool:
        return task.released and index < task.count and not self.state.is_final

    def ask_again(self, task: Task, index: int) -> None:
        if not task.staged:
            self.ask_for(task, index)
        elif self.wants(task, index):
            task.unstaged.add(index, index + 1)
            self._touch()

    def ask_for(self, task: Task, index: int) -> None:
        if self.wants(task, index) and index not in task.ask.live:
            self._scheduler.drop_variant(task.ask, index)
            self._scheduler.request(task.ask, task.want(index), index, index + 1)
            self._touch()

    def ask_as(self, task: Task, index: int, shape: Shape) -> None:
        """For a staged container, which may have come to differ from its template in all but size."""
        ask = task.ask
        if not (ask.shape and self.wants(task, index)) or index in ask.live:
            return
        shape = replace(shape, size=ask.shape.size)
        if shape != ask.shape and not ask.is_master:
            self._scheduler.request_variant(ask, task.want(index), index, shape)
            self._touch()
            return
        if shape != ask.shape:
            self._scheduler.set_shape(ask, shape)
        self.ask_for(task, index)

    def stage_first(self, task: Task) -> None:
        """Each container must exist, and be cleared by `ask_for`, before it is placed. Call `proceed` afterwards."""
        self._hold_back(task)
        task.staged = True

    def skip_attempt(self, task: Task, index: int) -> None:
        """Its container went away, or never came, without having run. The next has another number."""
        before = task.attempt(index)
        task.progress.attempts[index] = Attempt(before.number + 1, before.failures)
        self._scheduler.withdraw(task.ask, task.want(index), index, index + 1)
        self.ask_again(task, index)

    def predecessors(self, task: Task) -> list[str]:
        """What must start, or complete, before the task can."""
        if self._master not in (None, task) and self.state is State.ACCEPTED:
            return [MASTER]
        return [name for name in task.plan.after if not self._is_complete(self.tasks[name])]

    def _is_complete(self, task: Task) -> bool:
        return task.plan.name not in self._unread and task.is_complete and not self.predecessors(task)

    def _release(self, task: Task) -> None:
        task.released = True
        ask, demand = task.ask, self._scheduler.books.demand
        for start, stop in task.progress.succeeded.gaps(task.count):
            if task.staged:
                task.unstaged.add(start, stop)
                continue
            for first, last in ((i, i + 1) for i in range(start, stop)) if task.splits else [(start, stop)]:
                demand.add(ask, task.want(first), first, last)
        for index in ask.live:
            demand.remove(ask, task.want(index), index, index + 1)
        self._scheduler.reconsider(ask)

    def _hold_back(self, task: Task) -> None:
        task.released, task.unstaged = False, Ranges()
        for index in list(task.ask.variants):
            self._scheduler.drop_variant(task.ask, index)
        for want in list(task.ask.wants):
            self._scheduler.withdraw(task.ask, want)

    def _stop_strays(self) -> None:
        """A failed attempt of the master takes its containers with it. What has succeeded stays done."""
        orphaned = self._master is not None and not self._master.ask.live
        for task in self._workers():
            for index, container in task.ask.live.items():
                if orphaned:
                    self._scheduler.stop(container, "Its master ended.")
                elif index >= task.count and task.plan.name not in self._unread:
                    self._scheduler.stop(container, f"The count of its task was lowered to {task.count}.")

    def _arm_gang(self) -> None:
        """The gang forms at the start, and again whenever none of its containers runs."""
        if not self.plan.gang or self.state.is_final:
            return
        workers = self._workers()
        running = any(not container.stopping for task in workers for container in task.ask.live.values())
        size = min(self.plan.gang, sum(task.unfinished for task in workers if not task.plan.after))
        self._scheduler.set_gang(self.app, 0 if running and self._has_history() else size)

    def _has_history(self) -> bool:
        return any(task.progress.succeeded or task.progress.attempts for task in self._workers())

    def _workers(self) -> list[Task]:
        return [task for task in self.tasks.values() if task is not self._master]

    def _touch(self) -> None:
        self._scheduler.books.changed[self.app] = None


def _end_if_there(reference: weakref.ref[Run], reason: Reason) -> None:
    """A timer of weeks must not keep a run that has long ended."""
    if run := reference():
        run.end(State.KILLED, reason)
