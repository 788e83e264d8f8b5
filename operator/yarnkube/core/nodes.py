"""Nodes, and the names that lead to them."""

from __future__ import annotations

from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from typing import TYPE_CHECKING

from yarnkube.core.resources import NOTHING, Resources, Tally
from yarnkube.core.selectors import NODE_NAME, Taint

if TYPE_CHECKING:
    from yarnkube.core.applications import Ask, Container
    from yarnkube.core.partitions import Partition

DEFAULT_RACK = "default-rack"
REMEMBERED_EDITS = 256


def rack_name(text: str) -> str:
    """HDFS spells a rack `/dc1/rack2`. A label's value cannot hold slashes, so there it is `dc1.rack2`."""
    return text.strip().strip("/").replace("/", ".")


@dataclass(frozen=True, slots=True)
class NodeInfo:
    name: str
    capacity: Resources = NOTHING
    max_containers: int = 110
    rack: str = DEFAULT_RACK
    aliases: tuple[str, ...] = ()
    own_label: str | None = None
    labels: Mapping[str, str] = field(default_factory=dict)
    taints: tuple[Taint, ...] = ()
    closed: str = ""  # Why it takes no containers, such as "cordoned".
    paused: str = ""  # The same, but it keeps its part in the queues' shares.
    counted: bool = True  # If not, it adds no capacity, but takes containers that tolerate its taints.


class Node:
    __slots__ = (
        "attributes",
        "containers",
        "described",
        "free",
        "held",
        "info",
        "name",
        "outside",
        "outside_count",
        "partition",
        "present",
        "rack",
        "slots",
        "wanted_by",
    )

    def __init__(self, name: str, partition: Partition) -> None:
        self.name = name
        self.partition = partition
        self.present = False  # Pods can be seen before their node is, and after it has gone.
        self.described = 0  # The partition's tick at which `info` last changed.
        self.outside = NOTHING  # What other schedulers' pods take.
        self.outside_count = 0
        self.containers: dict[Container, None] = {}
        self.wanted_by: set[Ask] = set()  # Those with a container that waits for this host.
        self.held = Tally()
        self.free = Tally()  # The capacity, less what is outside, in containers or held.
        self.slots = 0
        self.info = NodeInfo(name, max_containers=0)
        self.describe(self.info)

    def describe(self, info: NodeInfo) -> None:
        self.free.add(info.capacity - self.info.capacity)
        self.slots += info.max_containers - self.info.max_containers
        self.info = info
        self.rack = info.rack
        self.attributes = {**info.labels, NODE_NAME: info.name}

    def set_outside(self, taken: Resources, count: int) -> None:
        self.free.add(self.outside - taken)
        self.slots += self.outside_count - count
        self.outside, self.outside_count = taken, count

    def occupy(self, size: Resources, sign: int = 1) -> None:
        self.free.add(size, -sign)
        self.slots -= sign
        self.partition.touch(self)

    def has_room(self, size: Resources) -> bool:
        return self.slots > 0 and size.within(self.free)

    @property
    def usable(self) -> Resources:
        """What containers can have of it."""
        return (self.info.capacity - self.outside).combine(NOTHING, max)

    @property
    def contribution(self) -> Resources:
        return self.usable if self.info.counted and not self.info.closed else NOTHING

    def __repr__(self) -> str:
        return self.name


class Directory:
    """Finds a node by its name, an address or an alias; failing that, by the part before the first dot."""

    def __init__(self) -> None:
        self.version = 0
        self._edits: deque[set[str]] = deque(maxlen=REMEMBERED_EDITS)
        self._exact: dict[str, list[Node]] = {}
        self._short: dict[str, list[Node]] = {}

    def add(self, node: Node) -> None:
        self._note(node)
        for index, key in self._entries(node):
            index.setdefault(key, []).append(node)

    def remove(self, node: Node) -> None:
        self._note(node)
        for index, key in self._entries(node):
            index[key].remove(node)
            if not index[key]:
                del index[key]

    def find(self, host: str) -> Node | None:
        """A name that fits several nodes finds none, unless it is one's own."""
        name = _host_name(host)
        found = self._exact.get(name) or self._short.get(name) or self._exact.get(_short_name(name)) or []
        return found[0] if len(found) == 1 else next((node for node in found if node.name == name), None)

    def stems_edited_since(self, version: int) -> set[str] | None:
        """Only a host with one of these stems can lead to a node that has changed. None if that is too long ago."""
        behind = self.version - version
        return set().union(*islice(reversed(self._edits), behind)) if behind <= len(self._edits) else None

    def _note(self, node: Node) -> None:
        self.version += 1
        self._edits.append(set(map(stem, (node.name, *node.info.aliases))))

    def _entries(self, node: Node) -> list[tuple[dict[str, list[Node]], str]]:
        names = {_host_name(name) for name in (node.name, *node.info.aliases)}
        return [(self._exact, name) for name in names] + [
            (self._short, short) for short in set(map(_short_name, names))
        ]


@lru_cache(maxsize=1 << 15)
def stem(host: str) -> str:
    """What all spellings of a host's name have in common."""
    return _short_name(_host_name(host))


@lru_cache(maxsize=1 << 15)
def _host_name(text: str) -> str:
    """Case, a port and a final dot make no difference."""
    name = text.strip().lower()
    return (name.partition(":")[0] if name.count(":") == 1 else name).rstrip(".")


def _short_name(name: str) -> str:
    first, _, domain = name.partition(".")
    return name if domain[-1:].isdigit() else first  # An address has no short form.
