"""Delay scheduling: a container takes its host, or after a while its rack, or after longer any node."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from typing import TypeVar

from yarnkube.core.applications import Ask, Locality, Want
from yarnkube.core.config import Delays
from yarnkube.core.nodes import Node, rack_name
from yarnkube.core.partitions import Topology
from yarnkube.core.pools import HEARTBEAT_SECONDS, Pool, next_in_turn

Choice = tuple[Want, Node]
Place = TypeVar("Place", Node, str)

_SLACK = 1e-3  # Keeps a deadline from falling a rounding error short.


def patience(ask: Ask, delays: Delays, nodes: int, now: float) -> tuple[Locality, float | None]:
    """How far from its data an ask may go by now, and in how many seconds to ask again.

    The wait starts when it first turns down a node. From then it misses one offer a heartbeat from each node with
    room; the two delays are counted in those, and neither can exceed the number of nodes.
    """
    offers = sum(pool.offers for pool in ask.pools)
    since, offers_before = ask.delayed_since or (now, offers)
    waited = now - since
    if delays.seconds:
        progress, rate = waited, 1.0
        marks = delays.seconds[0], sum(delays.seconds)
    else:
        progress, rate = offers - offers_before, sum(len(pool.roomy) for pool in ask.pools) / HEARTBEAT_SECONDS
        if delays.fractions:
            marks = nodes * delays.fractions[0], nodes * sum(delays.fractions)
        else:
            marks = min(nodes, delays.offers[0]), min(nodes, sum(delays.offers))
    level = Locality(2 if waited >= delays.longest else (progress >= marks[0]) + (progress >= marks[1]))
    if level is Locality.OFF_SWITCH:
        return level, None
    # More nodes may come free meanwhile, so the estimate is good for one heartbeat at most.
    estimate = (marks[level] - progress) / rate if rate else HEARTBEAT_SECONDS
    return level, min(estimate, delays.longest - waited, HEARTBEAT_SECONDS) + _SLACK


def start_waiting(ask: Ask, now: float) -> None:
    ask.delayed_since = ask.delayed_since or (now, sum(pool.offers for pool in ask.pools))


def miss(ask: Ask, offers: int) -> None:
    """Count nodes that it turned down and others then filled, which a pool never sees with room for a heartbeat."""
    if ask.delayed_since:
        since, offers_before = ask.delayed_since
        ask.delayed_since = since, offers_before - offers


class Wishes:
    """An ask's waiting containers, indexed by where they would like to run.

    A want that has been served stays in the lines of its other hosts, and is dropped when it is next met.
    """

    def __init__(self, ask: Ask, topology: Topology) -> None:
        self.epoch = topology.epoch
        self.on_host: dict[Node, deque[Want]] = {}
        self.on_rack: dict[str, deque[Want]] = {}
        self.unknown_hosts: dict[str, None] = {}
        self._rack_first: dict[str, deque[Want]] = {}  # Wants with no host to wait for.
        self._placeless: deque[Want] = deque()  # Wants with nothing at all to wait for.
        self._ask = ask
        self._find = topology.directory.find
        self._hosts: dict[str, Node | None] = {}
        self._banned = {node for host in ask.app.blacklist.hosts if (node := self._find(host))}
        self._banned_racks = set(map(rack_name, ask.app.blacklist.racks))
        self._everyone: deque[Want] = deque()
        self._candidates: deque[Node] = deque()
        self._candidates_for: tuple[Pool, int | None] | None = None

    @property
    def is_choosy(self) -> bool:
        """Whether room on a node that it does not name could be both turned down and, on another, taken."""
        return bool(self._banned or self._banned_racks)

    @property
    def goes_anywhere(self) -> bool:
        """Whether one of its containers has no place to wait for."""
        return _first(self._placeless) is not None

    def allows(self, node: Node) -> bool:
        return node not in self._banned and node.rack not in self._banned_racks

    def add(self, want: Want) -> list[Node | str]:
        """Index a want, and return the hosts and racks that the ask has not named before."""
        ask = self._ask
        self._everyone.append(want)
        if not want.hosts and not want.racks:
            self._placeless.append(want)
            return []
        want.nodes = tuple(node for host in want.hosts if (node := self._resolve(host)))
        inferred = [node.rack for node in want.nodes] if ask.relax_locality else []
        want.near = tuple(dict.fromkeys([*map(rack_name, want.racks), *inferred]))
        # It never waits for a place that could not take it.
        hosts = [node for node in want.nodes if self.allows(node) and any(node in pool.eligible for pool in ask.pools)]
        racks = [
            rack
            for rack in want.near
            if rack not in self._banned_racks and any(pool.rack_sizes.get(rack) for pool in ask.pools)
        ]
        new: list[Node | str] = [*_join(self.on_host, hosts, want), *_join(self.on_rack, racks, want)]
        if not hosts:
            _join(self._rack_first, racks, want)
            if not racks and ask.relax_locality:
                self._placeless.append(want)
        self._candidates_for = None
        return new

    def on_its_host(self, pool: Pool, in_pass: int | None = None) -> Choice | None:
        """Room only shrinks during a pass, so within one each host is ruled out once."""
        if not self.on_host:
            return None
        if in_pass is None or self._candidates_for != (pool, in_pass):
            self._candidates_for = pool, in_pass
            self._candidates = deque(_common(self.on_host, pool.roomy))
        candidates = self._candidates
        while candidates:
            node = candidates.popleft()
            if node in pool.roomy and (want := _first(self.on_host[node])):
                candidates.append(node)
                return want, node
        return None

    def elsewhere(self, pool: Pool, level: Locality) -> Choice | None:
        """The best place that `level` allows, once no host has room."""
        lines = self.on_rack if level >= Locality.RACK_LOCAL else self._rack_first
        for rack in _common(lines, pool.racks):
            if (want := _first(lines[rack])) and (node := next_in_turn(pool.racks[rack], self.allows)):
                return want, node
        anywhere = level is Locality.OFF_SWITCH and self._ask.relax_locality
        want = _first(self._placeless) or (_first(self._everyone) if anywhere else None)
        if want and (node := pool.any_node(self.allows)):
            return want, node
        return None

    def wanting(self, node: Node) -> Want | None:
        """The want that suits a given node best, of those that could still use a reservation."""
        if not self.allows(node):
            return None
        rest = self._everyone if self._ask.relax_locality else self._placeless
        for line in (self.on_host.get(node), self.on_rack.get(node.rack), rest):
            if line and (want := _first_unheld(line)):
                return want
        return None

    def wanted_hosts(self, among: Mapping[Node, object]) -> Iterator[tuple[Node, Want]]:
        return ((node, want) for node in _common(self.on_host, among) if (want := _first(self.on_host[node])))

    def _resolve(self, host: str) -> Node | None:
        if host not in self._hosts:
            self._hosts[host] = self._find(host)
            if self._hosts[host] is None:
                self.unknown_hosts[host] = None
        return self._hosts[host]


def _join(lines: dict[Place, deque[Want]], places: Iterable[Place], want: Want) -> list[Place]:
    new = [place for place in places if place not in lines]
    for place in places:
        lines.setdefault(place, deque()).append(want)
    return new


def _first(line: deque[Want]) -> Want | None:
    while line and not line[0].indexes:
        line.popleft()
    return line[0] if line else None


def _first_unheld(line: deque[Want]) -> Want | None:
    for _ in range(len(line)):
        if (want := _first(line)) is None or len(want.indexes) > want.held:
            return want
        line.rotate(-1)
    return None


def _common(one: Mapping[Place, object], another: Mapping[Place, object]) -> Iterator[Place]:
    few, many = (one, another) if len(one) <= len(another) else (another, one)
    return (place for place in few if place in many)
