"""Giving a pod the CPU request and limit that its node calls for: as it is created, before it is bound, or later."""

from yarnkube.api import names
from yarnkube.cluster import cpu_pods, footprints
from yarnkube.cluster.client import STRATEGIC_PATCH, Json
from yarnkube.cluster.cpu_offers import Offer, Offers
from yarnkube.cluster.footprints import Footprint
from yarnkube.cluster.pods import Pod
from yarnkube.cluster.writer import Writer
from yarnkube.core.cpu import PodCpu
from yarnkube.core.nodes import Node


class Unfit(Exception):
    """The pod cannot be given a size that its node can take."""


class Sizer:
    def __init__(self, offers: Offers, writer: Writer) -> None:
        self._offers = offers
        self._writer = writer

    def size_new(self, pod: Json, admitted: Footprint, node: Node) -> None:
        """Edit a manifest. A container that admission adds to it arrives as written, and is resized afterwards."""
        if offer := self._offers.by_node.get(node.name):
            due = footprints.due(admitted, self._offers.in_force(node.name, offer))
            if due != admitted.written:
                pod["spec"] = cpu_pods.with_cpu(pod["spec"], due)
                pod["metadata"]["annotations"][names.CPU_AS_WRITTEN] = cpu_pods.record(admitted.written)

    async def size_unbound(self, pod: Pod, node: Node) -> None:
        """A pod that has the record was sized for another node, to which it was not bound after all."""
        footprint, offer = pod.footprint, self._offers.by_node.get(node.name)
        if not (offer or footprint.is_recorded):
            return
        offer = offer or Offer.plain(node.info.capacity.cpu)
        allotment = self._offers.in_force(node.name, offer)
        due = footprints.due(footprint, allotment)
        reached = footprint.reachable(due, offer.allocatable)
        if self._offers.is_unguarded(node.name) and not reached.is_held_to(due):
            raise Unfit(
                f"node {node.name} has a CPU limit and no working agent, so it takes only pods whose own CPU limits "
                f"hold them to their share, and Kubernetes does not let pod {pod.name} be resized to that"
            )
        # The kubelet would fail a pod that does not fit, and the books take every pod to have its due.
        others = allotment.request(sum(container.size.cpu for container in node.containers) - footprint.size.cpu)
        if reached.request > max(due.request, offer.allocatable - self._offers.taken[node.name] - others):
            raise Unfit(f"pod {pod.name} cannot be resized to its share of node {node.name}, and does not fit as it is")
        await self.resize(pod, reached)

    async def resize(self, pod: Pod, cpu: PodCpu) -> None:
        footprint, client = pod.footprint, self._writer.client
        if cpu == footprint.standing:
            return
        same_pod = {"uid": pod.uid}
        if not footprint.is_recorded:
            record = {"annotations": {names.CPU_AS_WRITTEN: cpu_pods.record(footprint.written)}}
            await self._writer.call(client.patch, pod.path, {"metadata": same_pod | record})
        patch = cpu_pods.resize(footprint.standing, cpu, footprint.sidecars) | {"metadata": same_pod}
        await self._writer.call(client.patch, f"{pod.path}/resize", patch, STRATEGIC_PATCH)
