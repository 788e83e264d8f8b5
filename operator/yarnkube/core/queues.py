"""The queue tree: each queue's settings, inherited where YARN inherits them, and its share of each partition."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TypeVar

from yarnkube.core.acl import Identity
from yarnkube.core.config import ANY_LABEL, DEFAULT_PARTITION, ROOT, Allotment, Ordering, Policy, QueueConfig
from yarnkube.core.errors import InvalidQueue
from yarnkube.core.partitions import Partition
from yarnkube.core.resources import NOTHING, Resources, Tally

if TYPE_CHECKING:
    from yarnkube.core.applications import Application, Rank
    from yarnkube.core.demand import Lane
    from yarnkube.core.pools import Pool
    from yarnkube.core.user_limits import Terms

T = TypeVar("T")


@dataclass(slots=True, eq=False)
class User:
    """One user's standing in one leaf."""

    name: str
    applications: int = 0
    deferred: int = 0  # Those of them that the limits on parallel applications hold back.
    runnable: int = 0
    active_applications: int = 0
    waiting: int = 0  # Containers, in all their applications here.
    # As in YARN: the active applications, and those that were submitted while there was one.
    contending: dict[Application, None] = field(default_factory=dict)
    used: dict[Partition, Tally] = field(default_factory=dict)
    masters: dict[Partition, Tally] = field(default_factory=dict)

    def wants_more(self, besides: Application | None = None) -> bool:
        """Whether they are what YARN calls an active user, among whom the limits divide the leaf."""
        for app in self.contending if self.waiting > 0 else ():
            for ask in app.asks:
                if ask.waiting and app is not besides:
                    return True
        return False


class Share:
    """One queue's part of one partition. The tallies include the queues below it."""

    def __init__(self, queue: Queue, partition: Partition) -> None:
        self.queue = queue
        self.partition = partition
        self.parent = queue.parent.share(partition) if queue.parent else None
        self.lineage: tuple[Share, ...] = (self, *(self.parent.lineage if self.parent else ()))
        self.guarantee = NOTHING
        self.minimum = NOTHING  # Under a fair parent, what it is served before its siblings.
        self.maximum = NOTHING
        self.weight = 1.0
        self.grain = NOTHING  # The steps of these figures.
        self.ceiling: dict[str, int] = {}  # Those parts of the maximum that bind before the parent's do.
        self.barred = False  # It has no capacity entry for this label.
        self.used = Tally()
        self.borrowed = Tally()  # By unlabelled work. No guarantee or limit covers it.
        self.held = Tally()
        self.masters = Tally()
        self.user_terms: Terms | None = None
        self.standing: Rank | None = None  # Its rank by utilization, until its usage or its guarantee changes.
        # Waiting work, here and below: first what asks for this partition, then what would borrow it.
        self.lanes: tuple[dict[tuple[Pool, User], Lane], ...] = ({}, {})
        self.wanting: tuple[dict[Share, None], ...] = ({}, {})
        self.limits_a_user = False  # As of its last turn.

    def announce(self, borrowing: bool) -> None:
        """It has waiting work."""
        for below in self.lineage:
            if below.parent:
                below.parent.wanting[borrowing][below] = None

    def withdraw(self, borrowing: bool) -> None:
        """Take it off its parent's list, and likewise each ancestor that is left with no work."""
        if parent := self.parent:
            parent.wanting[borrowing].pop(self, None)
            if not (parent.lanes[borrowing] or parent.wanting[borrowing]):
                parent.withdraw(borrowing)

    def rest(self) -> None:
        """None of a leaf's work can start until the queue is stirred, so no pass need come here."""
        self.queue.resting.add(self)
        self.withdraw(borrowing=False)

    @property
    def is_idle(self) -> bool:
        return self.parent is not None and self not in self.parent.wanting[False]

    def over_ceiling(self, size: Resources, leaving: Resources = NOTHING) -> str | None:
        """The resource whose maximum one more container would pass."""
        for name, ceiling in self.ceiling.items():
            if (asked := size[name]) and self.used[name] + self.held[name] - leaving[name] + asked > ceiling:
                return name
        return None

    def blocker(self, size: Resources) -> Share | None:
        """The share, this or one above it, that has no headroom for a container."""
        for share in self.lineage:
            if share.barred or (share.ceiling and share.over_ceiling(size)):
                return share
        return None

    def could_hold(self, size: Resources) -> bool:
        """Whether there would be headroom once everything that runs here has ended."""
        return not any(share.barred or share.over_ceiling(size, share.used) for share in self.lineage)


