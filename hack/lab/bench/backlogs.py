"""Contenders for a backlog: plain pods that all exist before their scheduler starts."""

import asyncio
from collections.abc import Iterable
from itertools import cycle
from pathlib import Path

from lab.bench.contenders import POD_SPEC, Contender, Workload, post_all
from lab.simulated.provider import SimulatedCluster
from yarnkube.api import names
from yarnkube.cluster.claims import Membership
from yarnkube.cluster.client import Client, Json
from yarnkube.controllers.submissions import stamp
from yarnkube.core.acl import Identity


class Backlog(Contender):
    """The pods are made under the operator's identity, already stamped, since no webhook is up yet."""

    path = "/api/v1/namespaces/{namespace}/pods"
    scheduler_name: str

    def credentials(self, cluster: SimulatedCluster) -> Path:
        return cluster.operator_kubeconfig

    def manifests(self, workload: Workload) -> Iterable[Json]:
        for number in range(workload.pods):
            job = f"job-{number // workload.containers}"
            stamps = stamp(Identity("alice")) | {names.CHARGED_TO: str(Membership(job, "Job", job))}
            yield {
                "metadata": {"name": f"work-{number}", "annotations": stamps},
                "spec": POD_SPEC | {"schedulerName": self.scheduler_name},
            }


class KubeSchedulerBacklog(Backlog):
    name = "kube-scheduler"
    scheduler_name = "default-scheduler"

    def hold(self, cluster: SimulatedCluster) -> None:
        cluster.control_plane.scheduler.stop()

    async def release(self, cluster: SimulatedCluster, client: Client, namespace: str, workload: Workload) -> bool:
        await asyncio.to_thread(cluster.control_plane.scheduler.start)
        return True


class YarnkubeBacklog(Backlog):
    name = "yarnkube"
    scheduler_name = names.SCHEDULER

    def prepare(self, cluster: SimulatedCluster) -> None:
        """Its webhooks and policies stay."""

    def hold(self, cluster: SimulatedCluster) -> None:
        cluster.operator.stop()

    async def release(self, cluster: SimulatedCluster, client: Client, namespace: str, workload: Workload) -> bool:
        await asyncio.to_thread(cluster.operator.start)
        return True


class BindingsOnly(Backlog):
    name = "bindings only"
    scheduler_name = "nobody"

    async def release(self, cluster: SimulatedCluster, client: Client, namespace: str, workload: Workload) -> bool:
        pods = self.path.format(namespace=namespace)
        bindings = (
            (f"{pods}/work-{number}/binding", {"metadata": {"name": f"work-{number}"}, "target": {"name": node}})
            for number, node in zip(range(workload.pods), cycle(workload.node_names))
        )
        await post_all(client, bindings)
        return True
