"""An application whose containers somebody else makes, such as Spark's or a Job's.

Nothing is known in advance. Each container joins when it comes to exist, and is never retried.
"""

from collections import Counter
from dataclasses import dataclass, field
from functools import partial
from itertools import count

from yarnkube.core import submission
from yarnkube.core.applications import Container, Locality, Want
from yarnkube.core.lifecycle import Outcome, Run, State
from yarnkube.core.pools import Shape
from yarnkube.core.reasons import Reason
from yarnkube.core.rules import Term
from yarnkube.core.tasks import MASTER, Progress, Split, Task, TaskPlan

LINGER_SECONDS = 10  # A Job has no pods between one's end and the next one's creation.
COMPLETED = Reason("Completed", "")


@dataclass(frozen=True, slots=True)
class Role:
    """Containers with the same role are one task."""

    shape: Shape
    label: str | None = None
    relax_locality: bool = True
    is_master: bool = False
    shunned_by: frozenset[Term] = frozenset()  # So that anti-affinity against one pod does not hold back its fellows.


@dataclass(frozen=True, slots=True)
class Seat:
    role: Role
    place: Split
    task: Task = field(compare=False)
    want: Want = field(compare=False)
    index: int = field(compare=False)

    @property
    def container(self) -> Container | None:
        return self.task.ask.live.get(self.index)


class Workload(Run):
    """Its plan has no tasks. Call `begin` first."""

    def begin(self, succeeded: int, ends_with_master: bool) -> None:
        self.succeeded = succeeded
        self.locality = [0] * len(Locality)  # Of the succeeded.
        self.held_back = 0  # Containers that exist and have no seat. They keep it from ending.
        self._ends_with_master = ends_with_master
        self._roles: dict[Role, Task] = {}
        self._wants: dict[tuple[Task, Split], Want] = {}
        self._want_users: Counter[Want] = Counter()
        self._seats: dict[int, Seat] = {}
        self._numbers = count(1)
        self._failure = ""  # Of the last container to end.
        self._empty_since: float | None = None

    def join(self, role: Role, place: Split, is_running: bool = False) -> Seat:
        """It waits only once it is asked for. What already runs is charged, whatever the checks would say."""
        task = self._roles.get(role) or self._add_task(role, is_running)
        want = self._wants.setdefault((task, place), Want(place.hosts, place.racks))
        self._want_users[want] += 1
        seat = Seat(role, place, task, want, next(self._numbers))
        self._seats[seat.index] = seat
        task.count += 1
        self.proceed()
        return seat

    def form_gang(self, size: int) -> None:
        """Unless some of its containers run: those that come later only replace or add to them."""
        if size != self.app.gang and not any(task.ask.live for role, task in self._roles.items() if not role.is_master):
            self._scheduler.set_gang(self.app, size)

    def take(self, seat: Seat, node: str, locality: Locality) -> Container:
        """Charge one that runs, but that this scheduler did not grant."""
        return self._scheduler.adopt(seat.task.ask, seat.want, seat.index, node, seat.role.shape.size, locality)

    def leave(self, seat: Seat, outcome: Outcome | None = None, detail: str = "") -> None:
        task, container = seat.task, seat.container
        if container and outcome is Outcome.SUCCEEDED and not self.state.is_final:
            self.succeeded += 1
            self.locality[container.locality] += 1
        del self._seats[seat.index]
        if container:
            self._scheduler.release(container)
        elif not self.state.is_final:
            self._scheduler.withdraw(task.ask, seat.want, seat.index, seat.index + 1)
        self._want_users[seat.want] -= 1
        if not self._want_users[seat.want]:
            del self._want_users[seat.want], self._wants[task, seat.place]
        task.count -= 1
        if not task.count and not task.ask.is_master:
            del self._roles[seat.role], self.tasks[task.plan.name]
            self._scheduler.remove_ask(task.ask)
        if outcome:
            self.note_end(seat.role.is_master, outcome, detail)
        self.proceed()

    def note_end(self, of_master: bool, outcome: Outcome, detail: str) -> None:
        self._failure = detail if outcome is Outcome.FAILED else ""
        if of_master and self._ends_with_master:
            self._conclude("" if outcome is Outcome.SUCCEEDED else f"The master ended: {detail}")

    def ask_for(self, task: Task, index: int) -> None:
        seat = self._seats.get(index)
        if seat and not self.state.is_final and not seat.container and index not in seat.want.indexes:
            self._scheduler.request(task.ask, seat.want, index, index + 1)
            self._touch()

    def proceed(self) -> None:
        self._touch()
        timers = self._scheduler.books.timers
        if self._seats or self.held_back:
            self._empty_since = None
        elif self._empty_since is None and not self.state.is_final:
            self._empty_since = timers.now
            timers.after(LINGER_SECONDS, partial(self._linger_over, timers.now))

    def _linger_over(self, empty_since: float) -> None:
        if self._empty_since == empty_since:
            self._conclude(self._failure and f"Its last container failed: {self._failure}")

    def _conclude(self, failure: str) -> None:
        self.end(*(State.FAILED, Reason("ContainerFailed", failure)) if failure else (State.FINISHED, COMPLETED))

    def _add_task(self, role: Role, is_running: bool) -> Task:
        books, queue = self._scheduler.books, self.app.queue
        label = submission.label(queue, books.policy, role.label, None, role.is_master)
        name = MASTER if role.is_master else "pods"
        if not is_running:
            submission.check_label(queue, books.topology, label)
            submission.check_size(queue, books.policy, name, role.shape.size)
        if name in self.tasks:
            name = f"{name}-{next(self._numbers)}"
        ask = self._scheduler.add_ask(self.app, name, label, role.relax_locality, role.is_master)
        self._scheduler.set_shape(ask, role.shape)
        task = self.tasks[name] = self._roles[role] = Task(TaskPlan(name), ask, Progress(), 0, released=True)
        return task
