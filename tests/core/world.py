"""A cluster on a fake clock, and builders that let a test read as a scenario.

The world plays the operator's part: it carries out each decision at once, and after each of its own methods lets
the scheduler settle. Memory is in GiB and CPU in cores. A queue's path may leave out `root.`.
"""

from collections import Counter
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import count

from yarnkube.core import audit
from yarnkube.core.acl import EVERYBODY, Acl, Identity
from yarnkube.core.applications import Action, Blacklist
from yarnkube.core.config import ROOT, Allotment, Amount, LabelConfig, Policy, QueueConfig, Unit, Vector
from yarnkube.core.lifecycle import Outcome, Run, State
from yarnkube.core.nodes import NodeInfo
from yarnkube.core.plans import Plan, vet
from yarnkube.core.pools import Shape
from yarnkube.core.queue_edits import IMPLICIT_TREE
from yarnkube.core.reasons import Reason
from yarnkube.core.resources import Resources
from yarnkube.core.scheduler import Scheduler
from yarnkube.core.selectors import NodeFilter
from yarnkube.core.tasks import MASTER, Split, TaskPlan

ALICE = Identity("alice")
OPEN = Acl(frozenset([EVERYBODY]))


def size(gb=1, cpu=1, **other):
    return Resources(round(gb * 1024), round(cpu * 1000), other)


def node(name, gb=8, cpu=64, *, gpu=0, label=None, **fields):
    return NodeInfo(name, size(gb, cpu, gpu=gpu), own_label=label, **fields)


def nodes(number, prefix="n", **fields):
    """Named n1, n2 and so on."""
    return [node(f"{prefix}{n}", **fields) for n in range(1, number + 1)]


def label(name, exclusive=True, **fields):
    return LabelConfig(name, exclusive, **fields)


def allotment(capacity=None, maximum=None, minimum=None, **fields):
    """Each amount is a percentage, a weight such as "3w", a `size`, or a Vector."""
    return Allotment(_vector(capacity), _vector(maximum), _vector(minimum), **fields)


def queue(capacity=None, maximum=None, minimum=None, *, labels=None, **fields):
    """Open to everybody. `labels` maps each label to a capacity or an `allotment`."""
    entries = {name: a if isinstance(a, Allotment) else allotment(a) for name, a in (labels or {}).items()}
    return QueueConfig({"": allotment(capacity, maximum, minimum), **entries}, **{"submit": OPEN, **fields})


def _vector(amount):
    match amount:
        case None:
            return Vector()
        case Vector():
            return amount
        case Resources():
            return Vector(named={name: Amount(part, Unit.ABSOLUTE) for name, part in amount.items()})
        case str():
            return Vector(Amount(float(amount.removesuffix("w")), Unit.WEIGHT))
    return Vector(Amount(amount))


@dataclass(frozen=True)
class Part:
    plan: TaskPlan
    shape: Shape
    splits: tuple[Split, ...] = ()


def task(count=1, gb=1, cpu=1, *, name="work", gpu=0, hosts=(), racks=(), splits=(), filter=None, **fields):
    """`splits` gives one container for each Split, or for each string of hosts such as "n1 n2"."""
    splits = tuple(split if isinstance(split, Split) else Split(tuple(split.split())) for split in splits)
    plan = TaskPlan(name, len(splits) or count, Split(tuple(hosts), tuple(racks)), **fields)
    return Part(plan, Shape(size(gb, cpu, gpu=gpu), filter or NodeFilter()), splits)


def master(gb=1, cpu=1, max_attempts=2, **fields):
    return task(1, gb, cpu, name=MASTER, max_attempts=max_attempts, **fields)


def containers(run, name=None):
    """Those of the named task or, by default, of all but the master."""
    asks = [ask for ask in run.app.asks if (ask.name == name if name else not ask.is_master)]
    return [container for ask in asks for container in ask.live.values()]


def running(run, name=None):
    return len(containers(run, name))


def placed(run, name=None):
    """How many containers are on each node."""
    return dict(Counter(container.node.name for container in containers(run, name)))


def localities(run):
    return dict(Counter(container.locality.name for container in containers(run)))


