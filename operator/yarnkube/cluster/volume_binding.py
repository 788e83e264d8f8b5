"""Binding the claims that waited for a granted container. Its pod goes to the node only once they are all bound."""

from http import HTTPStatus

from yarnkube.cluster.client import ApiError, Json
from yarnkube.cluster.cpu_sizing import Unfit
from yarnkube.cluster.volume_specs import SELECTED_NODE
from yarnkube.cluster.writer import Writer
from yarnkube.core.applications import Container
from yarnkube.core.storage import Storage
from yarnkube.core.volumes import Binding, VolumeClaim

BOUND_BY_CONTROLLER = "pv.kubernetes.io/bound-by-controller"
LOOK_SECONDS = 0.5
PATIENCE_SECONDS = 600  # As kube-scheduler's.


class VolumeBinder:
    def __init__(self, storage: Storage, writer: Writer) -> None:
        self._storage = storage
        self._writer = writer

    async def are_bound(self, container: Container, waited: float) -> bool:
        """If not, ask again after LOOK_SECONDS. Raises Unfit if the container has to be placed afresh."""
        mounts = container.mounts
        if problem := self._storage.problem(mounts, container.node):
            raise Unfit(problem)
        unbound = self._storage.unbound(mounts)
        if unbound and waited > PATIENCE_SECONDS:
            raise Unfit(f"the claim {unbound[0].name} was not bound within {PATIENCE_SECONDS}s; see its Events")
        # One at a time, since the others can change meanwhile.
        for claim in unbound:
            if await self._advance(claim, container.node.name):
                break
        return not unbound

    async def _advance(self, claim: VolumeClaim, node: str) -> bool:
        """Make the write that the claim still needs, if any, and say whether there was one."""
        if claim.volume:
            return False
        binding = self._storage.bindings.get(claim.name)
        volume = self._storage.volumes.get(binding.volume) if binding else None
        namespace, name = claim.name.split("/")
        if binding and volume and not volume.claim:
            reference = {"apiVersion": "v1", "kind": "PersistentVolumeClaim", "namespace": namespace, "name": name}
            patch = {
                "metadata": {"resourceVersion": volume.version, "annotations": {BOUND_BY_CONTROLLER: "yes"}},
                "spec": {"claimRef": reference | {"uid": claim.uid}},
            }
            return await self._write(binding, f"/api/v1/persistentvolumes/{volume.name}", patch)
        if volume.is_promised_to(claim) if volume else claim.selected_node == node:
            return False
        if binding and not (binding.volume or claim.selected_node) and binding.written_over in (None, claim.version):
            patch = {"metadata": {"resourceVersion": claim.version, "annotations": {SELECTED_NODE: node}}}
            return await self._write(binding, f"/api/v1/namespaces/{namespace}/persistentvolumeclaims/{name}", patch)
        # Another has taken the volume, or the provisioner has removed the annotation, which is how it gives up.
        self._storage.unbind(claim.name)
        raise Unfit(f"the claim {claim.name} could not be given a volume for node {node}; see its Events")

    async def _write(self, binding: Binding, path: str, patch: Json) -> bool:
        version = patch["metadata"]["resourceVersion"]
        if binding.written_over == version:  # The watch has yet to show it.
            return False
        binding.written_over = version
        try:
            await self._writer.call(self._writer.client.patch, path, patch)
        except ApiError as error:
            binding.written_over = None
            if error.status != HTTPStatus.CONFLICT:
                raise Unfit(f"the API server refused to bind a claim: {error}") from error
        return True
