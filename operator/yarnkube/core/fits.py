"""One shape's rules, held against the pods that are placed now.

A fit lives as long as its pool does. It keeps its counts up to date, and tells the pool which nodes to look at again.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING

from yarnkube.core.domains import Apart, Domains, Even, Near, Resident
from yarnkube.core.nodes import Node
from yarnkube.core.rules import Rules, Spread
from yarnkube.core.selectors import NodeFilter

if TYPE_CHECKING:
    from yarnkube.core.neighbourhood import Neighbourhood


class Fit:
    def __init__(self, neighbourhood: Neighbourhood, rules: Rules, node_filter: NodeFilter) -> None:
        self.mounts = rules.marks.mounts
        self._neighbourhood = neighbourhood
        self._rules = rules
        self._filter = node_filter
        self._surveyed = -1  # The version of the nodes.
        self._in_doubt = False  # Of every node.
        self._obstacle: str | None = None
        stir, census, holders = self._stir, neighbourhood.census, neighbourhood.holders
        self._near: list[Near] = []
        for term in rules.near:
            matching_all = census(tuple(each.group for each in rules.near))
            self._near.append(Near(matching_all, term.key, stir, rules.founds, self._near))
        self._hard: list[Domains] = [*self._near]
        for term in rules.marks.apart:
            refusal = f"with a pod that its podAntiAffinity avoids in their {term.key}"
            self._hard.append(Apart(census((term.group,)), term.key, stir, refusal))
        for term in sorted(rules.shunned_by, key=lambda term: term.key):
            refusal = f"with a pod whose podAntiAffinity avoids it in their {term.key}"
            self._hard.append(Apart(holders(term), term.key, stir, refusal))
        for spread in rules.spreads:
            staying = census((spread.term.group,), with_leaving=False)
            self._hard.append(Even(staying, spread, stir, partial(self._spreads_over, spread)))
        self._soft = [(score, Domains(census((term.group,)), term.key, stir)) for score, term in rules.leanings]
        # Others must know of its own terms before one of its containers is granted, which can be at any time.
        self._own = [Domains(holders(term), term.key, stir) for term in rules.marks.apart]

    @property
    def readings(self) -> list[Domains]:
        return [*self._hard, *(domains for _, domains in self._soft), *self._own]

    @property
    def has_leanings(self) -> bool:
        return bool(self._soft)

    def obstacle(self) -> str:
        """Why no node will do, or nothing."""
        if self._obstacle is None:
            self._obstacle = self._neighbourhood.storage.obstacle(self.mounts)
        return self._obstacle

    def objection(self, node: Node) -> str:
        """What is wrong with the node, in words that follow a number of nodes; or nothing."""
        self._survey()
        for port in self._rules.marks.ports:
            if any(map(port.clashes, self._neighbourhood.ports_on(node))):
                return f"with the host port {port.number}/{port.protocol} in use"
        for domains in self._hard:
            if objection := domains.objection(node):
                return objection
        return (self.obstacle() or self._neighbourhood.storage.objection(self.mounts, node)) if self.mounts else ""

    def score(self, node: Node) -> int:
        return sum(score * domains.beside(node) for score, domains in self._soft)

    def leans_on(self, resident: Resident) -> bool:
        """Whether its end could close a node."""
        return any(domains.needs_members and resident in domains.census.members for domains in self._hard)

    def foundations(self, nodes: Iterable[Node]) -> list[Node]:
        """If the next container decides where its whole group will be: one of the nodes for each choice."""
        self._survey()
        if not (self._near and self._near[0].is_unfounded):
            return []
        return list({tuple(node.info.labels.get(term.key) for term in self._near): node for node in nodes}.values())

    def doubt(self) -> None:
        self._in_doubt, self._obstacle = True, None
        self._stir()

    def doubtful(self, nodes: Iterable[Node]) -> Iterator[Node]:
        """Those whose verdict may have changed since the last call, although nothing on the node itself has."""
        self._survey()
        if self._in_doubt:
            self._in_doubt = False
            yield from nodes
        for domains in self._hard:
            yield from domains.turned()

    def close(self) -> None:
        self._neighbourhood.close(self)

    def _stir(self) -> None:
        self._neighbourhood.stirred.add(self)

    def _survey(self) -> None:
        topology = self._neighbourhood.topology
        if self._surveyed != topology.directory.version:
            self._surveyed = topology.directory.version
            for domains in (*self._hard, *(domains for _, domains in self._soft)):
                domains.survey(node for node in topology.nodes.values() if node.present)

    def _spreads_over(self, spread: Spread, node: Node) -> bool:
        """A node label confines a container as a nodeSelector does."""
        rules, labels = self._rules, node.info.labels
        selected = node.partition.name in rules.partitions and not self._filter.objection(node.attributes, ())
        return (
            all(each.term.key in labels for each in rules.spreads)
            and (selected or not spread.honours_affinity)
            and (self._filter.tolerates(node.info.taints) or not spread.honours_taints)
        )
