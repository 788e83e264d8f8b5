"""kopf, embedded: it watches the three resources and answers admission reviews.

It runs standalone and its handlers return nothing, so it never writes. The chart owns the webhook configurations.
"""

import asyncio
import itertools
from collections.abc import Callable
from functools import partial
from http import HTTPStatus
from typing import Any, TypeVar

import kopf

from yarnkube.api import names
from yarnkube.cluster.client import PAGE_SIZE, WATCH_SECONDS, Client, Json
from yarnkube.controllers import admission, submissions
from yarnkube.controllers.pod_admission import PodAdmission
from yarnkube.controllers.replica import Replica
from yarnkube.controllers.webhook_server import WebhookServer
from yarnkube.core.errors import AccessDenied, Refusal

T = TypeVar("T")

# A Queue applied just before an application, as by one `kubectl apply`, may not have reached this replica yet.
PAUSES = (0.05, 0.15, 0.3, 0.5)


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

    pauses = itertools.chain([0], itertools.repeat(1))

    @kopf.on.login(registry=registry)
    async def login(**_: Any) -> kopf.AiohttpSession:
        await asyncio.sleep(next(pauses))  # It is called again at each 401, until the client has a new token.
        return kopf.AiohttpSession(server=client.server, aiohttp_session=client.new_session())

    for mirror in replica.mirrors:

        @kopf.on.event(names.GROUP, names.VERSION, mirror.plural, id=mirror.plural, param=mirror, registry=registry)
        async def observe(*, event: Any, param: Any = None, **_: Any) -> None:
            param.observe(event)

    _register_admission(registry, replica)
    plain = PodAdmission(replica.scheduler.books, replica.ledger.kin, replica.namespaces, replica.applications.body)
    checks: dict[str, Callable[[Json], list[Json]]] = {
        "pods": plain.pod,
        "all-pods": plain.pod,
        "workloads": plain.workload,
        "all-workloads": partial(plain.workload, whatever_its_scheduler=True),
    }
    server.mutations = {name: partial(_judge, replica, check) for name, check in checks.items()}
    # kopf would make an identity from the user's name, and the image's user has none.
    options: dict[str, Any] = {"standalone": True, "clusterwide": True, "identity": names.SCHEDULER}
    return list(await kopf.spawn_tasks(registry=registry, settings=settings, **options))


def _register_admission(registry: kopf.OperatorRegistry, replica: Replica) -> None:
    books, applications = replica.scheduler.books, (names.GROUP, names.VERSION, names.APPLICATIONS)

    @kopf.on.mutate(*applications, id="stamp", registry=registry)
    async def stamp(*, userinfo: Any, body: kopf.Body, patch: kopf.Patch, **change: Any) -> None:
        for key, value in admission.stamp(submissions.caller(userinfo), _raw(change["old"]), dict(body)).items():
            patch.metadata.annotations[key] = value

    @kopf.on.validate(*applications, id="authorize", param=admission.authorize, registry=registry)
    @kopf.on.validate(*applications, id="validate", param=admission.validate, registry=registry)
    async def review(*, userinfo: Any, param: Any = None, **change: Any) -> None:
        await _judge(
            replica, lambda: param(books, submissions.caller(userinfo), _raw(change["old"]), _raw(change["new"]))
        )

    @kopf.on.validate(names.GROUP, names.VERSION, names.NODE_LABELS, id="unused", registry=registry)
    async def unused(body: kopf.Body, **_: Any) -> None:
        label = body.spec.get("name") or body.metadata["name"]
        if replica.configuration.is_in_force(body.metadata["uid"]):
            await _judge(
                replica, lambda: admission.check_unused(books, label, list(replica.applications.bodies.values()))
            )


async def _judge(replica: Replica, check: Callable[..., T], *arguments: object) -> T:
    pauses = iter(PAUSES)
    while True:
        replica.settle()
        try:
            return check(*arguments)
        except Refusal as refusal:
            if (pause := next(pauses, None)) is None:
                code = HTTPStatus.FORBIDDEN if isinstance(refusal, AccessDenied) else HTTPStatus.BAD_REQUEST
                raise kopf.AdmissionError(f"{refusal.reason}: {refusal}", code) from None
        await asyncio.sleep(pause)


def _raw(body: kopf.Body | None) -> Json | None:
    return None if body is None else dict(body)
