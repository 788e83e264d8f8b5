"""Affinity, anti-affinity and spread: rules on how many pods of a group are in a node's domain.

A reservation counts as its container would, but may never be redeemed. So each rule must hold both with and without
the reservations, as kube-scheduler's must with and without nominated pods.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator

from yarnkube.core.nodes import Node
from yarnkube.core.rules import Spread

Resident = Hashable  # A container, a reservation, or the key of a pod outside the queues.


class Census:
    """Where the pods of one group are."""

    def __init__(self) -> None:
        self.members: dict[Resident, tuple[str, bool]] = {}  # With the node, and whether it is only reserved.
        self.readers: dict[Domains, None] = {}

    def add(self, resident: Resident, node: str, held: bool) -> None:
        self.members[resident] = node, held
        for reader in self.readers:
            reader.count(node, held, 1)

    def remove(self, resident: Resident) -> None:
        node, held = self.members.pop(resident)
        for reader in self.readers:
            reader.count(node, held, -1)


class Counts:
    def __init__(self, domains: Iterable[str] = ()) -> None:
        self.of = Counter(dict.fromkeys(domains, 0))
        self.total = 0
        self._levels = Counter(self.of.values())  # How many domains have each count.

    @property
    def lowest(self) -> int:
        return min(self._levels, default=0)

    def add(self, domain: str, sign: int) -> None:
        before = self.of[domain]
        self.of[domain] += sign
        self.total += sign
        self._levels[before + sign] += 1
        self._levels[before] -= 1
        if not self._levels[before]:
            del self._levels[before]


class Domains:
    """A census, counted by the values of one node label. By itself it refuses no node."""

    needs_members = False  # Whether the end of a member can close a node.

    def __init__(self, census: Census, key: str, stir: Callable[[], None], refusal: str = "") -> None:
        self.census = census
        self.key = key
        self._stir = stir
        self._refusal = refusal
        self._domain_of: dict[str, str] = {}
        self._nodes: dict[str, list[Node]] = {}
        self._placed, self._planned = Counts(), Counts()  # The second includes reservations.
        self._changed: set[str] = set()
        self._verdicts: dict[str, bool] = {}
        self._background: object = None
        census.readers[self] = None

    def survey(self, nodes: Iterable[Node]) -> None:
        """Count afresh, on these nodes."""
        self._domain_of, self._nodes, self._verdicts = {}, {}, {}
        for node in nodes:
            if (domain := node.info.labels.get(self.key)) is not None and self._includes(node):
                self._domain_of[node.name] = domain
                self._nodes.setdefault(domain, []).append(node)
        self._placed, self._planned = Counts(self._nodes), Counts(self._nodes)
        for name, held in self.census.members.values():
            self.count(name, held, 1)
        self._changed = set(self._nodes)

    def count(self, node: str, held: bool, sign: int) -> None:
        if (domain := self._domain_of.get(node)) is not None:
            self._planned.add(domain, sign)
            if not held:
                self._placed.add(domain, sign)
            self._changed.add(domain)
            if self._refusal:
                self._stir()

    def beside(self, node: Node) -> int:
        return self._planned.of[self._domain_of[node.name]] if node.name in self._domain_of else 0

    def objection(self, node: Node) -> str:
        if (domain := node.info.labels.get(self.key)) is None:
            return f"without the label {self.key}" if self.needs_members else ""
        return "" if self._allows(domain) else self._refusal

    def turned(self) -> Iterator[Node]:
        """The nodes for which the verdict has changed since the last call."""
        before, self._background = self._background, self._common_ground()
        changed, self._changed = self._changed, set()
        for domain in sorted(changed) if before == self._background else self._nodes:
            if (verdict := self._allows(domain)) != self._verdicts.get(domain):
                self._verdicts[domain] = verdict
                yield from self._nodes[domain]

    def _includes(self, node: Node) -> bool:
        return True

    def _allows(self, domain: str) -> bool:
        return True

    def _common_ground(self) -> object:
        """What the verdict on every domain depends on, beside the domain's own count."""
        return None


class Apart(Domains):
    def _allows(self, domain: str) -> bool:
        return not self._planned.of[domain]


class Near(Domains):
    """The first pod of a group that wants to be together may go anywhere."""

    needs_members = True

    def __init__(self, census: Census, key: str, stir: Callable[[], None], founds: bool, all_terms: list["Near"]):
        super().__init__(census, key, stir, f"with no pod that its podAffinity asks for in their {key}")
        self._founds = founds
        self._all_terms = all_terms

    @property
    def is_unfounded(self) -> bool:
        return self._founds and not any(term._planned.total for term in self._all_terms)

    def _allows(self, domain: str) -> bool:
        if self._placed.of[domain] or self.is_unfounded:
            return True
        return self._is_only_planned() and bool(self._planned.of[domain])

    def _is_only_planned(self) -> bool:
        return self._founds and not any(term._placed.total for term in self._all_terms)

    def _common_ground(self) -> object:
        return self.is_unfounded, self._is_only_planned()


class Even(Domains):
    """A domain's count may exceed the lowest by `max_skew`. With too few domains, the lowest is taken to be 0."""

    needs_members = True

    def __init__(self, census: Census, spread: Spread, stir: Callable[[], None], includes: Callable[[Node], bool]):
        key = spread.term.key
        super().__init__(census, key, stir, f"where it would exceed the maxSkew of {spread.max_skew} over {key}")
        self._spread = spread
        self._counts_node = includes

    def _includes(self, node: Node) -> bool:
        return self._counts_node(node)

    def _allows(self, domain: str) -> bool:
        most = self._spread.max_skew - self._spread.counts_itself
        placed, planned = self._common_ground()
        return self._placed.of[domain] - placed <= most and self._planned.of[domain] - planned <= most

    def _common_ground(self) -> tuple[int, int]:
        return (self._placed.lowest, self._planned.lowest) if len(self._nodes) >= self._spread.min_domains else (0, 0)
