"""Keeping each node's pods at the size that its CPU limit calls for, and the node's word on it true.

Whatever changes, be it a setting, a pod or an agent's report, the whole node is reviewed. A node without a limit,
whose pods are all as written, never is.
"""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import replace
from functools import partial
from http import HTTPStatus
from math import floor

from yarnkube.api import quantities
from yarnkube.cluster import events, footprints
from yarnkube.cluster.client import STRATEGIC_PATCH, ApiError, Json
from yarnkube.cluster.cpu_offers import Offer
from yarnkube.cluster.cpu_sizing import Sizer
from yarnkube.cluster.events import Event
from yarnkube.cluster.inventory import Inventory
from yarnkube.cluster.ledger import Ledger
from yarnkube.cluster.pods import Pod
from yarnkube.cluster.pulse import Pulse
from yarnkube.cluster.writer import Writer
from yarnkube.controllers import cpu_conditions
from yarnkube.core.cpu import Allotment, PodCpu
from yarnkube.core.partitions import Topology
from yarnkube.core.resources import CPU

SETTLE_SECONDS = 0.5  # For the watch to show a write.
RETRY_SECONDS = 15
PAUSED = "unable to enforce its CPU limit"


class CpuLimit:
    def __init__(self, topology: Topology, inventory: Inventory, ledger: Ledger, writer: Writer, pulse: Pulse) -> None:
        self._topology = topology
        self._inventory = inventory
        self._offers = inventory.cpu
        self._ledger = ledger
        self._writer = writer
        self._sizer = Sizer(inventory.cpu, writer)
        self._pulse = pulse
        self._managed: set[str] = set()  # The nodes that had an offer at their last review.
        self._unreviewed: set[str] = set()
        self._writing: set[str] = set()  # The UIDs of nodes and pods.

    def listen(self) -> None:
        self._inventory.listeners.append(self._node_changed)
        self._offers.agents.listeners.append(self._review_soon)
        self._ledger.listeners.append(self._pod_changed)

    def _node_changed(self, node: Json) -> None:
        name = node["metadata"]["name"]
        if name in self._offers.by_node or name in self._managed or cpu_conditions.is_marked(node):
            self._review_soon(name)

    def _pod_changed(self, pod: Pod) -> None:
        if pod.node in self._offers.by_node or pod.footprint.is_recorded:
            self._review_soon(pod.node)

    def _review_soon(self, name: str) -> None:
        if not self._unreviewed:
            asyncio.get_running_loop().call_soon(self._review_all)
        self._unreviewed.add(name)

    def _review_all(self) -> None:
        unreviewed, self._unreviewed = self._unreviewed, set()
        self._managed = (self._managed - unreviewed) | (unreviewed & self._offers.by_node.keys())
        for name in unreviewed & self._inventory.nodes.keys():
            self._review(name, self._inventory.nodes[name])

    def _review(self, name: str, node: Json) -> None:
        offers, pods = self._offers, list(self._pods_on(name))
        allocatable = quantities.amount(CPU, node["status"].get("allocatable", {}).get(CPU, 0), floor)
        offer = offers.by_node.get(name) or Offer.plain(allocatable)
        allotment = offers.in_force(name, offer).stretched_over(sum(pod.footprint.written.request for pod in pods))
        if allocatable:
            self._resize(name, pods, allotment, allocatable)

        loose = [] if offers.has_slice(name) else self._loose(name, pods, replace(allotment, strict=True))
        paused = PAUSED if loose and offers.is_unguarded(name) else ""
        if paused != offers.paused.get(name, ""):
            self._pulse()
            self._inventory.pause(name, paused)

        verdict = cpu_conditions.judge(offer, offers.agents.report(name), offers.has_slice(name), loose)
        patches = cpu_conditions.annotation_patch(node, offer), cpu_conditions.condition_patch(node, verdict)
        if any(patches):
            self._write(name, node["metadata"]["uid"], partial(self._mark, name, *patches))

    def _pods_on(self, name: str) -> Iterator[Pod]:
        for container in self._topology.nodes[name].containers:
            if (pod := self._ledger.pod_of(container)) and pod.node and not pod.ending:
                yield pod

    def _resize(self, name: str, pods: list[Pod], allotment: Allotment, allocatable: int) -> None:
        if name not in self._offers.by_node:
            pods = [pod for pod in pods if pod.footprint.is_recorded]
        dues = [footprints.due(pod.footprint, allotment) for pod in pods]
        # The kubelet puts off the whole of a resize, its limit too, while the request does not fit.
        is_crowded = sum(due.request for due in dues) > allocatable - self._offers.taken[name]
        for pod, due in zip(pods, dues, strict=True):
            standing = pod.footprint.standing
            if due != standing and not pod.deleting:
                cpu = pod.footprint.reachable(due.requesting_no_more_than(standing) if is_crowded else due, allocatable)
                if cpu != standing:
                    self._write(name, pod.uid, partial(self._resize_pod, pod, cpu))

    def _loose(self, name: str, pods: list[Pod], strict: Allotment) -> list[str]:
        """The pods that can use more than their strict shares."""

        def is_held(pod: Pod) -> bool:
            due = footprints.due(pod.footprint, strict)
            return pod.footprint.standing.is_held_to(replace(due, init_containers={}) if pod.running else due)

        lifted = self._offers.agents.lifted(name)
        return sorted(f"{pod.namespace}/{pod.name}" for pod in pods if pod.uid in lifted or not is_held(pod))

    async def _resize_pod(self, pod: Pod, cpu: PodCpu) -> None:
        try:
            await self._sizer.resize(pod, cpu)
        except ApiError as error:
            if error.status != HTTPStatus.NOT_FOUND:
                text = f"It could not be resized to its share of its node's CPU: {error}"
                events.post(self._writer, pod.reference, Event("ResizeRefused", text, warning=True))
            raise

    async def _mark(self, name: str, annotation: Json | None, condition: Json | None) -> None:
        path, patch = f"/api/v1/nodes/{name}", self._writer.client.patch
        if annotation:
            await self._writer.call(patch, path, annotation)
        if condition:
            await self._writer.call(patch, f"{path}/status", condition, STRATEGIC_PATCH)

    def _write(self, node: str, uid: str, write: Callable[[], Awaitable[None]]) -> None:
        """One write to an object at a time. A review follows it, and sees to whatever has changed meanwhile."""

        def release() -> None:
            self._writing.discard(uid)
            self._review_soon(node)

        async def job() -> None:
            pause: float = RETRY_SECONDS
            try:
                await write()
                pause = SETTLE_SECONDS
            finally:
                asyncio.get_running_loop().call_later(pause, release)

        if uid not in self._writing:
            self._writing.add(uid)
            self._writer.submit(job)
