"""The operator's process: its servers, its start and its orderly stop."""

import asyncio
import contextlib
import gc
import logging
import signal
import socket
from dataclasses import dataclass
from http import HTTPStatus

from aiohttp import web

from yarnkube.cluster.client import ApiError, Client
from yarnkube.controllers import reactor
from yarnkube.controllers.certificates import Certificates
from yarnkube.controllers.replica import Replica
from yarnkube.controllers.webhook_server import WebhookServer

log = logging.getLogger(__name__)

STEP_DOWN_SECONDS = 5


@dataclass(frozen=True, slots=True)
class Options:
    namespace: str
    name: str
    listen: str
    webhook_port: int
    web_port: int
    webhook_hosts: tuple[str, ...]


async def run(options: Options) -> None:
    # Decoded events are many, short-lived and without cycles, so the usual threshold would only walk the books.
    gc.freeze()
    gc.set_threshold(50_000, 20, 20)
    async with Client.connect() as client:
        # Only one process on a host can hold the port.
        identity = f"{socket.gethostname()}_{options.listen}:{options.web_port}"
        replica = Replica(client, options.namespace, options.name, identity)
        certificates = Certificates(client, options.namespace, options.name, options.webhook_hosts)
        prerequisites = [certificates.ready, *replica.prerequisites]
        webhooks = WebhookServer(options.listen, options.webhook_port, certificates.context, prerequisites)
        health = await _serve_health(options, replica, webhooks.listening)
        tasks = await reactor.spawn(client, replica, webhooks)
        stop = asyncio.Event()
        for number in (signal.SIGTERM, signal.SIGINT):
            asyncio.get_running_loop().add_signal_handler(number, stop.set)
        tasks += [asyncio.ensure_future(duty) for duty in (replica.run(), certificates.run(), stop.wait())]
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


async def _serve_health(options: Options, replica: Replica, ready: asyncio.Event) -> web.AppRunner:
    async def alive(_: web.Request) -> web.Response:
        """A loop that is stuck does not answer at all."""
        problem = replica.problem
        return web.Response(status=HTTPStatus.SERVICE_UNAVAILABLE if problem else HTTPStatus.OK, text=problem or "ok")

    async def readiness(request: web.Request) -> web.Response:
        if ready.is_set():
            return await alive(request)
        return web.Response(status=HTTPStatus.SERVICE_UNAVAILABLE, text="It does not know the whole cluster yet.")

    app = web.Application()
    app.add_routes([web.get("/healthz", alive), web.get("/readyz", readiness)])
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
    await runner.setup()
    await web.TCPSite(runner, options.listen, options.web_port).start()
    return runner
