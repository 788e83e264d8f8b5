"""Dividing YARN's cores between the slice and the strays: YARN's containers that started outside it.

A stray cannot be moved, so it is throttled where it is, to its part of what the node's pods have asked for, and the
slice gives up as much. Together they never exceed YARN's cores.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple, Self

from yarnkube.cluster import footprints
from yarnkube.cluster.client import Json
from yarnkube.core.cpu import SMALLEST_LIMIT, Allotment, CpuSize, PodCpu, lowest

CLAIM_WITHOUT_REQUEST = 100
"""A quota cannot lend idle time as a weight does, so a stray that asked for nothing counts as having asked for this."""


class ContainerName(NamedTuple):
    pod_uid: str
    container: str


@dataclass(frozen=True, slots=True)
class Pod:
    written: PodCpu
    standing: PodCpu
    container_names: Mapping[str, str]
    """By container ID."""
    is_guaranteed: bool = False

    @classmethod
    def read(cls, pod: Json) -> Self:
        status, footprint = pod["status"], footprints.of(pod)
        kinds = ("initContainerStatuses", "containerStatuses", "ephemeralContainerStatuses")
        statuses = [each for kind in kinds for each in status.get(kind, ()) if "containerID" in each]
        return cls(
            footprint.written,
            footprint.standing,
            {each["containerID"].rpartition("/")[2]: each["name"] for each in statuses},
            status.get("qosClass") == "Guaranteed",
        )

    def claim(self, container: str | None = None) -> int:
        """One container's, or the whole pod's, which is also that of a container that runs alone."""
        if container is None or container in self.written.init_containers:
            return sum(map(self.claim, self.written.containers))
        return self.vcores(container) or CLAIM_WITHOUT_REQUEST

    def vcores(self, container: str) -> int:
        if container in self.written.init_containers:
            return self.written.request
        if self.written.whole:
            return self.written.request // len(self.written.containers)
        return _size(self.written, container).request


@dataclass(frozen=True, slots=True)
class Shares:
    slice_quota: int | None
    slice_request: int
    quotas: Mapping[ContainerName, int | None]
    lifted: frozenset[str]


def divide(
    allotment: Allotment | None,
    pods: Mapping[str, Pod],
    members: Iterable[ContainerName],
    strays: Iterable[ContainerName],
    may_lift: bool = True,
) -> Shares:
    """Without an allotment every container gets back what its spec says.

    With one, the spec is still a bound, which the operator counts on when the agent is gone. The exception is a
    Guaranteed pod in the slice, whose limit no resize can raise above its request: it is lifted, and reported.
    """
    inside = {name for name in members if name.pod_uid in pods}
    outside = {name for name in strays if name.pod_uid in pods}
    request = sum(pods[uid].standing.request for uid in {name.pod_uid for name in inside})
    quotas = {name: pods[name.pod_uid].standing.limit(name.container) for name in inside | outside}
    if allotment is None:
        return Shares(None, request, quotas, frozenset())

    allotment = allotment.stretched_over(sum(pod.written.request for pod in pods.values()))
    claims = sum(pod.claim() for pod in pods.values())
    lifted = set()
    for name, bound in quotas.items():
        pod = pods[name.pod_uid]
        due = _size(allotment.size(pod.written), name.container).limit
        if name in outside and allotment.is_limited:
            due = lowest(due, max(allotment.cores * pod.claim(name.container) // claims, SMALLEST_LIMIT))
        if may_lift and name in inside and pod.is_guaranteed and not allotment.strict and lowest(due, bound) != due:
            lifted.add(name.pod_uid)
            quotas[name] = due
        else:
            quotas[name] = lowest(due, bound)
    left = max(allotment.cores - sum(quotas[name] or 0 for name in outside), SMALLEST_LIMIT)
    return Shares(left if allotment.is_limited else None, request, quotas, frozenset(lifted))


def _size(cpu: PodCpu, container: str) -> CpuSize:
    """An ephemeral container has none."""
    return cpu.of(container) or CpuSize()
