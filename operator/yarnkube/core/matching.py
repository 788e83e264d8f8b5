"""Making room on a split's host by shifting containers to other hosts of theirs.

Until a pass ends its node-local grants are only intentions, so they can move. This finds an augmenting path
among them, which makes the grants of one pool a maximum matching of splits to hosts instead of a first fit.
A grant that has rules, or that a rule counts, stays where it is.
"""

from collections import deque

from yarnkube.core.applications import Container, Want
from yarnkube.core.locality import Choice, Wishes
from yarnkube.core.nodes import Node
from yarnkube.core.pools import Pool


class Matching:
    """The movable grants of one pool in one pass."""

    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._on: dict[Node, list[tuple[Container, Wishes]]] = {}
        self._dead_ends: set[Node] = set()  # No path leads from these to room, and within a pass none will.
        self._given_up: set[Wishes] = set()

    def add(self, container: Container, wishes: Wishes) -> None:
        if len(container.want.nodes) > 1:
            self._on.setdefault(container.node, []).append((container, wishes))

    def make_room(self, wishes: Wishes) -> Choice | None:
        if not self._on or wishes in self._given_up:
            return None
        for host, want in wishes.wanted_hosts(self._on):
            if host not in self._dead_ends and (choice := self._free(host, want)):
                return choice
        self._given_up.add(wishes)
        return None

    def _free(self, start: Node, want: Want) -> Choice | None:
        reached_by: dict[Node, tuple[Container, Wishes] | None] = {start: None}
        frontier = deque([start])
        while frontier:
            for mover in self._on.get(frontier.popleft(), ()):
                container, wishes = mover
                for host in container.want.nodes:
                    if host in reached_by or host in self._dead_ends or not wishes.allows(host):
                        continue
                    reached_by[host] = mover
                    if host in self._pool.roomy:
                        self._shift(host, reached_by)
                        return want, start
                    frontier.append(host)
        self._dead_ends.update(reached_by)
        return None

    def _shift(self, host: Node, reached_by: dict[Node, tuple[Container, Wishes] | None]) -> None:
        while mover := reached_by[host]:
            container, left = mover[0], mover[0].node
            self._on[left].remove(mover)
            self._on.setdefault(host, []).append(mover)
            del left.containers[container]
            left.occupy(container.size, -1)
            host.containers[container] = None
            host.occupy(container.size)
            container.node, host = host, left
