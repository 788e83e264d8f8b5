"""One container at a time on a quiet cluster, from its submission until its pod is seen on a node."""

import asyncio
import time
from statistics import median, quantiles

import uvloop

from lab.bench.contenders import Contender, KubeScheduler, Workload, Yarnkube
from lab.bench.report import spread
from lab.bench.trials import PATIENCE_SECONDS, in_rotation, prepared
from lab.simulated.provider import SimulatedCluster
from lab.tables import table
from yarnkube.cluster.client import Client
from yarnkube.cluster.watches import Watch

WORKLOAD = Workload(applications=210, containers=1, nodes=500)
WARM_UPS = 10
REST_SECONDS = 0.1


def study(rounds: int) -> str:
    def trial(contender: Contender) -> list[float]:
        with prepared(contender, WORKLOAD) as cluster:
            return uvloop.run(_milliseconds(cluster, contender))[WARM_UPS:]

    results = in_rotation([KubeScheduler(), Yarnkube()], rounds, trial)
    rows = [
        [name, spread(list(map(median, trials)), ".1f"), spread([quantiles(each, n=100)[-1] for each in trials], ".1f")]
        for name, trials in results.items()
    ]
    return table(["Median (least to most)", "p50, ms", "p99, ms"], rows)


async def _milliseconds(cluster: SimulatedCluster, contender: Contender) -> list[float]:
    bound, times = asyncio.Event(), []
    async with Client.connect(str(cluster.kubeconfig)) as client, asyncio.timeout(PATIENCE_SECONDS):
        pods = "/api/v1/namespaces/measured/pods"
        watch = Watch(client, pods, lambda _: bound.set(), lambda _: None, fieldSelector="spec.nodeName!=")
        watching = asyncio.create_task(watch.run())
        await watch.listed.wait()
        for manifest in contender.manifests(WORKLOAD):
            await asyncio.sleep(REST_SECONDS)
            bound.clear()
            start = time.perf_counter()
            await client.send("POST", contender.path.format(namespace="measured"), manifest)
            await bound.wait()
            times.append(1000 * (time.perf_counter() - start))
        watching.cancel()
    return times
