"""Persistent volumes, the claims to them and the classes that make them, as far as they bear on placement."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from yarnkube.core.selectors import Selector, selects

Places = tuple[Selector, ...]  # A node must match one of them.

EVERYWHERE: Places = ((),)


def includes(places: Places, labels: Mapping[str, str]) -> bool:
    return any(selects(selector, labels) for selector in places)


@dataclass(frozen=True, slots=True)
class Disk:
    """What a volume is to the driver that attaches it to nodes."""

    driver: str
    handle: str


@dataclass(frozen=True, slots=True)
class VolumeClaim:
    name: str  # namespace/name
    uid: str = ""
    storage_class: str = ""
    size: int = 0
    access: frozenset[str] = frozenset()
    kind: tuple[str, ...] = ()  # A volume must have the same.
    selector: Selector = ()
    exclusive: bool = False  # To one pod.
    owner: str = ""
    volume: str = ""
    bound: bool = False
    selected_node: str = ""
    trouble: str = ""  # Why no pod can use it.
    version: str = field(default="", compare=False)


@dataclass(frozen=True, slots=True)
class Volume:
    name: str
    storage_class: str = ""
    size: int = 0
    access: frozenset[str] = frozenset()
    kind: tuple[str, ...] = ()
    labels: Mapping[str, str] = field(default_factory=dict)
    places: Places = EVERYWHERE
    zones: Places = EVERYWHERE  # By its labels. These count only once it is bound.
    disk: Disk | None = None
    claim: str = ""
    claim_uid: str = ""
    available: bool = True
    deleting: bool = False
    version: str = field(default="", compare=False)

    def reaches(self, labels: Mapping[str, str]) -> bool:
        return includes(self.places, labels) and includes(self.zones, labels)

    def is_promised_to(self, claim: VolumeClaim) -> bool:
        return self.claim == claim.name and self.claim_uid in ("", claim.uid)

    def could_hold(self, claim: VolumeClaim) -> bool:
        same = (self.storage_class, self.kind) == (claim.storage_class, claim.kind)
        return same and self.size >= claim.size and not self.deleting

    def suits(self, claim: VolumeClaim) -> bool:
        return self.could_hold(claim) and claim.access <= self.access and selects(claim.selector, self.labels)


@dataclass(frozen=True, slots=True)
class StorageClass:
    name: str
    provisioner: str = ""  # With none, its volumes are made by hand.
    waits: bool = True  # For a claim's first consumer.
    places: Places = EVERYWHERE


@dataclass(frozen=True, slots=True)
class Space:
    """The largest volume of a class that its driver could make for some nodes."""

    name: str
    storage_class: str
    largest: int
    places: Places


@dataclass(frozen=True, slots=True)
class Attachment:
    name: str
    node: str
    driver: str
    volume: str = ""  # None for a disk that a pod names itself.


@dataclass(slots=True)
class Binding:
    """What a grant has chosen for a claim that waited for it: a volume, or else to have one made for the node."""

    node: str
    volume: str = ""
    written_over: str | None = None  # The version of the volume, or of the claim, that was last edited to say so.
