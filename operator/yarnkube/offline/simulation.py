"""Plays a workload on the core, with a clock that jumps from one event to the next.

A container starts the moment it is granted, and stops the moment it is told to.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from math import inf
from random import Random

from yarnkube.cluster import pod_specs
from yarnkube.core.applications import Action, Container, Decision
from yarnkube.core.errors import Refusal
from yarnkube.core.lifecycle import Outcome, Run
from yarnkube.core.queues import Share
from yarnkube.core.scheduler import Scheduler
from yarnkube.core.tasks import MASTER, Split, Task
from yarnkube.core.timers import Timers
from yarnkube.offline import submitting
from yarnkube.offline.setups import Setup
from yarnkube.offline.workloads import Submission

PATIENCE = 3600  # With nothing to come and no decision for this long, what still waits will wait for ever.

Steps = list[tuple[float, int]]  # From each time on, the memory in use.


@dataclass(slots=True)
class Life:
    """What became of one application. Times are from the start of the simulation."""

    submission: Submission
    submitted: float
    run: Run | None = None
    refusal: str = ""
    started: float | None = None  # Its first container other than the master, if it has such.
    ended: float | None = None
    waiting_for: str = ""
    localities: list[int] = field(default_factory=lambda: [0, 0, 0])  # Of containers that prefer a place.
    preempted: int = 0
    lost_seconds: float = 0
    durations: dict[str, Sequence[float]] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class History:
    scheduler: Scheduler
    lives: list[Life]
    usage: dict[tuple[str, str], Steps]  # By partition and queue.
    guarantees: dict[tuple[str, str], int]
    length: float


def obstacles(setup: Setup) -> list[str]:
    """What keeps it from being simulated."""
    if not setup.submissions:
        return ["There is no work to simulate: add a Workload, or YarnApplications."]
    if not setup.nodes:
        return [
            "There are no nodes: add `nodes` to the Workload, the output of `kubectl get nodes -o yaml`, or --nodes."
        ]
    return [
        each.place.says(f'the splitsFrom of task "{task.name}" are in the cluster: give it splits or a count')
        for each in setup.submissions
        for task in each.spec.tasks
        if task.splits_from
    ]


def simulate(
    scheduler: Scheduler,
    submissions: Sequence[Submission],
    seed: int = 0,
    until: float = inf,
    on_end: Callable[[], None] = lambda: None,
) -> History:
    """`on_end` is called once for each application that ends or is refused."""
    return _Simulation(scheduler, seed, on_end).play(submissions, until)


class _Simulation:
    def __init__(self, scheduler: Scheduler, seed: int, on_end: Callable[[], None]) -> None:
        self._scheduler = scheduler
        self._books = scheduler.books
        self._seed = seed
        self._on_end = on_end
        self._events = Timers(0)
        self._lives: dict[str, Life] = {}
        self._open = 0
        self._starts: dict[Container, float] = {}
        self._changed: set[Share] = set()
        self._usage: dict[tuple[str, str], Steps] = {}
        self._guarantees: dict[tuple[str, str], int] = {}
        self._last_change = 0.0

    @property
    def _now(self) -> float:
        return self._events.now

    def play(self, submissions: Sequence[Submission], until: float) -> History:
        first = min((each.created for each in submissions if each.created), default=None)
        self._open = len(submissions)
        for number, each in enumerate(submissions):
            at = (each.created - first).total_seconds() if first and each.created else each.at
            self._events.after(at, partial(self._submit, each, number))
        while self._open and (moment := self._next_moment()) <= until and moment < inf:
            self._books.timers.advance(moment)
            self._events.advance(moment)
            self._settle()
        for life in self._lives.values():
            if life.run and life.ended is None:
                reasons = (self._scheduler.why(ask) for ask in life.run.app.asks if ask.waiting)
                life.waiting_for = next((reason.text for reason in reasons if reason), "")
        length = until if self._open and until < inf else self._last_change
        return History(self._scheduler, list(self._lives.values()), self._usage, self._guarantees, length)

    def _next_moment(self) -> float:
        event, timer = (
            inf if due is None else due for due in (self._events.next_deadline, self._books.timers.next_deadline)
        )
        return inf if event == inf and timer > self._last_change + PATIENCE else min(event, timer)

    def _submit(self, submission: Submission, number: int) -> None:
        order, spec = len(self._lives), submission.spec
        life = self._lives[str(order)] = Life(submission, self._now)
        plan = spec.plan(submission.name)
        self._last_change = self._now
        try:
            terms = submitting.vet(self._books, plan, submission.owner)
        except Refusal as refusal:
            life.refusal = str(refusal)
            self._close(life)
            return
        run = life.run = Run(self._scheduler, str(order), order, submission.owner or submitting.UNNAMED, plan, terms)
        written = {task.name: task.splits for task in spec.tasks}
        for name, part in spec.parts.items():
            task, behaviour = run.tasks[name], submission.behaviours[name]
            # Drawn now and from a seed of their own, so that they are the same under any tree.
            draws = Random(f"{self._seed}/{number}/{name}")
            life.durations[name] = [
                behaviour.seconds * draws.uniform(1 - behaviour.spread, 1 + behaviour.spread) for _ in range(task.count)
            ]
            inline = [split.split() for split in written.get(name) or ()]
            if splits := inline or self._scatter(task, behaviour.replicas, draws):
                run.set_splits(task, splits)
            run.set_shape(task, pod_specs.shape(part.template.spec.written()))
        run.proceed()

    def _scatter(self, task: Task, replicas: int, draws: Random) -> list[Split]:
        """Each container's data lies on that many nodes of its partition, taken at random."""
        hosts = sorted(node.name for node in self._books.topology.partition(task.ask.label).nodes) if replicas else []
        return [Split(tuple(draws.sample(hosts, min(replicas, len(hosts))))) for _ in range(task.count if hosts else 0)]

    def _settle(self) -> None:
        while (decisions := self._scheduler.schedule(self._now)) or self._books.unsettled:
            for decision in decisions:
                if decision.container.is_charged:
                    self._carry_out(decision)
        for app in self._books.changed:
            life = self._lives[app.key]
            if life.run and life.run.state.is_final and life.ended is None:
                self._close(life)
        self._books.changed.clear()
        for share in {above for changed in self._changed for above in changed.lineage}:
            key = share.partition.name, share.queue.path
            self._usage.setdefault(key, []).append((self._now, share.used.memory + share.borrowed.memory))
            self._guarantees[key] = share.guarantee.memory
        self._changed.clear()

    def _carry_out(self, decision: Decision) -> None:
        container = decision.container
        life = self._lives[container.ask.app.key]
        if decision.action is Action.START:
            self._start(life, container)
        elif decision.action in (Action.STOP, Action.PREEMPT):
            if decision.action is Action.PREEMPT:
                life.preempted += 1
                life.lost_seconds += self._now - self._starts[container]
            self._end(life, container, Outcome.LOST, decision.reason)

    def _start(self, life: Life, container: Container) -> None:
        assert life.run
        self._note(container)
        self._starts[container] = self._now
        if life.started is None and not (container.ask.is_master and life.run.plan.tasks):
            life.started = self._now
        if container.want.hosts or container.want.racks:
            life.localities[container.locality] += 1
        life.run.started(container)
        if (seconds := life.durations[container.ask.name][container.index]) < inf:
            self._events.after(seconds, partial(self._succeed, life, container))

    def _succeed(self, life: Life, container: Container) -> None:
        """A master with no time of its own ends with the last of its tasks."""
        if not (life.run and container.is_charged):
            return
        self._end(life, container, Outcome.SUCCEEDED)
        run = life.run
        if (
            run.plan.master
            and life.submission.behaviours[MASTER].seconds == inf
            and all(run.tasks[task.name].is_complete for task in run.plan.tasks)
        ):
            for master in list(run.tasks[MASTER].ask.live.values()):
                self._end(life, master, Outcome.SUCCEEDED)

    def _end(self, life: Life, container: Container, outcome: Outcome, detail: str = "") -> None:
        assert life.run
        self._note(container)
        self._starts.pop(container, None)
        life.run.ended(container, outcome, detail)

    def _note(self, container: Container) -> None:
        self._changed.add(container.share)
        self._last_change = self._now

    def _close(self, life: Life) -> None:
        life.ended = self._last_change = self._now
        self._open -= 1
        self._on_end()