class Queue:
    def __init__(self, path: str, parent: Queue | None, config: QueueConfig, order: int) -> None:
        self.path = path
        self.name = path.rpartition(".")[2]
        self.parent = parent
        self.lineage: tuple[Queue, ...] = (self, *(parent.lineage if parent else ()))
        self.config = config
        self.order = order
        self.children: dict[str, Queue] = {}
        self.shares: dict[Partition, Share] = {}
        self.dynamic = False  # Made from its parent's template.
        self.removed = False  # No longer configured, and kept until its applications end.
        self.applications: dict[Application, None] = {}
        self.users: dict[str, User] = {}
        self.application_count = 0  # Here and below, like the next.
        self.runnable_count = 0
        self.changes = 0
        self.resting: set[Share] = set()
        self.idle_since: float | None = None
        self.task_seconds = 0.0  # The mean of the last `tasks_timed` or so.
        self.tasks_timed = 0

    def share(self, partition: Partition) -> Share:
        if partition not in self.shares:
            self.shares[partition] = Share(self, partition)
        return self.shares[partition]

    def stir(self) -> None:
        """Its shares have changed, or what its users hold, or who of them wants more."""
        self.changes += 1
        while self.resting:
            if (share := self.resting.pop()).lanes[False]:
                share.announce(borrowing=False)

    def user(self, name: str) -> User:
        if name not in self.users:
            self.users[name] = User(name)
        return self.users[name]

    def walk(self) -> Iterator[Queue]:
        """Parents before their children."""
        yield self
        for child in self.children.values():
            yield from child.walk()

    def inherited(self, setting: Callable[[QueueConfig], T | None]) -> T | None:
        """The nearest value, from this queue upwards."""
        for queue in self.lineage:
            if (value := setting(queue.config)) is not None:
                return value
        return None

    @property
    def is_leaf(self) -> bool:
        return (
            self.parent is not None
            and self.config.auto_creation is None
            and all(child.removed for child in self.children.values())
        )

    @property
    def is_stopped(self) -> bool:
        return any(queue.config.stopped or queue.removed for queue in self.lineage)

    @property
    def state(self) -> str:
        return "RUNNING" if not self.is_stopped else "DRAINING" if self.application_count else "STOPPED"

    @property
    def ordering(self) -> Ordering:
        return self.config.ordering_policy or (self.parent.ordering if self.parent else Ordering.UTILIZATION)

    @property
    def shares_fairly(self) -> bool:
        """Whether it lives by the Fair Scheduler's model, which its parent's ordering decides."""
        return self.parent is not None and self.parent.ordering.is_fair

    def allotment(self, label: str) -> Allotment | None:
        """Its capacity entry. The default partition needs none, nor does a fair queue, which brings its weight."""
        entries = self.config.allotments
        plain = entries.get(DEFAULT_PARTITION) or Allotment()
        if label == DEFAULT_PARTITION:
            return plain
        if self.removed:
            return entries.get(label) or Allotment()
        if not self.can_access(label):
            return None
        return (
            entries.get(label) or entries.get(ANY_LABEL) or (Allotment(plain.capacity) if self.shares_fairly else None)
        )

    def can_access(self, label: str) -> bool:
        """A queue has at most its parent's labels. Root has all."""
        lists = (queue.config.accessible_node_labels for queue in self.lineage[:-1])
        return not label or all(labels is None or label in labels or ANY_LABEL in labels for labels in lists)

    @property
    def default_label(self) -> str:
        label = self.inherited(lambda config: config.default_node_label)
        return label if label and self.can_access(label) else DEFAULT_PARTITION

    def maximum_allocation(self, policy: Policy) -> Mapping[str, int]:
        limits: dict[str, int] = {}
        for queue in reversed(self.lineage):
            limits |= queue.config.maximum_allocation
        return limits | {name: min(most, limits.get(name, most)) for name, most in policy.maximum_allocation.items()}

    def admits_administrator(self, caller: Identity) -> bool:
        """A right is the union over the queue and its ancestors."""
        return any(queue.config.administer.admits(caller) for queue in self.lineage)

    def admits_submitter(self, caller: Identity) -> bool:
        return any(queue.config.submit.admits(caller) for queue in self.lineage) or self.admits_administrator(caller)

    def __repr__(self) -> str:
        return self.path


