"""Random clusters, queue trees, workloads and events, each from a seed."""

from contextlib import suppress
from dataclasses import replace
from random import Random

from tests.core.checked_world import CheckedWorld
from tests.core.world import allotment, label, master, node, queue, task
from yarnkube.core.acl import Identity
from yarnkube.core.applications import Blacklist
from yarnkube.core.config import Delays, Ordering, Preemption
from yarnkube.core.errors import Refusal
from yarnkube.core.lifecycle import Outcome
from yarnkube.core.resources import Calculator
from yarnkube.core.selectors import NodeFilter, Requirement, Taint, Toleration
from yarnkube.core.tasks import Split

DELAYS = [
    Delays(),
    Delays((0, 0)),
    Delays(fractions=(0.5, 1)),
    Delays(seconds=(2, 3)),
    Delays(by_task_times=True),
    Delays(by_task_times=True, shortest=2),
]
NODES = [f"n{number}" for number in range(7)]
RACKS = ["r0", "r1", "r2"]
LABELS = ["x", "y"]
USERS = ["alice", "bob", "carol"]
FILTERS = [
    NodeFilter(selector=(Requirement("disk", "In", frozenset(["ssd"])),)),
    NodeFilter(tolerations=(Toleration("special"),)),
]


class Chaos:
    """Makes a world, and does things to it."""

    world_type = CheckedWorld

    def __init__(self, seed, preemption=None):
        self.random = random = Random(seed)
        self._preemption = random.random() < 0.5 if preemption is None else preemption
        infos = [self._node(name) for name in random.sample(NODES, random.randint(2, len(NODES)))]
        self.world = self.world_type(infos, self._queues(), self._labels(), **self._policy())
        self.world.prompt = random.random() < 0.6
        self._events = {
            self.submit: 10,
            self.pass_time: 10,
            self.end_containers: 10,
            self.lose_a_start: 1,
            self.let_stopped_containers_end: 4,
            self.put_node: 2,
            self.remove_node: 1,
            self.occupy_node: 1,
            self.edit_queues: 1,
            self.edit_labels: 0.5,
            self.edit_application: 4,
            self.several_at_once: 3,
        }

    def contend(self):
        """Fill the cluster with early work, so that later work finds no room."""
        paths = self.world.queues
        under_a_maximum = [path for path in paths if _is_capped(paths.get(path.rpartition(".")[0]))]
        hog = self._sometimes(0.5, under_a_maximum and self.random.choice(under_a_maximum))
        for number in (self.random.choice([0, 1]), 40, 40, 40):
            with suppress(Refusal):
                parts = [task(number, gb=self.random.choice([1, 1, 2]), name="t0")]
                parts += [master(gb=3)] if number < 40 else [master()] * (self.random.random() < 0.3)
                self.world.submit(*parts, queue=hog or self._leaf(), user=self.random.choice(USERS))
        for _ in range(6):
            self.submit()

    def play(self, events):
        for _ in range(events):
            self.random.choices(list(self._events), list(self._events.values()))[0]()

    # Events.

    def submit(self):
        random = self.random
        parts = [self._task(f"t{number}") for number in range(random.choice([1, 1, 2, 3]))]
        if len(parts) > 1 and random.random() < 0.5:
            parts[-1] = replace(parts[-1], plan=replace(parts[-1].plan, after=("t0",)))
        if random.random() < 0.3:
            parts.append(master(max_attempts=random.randint(1, 4)))
        try:
            self.world.submit(
                *parts,
                queue=self._leaf(),
                user=random.choice(USERS),
                priority=random.randint(0, 2),
                label=self._sometimes(0.2, random.choice(LABELS)),
                blacklist=self._sometimes(0.15, self._blacklist()) or Blacklist(),
                gang=self._sometimes(0.2, random.randint(2, 6)) or 0,
                lifetime=self._sometimes(0.05, 60),
            )
        except Refusal:
            self.world.reached["refusal"] += 1

    def pass_time(self):
        self.world.advance(self.random.choice([0.3, 1, 4, 11, 20]))

    def end_containers(self):
        outcomes = self.random.choices(list(Outcome), [6, 1, 1], k=self.random.randint(1, 4))
        for outcome in outcomes:
            if live := self.world.live():
                self.world.end(self.random.choice(live), outcome=outcome)

    def lose_a_start(self):
        self.world.refusals += 1

    def let_stopped_containers_end(self):
        stopping = [container for container in self.world.live() if container.stopping]
        self.world.end(*self.random.sample(stopping, self.random.randint(0, len(stopping))), outcome=Outcome.LOST)

    def put_node(self):
        self.world.put(self._node(self.random.choice(NODES)))

    def remove_node(self):
        if self.world.infos:
            self.world.remove(self.random.choice(list(self.world.infos)))

    def occupy_node(self):
        self.world.occupy(self.random.choice(NODES), self.random.choice([0, 0, 1, 3]))

    def edit_queues(self):
        self.world.configure(self._queues(), **self._policy())

    def edit_labels(self):
        self.world.configure(labels=self._labels())

    def edit_application(self):
        world, random = self.world, self.random
        if not (runs := [run for run in world.runs.values() if not run.state.is_final]):
            return
        run = random.choice(runs)
        try:
            match random.randrange(6):
                case 0:
                    world.kill(run)
                case 1:
                    world.move(run, self._leaf())
                case 2:
                    run.set_blacklist(self._blacklist())
                case 3:
                    run.set_priority(random.randint(0, 2), Identity("admin"))
                case _ if not run.tasks["t0"].splits:
                    world.resize(run, random.randint(0, 12), "t0")
        except Refusal:
            world.reached["refusal"] += 1
        world.settle()

    def several_at_once(self):
        with self.world.at_once():
            for event in self.random.choices([self.submit, self.end_containers, self.edit_application], k=3):
                event()

    # Parts.

    def _sometimes(self, chance, value):
        return value if self.random.random() < chance else None

    def _leaf(self):
        paths = self.world.queues
        return self.random.choice([path for path in paths if path != "root" and not _has_children(path, paths)])

    def _node(self, name):
        random = self.random
        return node(
            name,
            gb=random.choice([4, 8, 8, 12]),
            cpu=random.choice([6, 16]),
            gpu=random.choice([0, 0, 2]),
            label=self._sometimes(0.3, random.choice(LABELS)),
            rack=random.choice(RACKS),
            labels={"disk": random.choice(["ssd", "hdd"])},
            taints=self._sometimes(0.08, (Taint("special"),)) or (),
            closed=self._sometimes(0.05, "cordoned") or "",
            max_containers=random.choice([5, 110, 110]),
        )

    def _labels(self):
        random = self.random
        return [
            label(name, random.random() < 0.4, borrowers=self._sometimes(0.2, ("root.a",)))
            for name in LABELS
            if random.random() < 0.85
        ]

    def _policy(self):
        random = self.random
        return {
            "calculator": random.choice(list(Calculator)),
            "delays": random.choice(DELAYS),
            "maximum_am_resource_percent": random.choice([0.1, 0.3]),
            "reservation_timeout": 60,
            "preemption": Preemption(
                enable=self._preemption,
                max_wait_before_kill=random.choice([0, 5, 15]),
                total_preemption_per_round=random.choice([0.1, 1]),
                intra_queue=random.random() < 0.4,
                priority_first=random.random() < 0.5,
            ),
        }

    def _queues(self):
        random = self.random
        fair = random.random() < 0.25
        timeouts = {"min_share_preemption_timeout": 2, "fair_share_preemption_timeout": 5}
        queues = (
            {"root": queue(ordering_policy=random.choice([Ordering.FAIR, Ordering.DRF]), **timeouts)} if fair else {}
        )
        for path, config in self._siblings("root", fair).items():
            queues[path] = config
            if random.random() < (0.7 if _is_capped(config) else 0.2):
                queues |= self._siblings(path, fair)
        return queues

    def _siblings(self, parent, fair):
        random = self.random
        names = "abc"[: random.randint(2, 3)]
        weights = [random.choice([0, 1, 2, 2, 3]) for _ in names]
        siblings = {}
        for name, weight in zip(names, weights, strict=True):
            capacity = f"{weight}w" if fair else 100 * weight / (sum(weights) or 1)
            maximum = self._sometimes(0.3, random.choice([50, 70]))
            siblings[f"{parent}.{name}"] = queue(
                capacity,
                maximum,
                self._sometimes(0.3 * fair, 20),
                labels={name: allotment(capacity, maximum) for name in LABELS if random.random() < 0.9},
                ordering_policy=None if fair else self._sometimes(0.2, Ordering.FAIR),
                minimum_user_limit_percent=self._sometimes(0.2, 40),
                user_limit_factor=self._sometimes(0.1, 1.5),
                max_parallel_apps=self._sometimes(0.1, 2),
                disable_preemption=self._sometimes(0.05, True),
            )
        return siblings

    def _split(self):
        random = self.random
        if random.random() < 0.2:
            return Split(racks=(random.choice(RACKS),))
        return Split(tuple(random.sample([*NODES, "nowhere"], random.randint(1, 3))))

    def _task(self, name):
        random = self.random
        places = random.choice([0, 0, 1, 6])
        splits = [self._split() for _ in range(places)]
        return task(
            random.choice([1, 2, 5, 12]),
            gb=random.choice([1, 1, 1, 2, 3, 6]),
            cpu=random.choice([1, 1, 2]),
            gpu=int(random.random() < 0.08),
            name=name,
            filter=self._sometimes(0.15, random.choice(FILTERS)),
            label=self._sometimes(0.1, random.choice(["", *LABELS])),
            relax_locality=not places or random.random() < 0.7,
            max_attempts=random.choice([2, 4]),
            **({"hosts": splits[0].hosts, "racks": splits[0].racks} if places == 1 else {"splits": splits}),
        )

    def _blacklist(self):
        random = self.random
        return Blacklist(tuple(random.sample(NODES, random.randint(0, 3))), self._sometimes(0.3, ("r0",)) or ())


def _is_capped(config):
    return config is not None and config.allotments[""].maximum.default is not None


def _has_children(path, paths):
    return any(other.startswith(f"{path}.") for other in paths)
