"""A simulation's history, summed up. Shares are of a partition's memory."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import ceil

from yarnkube.core.config import ROOT
from yarnkube.core.lifecycle import State
from yarnkube.offline.simulation import History, Life, Steps

SAMPLES = 60


@dataclass(frozen=True, slots=True)
class Service:
    """How the applications of one leaf, or of the whole cluster, fared. Times are seconds."""

    queue: str
    applications: int
    finished: int
    wait_median: float | None
    wait_p95: float | None
    wait_max: float | None
    turnaround_median: float | None
    node_local: int
    rack_local: int
    off_switch: int
    preempted: int
    lost_seconds: float


@dataclass(frozen=True, slots=True)
class Holding:
    partition: str
    queue: str
    guarantee: float
    mean: float
    peak: float
    over_time: list[float]  # The mean in each of SAMPLES equal spans.


@dataclass(frozen=True, slots=True)
class Trouble:
    application: str
    times: int
    what: str


@dataclass(frozen=True, slots=True)
class Summary:
    seconds: float
    queues: list[Service]
    shares: list[Holding]
    troubles: list[Trouble]


def summarize(history: History, span: float) -> Summary:
    """`span` is the time that `over_time` covers, so that two histories can be drawn to one scale."""
    by_queue: dict[str, list[Life]] = defaultdict(list, {ROOT: history.lives})
    for life in history.lives:
        if life.run:
            by_queue[life.run.app.queue.path].append(life)
    troubles = Counter((life.submission.name, what) for life in history.lives if (what := _trouble(life)))
    return Summary(
        history.length,
        [_service(queue, by_queue[queue], history.length) for queue in sorted(by_queue)],
        [_holding(history, partition, queue, span) for partition, queue in sorted(history.usage) if queue in by_queue],
        [Trouble(name, times, what) for (name, what), times in troubles.items()],
    )


def _service(queue: str, lives: Sequence[Life], length: float) -> Service:
    """One that never started counts as having waited until its end, or the simulation's."""
    accepted = [life for life in lives if life.run]
    finished = [life for life in accepted if life.run and life.run.state is State.FINISHED]
    waits = [
        next(at for at in (life.started, life.ended, length) if at is not None) - life.submitted for life in accepted
    ]
    node_local, rack_local, off_switch = (sum(life.localities[level] for life in lives) for level in range(3))
    return Service(
        queue,
        len(lives),
        len(finished),
        _quantile(waits, 0.5),
        _quantile(waits, 0.95),
        _quantile(waits, 1),
        _quantile([life.ended - life.submitted for life in finished if life.ended is not None], 0.5),
        node_local,
        rack_local,
        off_switch,
        sum(life.preempted for life in lives),
        sum(life.lost_seconds for life in lives),
    )


def _quantile(values: list[float], fraction: float) -> float | None:
    """By nearest rank."""
    return sorted(values)[ceil(fraction * len(values)) - 1] if values else None


def _holding(history: History, partition: str, queue: str, span: float) -> Holding:
    whole = history.scheduler.books.topology.partition(partition).total.memory or 1
    steps = history.usage[partition, queue]
    return Holding(
        partition,
        queue,
        history.guarantees[partition, queue] / whole,
        _means(steps, history.length, history.length, 1)[0] / whole,
        max(memory for _, memory in steps) / whole,
        [mean / whole for mean in _means(steps, history.length, span, SAMPLES)],
    )


def _means(steps: Steps, end: float, span: float, parts: int) -> list[float]:
    means, width = [0.0] * parts, span / parts
    for (start, memory), (stop, _) in pairwise([*steps, (end, 0)] if width else ()):
        for part in range(int(start / width), min(parts, ceil(stop / width))):
            means[part] += memory * (min(stop, (part + 1) * width) - max(start, part * width)) / width
    return means


def _trouble(life: Life) -> str:
    if not life.run:
        return f"refused: {life.refusal}"
    if life.run.ending:
        return "" if life.run.state is State.FINISHED else f"{life.run.state.lower()}: {life.run.ending.text}"
    return f"still waiting: {life.waiting_for}" if life.waiting_for else "still running"
