"""Kubernetes' storage objects, in the core's terms."""

from collections.abc import Callable, Iterator
from itertools import product
from typing import Any, Generic, TypeVar

from yarnkube.api import quantities
from yarnkube.api.templates import Object as Json
from yarnkube.cluster import pod_specs
from yarnkube.core.selectors import Requirement, Selector
from yarnkube.core.storage import Storage
from yarnkube.core.volumes import EVERYWHERE, Attachment, Disk, Places, Space, StorageClass, Volume, VolumeClaim

T = TypeVar("T")

STORAGE = "/apis/storage.k8s.io/v1"
SELECTED_NODE = "volume.kubernetes.io/selected-node"
BIND_COMPLETED = "pv.kubernetes.io/bind-completed"
OLD_CLASS = "volume.beta.kubernetes.io/storage-class"
NO_PROVISIONER = "kubernetes.io/no-provisioner"
# Each label of a volume, and the label that stands in for it on a node.
ZONE_LABELS = {
    f"{prefix}.kubernetes.io/{kind}": f"topology.kubernetes.io/{kind}"
    for prefix in ("topology", "failure-domain.beta")
    for kind in ("zone", "region")
}
# Built-in kinds of disk that a CSI driver now serves: the source, the field that names a disk, and the provisioner.
MIGRATED = {
    "ebs.csi.aws.com": ("awsElasticBlockStore", "volumeID", "kubernetes.io/aws-ebs"),
    "pd.csi.storage.gke.io": ("gcePersistentDisk", "pdName", "kubernetes.io/gce-pd"),
    "disk.csi.azure.com": ("azureDisk", "diskURI", "kubernetes.io/azure-disk"),
    "cinder.csi.openstack.org": ("cinder", "volumeID", "kubernetes.io/cinder"),
    "pxd.portworx.com": ("portworxVolume", "volumeID", "kubernetes.io/portworx-volume"),
}


class Feed(Generic[T]):
    """Hands one kind of object to the core, by name."""

    def __init__(self, read: Callable[[str, Json], T], tell: Callable[[str, T | None], None]) -> None:
        self._read = read
        self._tell = tell
        self._names: dict[str, str] = {}
        self._uids: dict[str, str] = {}

    def changed(self, found: Json) -> None:
        metadata = found["metadata"]
        name = f"{metadata['namespace']}/{metadata['name']}" if "namespace" in metadata else metadata["name"]
        self._names[metadata["uid"]], self._uids[name] = name, metadata["uid"]
        self._tell(name, self._read(name, found))

    def removed(self, uid: str) -> None:
        name = self._names.pop(uid)
        if self._uids.get(name) == uid:
            del self._uids[name]
            self._tell(name, None)


def feeds(storage: Storage) -> dict[str, Feed[Any]]:
    """By the path to watch."""
    return {
        "/api/v1/persistentvolumeclaims": Feed(_claim, storage.set_claim),
        "/api/v1/persistentvolumes": Feed(_volume, storage.set_volume),
        f"{STORAGE}/storageclasses": Feed(_class, storage.set_class),
        f"{STORAGE}/csidrivers": Feed(_publishes_space, storage.set_driver),
        f"{STORAGE}/csistoragecapacities": Feed(_space, storage.set_space),
        f"{STORAGE}/csinodes": Feed(_limits, storage.set_limits),
        f"{STORAGE}/volumeattachments": Feed(_attachment, storage.set_attachment),
    }


def _claim(name: str, claim: Json) -> VolumeClaim:
    metadata, spec = claim["metadata"], claim["spec"]
    annotations, access = metadata.get("annotations", {}), frozenset(spec.get("accessModes", ()))
    trouble = "has lost its volume" if claim.get("status", {}).get("phase") == "Lost" else ""
    return VolumeClaim(
        name,
        metadata["uid"],
        _class_of(claim),
        _bytes(spec.get("resources", {}).get("requests", {}).get("storage", 0)),
        access,
        _kind(spec),
        pod_specs.label_selector(spec.get("selector", {})),
        exclusive="ReadWriteOncePod" in access,
        owner=next((owner["uid"] for owner in metadata.get("ownerReferences", ()) if owner.get("controller")), ""),
        volume=spec.get("volumeName", ""),
        bound=bool(spec.get("volumeName")) and BIND_COMPLETED in annotations,
        selected_node=annotations.get(SELECTED_NODE, ""),
        trouble="is being deleted" if "deletionTimestamp" in metadata else trouble,
        version=metadata["resourceVersion"],
    )


