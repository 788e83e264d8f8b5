"""Amounts of resources: memory in MiB, CPU in thousandths of a vcore, anything else in its own unit."""

from collections.abc import Callable, Iterator, Mapping
from enum import Enum
from math import ceil, floor

MEMORY = "memory"
CPU = "cpu"
VCORE = 1000
FLOAT_ERROR = 1e-6  # Rounding must not lose, or add, a unit that only a float's error has moved.


class Resources:
    """A value. Memory and CPU have slots of their own because nearly every container asks for those alone."""

    __slots__ = ("cpu", "memory", "other")

    def __init__(self, memory: int = 0, cpu: int = 0, other: Mapping[str, int] | None = None) -> None:
        self.memory = memory
        self.cpu = cpu
        self.other = {name: amount for name, amount in other.items() if amount} if other else {}

    @staticmethod
    def of(amounts: Mapping[str, int]) -> "Resources":
        other = dict(amounts)
        return Resources(other.pop(MEMORY, 0), other.pop(CPU, 0), other)

    def __getitem__(self, name: str) -> int:
        return self.memory if name == MEMORY else self.cpu if name == CPU else self.other.get(name, 0)

    def items(self) -> Iterator[tuple[str, int]]:
        yield MEMORY, self.memory
        yield CPU, self.cpu
        yield from self.other.items()

    def map(self, change: Callable[[str, int], int]) -> "Resources":
        other = self.other and {name: change(name, amount) for name, amount in self.other.items()}
        return Resources(change(MEMORY, self.memory), change(CPU, self.cpu), other)

    def combine(self, another: "Resources", choose: Callable[[int, int], int]) -> "Resources":
        other = None
        if self.other or another.other:
            other = {name: choose(self[name], another[name]) for name in (*self.other, *another.other)}
        return Resources(choose(self.memory, another.memory), choose(self.cpu, another.cpu), other)

    def within(self, limit: "Resources") -> bool:
        return (
            self.memory <= limit.memory
            and self.cpu <= limit.cpu
            and (not self.other or all(amount <= limit.other.get(name, 0) for name, amount in self.other.items()))
        )

    def rounded_up(self, step: "Resources") -> "Resources":
        if step.memory <= 1 and step.cpu <= 1 and not step.other and type(self) is Resources:
            return self
        return self.map(lambda name, amount: amount + -amount % (step[name] or 1))

    def rounded_down(self, step: "Resources") -> "Resources":
        return self.map(lambda name, amount: amount - amount % (step[name] or 1))

    def part(self, numerator: float, denominator: float) -> "Resources":
        """Rounded up."""
        return self.map(lambda _, amount: ceil(amount * numerator / denominator))

    def in_steps(self, step: "Resources", change: Callable[[int], int]) -> "Resources":
        """Change each amount as a number of whole steps."""
        return self.map(lambda name, amount: change(amount // (step[name] or 1)) * (step[name] or 1))

    def __add__(self, another: "Resources") -> "Resources":
        return self.combine(another, int.__add__)

    def __sub__(self, another: "Resources") -> "Resources":
        return self.combine(another, int.__sub__)

    def __mul__(self, factor: float) -> "Resources":
        return self.map(lambda _, amount: floor(amount * factor + FLOAT_ERROR))

    def __bool__(self) -> bool:
        return bool(self.memory or self.cpu or self.other)

    def __eq__(self, another: object) -> bool:
        return (
            isinstance(another, Resources)
            and self.memory == another.memory
            and self.cpu == another.cpu
            and self.other == another.other
        )

    def __hash__(self) -> int:
        return hash((self.memory, self.cpu, frozenset(self.other.items())))

    def __repr__(self) -> str:
        return ", ".join(describe(name, amount) for name, amount in self.items())


class Tally(Resources):
    """A running sum, changed in place by its one owner."""

    __slots__ = ()

    def add(self, amount: Resources, sign: int = 1) -> None:
        self.memory += sign * amount.memory
        self.cpu += sign * amount.cpu
        if amount.other:
            for name, more in amount.other.items():
                if total := self.other.get(name, 0) + sign * more:
                    self.other[name] = total
                else:
                    del self.other[name]


NOTHING = Resources()


class Calculator(Enum):
    """Which resources count when shares are compared. Every resource must fit the node under both."""

    MEMORY = "memory"
    DOMINANT = "dominant"

    def ratio(self, part: Resources, whole: Resources) -> float:
        """The largest fraction of `whole` that `part` takes of a counted resource. What `whole` lacks is left out."""
        ratio = part.memory / whole.memory if whole.memory else 0.0
        if self is Calculator.DOMINANT:
            if whole.cpu:
                ratio = max(ratio, part.cpu / whole.cpu)
            for name, amount in part.other.items():
                if name in whole.other:
                    ratio = max(ratio, amount / whole.other[name])
        return ratio

    def fits(self, amount: Resources, limit: Resources) -> bool:
        return amount.memory <= limit.memory if self is Calculator.MEMORY else amount.within(limit)

    def weigh(self, amount: Resources, total: Resources) -> tuple[float, ...]:
        """A key that orders amounts: by memory, or by their shares of `total`, the largest first."""
        if self is Calculator.MEMORY:
            return (amount.memory,)
        return tuple(sorted((amount[name] / whole for name, whole in total.items() if whole), reverse=True))


def quantity(name: str, amount: int) -> str:
    """As Kubernetes spells it."""
    if name == MEMORY:
        return f"{amount}Mi" if amount % 1024 else f"{amount // 1024}Gi"
    if name == CPU:
        return f"{amount}m" if amount % VCORE else str(amount // VCORE)
    return str(amount)


def describe(name: str, amount: int) -> str:
    return f"{name} {quantity(name, amount)}"