class QueueTree:
    def __init__(self) -> None:
        self.root = Queue(ROOT, None, QueueConfig(), 0)
        self.by_path = {ROOT: self.root}
        self.changed = True  # Capacities need working out again.
        self._by_name: dict[str, list[Queue]] = {}
        self._made = 0

    def configure(self, configs: Mapping[str, QueueConfig]) -> None:
        """Every path's parent is among `configs`, or is root. A queue that goes away drains."""
        self.root.config = configs.get(ROOT, QueueConfig())
        for path in sorted(configs.keys() - {ROOT}, key=lambda path: (path.count("."), path)):
            queue = self.by_path.get(path) or self.attach(self.draft(path))
            queue.config, queue.dynamic, queue.removed = configs[path], False, False
        gone = []
        for queue in list(self.root.walk())[1:]:
            if queue.path not in configs:
                was_dynamic = queue.dynamic
                self._derive(queue)
                if not (was_dynamic and queue.dynamic):
                    gone.append(queue)
        for queue in gone:
            self.prune(queue)
        self.changed = True

    def find(self, name: str) -> Queue | None:
        """By its path, with or without `root.`, or by a leaf's name if no other leaf has it."""
        if "." in name or name == ROOT:
            return self.by_path.get(name) or self.by_path.get(f"{ROOT}.{name}")
        named = self._by_name.get(name, [])
        found = [queue for queue in named if queue.is_leaf and not queue.removed] or named
        if len(found) > 1:
            paths = " and ".join(sorted(queue.path for queue in found))
            raise InvalidQueue(f'the queue name "{name}" is ambiguous: it fits {paths}. Give the full path.')
        return found[0] if found else None

    def draft(self, path: str) -> Queue:
        """The queue at `path`, or what it would be if it were made now, without making it."""
        if path in self.by_path:
            return self.by_path[path]
        self._made += 1
        queue = Queue(path, self.draft(path.rpartition(".")[0]), QueueConfig(), self._made)
        self._derive(queue)
        return queue

    def attach(self, queue: Queue) -> Queue:
        if queue.parent and queue.path not in self.by_path:
            self.attach(queue.parent).children[queue.name] = self.by_path[queue.path] = queue
            self._by_name.setdefault(queue.name, []).append(queue)
            self.changed = True
        return queue

    def prune(self, queue: Queue) -> None:
        """Drop a queue that nobody configured if it is empty, and then such ancestors."""
        for empty in queue.lineage:
            if not empty.parent or not (empty.removed or empty.dynamic) or empty.children or empty.applications:
                return
            if self.by_path.get(empty.path) is empty:
                del self.by_path[empty.path], empty.parent.children[empty.name]
                self._by_name[empty.name].remove(empty)
                if not self._by_name[empty.name]:
                    del self._by_name[empty.name]
                self.changed = True

    @staticmethod
    def _derive(queue: Queue) -> None:
        """An unconfigured queue lives by the template of the nearest configured one, or else only drains."""
        depth, maker = next((depth, above) for depth, above in enumerate(queue.lineage) if depth and not above.dynamic)
        rule = None if maker.removed else maker.config.auto_creation
        queue.dynamic = rule is not None and depth <= rule.maximum_queue_depth
        queue.removed = not queue.dynamic
        if rule and queue.dynamic:
            queue.config = rule.template
