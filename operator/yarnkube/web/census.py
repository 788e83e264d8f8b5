"""Counts of applications and nodes, taken in one pass and shared by every answer that needs them."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from yarnkube.api.yarn_terms import NodeState, node_state
from yarnkube.cluster import times
from yarnkube.controllers.records import Record
from yarnkube.controllers.replica import Replica
from yarnkube.core.applications import Application
from yarnkube.core.books import Books
from yarnkube.core.lifecycle import State
from yarnkube.core.nodes import Node
from yarnkube.core.queues import Queue, Share
from yarnkube.core.resources import Resources, Tally
from yarnkube.web import entries
from yarnkube.web.pacing import Stint


@dataclass(slots=True)
class Load:
    """Of a queue, with those below it."""

    active: int = 0
    inactive: int = 0
    containers: int = 0
    reserved: int = 0
    waiting: Counter[str] = field(default_factory=Counter)  # Containers by label, and next their sizes.
    pending: defaultdict[str, Tally] = field(default_factory=lambda: defaultdict(Tally))
    reasons: Counter[str] = field(default_factory=Counter)  # Applications, by what they wait for.
    waiting_since: str | None = None

    @property
    def longest_wait(self) -> float:
        return max(0, times.seconds_since(self.waiting_since)) if self.waiting_since else 0

    def count(self, record: Record, app: Application) -> None:
        self.active += app.active
        self.inactive += not app.active
        for ask in app.asks:
            self.containers += len(ask.live)
            self.reserved += len(ask.reservations)
            if ask.waiting:
                self.waiting[ask.label] += ask.waiting
                if ask.shape:
                    self.pending[ask.label].add(ask.shape.size, ask.waiting)
        if wait := entries.wait(record):
            self.reasons[wait.reason] += 1
            self._note_wait(wait.last_transition_time)

    def include(self, below: "Load") -> None:
        self.active += below.active
        self.inactive += below.inactive
        self.containers += below.containers
        self.reserved += below.reserved
        self.waiting.update(below.waiting)
        self.reasons.update(below.reasons)
        for label, size in below.pending.items():
            self.pending[label].add(size)
        if below.waiting_since:
            self._note_wait(below.waiting_since)

    def _note_wait(self, since: str) -> None:
        self.waiting_since = min(since, self.waiting_since or since)


class Census:
    def __init__(self) -> None:
        self.loads: defaultdict[Queue, Load] = defaultdict(Load)
        self.applications: Counter[tuple[State, str]] = Counter()  # By state and type.
        self.namespaces: set[str] = set()
        self.nodes: Counter[tuple[NodeState, str]] = Counter()  # By state and label.

    @classmethod
    async def take(cls, replica: Replica, stint: Stint) -> "Census":
        census = cls()
        own: defaultdict[Queue, Load] = defaultdict(Load)
        async for records in stint.batches(entries.listed(replica)):
            for record in records:
                census.applications[entries.state(record), entries.kind(record)] += 1
                census.namespaces.add(record.reference.namespace)
                if app := entries.live(record):
                    own[app.queue].count(record, app)
        async for leaves in stint.batches(own):
            for leaf in leaves:
                for queue in leaf.lineage:
                    census.loads[queue].include(own[leaf])
        async for nodes in stint.batches(present_nodes(replica)):
            census.nodes.update((state_of(replica, node), node.partition.name) for node in nodes)
        return census

    def in_state(self, wanted: State) -> int:
        return sum(count for (state, _), count in self.applications.items() if state is wanted)

    def nodes_in_state(self, wanted: NodeState) -> int:
        return sum(count for (state, _), count in self.nodes.items() if state is wanted)


def present_nodes(replica: Replica) -> list[Node]:
    return [node for node in replica.scheduler.books.topology.nodes.values() if node.present]


def state_of(replica: Replica, node: Node) -> NodeState:
    return node_state(replica.inventory.nodes.get(node.name, {}), len(node.containers))


def used_on(node: Node) -> Resources:
    return node.info.capacity - node.outside - node.free - node.held


def shares_of(books: Books, queue: Queue) -> list[Share]:
    """Of the default partition, and of each other that it may use or does."""
    shares = (queue.share(partition) for _, partition in sorted(books.topology.partitions.items()))
    return [share for share in shares if not share.partition.name or share.maximum or share.used or share.borrowed]
