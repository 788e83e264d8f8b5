"""One operator on a large cluster, with the real API server: its memory, its pauses and how long things take."""

import asyncio
import time
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from threading import Event, Thread

import click
import uvloop

from lab.bench import costs
from lab.bench.contenders import Workload, Yarnkube, manifest, post_all
from lab.bench.polling import as_reader
from lab.bench.trials import prepared
from lab.provider import wait_for
from lab.simulated.provider import SimulatedCluster
from lab.tables import table
from yarnkube.api import names
from yarnkube.cluster.client import Client, Json

LARGE = Workload(applications=10_000, containers=10, nodes=5000)
IDLE_SECONDS = 120
SETTLE_SECONDS = 100  # For the statuses to have had their last rounds.
REST_SECONDS = 2  # Between requests, which share one budget of the operator's time.
PATIENCE_SECONDS = 1800
PROBE_SECONDS = 0.25
OURS = f"/apis/{names.API_VERSION}"
COMMANDS = (
    "application -list",
    "application -status measured/work-0",
    "application -appId measured/work-1 -updatePriority 1",
    "application -appId measured/work-1 -changeQueue q0",
    "queue -list all",
    "queue -status q0",
    "node -list",
    "node -list -showDetails",
    "node -status node-0",
    "cluster --list-node-labels",
    "rmadmin -refreshQueues",
    "top",
    "why measured/work-0",
)
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def study(workload: Workload) -> str:
    """There is a leaf for every ten applications."""
    rows = []
    with prepared(Yarnkube(), workload) as cluster:
        cluster.control_plane.scheduler.stop()  # It has nothing to do here but take memory.

        def measure(name: str, *steps: Callable[[], object]) -> None:
            began, cpu = time.monotonic(), costs.cpu_milliseconds(cluster)["operator"]
            with _longest_pause(cluster) as pauses:
                for step in steps:
                    step()
            seconds, spent = time.monotonic() - began, costs.cpu_milliseconds(cluster)["operator"] - cpu
            figures = f"{seconds:.2f}", f"{spent / 10 / seconds:.1f}", f"{max(pauses, default=0):.2f}"
            rows.append([name, *figures, f"{costs.resident_mib(cluster.operator):.0f}"])
            click.echo(" | ".join(rows[-1]), err=True)

        def await_pods() -> None:
            count = partial(_metric, cluster, 'yarnkube_queue_running_containers{queue="root"}')
            unwritten = partial(_metric, cluster, "yarnkube_unwritten_requests")
            _await("the pods", lambda: count() == workload.pods and not unwritten())

        measure("Submit, and place every pod", lambda: uvloop.run(_load(cluster, workload)), await_pods)
        time.sleep(SETTLE_SECONDS)
        measure("Idle", partial(time.sleep, IDLE_SECONDS))
        for command in COMMANDS:
            measure(f"`yarnkube {command}`", partial(cluster.run, "yarnkube", *command.split()))
        headers, paths = as_reader(cluster, "measured")
        for endpoint, path in paths.items():
            time.sleep(REST_SECONDS)
            measure(f"`GET {endpoint}`", partial(_fetch, cluster.web_url + path, headers))
        measure("Relabel a fifth of the nodes", partial(_relabel, cluster, workload.node_names[::5]))
        cluster.operator.stop()
        measure("Cold start, until it leads", cluster.operator.start, await_pods)
        measure("`yarnkube application -kill`", partial(cluster.run, "yarnkube", "app", "-kill", "measured/work-1"))
    return table([str(workload), "Seconds", "Operator's CPU, %", "Longest pause, s", "Resident, MiB"], rows)


async def _load(cluster: SimulatedCluster, workload: Workload) -> None:
    leaves = [f"root.p{number % 10}.q{number}" for number in range(max(1, workload.applications // 10))]
    paths = [*sorted({leaf.rpartition(".")[0] for leaf in leaves}), *leaves]
    spec = {"capacity": "1w", "acl": {"submit": {"users": ["*"]}}}
    contender = Yarnkube()

    def applications() -> Iterator[tuple[str, Json]]:
        for number, body in enumerate(contender.manifests(workload)):
            placed = body["spec"] | {"queue": leaves[number % len(leaves)]}
            yield contender.path.format(namespace="measured"), body | {"spec": placed}

    async with Client.connect(str(cluster.kubeconfig)) as client:
        await post_all(
            client, ((f"{OURS}/{names.QUEUES}", manifest(names.API_VERSION, "Queue", path, spec)) for path in paths)
        )
        await asyncio.to_thread(_await, "the queues", lambda: _metric(cluster, "yarnkube_queue_ready") == len(paths))
        await post_all(client, applications())


def _relabel(cluster: SimulatedCluster, nodes: list[str]) -> None:
    cluster.kubectl.create(manifest(names.API_VERSION, "NodeLabel", "moved", {"nodes": nodes}))
    wait_for(
        "the label", lambda: cluster.kubectl.get("nodelabel", "moved").get("status", {}).get("nodes") == len(nodes)
    )


def _await(what: str, probe: Callable[[], bool]) -> None:
    def patiently() -> bool:
        time.sleep(2)
        return probe()

    wait_for(what, patiently, PATIENCE_SECONDS)


def _fetch(url: str, headers: dict[str, str]) -> None:
    with DIRECT.open(urllib.request.Request(url, headers=headers)) as reply:
        reply.read()


def _metric(cluster: SimulatedCluster, prefix: str) -> float:
    """The sum of the samples that begin so. An operator that does not answer has none."""
    with suppress(OSError), DIRECT.open(f"{cluster.web_url}/metrics") as reply:
        return sum(float(line.split()[-1]) for line in map(bytes.decode, reply) if line.startswith(prefix))
    return 0


@contextmanager
def _longest_pause(cluster: SimulatedCluster) -> Iterator[list[float]]:
    """How long each liveness probe takes meanwhile. They share the event loop with the webhooks and the Lease."""
    over, pauses = Event(), []

    def probe() -> None:
        while not over.is_set():
            began = time.monotonic()
            with suppress(OSError), DIRECT.open(f"{cluster.web_url}/healthz"):
                pauses.append(time.monotonic() - began)
            over.wait(PROBE_SECONDS)

    (prober := Thread(target=probe)).start()
    try:
        yield pauses
    finally:
        over.set()
        prober.join()
