"""What a decision costs the core alone: beside Hadoop's, on a larger cluster, and beside blocked work."""

import gc
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from statistics import median

from lab.bench import hadoop, traces
from lab.bench.core import SLOT, Core
from lab.bench.report import spread
from lab.bench.traces import Job, Task, Trace
from lab.tables import table
from yarnkube.controllers import collecting
from yarnkube.core.applications import Action, Container, Locality
from yarnkube.core.lifecycle import Outcome
from yarnkube.core.nodes import Node

WAVES = 2
WARM_UPS = 3
USER_LIMITS = {"minimumUserLimitPercent": 25, "userLimitFactor": 2}
HADOOPS_USER_LIMITS = {"minimum-user-limit-percent": 25, "user-limit-factor": 2}
NEWCOMERS = 200
SIZES = {f"{nodes} nodes, {leaves} queues": (nodes, leaves) for nodes, leaves in ((500, 100), (5000, 1000))}


@dataclass(slots=True)
class Phase:
    grants: int = 0
    seconds: float = 0
    local: float = 0  # The fraction that is node-local.

    @property
    def rate(self) -> float:
        return self.grants / self.seconds

    @contextmanager
    def timed(self) -> Iterator[list[Container]]:
        """Add what is granted to the list. The collector's time counts."""
        granted: list[Container] = []
        start = time.thread_time()
        yield granted
        self.seconds += time.thread_time() - start
        local = self.local * self.grants + sum(each.locality is Locality.NODE_LOCAL for each in granted)
        self.grants += len(granted)
        self.local = local / self.grants


Phases = dict[str, Phase]


def measure(trace: Trace, together: bool = False) -> Phases:
    """As Rate.java does. In churn each node frees a slot a second, and a pass follows each unless `together`."""
    core = Core(trace, USER_LIMITS)
    for job in trace.jobs:
        run = core.submit(job)
        core.scheduler.activation.run()
        core.scheduler.books.demand.wishes(run.tasks["work"].ask)  # Like Hadoop's, the intake is not timed.
    gc.collect()
    collecting.tolerate_bursts()
    fill, churn, now = Phase(), Phase(), 0.0
    for _ in range(WAVES):
        with fill.timed() as granted:
            granted += core.schedule(now)
        core.timers.advance(now := now + traces.TASK_MS / 1000)
        for container in granted:
            core.succeed(container)
    running: dict[Node, deque[Container]] = {}
    for container in core.schedule(now):
        running.setdefault(container.node, deque()).append(container)
    core.timers.advance(now := now + traces.TASK_MS / 1000)
    with churn.timed() as granted:
        for _ in range(trace.slots):
            for containers in running.values():
                now += 1 / trace.nodes
                if containers:
                    core.succeed(containers.popleft())
                if not together:
                    granted += core.schedule(now)
            granted += core.schedule(now)
    return {"fill": fill, "churn": churn}


def beside_hadoop(rounds: int) -> str:
    with hadoop.started() as peer:

        def on_hadoop(delay: int, trace: Trace) -> Phases:
            properties = hadoop.capacity(trace, delay, delay, HADOOPS_USER_LIMITS, eager=True)
            return {name: Phase(**fields) for name, fields in peer.rate(trace, properties).items()}

        for _ in range(WARM_UPS):
            on_hadoop(40, traces.backlog(0))
        sides: dict[str, Callable[[Trace], Phases]] = {
            "Hadoop, 40 + 40": partial(on_hadoop, 40),
            "Hadoop, no delay": partial(on_hadoop, 0),
            "yarnkube": measure,
            "yarnkube, a pass a second": partial(measure, together=True),
        }
        seeded = map(traces.backlog, range(101, 101 + rounds))
        return _compared([{name: side(trace) for name, side in sides.items()} for trace in seeded])


def scaling(rounds: int) -> str:
    seeds = range(101, 101 + rounds)
    return _compared([{name: measure(traces.backlog(seed, *size)) for name, size in SIZES.items()} for seed in seeds])


def blocked(rounds: int) -> str:
    """The CPU time from a new application's submission to its grant."""
    results = [(_newcomer(seed, 0), _newcomer(seed, 100_000)) for seed in range(101, 101 + rounds)]
    rows = [
        ["None blocked", spread([1e6 * alone for alone, _ in results], ".0f"), "1"],
        [
            "100,000 blocked",
            spread([1e6 * beside for _, beside in results], ".0f"),
            spread([beside / alone for alone, beside in results], ".2f"),
        ],
    ]
    return table(["Median (least to most)", "Microseconds", "Against none blocked"], rows)


def preemption(rounds: int) -> str:
    rows = []
    for name, size in SIZES.items():
        results = [_shared_out(traces.backlog(seed, *size)) for seed in range(101, 101 + rounds)]
        rows.append([name, *(spread(column, ".2f") for column in zip(*results, strict=True))])
    return table(["Median (least to most)", "Longest pass, s", "CPU ms a preemption"], rows)


def _shared_out(trace: Trace) -> tuple[float, float]:
    """Half of the queues fill the cluster, and then the others want their guarantees, for two minutes."""
    core = Core(trace, {}, {"preemption": {"enable": True}})
    early = set(sorted({job.queue for job in trace.jobs})[::2])
    times, preempted = [], 0
    for second in range(120):
        for job in trace.jobs if second in (0, 10) else ():
            if (job.queue in early) == (second == 0):
                core.submit(job)
        start = time.thread_time()
        decisions = core.scheduler.schedule(second)
        times.append(time.thread_time() - start)
        for victim in (decision.container for decision in decisions if decision.action is Action.PREEMPT):
            core.runs[victim.ask.app.key].ended(victim, Outcome.LOST)
            preempted += 1
    return max(times[11:]), 1000 * sum(times[11:]) / preempted


def _newcomer(seed: int, waiting: int) -> float:
    """A third each of what waits is too large for any node, tied to a full node, or over its queue's maximum."""
    trace = traces.backlog(seed)
    core = Core(trace, {"maximumCapacityByResource": {"memory": "40Gi"}})
    first, *others = trace.jobs
    tied = [Task(0, (0,))] * len(first.tasks)
    core.submit(replace(first, tasks=tied[: trace.slots]))
    for number, job in enumerate([job for job in others * 2 if job.queue != first.queue][: waiting // len(tied)]):
        kind = int(job.queue.rpartition("q")[2]) % 3
        if kind == 0:
            core.submit(job, SLOT * (trace.slots + 1 + number % 10))
        elif kind == 1:
            core.submit(replace(job, tasks=tied), relax_locality=False)
        else:
            core.submit(job)
    now, times = 60.0, []
    for second in range(60):
        deque(core.schedule(second))
    for _ in range(NEWCOMERS):
        start = time.thread_time()
        core.submit(Job(0, first.queue, "newcomer", [Task(0, ())]))
        (container,) = core.schedule(now := now + 0.1)
        times.append(time.thread_time() - start)
        core.succeed(container)
        deque(core.schedule(now))
    return median(times)


def _compared(rounds: list[dict[str, Phases]]) -> str:
    baseline = next(iter(rounds[0]))
    rows = [
        [
            f"{phase}: {name}",
            spread([each[name][phase].rate for each in rounds], ".0f"),
            spread([each[name][phase].rate / each[baseline][phase].rate for each in rounds], ".2f"),
            f"{median(each[name][phase].local for each in rounds):.1%}",
        ]
        for phase in rounds[0][baseline]
        for name in rounds[0]
    ]
    return table(["Median (least to most)", "Grants a CPU-second", f"Against {baseline}", "Node-local"], rows)
