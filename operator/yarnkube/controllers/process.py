"""The operator's process: its servers, its start and its orderly stop."""

import asyncio
import contextlib
import logging
import signal
import socket
from collections.abc import Callable
from dataclasses import dataclass
from http import HTTPStatus

from aiohttp import web

from yarnkube.cluster.client import ApiError, Client
from yarnkube.controllers import collecting, reactor
from yarnkube.controllers.certificates import Certificates
from yarnkube.controllers.replica import Replica
from yarnkube.controllers.webhooks import Webhooks

log = logging.getLogger(__name__)

STEP_DOWN_SECONDS = 5


@dataclass(frozen=True, slots=True)
class Options:
    namespace: str
    name: str
    listen: str
    advertise: str
    webhook_port: int
    web_port: int
    webhook_hosts: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Routes:
    public: list[web.RouteDef]  # On the web port.
    forwarded: list[web.RouteDef]  # From a standby, on the webhook port.


Site = Callable[[Client, Replica, Certificates], contextlib.AbstractAsyncContextManager[Routes]]


async def run(options: Options, site: Site) -> None:
    async with Client.connect() as client, contextlib.AsyncExitStack() as closing:
        # Only one process on a host can hold the port. It is also where a standby finds the leader.
        identity = f"{socket.gethostname()}_{options.advertise}:{options.webhook_port}"
        replica = Replica(client, options.namespace, options.name, identity)
        certificates = Certificates(client, options.namespace, options.name, options.webhook_hosts)
        routes = await closing.enter_async_context(site(client, replica, certificates))
        webhooks = Webhooks(replica, routes.forwarded)
        health = await _serve_web(options, replica, webhooks.listening, routes.public)
        tasks = await reactor.spawn(client, replica.mirrors)
        stop = asyncio.Event()
        for number in (signal.SIGTERM, signal.SIGINT):
            asyncio.get_running_loop().add_signal_handler(number, stop.set)
        prerequisites = [certificates.ready, *replica.prerequisites]
        admitting = webhooks.serve(options.listen, options.webhook_port, certificates.context, prerequisites)
        duties = collecting.run(), replica.run(), certificates.run(), admitting, stop.wait()
        tasks += map(asyncio.ensure_future, duties)
        try:
            ended, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            for task in ended:
                task.result()
        finally:
            with contextlib.suppress(ApiError, TimeoutError):
                async with asyncio.timeout(STEP_DOWN_SECONDS):
                    await replica.step_down()
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks, timeout=STEP_DOWN_SECONDS)
            await health.cleanup()


async def _serve_web(
    options: Options, replica: Replica, ready: asyncio.Event, routes: list[web.RouteDef]
) -> web.AppRunner:
    async def alive(_: web.Request) -> web.Response:
        """A loop that is stuck does not answer at all."""
        problem = replica.problem
        return web.Response(status=HTTPStatus.SERVICE_UNAVAILABLE if problem else HTTPStatus.OK, text=problem or "ok")

    async def readiness(request: web.Request) -> web.Response:
        if ready.is_set():
            return await alive(request)
        return web.Response(status=HTTPStatus.SERVICE_UNAVAILABLE, text="It does not know the whole cluster yet.")

    app = web.Application()
    app.add_routes([web.get("/healthz", alive), web.get("/readyz", readiness), *routes])
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
    await runner.setup()
    await web.TCPSite(runner, options.listen, options.web_port).start()
    return runner