def _volume(name: str, volume: Json) -> Volume:
    metadata, spec = volume["metadata"], volume["spec"]
    labels, claim = metadata.get("labels", {}), spec.get("claimRef", {})
    required = spec.get("nodeAffinity", {}).get("required")
    # Only a node's labels count here, and an empty term matches no node.
    terms = filter(None, required["nodeSelectorTerms"]) if required else [{}]
    return Volume(
        name,
        _class_of(volume),
        _bytes(spec.get("capacity", {}).get("storage", 0)),
        frozenset(spec.get("accessModes", ())),
        _kind(spec),
        labels,
        tuple(pod_specs.selector(term.get("matchExpressions", [])) for term in terms),
        _zones(labels),
        next(_disks(spec), None),
        f"{claim.get('namespace')}/{claim.get('name')}" if claim else "",
        claim.get("uid", ""),
        available=volume.get("status", {}).get("phase") == "Available",
        deleting="deletionTimestamp" in metadata,
        version=metadata["resourceVersion"],
    )


def _zones(labels: dict[str, str]) -> Places:
    """A node that has none of the labels is taken to be in every zone."""

    def ways(key: str) -> list[Selector]:
        values = frozenset(map(str.strip, labels[key].split("__")))
        standing_in = Requirement(key, "DoesNotExist"), Requirement(ZONE_LABELS[key], "In", values)
        return [(Requirement(key, "In", values),), standing_in]

    if not (keys := [key for key in ZONE_LABELS if labels.get(key)]):
        return EVERYWHERE
    unlabelled = tuple(Requirement(key, "DoesNotExist") for key in ZONE_LABELS)
    return unlabelled, *(sum(choice, ()) for choice in product(*map(ways, keys)))


def _disks(spec: Json) -> Iterator[Disk]:
    if csi := spec.get("csi"):
        yield Disk(csi["driver"], csi["volumeHandle"])
    yield from (Disk(driver, spec[source][field]) for driver, (source, field, _) in MIGRATED.items() if source in spec)


def _class(name: str, storage_class: Json) -> StorageClass:
    written = storage_class["provisioner"]
    provisioner = next((driver for driver, (_, _, old) in MIGRATED.items() if old == written), written)
    allowed = (term.get("matchLabelExpressions", ()) for term in storage_class.get("allowedTopologies", ()))
    places = [tuple(Requirement(each["key"], "In", frozenset(each["values"])) for each in term) for term in allowed]
    return StorageClass(
        name,
        "" if written == NO_PROVISIONER else provisioner,
        storage_class.get("volumeBindingMode") == "WaitForFirstConsumer",
        tuple(filter(None, places)) if places else EVERYWHERE,
    )


def _publishes_space(_name: str, driver: Json) -> bool:
    return bool(driver["spec"].get("storageCapacity"))


def _space(name: str, capacity: Json) -> Space:
    largest = _bytes(capacity.get("maximumVolumeSize") or capacity.get("capacity", 0))
    return Space(name, capacity["storageClassName"], largest, (pod_specs.label_selector(capacity.get("nodeTopology")),))


def _limits(_name: str, node: Json) -> dict[str, int]:
    counts = {each["name"]: each.get("allocatable", {}).get("count") for each in node["spec"].get("drivers") or ()}
    return {driver: count for driver, count in counts.items() if count is not None}


def _attachment(name: str, attachment: Json) -> Attachment:
    spec = attachment["spec"]
    return Attachment(name, spec["nodeName"], spec["attacher"], spec["source"].get("persistentVolumeName", ""))


def _class_of(found: Json) -> str:
    return str(found["metadata"].get("annotations", {}).get(OLD_CLASS, found["spec"].get("storageClassName", "")))


def _kind(spec: Json) -> tuple[str, str]:
    return spec.get("volumeMode", "Filesystem"), spec.get("volumeAttributesClassName", "")


def _bytes(quantity: str | int) -> int:
    return quantities.amount("bytes", quantity)
