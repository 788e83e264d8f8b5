"""The ways of getting a workload's pods onto nodes."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Iterable, Iterator
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path

from lab.provider import RELEASE
from lab.simulated.provider import SimulatedCluster
from yarnkube.api.names import API_VERSION
from yarnkube.cluster.client import Client, Json

CONCURRENT_REQUESTS = 32
WARM_UP_PODS = 100  # At most.
PODS_ON_A_NODE = 40  # A played node's four cores, at 100m each.
POD_SPEC: Json = {
    "restartPolicy": "Never",
    "containers": [{"name": "work", "image": "busybox", "resources": {"requests": {"cpu": "100m", "memory": "128Mi"}}}],
}


@dataclass(frozen=True)
class Workload:
    applications: int
    containers: int
    nodes: int
    running: bool = False

    @property
    def pods(self) -> int:
        return self.applications * self.containers

    @property
    def warm_up(self) -> "Workload":
        return replace(self, applications=1, containers=min(self.containers, WARM_UP_PODS))

    @property
    def names(self) -> list[str]:
        return [f"work-{number}" for number in range(self.applications)]

    @property
    def node_names(self) -> list[str]:
        return [f"node-{number}" for number in range(self.nodes)]

    def __str__(self) -> str:
        kind = "running" if self.running else "idle"
        return f"{self.applications} applications of {self.containers} containers on {self.nodes} {kind} nodes"


class Contender(ABC):
    name: str
    path: str  # Where its manifests go, given a {namespace}.
    waves = 1  # How many times over it runs the workload's pods. Only the last is timed.

    def prepare(self, cluster: SimulatedCluster) -> None:
        """By default the cluster is left with nothing of yarnkube's that could slow a rival down."""
        cluster.kubectl("delete", "validatingadmissionpolicybinding", f"{RELEASE}-pods")
        cluster.kubectl("delete", "mutatingwebhookconfiguration", RELEASE)

    def hold(self, cluster: SimulatedCluster) -> None:
        """Before each submission. For a backlog, stop whatever would bind its pods."""
        return

    def alongside(self, cluster: SimulatedCluster) -> AbstractAsyncContextManager[None]:
        """What else goes on while it is timed."""
        return nullcontext()

    def credentials(self, cluster: SimulatedCluster) -> Path:
        return cluster.kubeconfig

    def template(self, name: str) -> Json:
        """That of one application's pods."""
        return {"spec": POD_SPEC}

    @abstractmethod
    def manifests(self, workload: Workload) -> Iterable[Json]: ...

    async def submit(self, client: Client, namespace: str, workload: Workload) -> None:
        path = self.path.format(namespace=namespace)
        await post_all(client, ((path, body) for body in self.manifests(workload)))

    async def release(self, cluster: SimulatedCluster, client: Client, namespace: str, workload: Workload) -> bool:
        """Set a backlog or a later wave going, if there is one. It is then timed from its first binding."""
        return False


async def concurrently(requests: Iterator[Awaitable[object]]) -> None:
    async def send_the_rest() -> None:
        for request in requests:
            await request

    await asyncio.gather(*(send_the_rest() for _ in range(CONCURRENT_REQUESTS)))


async def post_all(client: Client, requests: Iterator[tuple[str, Json]]) -> None:
    await concurrently(client.send("POST", path, body, fieldValidation="Ignore") for path, body in requests)


class Yarnkube(Contender):
    """As it is installed: with its webhooks and policies, and beside kube-scheduler."""

    name = "yarnkube"
    path = f"/apis/{API_VERSION}/namespaces/{{namespace}}/yarnapplications"

    def prepare(self, cluster: SimulatedCluster) -> None:
        cluster.start_operator()

    def manifests(self, workload: Workload) -> Iterable[Json]:
        for name in workload.names:
            task = {"name": "work", "count": workload.containers, "template": self.template(name)}
            yield manifest(API_VERSION, "YarnApplication", name, {"tasks": [task]})


class KubeScheduler(Contender):
    name = "Jobs, kube-scheduler"
    path = "/apis/batch/v1/namespaces/{namespace}/jobs"

    def manifests(self, workload: Workload) -> Iterable[Json]:
        size = {"parallelism": workload.containers, "completions": workload.containers}
        return (manifest("batch/v1", "Job", name, size | {"template": self.template(name)}) for name in workload.names)


class BoundPods(Contender):
    """No scheduling at all, under the operator's identity: the most that the API server allows."""

    name = "bound pods only"
    path = "/api/v1/namespaces/{namespace}/pods"

    def credentials(self, cluster: SimulatedCluster) -> Path:
        return cluster.operator_kubeconfig

    def manifests(self, workload: Workload) -> Iterable[Json]:
        nodes = workload.node_names
        for number in range(workload.pods):
            yield manifest("v1", "Pod", f"work-{number}", POD_SPEC | {"nodeName": nodes[number % len(nodes)]})


class BoundPodsUnderPolicy(BoundPods):
    name = "bound pods, policy on"

    def prepare(self, cluster: SimulatedCluster) -> None:
        """The chart's admission policy stays."""


def manifest(api_version: str, kind: str, name: str, spec: Json) -> Json:
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": name}, "spec": spec}
