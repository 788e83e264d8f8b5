"""Removing what the operator writes outside the chart, once the chart is gone: its marks on nodes, and its Lease."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from http import HTTPStatus

from yarnkube.cluster.client import STRATEGIC_PATCH, ApiError, Client, Json
from yarnkube.cluster.node_specs import is_partition_taint
from yarnkube.controllers import cpu_conditions

NODES = "/api/v1/nodes"


async def run(namespace: str, name: str) -> str:
    """Says what it did."""
    async with Client.connect() as client:
        async with _unless_gone():
            await client.get(f"/apis/rbac.authorization.k8s.io/v1/clusterrolebindings/{name}")
            return f"Nothing was changed: yarnkube is still installed, with the ClusterRoleBinding {name}."
        marked = [node async for page in client.pages(NODES) for node in page["items"] if _is_marked(node)]
        for node in marked:
            async with _unless_gone():
                await _unmark(client, node)
        async with _unless_gone():
            await client.delete(f"/apis/coordination.k8s.io/v1/namespaces/{namespace}/leases/{name}")
    return f"Nodes from which yarnkube's marks were removed: {len(marked)}."


def _is_marked(node: Json) -> bool:
    return cpu_conditions.is_marked(node) or any(map(is_partition_taint, node["spec"].get("taints", ())))


async def _unmark(client: Client, node: Json) -> None:
    path = f"{NODES}/{node['metadata']['name']}"
    if patch := cpu_conditions.condition_patch(node, None):
        node = await client.patch(f"{path}/status", patch, STRATEGIC_PATCH)
    if patch := cpu_conditions.annotation_patch(node, None):
        node = await client.patch(path, patch)
    while any(map(is_partition_taint, taints := node["spec"].get("taints", ()))):
        # The list is replaced whole, so the version keeps a taint that another has just added from being lost.
        version = {"resourceVersion": node["metadata"]["resourceVersion"]}
        others = [taint for taint in taints if not is_partition_taint(taint)]
        try:
            node = await client.patch(path, {"metadata": version, "spec": {"taints": others}})
        except ApiError as error:
            if error.status != HTTPStatus.CONFLICT:
                raise
            node = await client.get(path)


@asynccontextmanager
async def _unless_gone() -> AsyncIterator[None]:
    try:
        yield
    except ApiError as error:
        if error.status != HTTPStatus.NOT_FOUND:
            raise
