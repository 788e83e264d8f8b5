"""kopf, embedded: it watches the three resources.

It runs standalone and its handlers return nothing, so it never writes.
"""

import asyncio
import itertools
from typing import Any

import kopf

from yarnkube.api import names
from yarnkube.cluster.client import PAGE_SIZE, WATCH_SECONDS, Client
from yarnkube.controllers.mirrors import Mirror


async def spawn(client: Client, mirrors: list[Mirror]) -> list[asyncio.Future[Any]]:
    """kopf's tasks. It sets its own handlers for SIGTERM and SIGINT."""
    settings = kopf.OperatorSettings()
    settings.posting.enabled = False
    settings.scanning.disabled = True
    settings.watching.server_timeout = WATCH_SECONDS
    settings.watching.chunk_size = PAGE_SIZE
    settings.networking.error_backoffs = itertools.repeat(1)
    settings.queueing.idle_timeout = settings.queueing.exit_timeout = 0.5
    registry = kopf.OperatorRegistry()

    pauses = itertools.chain([0], itertools.repeat(1))

    @kopf.on.login(registry=registry)
    async def login(**_: Any) -> kopf.AiohttpSession:
        await asyncio.sleep(next(pauses))  # It is called again at each 401, until the client has a new token.
        return kopf.AiohttpSession(server=client.server, aiohttp_session=client.new_session())

    for mirror in mirrors:
        await mirror.served()  # kopf looks for the resources only once.

        @kopf.on.event(names.GROUP, names.VERSION, mirror.plural, id=mirror.plural, param=mirror, registry=registry)
        async def observe(*, event: Any, param: Any = None, **_: Any) -> None:
            param.observe(event)

    # kopf would make an identity from the user's name, and the image's user has none.
    options: dict[str, Any] = {"standalone": True, "clusterwide": True, "identity": names.SCHEDULER}
    return list(await kopf.spawn_tasks(registry=registry, settings=settings, **options))
