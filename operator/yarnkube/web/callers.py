"""Who is asking, and whose applications they may see. The API server decides both; `user.name` is never read."""

import asyncio
from collections import OrderedDict
from collections.abc import Iterable
from dataclasses import dataclass
from hashlib import sha256

import orjson
from aiohttp import web

from yarnkube.api import names
from yarnkube.cluster.client import Client, Json
from yarnkube.controllers.records import Record
from yarnkube.web.pacing import Pacer

TOKEN_REVIEWS = "/apis/authentication.k8s.io/v1/tokenreviews"
ACCESS_REVIEWS = "/apis/authorization.k8s.io/v1/subjectaccessreviews"
# The chart's role `reader` grants this, which shows every application here and gives no right to their specs.
READ_ALL: Json = {"nonResourceAttributes": {"verb": "get", "path": "/ws/v1/cluster"}}

TRUSTED_SECONDS = 30
MOST_REMEMBERED = 20_000
MOST_AT_ONCE = 4
REVIEW_COST_SECONDS = 0.0003


@dataclass(frozen=True, slots=True)
class Caller:
    token: str
    info: Json  # Kubernetes' UserInfo.

    @property
    def user(self) -> str:
        return str(self.info["username"])


@dataclass(frozen=True, slots=True)
class Sight:
    """A caller sees their own applications, and those that RBAC lets them list."""

    user: str | None = None  # None sees all.
    namespaces: frozenset[str] = frozenset()

    def covers(self, record: Record) -> bool:
        return self.user in (None, record.stored.user) or record.reference.namespace in self.namespaces


class Callers:
    def __init__(self, client: Client, pacer: Pacer) -> None:
        self._client = client
        self._pacer = pacer
        self._clock = asyncio.get_running_loop().time
        self._turns = asyncio.Semaphore(MOST_AT_ONCE)
        self._verdicts: OrderedDict[bytes, tuple[float, Json]] = OrderedDict()  # With their expiry, oldest first.

    async def identify(self, request: web.Request) -> Caller | None:
        scheme, _, token = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not (token := token.strip()) or not token.isascii():
            return None
        verdict = await self._review(TOKEN_REVIEWS, {"token": token})
        return Caller(token, verdict["user"]) if verdict.get("authenticated") else None

    async def sight(self, caller: Caller, namespaces: Iterable[str]) -> Sight:
        """As far as it concerns these namespaces."""
        if await self._may(caller, READ_ALL) or await self._may(caller, _listing("")):
            return Sight()
        return Sight(caller.user, frozenset([name for name in namespaces if await self._may(caller, _listing(name))]))

    async def _may(self, caller: Caller, action: Json) -> bool:
        who = {"user": caller.user} | {key: caller.info.get(key) for key in ("uid", "groups", "extra")}
        return bool((await self._review(ACCESS_REVIEWS, who | action))["allowed"])

    async def _review(self, path: str, spec: Json) -> Json:
        verdicts, key = self._verdicts, sha256(orjson.dumps(spec)).digest()
        while verdicts and (len(verdicts) > MOST_REMEMBERED or next(iter(verdicts.values()))[0] < self._clock()):
            verdicts.popitem(last=False)
        if key in verdicts:
            return verdicts[key][1]
        async with self._turns:
            await self._pacer.spend(REVIEW_COST_SECONDS)
            verdict: Json = (await self._client.create(path, {"spec": spec}))["status"]
        verdicts[key] = self._clock() + TRUSTED_SECONDS, verdict
        verdicts.move_to_end(key)
        return verdict


def _listing(namespace: str) -> Json:
    action = {"verb": "list", "group": names.GROUP, "resource": names.APPLICATIONS, "namespace": namespace}
    return {"resourceAttributes": action}
