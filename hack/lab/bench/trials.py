"""One measurement. It has a cluster to itself, so no contender inherits another's garbage."""

import asyncio
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import click
import uvloop

from lab.bench.contenders import Contender, Workload
from lab.bench.costs import Costs
from lab.provider import LabError, Options
from lab.simulated.nodes import node
from lab.simulated.provider import SimulatedCluster
from yarnkube.cluster.client import Client, Json
from yarnkube.cluster.watches import Watch

T = TypeVar("T")

PATIENCE_SECONDS = 600


@dataclass(frozen=True)
class Trial:
    pods: int
    seconds: float
    costs: Costs

    @property
    def rate(self) -> float:
        return self.pods / self.seconds


def in_rotation(contenders: Sequence[Contender], rounds: int, trial: Callable[[Contender], T]) -> dict[str, list[T]]:
    """Each round begins with another contender, so that a drift in the machine's speed favours none."""
    results: dict[str, list[T]] = {contender.name: [] for contender in contenders}
    for number in range(rounds):
        first = number % len(contenders)
        for contender in [*contenders[first:], *contenders[:first]]:
            click.echo(f"round {number + 1}, {contender.name}", err=True)
            results[contender.name].append(trial(contender))
    return results


@contextmanager
def prepared(contender: Contender, workload: Workload) -> Iterator[SimulatedCluster]:
    directory = Path(tempfile.mkdtemp(prefix="yarnkube-bench-"))
    with SimulatedCluster(directory, with_operator=False).started(Options()) as cluster:
        cluster.add_nodes([node(name, idle=not workload.running) for name in workload.node_names])
        if not workload.running:
            cluster.kubelets.stop()  # Idle nodes need nothing more of it.
        contender.prepare(cluster)
        for namespace in ("warm-up", "measured"):
            cluster.add_namespace(namespace)
        yield cluster
        if crashed := [service for service in cluster.services if service.is_running and service.exits]:
            raise LabError(f"{crashed[0].name} crashed during the trial. Its log ends:\n{crashed[0].log_tail()}")


def run_trial(contender: Contender, workload: Workload) -> Trial:
    with prepared(contender, workload) as cluster:
        uvloop.run(_seconds_until_bound(cluster, contender, "warm-up", workload.warm_up))
        before = Costs.once_quiet(cluster)
        seconds = uvloop.run(_seconds_until_bound(cluster, contender, "measured", workload))
        return Trial(workload.pods, seconds, Costs.once_quiet(cluster).since(before))


async def _seconds_until_bound(
    cluster: SimulatedCluster, contender: Contender, namespace: str, workload: Workload
) -> float:
    """From just before the first submission, or from a backlog's first binding, until every pod is seen on a node."""
    contender.hold(cluster)
    bound: dict[str, float] = {}
    finished = asyncio.Event()

    def count(pod: Json) -> None:
        bound.setdefault(pod["metadata"]["uid"], time.perf_counter())
        if len(bound) == workload.pods * contender.waves:
            finished.set()

    async with (
        Client.connect(str(cluster.kubeconfig)) as observer,
        Client.connect(str(contender.credentials(cluster))) as submitter,
        contender.alongside(cluster),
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
                times = sorted(bound.values())
                return times[-1] - (times[-workload.pods] if is_backlog else start)
        except TimeoutError:
            raise LabError(
                f"{contender.name} bound {len(bound)} of {workload.pods} pods in {PATIENCE_SECONDS} s"
            ) from None
        finally:
            watching.cancel()
