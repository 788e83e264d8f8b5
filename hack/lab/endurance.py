"""The command `hack/endure`: steady churn on a simulated cluster, to time a failover or to watch the memory."""

import asyncio
import signal
import tempfile
import time
from collections import Counter
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from itertools import count
from pathlib import Path

import click
import uvloop

from lab.bench.contenders import POD_SPEC
from lab.bench.costs import resident_mib
from lab.provider import LabError, Options, unwind_on_sigterm
from lab.simulated import pods as played
from lab.simulated.provider import SimulatedCluster
from lab.tables import table
from yarnkube.api import names
from yarnkube.cluster.client import Client, Json
from yarnkube.cluster.watches import Watch

APPLICATIONS = f"/apis/{names.API_VERSION}/namespaces/default/{names.APPLICATIONS}"
NODES = 4
TEMPLATE = {"metadata": {"annotations": {played.SECONDS: "3"}}, "spec": POD_SPEC}


class Churn:
    """The pods that have existed."""

    def __init__(self) -> None:
        self.latest = time.monotonic()
        self.longest_pause = 0.0
        self.runs = Counter[str]()
        self._seen: set[str] = set()

    def note(self, pod: Json) -> None:
        metadata = pod["metadata"]
        if metadata["uid"] not in self._seen:
            self._seen.add(metadata["uid"])
            self.runs[metadata["annotations"][names.CHARGED_TO].rpartition("/")[0]] += 1
            self.longest_pause = max(self.longest_pause, time.monotonic() - self.latest)
            self.latest = time.monotonic()

    async def pause_after(self, seconds: float) -> float:
        """The longest time without a new pod, from now until one comes after `seconds`."""
        self.longest_pause, self.latest = 0, time.monotonic()
        until = self.latest + seconds
        while self.latest < until:  # noqa: ASYNC110
            await asyncio.sleep(0.1)
        return self.longest_pause


@contextmanager
def _cluster() -> Iterator[SimulatedCluster]:
    with SimulatedCluster(Path(tempfile.mkdtemp(prefix="yarnkube-endure-"))).started(Options(NODES)) as cluster:
        yield cluster


@asynccontextmanager
async def _churning(cluster: SimulatedCluster) -> AsyncIterator[tuple[Client, Churn]]:
    churn = Churn()
    async with Client.connect(str(cluster.kubeconfig)) as client:
        watching = asyncio.create_task(Watch(client, "/api/v1/pods", churn.note, lambda _: None).run())
        yield client, churn
        watching.cancel()
    if doubled := [container for container, runs in churn.runs.items() if runs > 1]:
        raise LabError(f"{len(doubled)} containers ran twice, such as {doubled[0]}")


async def _submit(client: Client, number: int, containers: int) -> None:
    spec = {"ttlSecondsAfterFinished": 5, "tasks": [{"name": "work", "count": containers, "template": TEMPLATE}]}
    body = {"apiVersion": names.API_VERSION, "kind": "YarnApplication", "metadata": {"name": f"work-{number}"}}
    await client.create(APPLICATIONS, body | {"spec": spec})


@click.group()
def main() -> None:
    """Both fail if a container runs twice."""


@main.command()
@click.option("--rounds", type=click.IntRange(min=1), default=3, show_default=True)
def failover(rounds: int) -> None:
    """How long no pod is created once the leader of two replicas is stopped, or killed."""

    async def measure(cluster: SimulatedCluster) -> list[list[str]]:
        leader, other, rows = cluster.operator, cluster.standby, []
        async with _churning(cluster) as (client, churn):
            await _submit(client, 0, 1_000_000)
            for stop in [signal.SIGTERM, signal.SIGKILL] * rounds:
                await asyncio.to_thread(cluster.start_operator)
                await asyncio.to_thread(cluster.start_standby)
                await churn.pause_after(3)
                pause, exits = asyncio.create_task(churn.pause_after(5)), len(leader.exits)
                leader.send(stop)
                while len(leader.exits) == exits:  # noqa: ASYNC110
                    await asyncio.sleep(0.05)
                await asyncio.to_thread(leader.stop)  # Or it would come back, and take up its own Lease at once.
                rows.append([stop.name, f"{await pause:.1f}"])
                leader, other = other, leader
        return rows

    with _cluster() as cluster:
        click.echo(table(["Signal", "Seconds without a new pod"], sorted(uvloop.run(measure(cluster)))))


@main.command()
@click.option("--minutes", type=click.IntRange(min=1), default=20, show_default=True)
def churn(minutes: int) -> None:
    """The operator's memory while applications come, finish and expire. It exits if its own audit finds a drift."""

    async def measure(cluster: SimulatedCluster) -> None:
        numbers = count()
        async with _churning(cluster) as (client, churn):
            for minute in range(1, minutes + 1):
                for _ in range(30):
                    await asyncio.gather(_submit(client, next(numbers), 10), asyncio.sleep(2))
                if cluster.operator.exits:
                    raise LabError(f"the operator exited. Its log ends:\n{cluster.operator.log_tail()}")
                resident = resident_mib(cluster.operator)
                click.echo(f"minute {minute}: {len(churn.runs)} containers so far, {resident:.1f} MiB resident")

    with _cluster() as cluster:
        uvloop.run(measure(cluster))


if __name__ == "__main__":
    unwind_on_sigterm()
    main(prog_name="hack/endure")
