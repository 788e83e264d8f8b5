"""Contenders that show what being watched costs: a crowded cluster, without and with a client that polls it."""

import asyncio
import time
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from statistics import median

import aiohttp
import click
import uvloop

from lab.bench.contenders import Workload, Yarnkube, post_all
from lab.bench.costs import Costs
from lab.provider import NAMESPACE, RELEASE
from lab.simulated.provider import SimulatedCluster
from yarnkube.api import names
from yarnkube.cluster.client import Client, Json
from yarnkube.controllers.submissions import stamp
from yarnkube.core.acl import Identity
from yarnkube.web.site import LEADERS, REST

ON_RECORD = 10_000
ONE_WAITS_IN = 10
PERIOD_SECONDS = 1
ENDPOINTS = ["/metrics", *(path for method, path in LEADERS if method == "GET")]


def as_reader(cluster: SimulatedCluster, namespace: str) -> tuple[dict[str, str], dict[str, str]]:
    """The headers of one who may see everything, and for each endpoint a path that exists."""
    token = cluster.kubectl.within(NAMESPACE)("create", "token", f"{RELEASE}-reader").strip()
    application = cluster.kubectl.within(namespace).get(names.APPLICATIONS, "work-0")["status"]["applicationId"]
    paths = {each: each.format(id="node-0" if each.startswith(f"{REST}/nodes") else application) for each in ENDPOINTS}
    return {"Authorization": f"Bearer {token}"}, paths


class Crowded(Yarnkube):
    """A tenth of the applications on record wait for a host that never comes, and the rest have ended."""

    name = "not polled"

    def prepare(self, cluster: SimulatedCluster) -> None:
        cluster.add_namespace("crowd")
        uvloop.run(self._crowd(cluster))
        cluster.start_operator()
        Costs.once_quiet(cluster)

    async def _crowd(self, cluster: SimulatedCluster) -> None:
        def earlier(number: int, body: Json) -> Json:
            task = body["spec"]["tasks"][0] | {"hosts": ["absent"], "relaxLocality": False}
            metadata = body["metadata"] | {"annotations": stamp(Identity(f"user-{number % 100}"))}
            return body | {"metadata": metadata, "spec": {"tasks": [task], "kill": number % ONE_WAITS_IN > 0}}

        path, bodies = self.path.format(namespace="crowd"), self.manifests(Workload(ON_RECORD, 1, 0))
        async with Client.connect(str(cluster.operator_kubeconfig)) as client:
            await post_all(client, ((path, earlier(number, body)) for number, body in enumerate(bodies)))


class Polled(Crowded):
    name = "polled"

    @asynccontextmanager
    async def alongside(self, cluster: SimulatedCluster) -> AsyncIterator[None]:
        headers, paths = as_reader(cluster, "crowd")
        waits: defaultdict[str, list[float]] = defaultdict(list)

        async def poll(session: aiohttp.ClientSession, endpoint: str) -> None:
            while True:
                asked = time.perf_counter()
                async with session.get(paths[endpoint]) as response:
                    async for _ in response.content.iter_any():
                        pass
                waits[endpoint].append(waited := time.perf_counter() - asked)
                await asyncio.sleep(PERIOD_SECONDS - waited)

        async with (
            aiohttp.ClientSession(cluster.web_url, headers=headers, raise_for_status=True) as session,
            asyncio.TaskGroup() as group,
        ):
            pollers = [group.create_task(poll(session, endpoint)) for endpoint in ENDPOINTS]
            yield
            for poller in pollers:
                poller.cancel()
        for endpoint in ENDPOINTS:
            times = waits[endpoint]
            answers = f"{len(times)} answers, median {median(times):.2f} s" if times else "no answer in time"
            click.echo(f"  {endpoint}: {answers}", err=True)
