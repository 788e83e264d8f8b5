"""A task: numbered containers of one shape, and how far each has come."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from yarnkube.core.applications import Ask, Locality, Want
from yarnkube.core.ranges import Ranges

MASTER = "master"


@dataclass(frozen=True, slots=True)
class Split:
    hosts: tuple[str, ...] = ()
    racks: tuple[str, ...] = ()
    input: str = ""


@dataclass(frozen=True, slots=True)
class TaskPlan:
    name: str
    count: int = 1
    place: Split = field(default_factory=Split)  # Of each container that has no split.
    label: str | None = None
    relax_locality: bool = True
    after: tuple[str, ...] = ()
    max_attempts: int = 4


@dataclass(frozen=True, slots=True)
class Attempt:
    """The number of an index's present or next container, from 0, and how many of the earlier ones failed."""

    number: int = 0
    failures: int = 0


FIRST_ATTEMPT = Attempt()


@dataclass(slots=True)
class Progress:
    """All that must be stored to go on after a restart."""

    succeeded: Ranges = field(default_factory=Ranges)
    attempts: dict[int, Attempt] = field(default_factory=dict)  # Of unfinished indexes that have ended before.
    locality: list[int] = field(default_factory=lambda: [0] * len(Locality))  # Of the succeeded.


@dataclass(slots=True, eq=False)
class Task:
    plan: TaskPlan
    ask: Ask
    progress: Progress
    count: int
    splits: Sequence[Split] = ()
    released: bool = False  # What it comes after has ended, so its containers are asked for.
    obstacle: str = ""  # Why the cluster will not have its containers.
    setbacks: int = 0
    staged: bool = False  # Its containers exist before they are placed.
    unstaged: Ranges = field(default_factory=Ranges)  # Those that are wanted, for whoever stages them to take.
    _wants: dict[Split, Want] = field(default_factory=dict)

    def split(self, index: int) -> Split:
        return self.splits[index] if index < len(self.splits) else self.plan.place

    def want(self, index: int) -> Want:
        """Containers that prefer the same places share one."""
        split = self.split(index)
        place = Split(split.hosts, split.racks) if split.hosts or split.racks else self.plan.place
        if place not in self._wants:
            self._wants[place] = Want(place.hosts, place.racks)
        return self._wants[place]

    def attempt(self, index: int) -> Attempt:
        return self.progress.attempts.get(index, FIRST_ATTEMPT)

    @property
    def waiting(self) -> int:
        return sum(ask.waiting for ask in self.asks)

    @property
    def asks(self) -> list[Ask]:
        return [self.ask, *self.ask.variants.values()]

    @property
    def is_complete(self) -> bool:
        succeeded = self.progress.succeeded
        return len(succeeded) >= self.count and next(succeeded.gaps(self.count), None) is None

    @property
    def unfinished(self) -> int:
        return sum(stop - start for start, stop in self.progress.succeeded.gaps(self.count))

    def locality(self) -> list[int]:
        """How many of the containers that run or have succeeded are at each distance. It is final at the end."""
        counts = list(self.progress.locality)
        for container in () if self.ask.app.finished else self.ask.live.values():
            counts[container.locality] += 1
        return counts
