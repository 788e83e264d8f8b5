"""One measurement. It has a cluster to itself, so no contender inherits another's garbage."""

import asyncio
import tempfile
import time
from dataclasses import dataclass, replace
from pathlib import Path

import uvloop

from lab.bench.contenders import Contender, Workload
from lab.bench.costs import Costs
from lab.provider import LabError, Options
from lab.simulated.nodes import node
from lab.simulated.provider import SimulatedCluster
from yarnkube.cluster.client import Client, Json
from yarnkube.cluster.watches import Watch

PATIENCE_SECONDS = 600


@dataclass(frozen=True)
class Trial:
    pods: int
    seconds: float
    costs: Costs

    @property
    def rate(self) -> float:
        return self.pods / self.seconds


def run_trial(contender: Contender, workload: Workload) -> Trial:
    directory = Path(tempfile.mkdtemp(prefix="yarnkube-bench-"))
    with SimulatedCluster(directory, with_operator=False).started(Options()) as cluster:
        cluster.add_nodes([node(name, idle=True) for name in workload.node_names])
        cluster.kubelets.stop()  # Idle nodes need nothing more of it.
        contender.prepare(cluster)
        for namespace in ("warm-up", "measured"):
            cluster.add_namespace(namespace)
        uvloop.run(_seconds_until_bound(cluster, contender, "warm-up", replace(workload, applications=1)))

        before = Costs.once_quiet(cluster)
        seconds = uvloop.run(_seconds_until_bound(cluster, contender, "measured", workload))
        costs = Costs.once_quiet(cluster).since(before)

        if crashed := [service for service in cluster.services if service.is_running and service.exits]:
            raise LabError(f"{crashed[0].name} crashed during the trial. Its log ends:\n{crashed[0].log_tail()}")
        return Trial(workload.pods, seconds, costs)


async def _seconds_until_bound(
    cluster: SimulatedCluster, contender: Contender, namespace: str, workload: Workload
) -> float:
    """From just before the first submission, or from a backlog's first binding, until every pod is seen on a node."""
    contender.hold(cluster)
    bound: dict[str, float] = {}
    finished = asyncio.Event()

    def count(pod: Json) -> None:
        bound.setdefault(pod["metadata"]["uid"], time.perf_counter())
        if len(bound) == workload.pods:
            finished.set()

    async with (
        Client.connect(str(cluster.kubeconfig)) as observer,
        Client.connect(str(contender.credentials(cluster))) as submitter,
    ):
        pods = f"/api/v1/namespaces/{namespace}/pods"
        watch = Watch(observer, pods, count, bound.__delitem__, fieldSelector="spec.nodeName!=")
        watching = asyncio.create_task(watch.run())
        try:
            async with asyncio.timeout(PATIENCE_SECONDS):
                await watch.listed.wait()
                start = time.perf_counter()
                await contender.submit(submitter, namespace, workload)
                is_backlog = await contender.release(cluster, submitter, namespace, workload)
                await finished.wait()
                return max(bound.values()) - (min(bound.values()) if is_backlog else start)
        except TimeoutError:
            raise LabError(
                f"{contender.name} bound {len(bound)} of {workload.pods} pods in {PATIENCE_SECONDS} s"
            ) from None
        finally:
            watching.cancel()