class World:
    def __init__(self, nodes=(), queues=None, labels=(), **policy):
        self.scheduler = Scheduler()
        self.books = self.scheduler.books
        self.now = 0.0
        self.runs = {}
        self.decisions = []  # All so far, the oldest first.
        self.prompt = True  # If not, a container that is told to stop goes on until the test ends it.
        self.queues, self.labels, self.policy = IMPLICIT_TREE, [], Policy()
        self._orders = count(1)
        self._paused = 0
        with self.at_once():
            self.configure(queues, labels, **policy)
            self.put(*nodes)

    # The cluster.

    def configure(self, queues=None, labels=None, **policy):
        """What is not given stays as it was."""
        if queues is not None:
            self.queues = {_path(path): config for path, config in queues.items()}
        if labels is not None:
            self.labels = list(labels)
        self.policy = replace(self.policy, **policy)
        self.scheduler.configure(self.policy, self.labels, self.queues)
        self.settle()

    def put(self, *infos):
        for info in infos:
            self.scheduler.fleet.put(info)
        self.settle()

    def change(self, name, **fields):
        self.put(replace(self.books.topology.nodes[name].info, **fields))

    def remove(self, name):
        """The node goes, and its containers are lost."""
        lost = list(self.books.topology.nodes[name].containers)
        self.scheduler.fleet.remove(name)
        self.end(*lost, outcome=Outcome.LOST)

    def occupy(self, name, gb, cpu=0):
        """Set what another scheduler's pod takes of a node."""
        self.scheduler.fleet.set_outside(name, size(gb, cpu), int(bool(gb or cpu)))
        self.settle()

    # Applications.

    def submit(self, *parts, name=None, user=ALICE, **fields):
        """`fields` are the Plan's. Raises a Refusal if it is not accepted."""
        order = next(self._orders)
        owner = Identity(user) if isinstance(user, str) else user
        tasks = tuple(part.plan for part in parts if part.plan.name != MASTER)
        first = next((part.plan for part in parts if part.plan.name == MASTER), None)
        plan = Plan(name or f"app{order}", tasks, first, **fields)
        run = self.runs[plan.name] = Run(self.scheduler, plan.name, order, owner, plan, vet(self.books, plan, owner))
        self._describe(run, parts)
        run.proceed()
        self.settle()
        return run

    def end(self, *ended, outcome=Outcome.SUCCEEDED):
        for container in ended:
            self.runs[container.ask.app.key].ended(container, outcome, "exit code 1")
        self.settle()

    def finish(self, run, number=None):
        """The oldest `number` of its containers succeed, or all of them; never the master."""
        self.end(*containers(run)[:number])

    def kill(self, run):
        run.end(State.KILLED, Reason("Killed", "It was killed."))
        self.settle()

    def resize(self, run, number, name="work"):
        run.resize(run.tasks[name], number)
        run.proceed()
        self.settle()

    def move(self, run, path, caller=ALICE):
        run.move(path, caller)
        self.settle()

    def blacklist(self, run, hosts=(), racks=()):
        run.set_blacklist(Blacklist(tuple(hosts), tuple(racks)))
        self.settle()

    # Time.

    @contextmanager
    def at_once(self):
        """The scheduler sees all that happens inside as one batch."""
        self._paused += 1
        yield
        self._paused -= 1
        self.settle()

    def settle(self):
        if self._paused:
            return
        calls = count()
        while (decisions := self.scheduler.schedule(self.now)) or self.books.unsettled:
            assert next(calls) < 1000, "the scheduler never comes to rest"
            self.decisions += decisions
            self.carry_out(decisions)
        discrepancies = audit.discrepancies(self.books)
        assert not discrepancies, discrepancies

    def advance(self, seconds):
        """As in the operator, the scheduler runs only when it has asked to."""
        until = self.now + seconds
        while (deadline := self.books.timers.next_deadline) is not None and deadline <= until:
            self.now = max(self.now, deadline)
            self.settle()
        self.now = until
        self.settle()

    def carry_out(self, decisions):
        for decision in decisions:
            container = decision.container
            run = self.runs[container.ask.app.key]
            if container not in container.node.containers:
                continue
            if decision.action is Action.START:
                run.started(container)
            elif decision.action in (Action.STOP, Action.PREEMPT) and self.prompt:
                run.ended(container, Outcome.LOST, decision.reason)

    # What a test looks at.

    def why(self, run, name=None):
        """What the named task waits for or, by default, the first that waits."""
        asks = [ask for ask in run.app.asks if ask.waiting and name in (None, ask.name)]
        return self.scheduler.why(asks[0]) if asks else None

    def share(self, path, label=""):
        return self.books.tree.by_path[_path(path)].share(self.books.topology.partition(label))

    def used(self, path, label=""):
        """In GiB."""
        return self.share(path, label).used.memory / 1024

    def told(self, action):
        """The containers about which this has been decided."""
        return [decision.container for decision in self.decisions if decision.action is action]

    @staticmethod
    def _describe(run, parts):
        for part in parts:
            if part.splits:
                run.set_splits(run.tasks[part.plan.name], part.splits)
            run.set_shape(run.tasks[part.plan.name], part.shape)


def _path(name):
    return name if name == ROOT or name.startswith(f"{ROOT}.") else f"{ROOT}.{name}"
