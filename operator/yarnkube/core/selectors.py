"""Which nodes a container accepts, by their labels and taints. These are YARN's node attributes."""

from collections.abc import Mapping
from dataclasses import dataclass

NODE_NAME = "metadata.name"  # No label: the one field of a node that a requirement can name.


@dataclass(frozen=True, slots=True)
class Requirement:
    key: str
    operator: str
    values: frozenset[str] = frozenset()

    def holds(self, value: str | None) -> bool:
        match self.operator:
            case "In":
                return value in self.values
            case "NotIn":
                return value not in self.values
            case "Exists":
                return value is not None
            case "DoesNotExist":
                return value is None
        try:
            (bound,) = self.values
            return int(value or "") > int(bound) if self.operator == "Gt" else int(value or "") < int(bound)
        except ValueError:
            return False


Selector = tuple[Requirement, ...]


def selects(selector: Selector, labels: Mapping[str, str]) -> bool:
    return all(requirement.holds(labels.get(requirement.key)) for requirement in selector)


@dataclass(frozen=True, slots=True)
class Taint:
    key: str
    value: str = ""
    effect: str = "NoSchedule"

    @property
    def is_hard(self) -> bool:
        return self.effect != "PreferNoSchedule"


@dataclass(frozen=True, slots=True)
class Toleration:
    """An empty key or effect matches any; so does a value of None."""

    key: str = ""
    value: str | None = None
    effect: str = ""

    def covers(self, taint: Taint) -> bool:
        return self.key in ("", taint.key) and self.value in (None, taint.value) and self.effect in ("", taint.effect)


@dataclass(frozen=True, slots=True)
class NodeFilter:
    selector: Selector = ()
    alternatives: tuple[Selector, ...] | None = None  # One of them must hold.
    preferences: tuple[tuple[int, Selector], ...] = ()
    tolerations: tuple[Toleration, ...] = ()

    def objection(self, labels: Mapping[str, str], taints: tuple[Taint, ...]) -> str:
        """What is wrong with a node, or nothing."""
        if not selects(self.selector, labels):
            return "not matched by the nodeSelector"
        if self.alternatives is not None and not any(selects(term, labels) for term in self.alternatives):
            return "not matched by the node affinity"
        return next((f"tainted with {taint.key}" for taint in taints if taint.is_hard and self._minds(taint)), "")

    def tolerates(self, taints: tuple[Taint, ...]) -> bool:
        return not any(taint.is_hard and self._minds(taint) for taint in taints)

    def score(self, labels: Mapping[str, str], taints: tuple[Taint, ...]) -> tuple[int, int]:
        """Higher is better: first the fewest soft taints, then the weight of the preferences that hold."""
        liked = sum(weight for weight, term in self.preferences if selects(term, labels))
        return -sum(map(self._minds, taints)), liked

    def _minds(self, taint: Taint) -> bool:
        return not any(toleration.covers(taint) for toleration in self.tolerations)
