"""Seeded workloads with data locality, which Hadoop and the core both play. Host h is in rack h % racks."""

from dataclasses import dataclass
from itertools import accumulate
from random import Random

STARTUP_MS = 1000
SLOWDOWNS = (1, 1.3, 2)  # Of a task that is node-local, rack-local and off-switch.
TASK_MS = 20_000
SLOTS = 8
# Jobs in a hundred, with their fewest and most tasks: mostly small, with a heavy tail.
MIX = (
    (39, 1, 1),
    (16, 2, 2),
    (14, 3, 20),
    (9, 21, 60),
    (6, 61, 150),
    (6, 151, 300),
    (4, 301, 500),
    (3, 501, 1500),
    (3, 1501, 3000),
)


@dataclass(frozen=True, slots=True)
class Task:
    local_ms: int
    hosts: tuple[int, ...]


@dataclass(frozen=True, slots=True)
class Job:
    arrival_ms: int
    queue: str  # Below root.
    user: str
    tasks: list[Task]


@dataclass(frozen=True, slots=True)
class Trace:
    nodes: int
    racks: int
    slots: int
    jobs: list[Job]

    def shares(self) -> dict[str, float]:
        """Each queue's percentage of its parent. Siblings are equal."""
        leaves = {job.queue for job in self.jobs}
        children: dict[str, list[str]] = {}
        for path in sorted(leaves | {leaf.partition(".")[0] for leaf in leaves}):
            children.setdefault(path.rpartition(".")[0], []).append(path)
        return {path: 100 / len(siblings) for siblings in children.values() for path in siblings}


class Hdfs:
    """One replica anywhere, and two more on hosts of one other rack. A host weighs its rank to the power -skew."""

    def __init__(self, draws: Random, nodes: int, racks: int, skew: float = 0) -> None:
        self._draws = draws
        self._racks = racks
        weights = [rank**-skew for rank in draws.sample(range(1, nodes + 1), nodes)]
        places = [*(range(rack, nodes, racks) for rack in range(racks)), range(nodes)]
        self._places = [(hosts, list(accumulate(weights[host] for host in hosts))) for hosts in places]

    def replicas(self) -> tuple[int, ...]:
        first = second = self._host()
        while second % self._racks == first % self._racks:
            second = self._host()
        third = second
        while third == second:
            third = self._host(second % self._racks)
        return first, second, third

    def _host(self, rack: int = -1) -> int:
        hosts, totals = self._places[rack]
        return self._draws.choices(hosts, cum_weights=totals)[0]


def arrivals(seed: int, load: float, skew: float, nodes: int = 100, racks: int = 5) -> Trace:
    """200 jobs in one queue. The load counts node-local time and start-up, over the span of the arrivals."""
    draws = Random(seed)

    def varied(mean: float, sigma: float) -> float:
        return mean * draws.lognormvariate(-sigma * sigma / 2, sigma)

    sizes = [round(low * (high / low) ** draws.random()) for share, low, high in MIX for _ in range(2 * share)]
    draws.shuffle(sizes)
    hdfs, means = Hdfs(draws, nodes, racks, skew), [varied(TASK_MS, 0.2) for _ in sizes]
    jobs = [
        [Task(round(varied(mean, 0.3)), hdfs.replicas()) for _ in range(size)]
        for mean, size in zip(means, sizes, strict=True)
    ]
    span = sum(task.local_ms + STARTUP_MS for tasks in jobs for task in tasks) / (nodes * SLOTS * load)
    times = sorted(round(draws.random() * span) for _ in jobs)
    return Trace(
        nodes, racks, SLOTS, [Job(at, "default", "user", tasks) for at, tasks in zip(times, jobs, strict=True)]
    )


def backlog(seed: int, nodes: int = 2000, leaves: int = 200) -> Trace:
    """Ten parents, and in each leaf five jobs of three users. Together they have 50 splits for each node."""
    racks, jobs = nodes // 40, 5 * leaves
    hdfs = Hdfs(Random(seed), nodes, racks)

    def job(number: int) -> Job:
        turn, leaf = divmod(number, leaves)
        tasks = [Task(TASK_MS, hdfs.replicas()) for _ in range(50 * nodes // jobs)]
        return Job(0, f"p{leaf % 10}.q{leaf}", f"u{(leaf + turn % 3) % 50}", tasks)

    return Trace(nodes, racks, SLOTS, list(map(job, range(jobs))))
