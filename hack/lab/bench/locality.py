"""Locality and job times on the same traces, in virtual time: the core beside each setting of Hadoop's schedulers."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from math import inf
from pathlib import Path
from statistics import mean, quantiles
from typing import Any, Self

import click

from lab.bench import hadoop, plots, traces
from lab.bench.core import Core
from lab.bench.traces import SLOWDOWNS, STARTUP_MS, Job, Trace
from lab.tables import table
from yarnkube.core.applications import Container
from yarnkube.core.timers import Timers

FIRST_SEED = 101  # The delay's constants were chosen on seeds 1 to 4.
WORKLOADS = {"even, 70%": (0.7, 0), "even, 90%": (0.9, 0), "hot, 70%": (0.7, 1.2), "hot, 90%": (0.9, 1.2)}
OURS: dict[str, dict[str, Any]] = {
    "default": {},
    "minLocalityWait: 3s": {"minLocalityWait": "3s"},
    "minLocalityWait: 4s": {"minLocalityWait": "4s"},
    "nodeLocalityDelay: 40": {"nodeLocalityDelay": 40},
}
FAIR_ORDER = {"ordering-policy": "fair"}


@dataclass(frozen=True, slots=True)
class Outcome:
    tasks: int
    non_local: int
    seconds: float


@dataclass(frozen=True, slots=True)
class Figures:
    non_local: float  # Per cent of all tasks.
    mean: float
    p95: float

    @classmethod
    def of(cls, runs: Iterable[Sequence[Outcome]]) -> Self:
        jobs = [job for run in runs for job in run]
        seconds = [job.seconds for job in jobs]
        share = sum(job.non_local for job in jobs) / sum(job.tasks for job in jobs)
        return cls(100 * share, mean(seconds), quantiles(seconds, n=20)[-1])

    def __str__(self) -> str:
        return f"{self.non_local:.2f} / {self.mean:.1f} / {self.p95:.0f}"


def replay(trace: Trace, settings: Mapping[str, Any]) -> list[Outcome]:
    """The core learns how long a task takes only by its end."""
    core, events = Core(trace, {"orderingPolicy": "fair"}, settings), Timers(0)
    jobs: dict[str, Job] = {}
    outcomes = []

    def submit(job: Job) -> None:
        jobs[core.submit(job).app.key] = job

    def finish(container: Container) -> None:
        if (run := core.succeed(container)).state.is_final:
            job = jobs[run.app.key]
            non_local = sum(run.tasks["work"].locality()[1:])
            outcomes.append(Outcome(len(job.tasks), non_local, events.now - job.arrival_ms / 1000))

    for job in trace.jobs:
        events.after(job.arrival_ms / 1000, partial(submit, job))
    while len(outcomes) < len(trace.jobs):
        now = min(inf if due is None else due for due in (events.next_deadline, core.timers.next_deadline))
        core.timers.advance(now)
        events.advance(now)
        for container in core.schedule(now):
            task = jobs[container.ask.app.key].tasks[container.index]
            milliseconds = STARTUP_MS + round(task.local_ms * SLOWDOWNS[container.locality])
            events.after(milliseconds / 1000, partial(finish, container))
    return outcomes


def hadoops_settings(trace: Trace) -> dict[str, hadoop.Properties]:
    return {
        "Capacity, no delay": hadoop.capacity(trace, 0, 0, FAIR_ORDER),
        "Capacity, its default": hadoop.capacity(trace, 40, -1, FAIR_ORDER),
        "Capacity, 40 + 40": hadoop.capacity(trace, 40, 40, FAIR_ORDER),
        "Capacity, 100 + 100": hadoop.capacity(trace, 100, 100, FAIR_ORDER),
        "Fair, no delay": hadoop.fair(),
        "Fair, all nodes": hadoop.fair(fraction=1),
        "Fair, all nodes, assignmultiple": hadoop.fair(fraction=1, eager=True),
        "Fair, 3 s + 3 s": hadoop.fair(3000),
        "Fair, 3 s + 3 s, assignmultiple": hadoop.fair(3000, eager=True),
        "Fair, 10 s + 10 s": hadoop.fair(10_000),
    }


def study(rounds: int, plot: Path | None) -> str:
    """A round is a seed."""
    seeds = range(FIRST_SEED, FIRST_SEED + rounds)
    workloads = {name: [traces.arrivals(seed, *shape) for seed in seeds] for name, shape in WORKLOADS.items()}
    rows: dict[str, dict[str, Figures]] = {}

    def measure(row: str, play: Callable[[Trace], Sequence[Outcome]]) -> None:
        rows[row] = {name: Figures.of(map(play, each)) for name, each in workloads.items()}
        click.echo(f"{row}: {', '.join(map(str, rows[row].values()))}", err=True)

    with hadoop.started() as peer:

        def on_hadoop(properties: hadoop.Properties, instant: bool, trace: Trace) -> list[Outcome]:
            jobs = peer.replay(trace, properties, instant)
            return [Outcome(job["tasks"], job["nonLocal"], job["seconds"]) for job in jobs]

        settings = hadoops_settings(next(iter(workloads.values()))[0])
        for name, properties in settings.items():
            measure(name, partial(on_hadoop, properties, False))
        best = {name: min((row[name] for row in rows.values()), key=lambda each: each.mean) for name in workloads}
        points = {"Hadoop": list(rows.values())}
        for seconds in (3, 10):
            properties = hadoop.fair(1000 * seconds, eager=True)
            measure(f"Fair, {seconds} s + {seconds} s, instant master", partial(on_hadoop, properties, True))
        points["Hadoop, instant master"] = list(rows.values())[len(settings) :]
    rows["Hadoop's lowest mean"] = best
    for name, values in OURS.items():
        measure(f"yarnkube, {name}", partial(replay, settings=values))
    if plot:
        for name, row in zip(OURS, list(rows.values())[-len(OURS) :], strict=True):
            points[f"yarnkube, {name}"] = [row]
        hot = list(WORKLOADS)[-1]
        series = {name: [(row[hot].mean, row[hot].non_local) for row in each] for name, each in points.items()}
        plots.scatter(plot, f"Hosts {hot} load", "Mean job time, s", "Tasks not node-local, %", series)
    header = ["Non-local % / mean job s / p95 job s", *workloads]
    return table(header, [[name, *map(str, row.values())] for name, row in rows.items()])
