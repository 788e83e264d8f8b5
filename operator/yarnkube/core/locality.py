"""Where an ask's containers would like to run, and which of them should take the room that there is."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from math import inf
from operator import itemgetter
from typing import NamedTuple, TypeVar

from yarnkube.core.applications import Ask, Locality, Want
from yarnkube.core.nodes import Directory, Node, rack_name, stem
from yarnkube.core.pools import Pool, next_in_turn

Choice = tuple[Want, Node]
Place = TypeVar("Place", Node, str)

COMPARED = 32  # How many of a host's line are compared, to find the one that needs it most.


class _Host(NamedTuple):
    node: Node
    rack: str
    suits: bool


class Wishes:
    """An ask's waiting containers, indexed by where they would like to run.

    A want that has been served stays in the lines of its other hosts, and is dropped when it is next met.
    """

    def __init__(self, ask: Ask, directory: Directory) -> None:
        self.version = directory.version
        self.on_host: dict[Node, deque[Want]] = {}
        self.on_rack: dict[str, deque[Want]] = {}
        self.backlog: dict[Node, int] = {}  # How many containers wait for each host, if any do.
        self._worst_off: list[tuple[float, Want]] | None = None
        self._rack_first: dict[str, deque[Want]] = {}  # Wants with no host to wait for.
        self._placeless: deque[Want] = deque()  # Wants with nothing at all to wait for.
        self._everyone: deque[Want] = deque()
        self._ask = ask
        self._directory = directory
        self._hosts: dict[str, _Host | None] = {}
        self._stems: dict[str, list[str]] = {}
        self._usable_racks: dict[str, bool] = {}
        self._banned = {host.node for name in ask.app.blacklist.hosts if (host := self._host(name))}
        self._banned_racks = set(map(rack_name, ask.app.blacklist.racks))
        self._candidates: deque[Node] = deque()
        self._candidates_for: tuple[Pool, int | None] | None = None

    def catch_up(self) -> bool:
        """After nodes have changed: whether the index still holds, since none of its hosts and racks has."""
        stems = self._directory.stems_edited_since(self.version)
        self.version = self._directory.version
        names = self._hosts if stems is None else (name for each in stems for name in self._stems.get(each, ()))
        return all(self._hosts[name] == self._look_up(name) for name in names) and all(
            usable == self._rack_suits(rack) for rack, usable in self._usable_racks.items()
        )

    @property
    def is_choosy(self) -> bool:
        """Whether room on a node that it does not name could be both turned down and, on another, taken."""
        return bool(self._banned or self._banned_racks)

    @property
    def goes_anywhere(self) -> bool:
        """Whether one of its containers has no place to wait for."""
        return _first(self._placeless) is not None

    def takes_racks(self, level: Locality) -> bool:
        return bool(self.on_rack if level >= Locality.RACK_LOCAL else self._rack_first)

    def allows(self, node: Node) -> bool:
        return node not in self._banned and node.rack not in self._banned_racks

    def admits(self, want: Want, node: Node) -> bool:
        """Whether the blacklist, the rules and hard locality let a container run on the node."""
        is_hard = not self._ask.relax_locality and bool(want.hosts or want.racks)
        return self._is_open(node) and not (is_hard and want.locality(node) is Locality.OFF_SWITCH)

    def add(self, want: Want) -> list[str]:
        """Index a want, and return the racks that the ask has not named before."""
        ask = self._ask
        self._everyone.append(want)
        if not want.hosts and not want.racks:
            self._placeless.append(want)
            return []
        known = [host for name in want.hosts if (host := self._host(name))]
        want.nodes = tuple(host.node for host in known)
        inferred = [host.rack for host in known] if ask.relax_locality else []
        want.near = tuple(dict.fromkeys([*map(rack_name, want.racks), *inferred]))
        # It never waits for a place that could not take it.
        hosts = [host.node for host in known if host.suits and self.allows(host.node)]
        racks = [rack for rack in want.near if self._is_usable(rack)]
        _join(self.on_host, hosts, want)
        new = _join(self.on_rack, racks, want)
        if not hosts:
            _join(self._rack_first, racks, want)
            if not racks and ask.relax_locality:
                self._placeless.append(want)
        self._candidates_for = None
        return new

    def count(self, want: Want, change: int) -> None:
        """More or fewer of an indexed want's containers wait."""
        self._worst_off = None
        for node in want.nodes:
            if node in self.on_host:
                if waiting := self.backlog.get(node, 0) + change:
                    self.backlog[node] = waiting
                    node.wanted_by.add(self._ask)
                else:
                    self.backlog.pop(node, None)
                    node.wanted_by.discard(self._ask)

    def worst_off(self) -> list[tuple[float, Want]]:
        """Wants in the longest line, each with the task times that it can expect to wait, the most first."""
        if self._worst_off is None:
            busiest = max(self.backlog, key=self.backlog.__getitem__, default=None)
            waits = [(self._ahead(want), want) for want in _front(self.on_host[busiest])] if busiest else []
            self._worst_off = sorted(waits, key=itemgetter(0), reverse=True)
        return self._worst_off

    def on_its_host(self, pool: Pool, in_pass: int | None = None) -> Choice | None:
        """Room only shrinks during a pass, so within one each host is ruled out once, unless by a rule."""
        if not self.backlog:
            return None
        if in_pass is None or pool.fit or self._candidates_for != (pool, in_pass):
            self._candidates_for = pool, in_pass
            self._candidates = deque(_common(self.backlog, pool.roomy))
        candidates = self._candidates
        while candidates:
            node = candidates.popleft()
            if node in pool.roomy and node in self.backlog:
                candidates.append(node)
                return self._neediest(node, pool), node
        return None

    def in_its_rack(self, want: Want, pool: Pool) -> Node | None:
        for rack in want.near:
            if (ring := pool.racks.get(rack)) and (node := next_in_turn(ring, self.allows)):
                return node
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
        if not self._is_open(node):
            return None
        rest = self._everyone if self._ask.relax_locality else self._placeless
        for line in (self.on_host.get(node), self.on_rack.get(node.rack), rest):
            if line and (want := _first_unheld(line)):
                return want
        return None

    def wanted_hosts(self, among: Mapping[Node, object]) -> Iterator[tuple[Node, Want]]:
        return ((node, want) for node in _common(self.on_host, among) if (want := _first(self.on_host[node])))

    def _ahead(self, want: Want) -> float:
        """Each of its hosts serves a line as its containers end, and each line is served by as many hosts."""
        turns = [self.backlog[node] / (len(node.containers) or 1) for node in want.nodes if node in self.backlog]
        return min(turns) / len(turns)

    def _neediest(self, host: Node, pool: Pool) -> Want:
        """Of those that wait for a host, the one whose other hosts are in most demand."""
        wants, backlog = _front(self.on_host[host]), self.backlog
        if len(wants) == 1:
            return wants[0]

        def next_best(want: Want) -> float:
            shortest = inf
            for node in want.nodes:
                if node is not host and node in backlog:
                    shortest = min(shortest, 0 if node in pool.roomy else backlog[node])
            return shortest

        return max(wants, key=next_best)

    def _is_open(self, node: Node) -> bool:
        return self.allows(node) and not self._ask.pools[0].objection(node)

    def _host(self, name: str) -> _Host | None:
        if name not in self._hosts:
            self._hosts[name] = self._look_up(name)
            self._stems.setdefault(stem(name), []).append(name)
        return self._hosts[name]

    def _look_up(self, name: str) -> _Host | None:
        if (node := self._directory.find(name)) is None:
            return None
        return _Host(node, node.rack, any(node in pool.eligible for pool in self._ask.pools))

    def _is_usable(self, rack: str) -> bool:
        if rack not in self._usable_racks:
            self._usable_racks[rack] = self._rack_suits(rack)
        return self._usable_racks[rack]

    def _rack_suits(self, rack: str) -> bool:
        return rack not in self._banned_racks and any(pool.rack_sizes.get(rack) for pool in self._ask.pools)


def _join(lines: dict[Place, deque[Want]], places: Iterable[Place], want: Want) -> list[Place]:
    new = []
    for place in places:
        if place not in lines:
            lines[place] = deque()
            new.append(place)
        lines[place].append(want)
    return new


def _first(line: deque[Want]) -> Want | None:
    while line and not line[0].indexes:
        line.popleft()
    return line[0] if line else None


def _front(line: deque[Want]) -> list[Want]:
    wants: list[Want] = []
    while line and len(wants) < COMPARED:
        if (want := line.popleft()).indexes:
            wants.append(want)
    line.extendleft(reversed(wants))
    return wants


def _first_unheld(line: deque[Want]) -> Want | None:
    for _ in range(len(line)):
        if (want := _first(line)) is None or len(want.indexes) > want.held:
            return want
        line.rotate(-1)
    return None


def _common(one: Mapping[Place, object], another: Mapping[Place, object]) -> Iterator[Place]:
    few, many = (one, another) if len(one) <= len(another) else (another, one)
    return filter(many.__contains__, few)
