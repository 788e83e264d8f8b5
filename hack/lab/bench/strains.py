"""Contenders for work that is harder than a plain burst: many splits, pod affinity, and a storm of completions."""

import asyncio
from collections.abc import Iterable
from random import Random

import orjson

from lab.bench.contenders import (
    POD_SPEC,
    Contender,
    KubeScheduler,
    Workload,
    Yarnkube,
    concurrently,
    manifest,
    post_all,
)
from lab.bench.traces import Hdfs
from lab.simulated.provider import SimulatedCluster
from yarnkube.api import names
from yarnkube.cluster import pods
from yarnkube.cluster.client import METADATA_LIST, Client, Json
from yarnkube.cluster.node_specs import HOST_NAME
from yarnkube.cluster.pod_rules import REQUIRED

SPLITS_IN_A_MAP = 5000
RACKS = 2


class WithSplits(Yarnkube):
    name = "with splits"

    async def submit(self, client: Client, namespace: str, workload: Workload) -> None:
        hdfs, hosts = Hdfs(Random(101), workload.nodes, RACKS), workload.node_names
        splits = [
            {"hosts": [hosts[host] for host in hdfs.replicas()], "input": f"/data/part-{number}"}
            for number in range(workload.containers)
        ]
        parts = {f"parts-{start}": splits[start:][:SPLITS_IN_A_MAP] for start in range(0, len(splits), SPLITS_IN_A_MAP)}
        for name, part in parts.items():
            body = {"metadata": {"name": name}, "immutable": True, "data": {"splits": orjson.dumps(part).decode()}}
            await client.send("POST", f"/api/v1/namespaces/{namespace}/configmaps", body)
        spec = {"tasks": [{"name": "work", "splitsFrom": list(parts), "template": {"spec": POD_SPEC}}]}
        bodies = (manifest(names.API_VERSION, "YarnApplication", name, spec) for name in workload.names)
        await post_all(client, ((self.path.format(namespace=namespace), body) for body in bodies))


class Apart(Contender):
    """No two pods of an application share a node."""

    def template(self, name: str) -> Json:
        term = {"labelSelector": {"matchLabels": {"group": name}}, "topologyKey": HOST_NAME}
        affinity = {"podAntiAffinity": {REQUIRED: [term]}}
        return {"metadata": {"labels": {"group": name}}, "spec": POD_SPEC | {"affinity": affinity}}


class JobsApart(Apart, KubeScheduler):
    pass


class YarnkubeApart(Apart, Yarnkube):
    pass


class Storm(Contender):
    """Every pod of a first wave succeeds at once, and as many follow."""

    waves = 2

    async def release(self, cluster: SimulatedCluster, client: Client, namespace: str, workload: Workload) -> bool:
        path, bound = pods.collection(namespace), list[Json]()
        while len(bound) < workload.pods:
            await asyncio.sleep(2)
            pages = client.pages(path, METADATA_LIST, fieldSelector="spec.nodeName!=")
            bound = [pod async for page in pages for pod in page["items"]]
        ending = {"status": {"phase": "Succeeded"}}
        await concurrently(client.patch(f"{path}/{pod['metadata']['name']}/status", ending) for pod in bound)
        return True


class JobsInAStorm(Storm, KubeScheduler):
    def manifests(self, workload: Workload) -> Iterable[Json]:
        for job in super().manifests(workload):
            yield job | {"spec": job["spec"] | {"completions": self.waves * workload.containers}}


class YarnkubeInAStorm(Storm, Yarnkube):
    def manifests(self, workload: Workload) -> Iterable[Json]:
        for application in super().manifests(workload):
            (first,) = application["spec"]["tasks"]
            yield application | {"spec": {"tasks": [first, first | {"name": "next", "after": [first["name"]]}]}}
