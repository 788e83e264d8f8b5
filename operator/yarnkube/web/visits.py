"""One request, as the leader's handlers see it: what it may read, and how it is answered."""

import contextlib
import re
import time
from collections.abc import Awaitable, Callable, Hashable, Iterable
from functools import partial
from typing import TypeVar

import orjson
from aiohttp import web

from yarnkube.cluster.client import Client, Json
from yarnkube.controllers.records import Record
from yarnkube.controllers.replica import Replica
from yarnkube.web import entries
from yarnkube.web.callers import Callers, Sight
from yarnkube.web.census import Census
from yarnkube.web.failures import BadRequest, NotFound, Unauthenticated
from yarnkube.web.pacing import Pacer, Stint

T = TypeVar("T")
Pieces = list[bytes]

SECONDS_TO_SEND_A_BYTE = 4e-10
SECONDS_TO_ANSWER = 0.0001
APPLICATION_ID = re.compile(r"application_([0-9]{1,19})_([0-9]{1,10})")


class Desk:
    """What all requests share."""

    def __init__(self, client: Client, replica: Replica) -> None:
        self.client = client
        self.replica = replica
        self.started = time.time_ns() // 10**6
        self.pacer = Pacer()
        self.callers = Callers(client, self.pacer)
        self._uids: dict[str, str] = {}  # By application ID.

    async def census(self) -> Census:
        return await self.pacer.kept(Census, partial(Census.take, self.replica))

    async def find(self, application_id: str) -> Record | None:
        if not self._indexed(application_id):
            await self.pacer.kept(self._index, self._index, factor=0)
        return self._indexed(application_id)

    def _indexed(self, application_id: str) -> Record | None:
        record = self.replica.applications.records.get(self._uids.get(application_id, ""))
        return record if record and record.stored.application_id == application_id else None

    async def _index(self, _: Stint) -> None:
        self._uids = {entries.identifier(record): record.reference.uid for record in entries.listed(self.replica)}


class Visit:
    def __init__(self, desk: Desk, request: web.Request) -> None:
        self.desk = desk
        self.request = request
        self.replica = desk.replica
        self.books = desk.replica.scheduler.books

    @property
    def origin(self) -> str:
        """This server, as the caller knows it."""
        is_secure = self.request.headers.get("X-Forwarded-Proto") == "https"
        host = re.sub(r"[^\w.:\[\]-]", "", self.request.host, flags=re.ASCII)[:300]
        return f"{'https' if is_secure else 'http'}://{host}"

    async def sight(self, namespaces: Iterable[str] = ()) -> Sight:
        """Refuses an anonymous caller, unless reading is open."""
        if self.replica.configuration.settings.web.anonymous_read:
            return Sight()
        if caller := await self.desk.callers.identify(self.request):
            return await self.desk.callers.sight(caller, namespaces)
        raise Unauthenticated(
            "Send a valid Kubernetes token as `Authorization: Bearer TOKEN`. "
            "For tools that cannot, an administrator may set scheduler.web.anonymousRead."
        )

    async def visible(self) -> tuple[Sight, Callable[[Stint], Awaitable[list[Record]]]]:
        """The caller's sight of the whole cluster, and the work of listing the applications in it."""
        sight = await self.sight()
        if sight.user is not None:
            sight = await self.sight((await self.desk.census()).namespaces)
        return sight, lambda stint: stint.select(entries.listed(self.replica), sight.covers)

    @property
    def application_id(self) -> str:
        text = self.request.match_info["id"]
        if not text.startswith("application_"):
            advice = "The valid ApplicationId should start with prefix application"
            raise BadRequest(f"Invalid ApplicationId prefix: {text}. {advice}")
        if not (match := APPLICATION_ID.fullmatch(text)):
            raise BadRequest(f"Invalid ApplicationId: {text}")
        return f"application_{int(match[1])}_{int(match[2]):04}"

    async def application(self) -> Record:
        """The one in the path. To a caller who may not see it, it does not exist."""
        await self.sight()
        record = await self.desk.find(self.application_id)
        if record and (await self.sight([record.reference.namespace])).covers(record):
            return record
        raise self.unknown_application()

    def unknown_application(self) -> NotFound:
        return NotFound(f"app with id: {self.application_id} not found")

    def values(self, *parameters: str) -> frozenset[str]:
        """A list in the query, separated by commas or given by repeating. Case makes no difference."""
        given = (text for parameter in parameters for text in self.request.query.getall(parameter, ()))
        return frozenset(filter(None, (value.strip().upper() for text in given for value in text.split(","))))

    def number(self, parameter: str, default: int, least: int = 0) -> int:
        if not (text := self.request.query.get(parameter)):
            return default
        if not re.fullmatch("[0-9]{1,19}", text) or int(text) < least:
            raise BadRequest(f"{parameter} must be a whole number of at least {least}, and is {text}")
        return int(text)

    async def reply(self, body: Json, status: int = 200, **headers: str) -> web.StreamResponse:
        """For what costs the same in a cluster of any size."""
        return await self._send([orjson.dumps(body)], status, headers)

    async def reply_kept(self, key: Hashable, work: Callable[[Stint], Awaitable[Json | Pieces]]) -> web.StreamResponse:
        """`key` is all that the answer depends on, besides the route and the cluster."""

        async def encoded(stint: Stint) -> Pieces:
            self.replica.settle()
            body = await work(stint)
            return body if isinstance(body, list) else [orjson.dumps(body)]

        return await self._send(await self.desk.pacer.kept((self.request.match_info.handler, key), encoded), 200, {})

    async def _send(self, pieces: Pieces, status: int, headers: dict[str, str]) -> web.StreamResponse:
        headers |= {"Content-Type": "application/json;charset=utf-8", "Cache-Control": "no-store"}
        response = web.StreamResponse(status=status, headers=headers)
        response.content_length = length = sum(map(len, pieces))
        await self.desk.pacer.spend(SECONDS_TO_ANSWER + length * SECONDS_TO_SEND_A_BYTE)
        with contextlib.suppress(ConnectionError):
            await response.prepare(self.request)
            for piece in pieces:
                await response.write(piece)
        return response


async def listing(stint: Stint, outer: str, inner: str, items: Iterable[T], row: Callable[[T], Json]) -> Pieces:
    """`{outer: {inner: [rows]}}`, encoded a batch at a time. As in Hadoop, with no rows it is `{outer: {}}`."""
    pieces = [b"," + orjson.dumps([row(item) for item in batch])[1:-1] async for batch in stint.batches(items)]
    if not pieces:
        return [orjson.dumps({outer: {}})]
    return [f'{{"{outer}":{{"{inner}":['.encode() + pieces[0][1:], *pieces[1:], b"]}}"]
