"""Whether a node can give a pod its volumes. The choice for a claim that waits for its first consumer is made here."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Protocol, TypeVar

from yarnkube.core.catalogues import Catalogue
from yarnkube.core.domains import Resident
from yarnkube.core.nodes import Node
from yarnkube.core.rules import Mount
from yarnkube.core.volumes import (
    EVERYWHERE,
    Attachment,
    Binding,
    Disk,
    Places,
    Space,
    StorageClass,
    Volume,
    VolumeClaim,
    includes,
)

K = TypeVar("K")
V = TypeVar("V")


class Audience(Protocol):
    """Is told which verdicts may have changed."""

    def doubt_claim(self, claim: str) -> None: ...
    def doubt_node(self, name: str) -> None: ...
    def doubt_places(self, places: Places) -> None: ...


class _Unsuited(Exception):
    """What is wrong with a node."""


class Storage:
    """Each `set_` method takes None for an object that has gone."""

    def __init__(self, audience: Audience) -> None:
        self.claims: dict[str, VolumeClaim] = {}
        self.volumes: dict[str, Volume] = {}
        self.bindings: dict[str, Binding] = {}  # By claim, until it is bound or has no user.
        self._audience = audience
        self._classes: dict[str, StorageClass] = {}
        self._measured: set[str] = set()  # The drivers that publish their space.
        self._spaces: dict[str, Space] = {}
        self._space_index: Catalogue[Space] = Catalogue()
        self._limits: dict[str, Mapping[str, int]] = {}
        self._attachments: dict[str, Attachment] = {}
        self._free: Catalogue[str] = Catalogue()
        self._attached: dict[str, Counter[Attachment]] = {}  # By node.
        self._mounted: dict[str, Counter[str]] = {}  # Claims, by node.
        self._users: dict[str, Counter[str]] = {}  # Nodes, by claim.
        self._promised: dict[str, Counter[str]] = {}  # Volumes, by the claim that they name.
        self._named_by: dict[str, Counter[str]] = {}  # Claims, by the volume that they name.
        self._chosen: set[str] = set()  # The volumes of `bindings`.
        self._residents: dict[Resident, tuple[str, tuple[Mount, ...]]] = {}

    # What the cluster has.

    def set_claim(self, name: str, claim: VolumeClaim | None) -> None:
        before = _replace(self.claims, name, claim)
        if before == claim:
            return
        for sign, each in ((-1, before), (1, claim)):
            if each and each.volume:
                _count(self._named_by, each.volume, name, sign)
        if not claim or claim.bound or (before and before.uid != claim.uid):
            self.unbind(name)
        self._doubt_users(name)

    def set_volume(self, name: str, volume: Volume | None) -> None:
        before = _replace(self.volumes, name, volume)
        if before == volume:
            return
        self._free.discard(name)
        if volume and volume.available and not volume.claim:
            self._free.add(name, volume.places)
        for sign, each in ((-1, before), (1, volume)):
            if each and each.claim:
                _count(self._promised, each.claim, name, sign)
                self._audience.doubt_claim(each.claim)
            if each and not (each.claim and volume):  # It is free to take, or has gone and is attached no more.
                self._audience.doubt_places(each.places)
        for claim in self._named_by.get(name, ()):
            self._doubt_users(claim)

    def set_class(self, name: str, storage_class: StorageClass | None) -> None:
        if _replace(self._classes, name, storage_class) != storage_class:
            self._audience.doubt_places(EVERYWHERE)

    def set_driver(self, name: str, publishes_space: bool | None) -> None:
        (self._measured.add if publishes_space else self._measured.discard)(name)
        self._audience.doubt_places(EVERYWHERE)

    def set_space(self, name: str, space: Space | None) -> None:
        if before := _replace(self._spaces, name, space):
            self._space_index.discard(before)
            self._audience.doubt_places(before.places)
        if space:
            self._space_index.add(space, space.places)
            self._audience.doubt_places(space.places)

    def set_limits(self, node: str, limits: Mapping[str, int] | None) -> None:
        """How many disks each driver can attach to the node."""
        _replace(self._limits, node, limits)
        self._audience.doubt_node(node)

    def set_attachment(self, name: str, attachment: Attachment | None) -> None:
        for sign, each in ((-1, _replace(self._attachments, name, attachment)), (1, attachment)):
            if each:
                _count(self._attached, each.node, each, sign)
                self._audience.doubt_node(each.node)

    # Who uses it.

    def enter(self, resident: Resident, node: str, mounts: tuple[Mount, ...]) -> None:
        self._residents[resident] = node, mounts
        self._use(node, mounts, 1)

    def leave(self, resident: Resident) -> None:
        if resident in self._residents:
            self._use(*self._residents.pop(resident), -1)

    def bind(self, mounts: tuple[Mount, ...], node: Node) -> None:
        """Choose for the claims that waited for this consumer. Others see the choice at once."""
        try:
            choices = {} if self._flaw(mounts) else self._choose(mounts, node)
        except _Unsuited:
            return
        for claim, volume in choices.items():
            if claim not in self.bindings:
                self.bindings[claim] = Binding(node.name, volume)
                self._chosen.add(volume)
                self._doubt_choice(claim, volume)

    def unbind(self, claim: str) -> None:
        if binding := self.bindings.pop(claim, None):
            self._chosen.discard(binding.volume)
            self._doubt_choice(claim, binding.volume)

    # The verdicts.

    def obstacle(self, mounts: tuple[Mount, ...]) -> str:
        """Why no node will do, or nothing."""
        taken = (name for name in _names(mounts) if name in self._users and self.claims[name].exclusive)
        return self._flaw(mounts) or next((f"the claim {name} is ReadWriteOncePod, and in use" for name in taken), "")

    def objection(self, mounts: tuple[Mount, ...], node: Node) -> str:
        """For mounts with no obstacle."""
        try:
            self._choose(mounts, node)
        except _Unsuited as unsuited:
            return str(unsuited)
        return self._over_limit(mounts, node.name) if self._limits.get(node.name) else ""

    def problem(self, mounts: tuple[Mount, ...], node: Node) -> str:
        """Why a container that has been granted the node cannot go there after all, or nothing."""
        for mount in mounts:
            claim = self.claims.get(mount.claim)
            if not claim or claim.trouble:
                return self._flaw((mount,))
            if (volume := self.volumes.get(claim.volume)) and not volume.reaches(node.info.labels):
                return f"node {node} is out of reach of the volume of the claim {claim.name}"
        return ""

    def unbound(self, mounts: tuple[Mount, ...]) -> list[VolumeClaim]:
        claims = filter(None, map(self.claims.get, _names(mounts)))
        return [claim for claim in claims if not (claim.bound and claim.volume in self.volumes)]

    def _flaw(self, mounts: tuple[Mount, ...]) -> str:
        for mount in mounts:
            if (claim := self.claims.get(mount.claim)) is None:
                return f"the claim {mount.claim} does not exist"
            storage_class = self._classes.get(claim.storage_class)
            if claim.trouble:
                return f"the claim {claim.name} {claim.trouble}"
            if mount.owner and mount.owner != claim.owner:
                return f"the claim {claim.name} was not made for its pod; delete it, or rename the volume"
            if claim.bound and claim.volume not in self.volumes:
                return f"the claim {claim.name} is bound to the volume {claim.volume}, which does not exist"
            if not claim.bound and (claim.volume or not (storage_class and storage_class.waits)):
                return f"the claim {claim.name} is not bound to a volume yet"
        return ""

    def _choose(self, mounts: tuple[Mount, ...], node: Node) -> dict[str, str]:
        """For each claim that is not bound, the smallest first: a volume's name, or none if one is to be made."""
        labels = node.info.labels
        choices: dict[str, str] = {}
        for claim in sorted((self.claims[name] for name in _names(mounts)), key=lambda claim: claim.size):
            binding = self.bindings.get(claim.name)
            selected = claim.selected_node or (binding.node if binding and not binding.volume else "")
            if claim.bound:
                if not self.volumes[claim.volume].reaches(labels):
                    raise _Unsuited(f"out of reach of the volume of the claim {claim.name}")
            elif selected and selected != node.name:
                raise _Unsuited(f"other than {selected}, for which the claim {claim.name} is being provisioned")
            else:
                choices[claim.name] = "" if selected else self._match(claim, labels, choices.values())
                if not choices[claim.name]:
                    self._check_provision(claim, labels)
        return choices

    def _match(self, claim: VolumeClaim, labels: Mapping[str, str], excluded: Iterable[str]) -> str:
        if own := next(self._volumes_of(claim), None):
            if not includes(own.places, labels):
                raise _Unsuited(f"out of reach of the volume of the claim {claim.name}")
            return own.name
        free = (self.volumes[name] for name in self._free.candidates(labels) if name not in self._chosen)
        suitable = (
            (volume.size, volume.name)
            for volume in free
            if volume.suits(claim) and includes(volume.places, labels) and volume.name not in excluded
        )
        return min(suitable, default=(0, ""))[1]

    def _volumes_of(self, claim: VolumeClaim) -> Iterator[Volume]:
        """Those that are set aside for it."""
        for name in self._promised.get(claim.name, ()):
            if (volume := self.volumes[name]).is_promised_to(claim) and volume.could_hold(claim):
                yield volume
        if (binding := self.bindings.get(claim.name)) and binding.volume in self.volumes:
            yield self.volumes[binding.volume]

    def _check_provision(self, claim: VolumeClaim, labels: Mapping[str, str]) -> None:
        storage_class = self._classes[claim.storage_class]
        if not storage_class.provisioner:
            raise _Unsuited(f"with no free volume for the claim {claim.name}")
        if not includes(storage_class.places, labels):
            raise _Unsuited(f"outside the allowedTopologies of the StorageClass {storage_class.name}")
        if storage_class.provisioner in self._measured and not any(
            space.storage_class == storage_class.name and space.largest >= claim.size and includes(space.places, labels)
            for space in self._space_index.candidates(labels)
        ):
            raise _Unsuited(f"with too little storage left for the claim {claim.name}")

    def _over_limit(self, mounts: tuple[Mount, ...], node: str) -> str:
        """As in kube-scheduler, a disk of the pod's that is attached but not in use counts twice."""
        mounted = self._disks(self._mounted.get(node, ()))
        new = self._disks(_names(mounts)) - mounted
        attached = filter(None, map(self._disk_attached, self._attached.get(node, ())))
        counts = Counter(disk.driver for disk in (*new, *mounted.union(attached)))
        limits = self._limits[node]
        full = sorted(
            disk.driver for disk in new if disk.driver in limits and counts[disk.driver] > limits[disk.driver]
        )
        return f"at their limit of volumes of {full[0]}" if full else ""

    def _disks(self, claims: Iterable[str]) -> set[Disk]:
        return {disk for name in claims if name in self.claims and (disk := self._disk_of(self.claims[name]))}

    def _disk_of(self, claim: VolumeClaim) -> Disk | None:
        """One that is yet to be made counts already."""
        binding = self.bindings.get(claim.name)
        if volume := self.volumes.get(claim.volume or (binding.volume if binding else "")):
            return volume.disk
        storage_class = self._classes.get(claim.storage_class)
        return Disk(storage_class.provisioner, claim.name) if storage_class else None

    def _disk_attached(self, attachment: Attachment) -> Disk | None:
        if not attachment.volume:
            return Disk(attachment.driver, attachment.name)
        return volume.disk if (volume := self.volumes.get(attachment.volume)) else None

    def _use(self, node: str, mounts: tuple[Mount, ...], sign: int) -> None:
        for name in _names(mounts):
            _count(self._users, name, node, sign)
            _count(self._mounted, node, name, sign)
            if name not in self._users:
                self.unbind(name)
            if name in self.claims and self.claims[name].exclusive:
                self._audience.doubt_claim(name)

    def _doubt_users(self, claim: str) -> None:
        self._audience.doubt_claim(claim)
        for node in self._users.get(claim, ()):
            self._audience.doubt_node(node)

    def _doubt_choice(self, claim: str, volume: str) -> None:
        self._audience.doubt_claim(claim)
        if volume in self.volumes:
            self._audience.doubt_places(self.volumes[volume].places)


def _names(mounts: tuple[Mount, ...]) -> Iterable[str]:
    return dict.fromkeys(mount.claim for mount in mounts)


def _replace(table: dict[K, V], key: K, value: V | None) -> V | None:
    before = table.pop(key, None)
    if value is not None:
        table[key] = value
    return before


def _count(table: dict[str, Counter[V]], key: str, item: V, sign: int) -> None:
    counter = table.setdefault(key, Counter())
    counter[item] += sign
    if not counter[item]:
        del counter[item]
    if not counter:
        del table[key]
