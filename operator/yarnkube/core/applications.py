"""Applications, what they wait for and what they hold.

An application has an Ask for each kind of container, which is YARN's scheduler key. An Ask has a Want for each
set of preferred places, and a Want counts its waiting containers by index.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum, IntEnum
from typing import TYPE_CHECKING, NamedTuple

from yarnkube.core.acl import Identity
from yarnkube.core.nodes import Node
from yarnkube.core.pools import Pool, Shape
from yarnkube.core.ranges import Ranges
from yarnkube.core.resources import Resources, Tally
from yarnkube.core.rules import Mount, Traits
from yarnkube.core.usage import Meter

if TYPE_CHECKING:
    from yarnkube.core.demand import Lane
    from yarnkube.core.locality import Wishes
    from yarnkube.core.queues import Queue, Share, User

Rank = tuple[float, ...]


class Locality(IntEnum):
    NODE_LOCAL = 0
    RACK_LOCAL = 1
    OFF_SWITCH = 2


@dataclass(frozen=True, slots=True)
class Blacklist:
    hosts: tuple[str, ...] = ()
    racks: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.hosts or self.racks)


@dataclass(slots=True, eq=False)
class Application:
    key: str
    name: str
    owner: Identity
    order: int  # Lower is older.
    queue: Queue
    priority: int = 0
    blacklist: Blacklist = field(default_factory=Blacklist)
    gang: int = 0  # This many containers, the master aside, must start together. Cleared once they have.
    asks: list[Ask] = field(default_factory=list)
    master: Ask | None = None
    used: Tally = field(default_factory=Tally)
    meter: Meter = field(default_factory=Meter)
    active: bool = False  # It has passed the limits on masters and on parallel applications.
    finished: bool = False
    master_charge: tuple[Share, Resources] | None = None
    rank: Rank = ()

    @property
    def user(self) -> User:
        return self.queue.user(self.owner.user)

    def containers(self) -> list[Container]:
        return [container for ask in self.asks for container in ask.live.values()]

    def reservations(self) -> list[Reservation]:
        return [reservation for ask in self.asks for reservation in ask.reservations]

    @property
    def is_losing_master(self) -> bool:
        return self.master is not None and any(container.stopping for container in self.master.live.values())

    @property
    def holds_room(self) -> bool:
        return any(ask.reservations for ask in self.asks)


@dataclass(slots=True, eq=False)
class Want:
    hosts: tuple[str, ...] = ()
    racks: tuple[str, ...] = ()
    indexes: Ranges = field(default_factory=Ranges)
    held: int = 0  # How many of them have a reservation.
    # The hosts and racks, resolved.
    nodes: tuple[Node, ...] = ()
    near: tuple[str, ...] = ()

    def locality(self, node: Node) -> Locality:
        if node in self.nodes:
            return Locality.NODE_LOCAL
        return Locality.RACK_LOCAL if node.rack in self.near else Locality.OFF_SWITCH


@dataclass(slots=True, eq=False)
class Ask:
    app: Application
    name: str
    label: str
    order: int
    relax_locality: bool = True
    shape: Shape | None = None  # Nothing is placed until it is known.
    paused: bool = False
    waiting: int = 0
    wants: dict[Want, None] = field(default_factory=dict)  # Those with waiting containers.
    live: dict[int, Container] = field(default_factory=dict)
    traits: dict[int, Traits] = field(default_factory=dict)  # Of waiting containers that have labels of their own.
    # A container whose shape is not its task's waits in an ask of its own, by index. Once granted it is its home's.
    variants: dict[int, Ask] = field(default_factory=dict)
    home: Ask | None = None
    # The rest is the scheduler's working state.
    pools: list[Pool] = field(default_factory=list)  # Its own partition's, then those that it may borrow.
    lanes: list[Lane] = field(default_factory=list)
    reservations: dict[Reservation, None] = field(default_factory=dict)
    wishes: Wishes | None = None
    rank: Rank = ()
    declined_in: int = 0  # The last pass in which it turned down the room that there was.
    delayed_since: tuple[float, float] | None = None  # The time, and the offers made until then.
    alarm_set: bool = False  # For the end of its delay.
    overtaken_since: float | None = None

    @property
    def is_master(self) -> bool:
        return self is self.app.master

    def traits_of(self, index: int) -> Traits | None:
        return self.traits.get(index) or (
            self.shape.traits.numbered(index) if self.shape and self.shape.traits else None
        )


@dataclass(slots=True, eq=False)
class Container:
    ask: Ask
    want: Want
    index: int
    node: Node
    size: Resources
    locality: Locality
    serial: int  # Higher is newer.
    share: Share
    borrowed: bool = False
    granted_at: float | None = None  # Unknown for one that was adopted.
    stopping: bool = False
    doomed_for: Reservation | None = None
    traits: Traits | None = None  # Until its pod is seen, only if it has rules.

    @property
    def mounts(self) -> tuple[Mount, ...]:
        return self.traits.marks.mounts if self.traits and self.traits.marks else ()

    @property
    def is_charged(self) -> bool:
        return self in self.node.containers

    @property
    def is_running(self) -> bool:
        return self.is_charged and not self.stopping

    def __repr__(self) -> str:
        return f"{self.ask.app.name}/{self.ask.name}/{self.index} on {self.node}"


@dataclass(slots=True, eq=False)
class Reservation:
    """Room held on a node, and under the queue's maximum, for one waiting container."""

    ask: Ask
    want: Want
    node: Node
    size: Resources
    share: Share
    preempts: bool = False
    victims: list[Container] = field(default_factory=list)
    confirmed: bool = False  # The grace period is over, and its victims have been told to stop.

    @property
    def is_kept(self) -> bool:
        return self in self.ask.reservations


class Action(Enum):
    START = "start"
    STOP = "stop"
    WARN = "warn"  # It will be preempted.
    SPARE = "spare"  # It will not be, after all.
    PREEMPT = "preempt"


class Decision(NamedTuple):
    action: Action
    container: Container
    reason: str = ""
