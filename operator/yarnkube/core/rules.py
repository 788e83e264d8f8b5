"""What a container asks of the pods around it, and what it is to them. These are YARN's placement constraints."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from yarnkube.core.selectors import Selector

ANY_ADDRESS = "0.0.0.0"


@dataclass(frozen=True, slots=True)
class Group:
    """The pods with certain labels, in the namespaces that are named or selected."""

    selector: Selector
    namespaces: frozenset[str] = frozenset()
    namespace_selector: Selector | None = None


@dataclass(frozen=True, slots=True)
class Term:
    """A group's pods in one domain: on the nodes that have the same value of the label `key`."""

    group: Group
    key: str


@dataclass(frozen=True, slots=True)
class Spread:
    term: Term
    max_skew: int = 1
    counts_itself: bool = True
    min_domains: int = 1
    honours_affinity: bool = True
    honours_taints: bool = False


@dataclass(frozen=True, slots=True)
class Port:
    number: int
    protocol: str = "TCP"
    address: str = ANY_ADDRESS

    def clashes(self, other: "Port") -> bool:
        return (self.number, self.protocol) == (other.number, other.protocol) and (
            self.address == other.address or ANY_ADDRESS in (self.address, other.address)
        )


@dataclass(frozen=True, slots=True)
class Mount:
    claim: str  # namespace/name
    owner: str = ""  # The pod that an ephemeral volume's claim must belong to.


@dataclass(frozen=True, slots=True)
class Marks:
    """What a pod, once placed, denies to others."""

    ports: tuple[Port, ...] = ()
    mounts: tuple[Mount, ...] = ()
    apart: tuple[Term, ...] = ()


@dataclass(slots=True)
class Traits:
    namespace: str
    labels: Mapping[str, str]
    marks: Marks | None = None
    leaving: bool = False
    index_label: str = ""  # Of a template: the label that holds each container's index.

    def numbered(self, index: int) -> "Traits":
        if not self.index_label:
            return self
        return Traits(self.namespace, {**self.labels, self.index_label: str(index)}, self.marks)


@dataclass(frozen=True, slots=True)
class Rules:
    marks: Marks = field(default_factory=Marks)
    near: tuple[Term, ...] = ()
    founds: bool = False  # It matches all of `near` itself, so it may be the first of that group.
    spreads: tuple[Spread, ...] = ()
    leanings: tuple[tuple[int, Term], ...] = ()  # Preferences, each with the score for one pod of the term.
    # The scheduler fills in the rest.
    shunned_by: frozenset[Term] = frozenset()  # Other pods' `apart` that it matches.
    partitions: frozenset[str] = frozenset()  # Those that it spreads over.
