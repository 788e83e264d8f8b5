"""An exact copy of one kind of resource, from kopf's events.

kopf gives no sign that its list is complete, and no event for an object that was deleted while its watch was down.
So a mirror begins with a list of its own, and lists again whenever the server's count differs from its own.
"""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from functools import partial

from yarnkube.api import names
from yarnkube.cluster.client import JSON, METADATA_LIST, ApiError, Client, Json
from yarnkube.cluster.recount import Drift

log = logging.getLogger(__name__)

CHECK_SECONDS = 5
# Every so many checks compare each version, not just the count. That is costly, so many objects make it rarer.
THOROUGH = 12
OBJECTS_A_CHECK = 200
RETRY_SECONDS = 1

Key = tuple[str, str]


class Mirror:
    def __init__(
        self, client: Client, plural: str, changed: Callable[[Json], None], removed: Callable[[str], None]
    ) -> None:
        self.plural = plural
        self.listed = asyncio.Event()
        self._client = client
        self._path = f"/apis/{names.API_VERSION}/{plural}"
        self._changed = changed
        self._removed = removed
        self._known: dict[Key, tuple[str, int]] = {}  # The UID and the version.
        self._deleted: set[str] = set()  # While a list is under way, which may still hold them.
        self._listing = asyncio.Lock()
        self._listed_at = 0
        self._behind: dict[Key, tuple[str, int]] = {}  # What the last list told of by its metadata alone.

    def observe(self, event: Json) -> None:
        body = event["object"]
        key, uid, version = _identify(body)
        if event["type"] == "DELETED":
            if self._listing.locked():
                self._deleted.add(uid)
            if key in self._known and self._known[key][0] == uid:
                self._removed(self._known.pop(key)[0])
        elif version > self._listed_at or self._behind.get(key, ("", 0))[0] == uid:
            # Anything else is older than the last list, and could bring back what that showed to be deleted.
            self._put(body)

    async def run(self) -> None:
        await self.catch_up()
        checks = 0
        while True:
            await asyncio.sleep(CHECK_SECONDS)
            checks = (checks + 1) % max(THOROUGH, len(self._known) // OBJECTS_A_CHECK)
            try:
                if any(self._is_news(key, version) for key, (_, version) in self._behind.items()):
                    await self._list(JSON)  # kopf's watch may be dead.
                elif not checks or await self._count() != len(self._known):
                    await self._list(METADATA_LIST)
            except ApiError as error:
                log.warning("Checking %s failed, and will be tried again: %s", self.plural, error)

    async def served(self) -> None:
        """Returns once the resource's definition is installed."""
        await self._insist(self._count)

    async def catch_up(self) -> None:
        """Returns once all that happened before the call has been reported."""
        await self._insist(partial(self._list, JSON))
        self.listed.set()

    async def _insist(self, listing: Callable[[], Awaitable[object]]) -> None:
        while True:
            try:
                await listing()
                return
            except ApiError as error:
                log.warning("Listing %s failed, and will be tried again: %s", self.plural, error)
                await asyncio.sleep(error.retry_after or RETRY_SECONDS)

    async def _count(self) -> int:
        page = await self._client.get(self._path, METADATA_LIST, limit="1")
        return int(len(page["items"] or ()) + page["metadata"].get("remainingItemCount", 0))

    async def _list(self, accept: str) -> None:
        async with self._listing:
            self._deleted.clear()
            present, behind = set(), {}
            async for page in self._client.pages(self._path, accept):
                for body in page["items"]:
                    key, uid, version = _identify(body)
                    present.add(uid)
                    if accept == JSON and uid not in self._deleted:
                        self._put(body)
                    elif self._is_news(key, version):
                        behind[key] = uid, version
            listed_at = int(page["metadata"]["resourceVersion"])
            if listed_at < self._listed_at:
                raise Drift(f"the versions of {self.plural} have gone back, as they do when etcd is restored")
            for key, (uid, version) in list(self._known.items()):
                if uid not in present and version <= listed_at:
                    self._removed(self._known.pop(key)[0])
            self._listed_at, self._behind = listed_at, behind

    def _is_news(self, key: Key, version: int) -> bool:
        return key not in self._known or self._known[key][1] < version

    def _put(self, body: Json) -> None:
        key, uid, version = _identify(body)
        if self._is_news(key, version):
            if key in self._known and self._known[key][0] != uid:
                self._removed(self._known[key][0])
            self._known[key] = uid, version
            self._changed(body)


def _identify(body: Json) -> tuple[Key, str, int]:
    metadata = body["metadata"]
    return (metadata.get("namespace", ""), metadata["name"]), metadata["uid"], int(metadata["resourceVersion"])
