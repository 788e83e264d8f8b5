"""For each shape of container, the nodes that suit it and those of them that have room.

A pool is filtered once, and afterwards looks only at the nodes that changed since it was last used.
"""

from collections import Counter, OrderedDict
from collections.abc import Callable
from dataclasses import dataclass, field

from yarnkube.core.fits import Fit
from yarnkube.core.nodes import Node
from yarnkube.core.partitions import Partition
from yarnkube.core.resources import Resources, describe
from yarnkube.core.rules import Rules, Traits
from yarnkube.core.selectors import NodeFilter

HEARTBEAT_SECONDS = 1.0
SPARE_POOLS = 64
MOST_SCORED = 100  # A container with preferences about other pods takes the best of this many nodes.

Ring = OrderedDict[Node, None]


@dataclass(frozen=True, slots=True)
class Shape:
    size: Resources
    filter: NodeFilter = field(default_factory=NodeFilter)
    rules: Rules | None = None
    traits: Traits | None = field(default=None, compare=False)

    def objection(self, node: Node) -> str:
        """Why the node would not do even if it were empty, or nothing."""
        info = node.info
        if objection := info.closed or info.paused or self.filter.objection(node.attributes, info.taints):
            return objection
        if self.size.within(info.capacity):
            return ""
        return next(
            f"too small for {describe(*item)}" for item in self.size.items() if item[1] > info.capacity[item[0]]
        )


class Pool:
    def __init__(self, partition: Partition, shape: Shape, fit: Fit | None = None) -> None:
        self.partition = partition
        self.fit = fit  # If the shape has rules. Then a node is `roomy` only while they admit it.
        self.shape = shape
        self.size = shape.size
        self.users = 0
        self.eligible: dict[Node, tuple[Ring, Ring]] = {}  # With the rings of its score and of its rack.
        self.roomy: dict[Node, None] = {}
        self.racks: dict[str, Ring] = {}
        self.rack_sizes: Counter[str] = Counter()
        self.offers = 0.0  # What YARN would have offered by now: each node with room, once a heartbeat.
        self._tiers: dict[tuple[int, int], Ring] = {}  # The best score first.
        self._rack_of: dict[Node, str] = {}
        self._seen = 0
        self._places = -1, 0  # With the tick at which they were counted.
        self._counted_at: float | None = None

    def refresh(self) -> bool:
        """Catch up with the partition, and say whether any node has room."""
        seen, self._seen = self._seen, self.partition.tick
        if seen != self._seen:
            for node in reversed(list(self.partition.changed_since(seen))):
                if node.described > seen:
                    self._filter(node)
                if node in self.eligible:
                    self._check(node)
        if self.fit:
            for node in self.fit.doubtful(self.eligible):
                if node in self.eligible:
                    self._check(node)
        return bool(self.roomy)

    def objection(self, node: Node) -> str:
        """Why the rules keep a container off the node for now, or nothing."""
        return self.fit.objection(node) if self.fit else ""

    def places(self) -> int:
        """How many containers there is room for. The rules may allow fewer."""
        if self._places[0] != self.partition.tick:
            self.refresh()
            needs = [(name, amount) for name, amount in self.size.items() if amount]
            nodes = [node for node in self.eligible if node.has_room(self.size)] if self.fit else self.roomy
            fits = (min([node.slots, *(node.free[name] // amount for name, amount in needs)]) for node in nodes)
            self._places = self.partition.tick, sum(fits)
        return self._places[1]

    def count_offers(self, now: float) -> None:
        """Call before a refresh: the nodes that had room then have had it until now."""
        if self._counted_at is not None:
            self.offers += len(self.roomy) * (now - self._counted_at) / HEARTBEAT_SECONDS
        self._counted_at = now

    def any_node(self, allows: Callable[[Node], bool]) -> Node | None:
        for ring in self._tiers.values():
            if self.fit and self.fit.has_leanings:
                turns = (next_in_turn(ring, allows) for _ in range(min(len(ring), MOST_SCORED)))
                if node := max(filter(None, turns), key=self.fit.score, default=None):
                    ring.move_to_end(node)
                    return node
            elif node := next_in_turn(ring, allows):
                return node
        return None

    def forget(self, node: Node) -> None:
        if node in self.roomy:
            self._toggle(node)
        if self.eligible.pop(node, None):
            self._places = -1, 0
            self.rack_sizes[self._rack_of.pop(node)] -= 1

    def _filter(self, node: Node) -> None:
        self.forget(node)
        if self.shape.objection(node):
            return
        score = self.shape.filter.score(node.attributes, node.info.taints)
        if score not in self._tiers:
            self._tiers = dict(sorted([*self._tiers.items(), (score, Ring())], reverse=True))
        self.eligible[node] = self._tiers[score], self.racks.setdefault(node.rack, Ring())
        self._rack_of[node] = node.rack
        self.rack_sizes[node.rack] += 1

    def _check(self, node: Node) -> None:
        if (node.has_room(self.size) and not (self.fit and self.fit.objection(node))) != (node in self.roomy):
            self._toggle(node)

    def _toggle(self, node: Node) -> None:
        tier, rack = self.eligible[node]
        if node in self.roomy:
            del self.roomy[node], tier[node], rack[node]
        else:
            self.roomy[node] = tier[node] = rack[node] = None


def next_in_turn(ring: Ring, allows: Callable[[Node], bool]) -> Node | None:
    """Nodes take turns, which spreads containers as YARN's heartbeats do."""
    for _ in range(len(ring)):
        node = next(iter(ring))
        ring.move_to_end(node)
        if allows(node):
            return node
    return None


class Pools:
    """Shares pools among equal shapes, and keeps a few that nothing uses for the next application."""

    def __init__(self, open_fit: Callable[[Rules, NodeFilter], Fit]) -> None:
        self._open_fit = open_fit
        self.in_use: dict[tuple[Partition, Shape], Pool] = {}
        self._spare: OrderedDict[tuple[Partition, Shape], Pool] = OrderedDict()

    def acquire(self, partition: Partition, shape: Shape) -> Pool:
        key = partition, shape
        if (pool := self.in_use.get(key) or self._spare.pop(key, None)) is None:
            pool = Pool(partition, shape, self._open_fit(shape.rules, shape.filter) if shape.rules else None)
        self.in_use[key] = pool
        pool.users += 1
        return pool

    def release(self, pool: Pool) -> None:
        pool.users -= 1
        if not pool.users and pool.fit:  # Its counts cost something to keep.
            del self.in_use[pool.partition, pool.shape]
            pool.fit.close()
        elif not pool.users:
            key = pool.partition, pool.shape
            self._spare[key] = self.in_use.pop(key)
            if len(self._spare) > SPARE_POOLS:
                self._spare.popitem(last=False)

    def have_room(self, partition: Partition) -> bool:
        return any(pool.partition is partition and pool.refresh() for pool in self.in_use.values())

    def forget(self, node: Node) -> None:
        for pool in (*self.in_use.values(), *self._spare.values()):
            pool.forget(node)
