"""Following one kind of object: list, then watch from the list's version, and list again when that is too old."""

import asyncio
import contextlib
import logging
from collections.abc import Callable
from http import HTTPStatus

from yarnkube.cluster.client import ApiError, Client, Json

log = logging.getLogger(__name__)

RETRY_SECONDS = 1
DEAD_SECONDS = 300


class Watch:
    """Reports each object to `changed`, and its UID to `removed`, also when it went while the watch was down."""

    def __init__(
        self, client: Client, path: str, changed: Callable[[Json], None], removed: Callable[[str], None], **query: str
    ) -> None:
        self._client = client
        self._path = path
        self._query = query
        self._changed = changed
        self._removed = removed
        self._known: set[str] = set()
        self._following: asyncio.Timeout | None = None
        self.listed = asyncio.Event()
        self._clock = asyncio.get_running_loop().time
        self._heard_at = self._clock()

    @property
    def problem(self) -> str:
        """The server ends a sound watch every minute, so even a quiet one gives signs of life."""
        silence = self._clock() - self._heard_at
        return f"the watch of {self._path} has not worked for {silence:.0f}s" if silence > DEAD_SECONDS else ""

    async def run(self) -> None:
        while True:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(None) as self._following:
                    await self._follow()

    async def catch_up(self) -> None:
        """Returns once all that happened before the call has been reported, however far behind the watch was."""
        await self.listed.wait()
        self.listed.clear()
        if self._following:
            self._following.reschedule(0)
        await self.listed.wait()

    async def _follow(self) -> None:
        version, complained_at = None, None
        while True:
            try:
                version = version or await self._list()
                async for event in self._client.watch(self._path, version, **self._query):
                    version = event["object"]["metadata"]["resourceVersion"]
                    if event["type"] == "DELETED":
                        # The last state can hold news, such as how a pod ended.
                        self._change(event["object"])
                        self._remove(event["object"]["metadata"]["uid"])
                    elif event["type"] != "BOOKMARK":
                        self._change(event["object"])
                self._heard_at = self._clock()
            except ApiError as error:
                # The second is "Too large resource version", from a server whose store was restored.
                if error.status in (HTTPStatus.GONE, HTTPStatus.GATEWAY_TIMEOUT):
                    version = None
                elif complained_at != self._heard_at:  # Once for each outage.
                    complained_at = self._heard_at
                    log.warning("Watching %s failed, and will be tried again: %s", self._path, error)
                await asyncio.sleep(error.retry_after or RETRY_SECONDS)

    async def _list(self) -> str:
        unseen = set(self._known)
        async for page in self._client.pages(self._path, **self._query):
            for item in page["items"]:
                unseen.discard(item["metadata"]["uid"])
                self._change(item)
        for uid in unseen:
            self._remove(uid)
        self.listed.set()
        self._heard_at = self._clock()
        return str(page["metadata"]["resourceVersion"])

    def _change(self, item: Json) -> None:
        self._known.add(item["metadata"]["uid"])
        try:
            self._changed(item)
        except ValueError as error:  # One object that cannot be read must not stop the rest.
            log.warning("%s of %s is passed over: %s", item["metadata"]["name"], self._path, error)

    def _remove(self, uid: str) -> None:
        self._known.discard(uid)
        self._removed(uid)
