"""Where preemption makes room for a container. The gentlest way that works anywhere is taken.

Within a round, room to be had only shrinks. So each search goes on where the last for the same shape left off, and
a node that could not be cleared is not tried again. A shape with rules starts afresh, since a claim can open a node.
"""

from collections import deque
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial
from itertools import chain

from yarnkube.core.applications import Ask, Container, Want
from yarnkube.core.books import Books
from yarnkube.core.locality import Wishes
from yarnkube.core.nodes import Node
from yarnkube.core.partitions import Partition
from yarnkube.core.pools import Pool
from yarnkube.core.victims import Claim, Holdings, Reach, Victims

FEW = 0.25  # Up to this part of a partition's nodes, it pays to index their containers apart.


@dataclass(frozen=True, slots=True)
class Clearing:
    want: Want
    node: Node
    victims: list[Container]


@dataclass(slots=True)
class _Trail:
    """How far a search for victims has come."""

    candidates: Iterator[Container]
    open_nodes: set[Node]
    current: Container | None = None


@dataclass(slots=True)
class _Spare:
    """The nodes that may have room to spare once their victims have gone."""

    nodes: deque[Node] = field(default_factory=deque)
    seen: int = 0


@cache
def steps(starved: bool, inside: bool) -> list[Reach]:
    """Borrowers, then other queues' tasks, their masters, and the leaf's own tasks; then the same past the budgets."""
    reaches = [Reach()]
    reaches += [Reach(queues=True), Reach(queues=True, masters=True)] if starved else []
    reaches += [Reach(queues=starved, own_leaf=True)] if inside else []
    return [*reaches, *(replace(reach, past_budgets=True) for reach in reaches)]


class Search:
    def __init__(self, books: Books, partition: Partition, victims: Victims) -> None:
        self._books = books
        self._partition = partition
        self._victims = victims
        self._most_room = cache(victims.most_room)
        self._clearable = cache(self._clearable_nodes)
        self._vacated = list(victims.vacated)
        self._trails: dict[Hashable, _Trail] = {}
        self._spares: dict[Hashable, _Spare] = {}

    def clear(self, ask: Ask, reaches: list[Reach], alone: bool) -> Clearing | None:
        """Find room for one container, and take its victims. `alone` keeps the search from going on for others."""
        victims, pool, wishes = self._victims, ask.pools[0], self._books.demand.wishes(ask)
        share = ask.app.queue.share(self._partition)
        pool.refresh()
        if pool.fit and (pool.fit.obstacle() or all(map(pool.objection, pool.eligible))):
            return None
        for reach in reaches:
            if reach.past_budgets and not victims.budgets_bind:
                break
            claim = Claim(ask, share, pool.size, reach)
            headroom = victims.make_headroom(claim, self._under_the_maximum(claim))
            if headroom is None:
                continue
            found = self._spare_room(claim, wishes, headroom, alone) or self._new_room(claim, wishes, alone)
            if found:
                needed = victims.without_needless(headroom + found.victims, partial(self._fits, claim, found.node))
                self._vacated += {victim.node: None for victim in needed}
                return replace(found, victims=needed)
            victims.spare(headroom)
        return None

    def _fits(self, claim: Claim, node: Node, _spared: Container) -> bool:
        return self._victims.has_room(node, claim.size) and self._victims.blocker(claim) is None

    @cached_property
    def _holdings(self) -> Holdings:
        return self._victims.holdings(self._partition.nodes)

    def _under_the_maximum(self, claim: Claim) -> Iterator[Container]:
        """The claim's candidates, of every kind that it reaches, whose end would give its queue headroom."""
        reach = claim.reach
        full = [above for above in claim.share.lineage if above.ceiling]
        below = {share: held for share, held in self._holdings.items() if full[-1] in share.lineage}
        kinds = [replace(reach, masters=False, own_leaf=False)] if reach.queues else []
        for kind in kinds + ([reach] if reach.masters or reach.own_leaf else []):
            yield from self._victims.candidates(replace(claim, reach=kind), below)

    def _spare_room(self, claim: Claim, wishes: Wishes, headroom: list[Container], alone: bool) -> Clearing | None:
        """Room that is coming anyway."""
        pool = claim.ask.pools[0]
        key = claim.ask if alone else pool
        if key not in self._spares or pool.fit:
            self._spares[key] = _Spare(deque(pool.roomy))
        spare = self._spares[key]
        spare.nodes += chain(self._vacated[spare.seen :], (victim.node for victim in headroom))
        spare.seen = len(self._vacated)
        while spare.nodes:
            node = spare.nodes[0]
            if node in pool.eligible and self._victims.has_room(node, claim.size) and (want := wishes.wanting(node)):
                return Clearing(want, node, [])
            spare.nodes.popleft()
        return None

    def _new_room(self, claim: Claim, wishes: Wishes, alone: bool) -> Clearing | None:
        """On the node of the first candidate that can be cleared."""
        # Siblings may take the same containers from other queues.
        key = claim.reach, claim.ask.pools[0], claim.ask if alone or claim.reach.own_leaf else claim.share.parent
        if key not in self._trails or claim.ask.pools[0].fit:
            self._trails[key] = self._trail(claim, wishes)
        trail, victims = self._trails[key], self._victims
        while trail.open_nodes and (container := trail.current or next(trail.candidates, None)):
            node, trail.current = container.node, None
            if node not in trail.open_nodes:
                continue
            want = wishes.wanting(node)
            if want and (chosen := victims.make_room(claim, node, victims.on(node, claim))) is not None:
                trail.current = None if container in chosen else container
                return Clearing(want, node, chosen)
            trail.open_nodes.remove(node)
        return None

    def _trail(self, claim: Claim, wishes: Wishes) -> _Trail:
        pool = claim.ask.pools[0]
        nodes = list(pool.eligible) if claim.reach.own_leaf else self._clearable(pool)
        if not claim.ask.relax_locality and not wishes.goes_anywhere:
            nodes = [node for node in nodes if node in wishes.on_host or node.rack in wishes.on_rack]
        few = len(nodes) <= FEW * len(self._partition.nodes)
        holdings = self._victims.holdings(nodes) if few else self._holdings
        return _Trail(self._victims.candidates(claim, holdings), set(nodes))

    def _clearable_nodes(self, pool: Pool) -> list[Node]:
        return [node for node in pool.eligible if pool.size.within(self._most_room(node))]
