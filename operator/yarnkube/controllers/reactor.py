"""kopf, embedded: it watches the three resources and answers admission reviews.

It runs standalone and its handlers return nothing, so it never writes. The chart owns the webhook configurations.
"""

import asyncio
import itertools
import ssl
from collections.abc import AsyncIterator, Callable, Iterable
from http import HTTPStatus
from typing import Any

import kopf
import orjson
from aiohttp import web

from yarnkube.api import names
from yarnkube.cluster.client import PAGE_SIZE, WATCH_SECONDS, Client, Json
from yarnkube.controllers import admission
from yarnkube.controllers.replica import Replica
from yarnkube.core.acl import Identity
from yarnkube.core.errors import AccessDenied, Refusal

LARGEST_REVIEW = 8 * 2**20  # An update carries the object twice.
# A Queue applied just before an application, as by one `kubectl apply`, may not have reached this replica yet.
PAUSES = (0.05, 0.15, 0.3, 0.5)


class WebhookServer:
    """Unlike kopf's own, it takes large reviews and a certificate that is renewed in place."""

    def __init__(self, host: str, port: int, context: ssl.SSLContext, prerequisites: Iterable[asyncio.Event]) -> None:
        self.listening = asyncio.Event()
        self._host = host
        self._port = port
        self._context = context
        self._prerequisites = prerequisites

    async def __call__(self, review: kopf.WebhookFn) -> AsyncIterator[kopf.WebhookClientConfig]:
        async def serve(request: web.Request) -> web.Response:
            answer = await review(orjson.loads(await request.read()), webhook=request.match_info["name"])
            return web.Response(body=orjson.dumps(answer), content_type="application/json")

        # Empty caches would look like a cluster with no ACLs. Until they are full, the API server fails closed.
        for prerequisite in self._prerequisites:
            await prerequisite.wait()
        app = web.Application(client_max_size=LARGEST_REVIEW)
        # kopf would allow a review that no handler takes.
        app.router.add_post("/{name:stamp|authorize|validate|unused}", serve)
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
        await runner.setup()
        try:
            await web.TCPSite(runner, self._host, self._port, ssl_context=self._context).start()
            self.listening.set()
            yield kopf.WebhookClientConfig(url=f"https://{self._host}:{self._port}")
            await asyncio.Future()
        finally:
            await runner.cleanup()


async def spawn(client: Client, replica: Replica, server: WebhookServer) -> list[asyncio.Future[Any]]:
    """kopf's tasks. It sets its own handlers for SIGTERM and SIGINT."""
    settings = kopf.OperatorSettings()
    settings.posting.enabled = False
    settings.scanning.disabled = True
    settings.watching.server_timeout = WATCH_SECONDS
    settings.watching.chunk_size = PAGE_SIZE
    settings.networking.error_backoffs = itertools.repeat(1)
    settings.queueing.idle_timeout = settings.queueing.exit_timeout = 0.5
    settings.admission.server = server
    registry = kopf.OperatorRegistry()

    @kopf.on.login(registry=registry)
    async def login(**_: Any) -> kopf.AiohttpSession:
        return kopf.AiohttpSession(server=client.server, aiohttp_session=client.new_session())

    for mirror in replica.mirrors:

        @kopf.on.event(names.GROUP, names.VERSION, mirror.plural, id=mirror.plural, param=mirror, registry=registry)
        async def observe(*, event: Any, param: Any = None, **_: Any) -> None:
            param.observe(event)

    _register_admission(registry, replica)
    # kopf would make an identity from the user's name, and the image's user has none.
    options: dict[str, Any] = {"standalone": True, "clusterwide": True, "identity": names.SCHEDULER}
    return list(await kopf.spawn_tasks(registry=registry, settings=settings, **options))


def _register_admission(registry: kopf.OperatorRegistry, replica: Replica) -> None:
    books, applications = replica.scheduler.books, (names.GROUP, names.VERSION, names.APPLICATIONS)

    async def judge(check: Callable[[], None]) -> None:
        for pause in (*PAUSES, None):
            replica.settle()
            try:
                return check()
            except Refusal as refusal:
                if pause is None:
                    code = HTTPStatus.FORBIDDEN if isinstance(refusal, AccessDenied) else HTTPStatus.BAD_REQUEST
                    raise kopf.AdmissionError(f"{refusal.reason}: {refusal}", code) from None
                await asyncio.sleep(pause)
        return None

    @kopf.on.mutate(*applications, id="stamp", registry=registry)
    async def stamp(*, userinfo: Any, body: kopf.Body, patch: kopf.Patch, **change: Any) -> None:
        for key, value in admission.stamp(_caller(userinfo), _raw(change["old"]), dict(body)).items():
            patch.metadata.annotations[key] = value

    @kopf.on.validate(*applications, id="authorize", param=admission.authorize, registry=registry)
    @kopf.on.validate(*applications, id="validate", param=admission.validate, registry=registry)
    async def review(*, userinfo: Any, param: Any = None, **change: Any) -> None:
        await judge(lambda: param(books, _caller(userinfo), _raw(change["old"]), _raw(change["new"])))

    @kopf.on.validate(names.GROUP, names.VERSION, names.NODE_LABELS, id="unused", registry=registry)
    async def unused(body: kopf.Body, **_: Any) -> None:
        label = body.spec.get("name") or body.metadata["name"]
        if replica.configuration.is_in_force(body.metadata["uid"]):
            await judge(lambda: admission.check_unused(books, label, list(replica.applications.bodies.values())))


def _caller(userinfo: Json) -> Identity:
    return Identity(userinfo["username"], tuple(userinfo.get("groups", ())))


def _raw(body: kopf.Body | None) -> Json | None:
    return None if body is None else dict(body)
