"""The requests of the person at the keyboard, who may have rights in one namespace only."""

from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from http import HTTPStatus

import aiohttp
from kubernetes.aio.client.configuration import Configuration

from yarnkube.api import names
from yarnkube.cluster.client import JSON_PATCH, ApiError, Client, Json
from yarnkube.remote.refusals import is_unserved

CORE = "/api/v1"
OURS = f"/apis/{names.API_VERSION}"
DOWNLOAD_SECONDS = 3600


class Caller(Client):
    def __init__(
        self, configuration: Configuration, session: aiohttp.ClientSession, named: str | None, home: str
    ) -> None:
        """The namespaces are the one that `-n` names, and the context's."""
        super().__init__(configuration, session)
        self.namespace = named or home
        self.is_confined = bool(named)  # Otherwise a list covers all the namespaces that it may.

    def path(self, api: str, plural: str, namespace: str | None = None) -> str:
        return f"{api}/namespaces/{namespace or self.namespace}/{plural}"

    async def items(self, path: str, fresh: bool = False, **query: str) -> list[Json]:
        """From the server's cache, which may be a moment behind, but spares it decoding every object from etcd."""
        if fresh:
            return [item async for page in self.pages(path, **query) for item in page["items"]]
        return (await self.get(path, resourceVersion="0", **query)).get("items") or []

    async def visible(self, api: str, plural: str, fresh: bool = False, **query: str) -> list[Json]:
        """Those of every namespace. A caller who may not list them is confined to their own from then on."""
        if not self.is_confined:
            try:
                return await self.items(f"{api}/{plural}", fresh, **query)
            except ApiError as error:
                if error.status != HTTPStatus.FORBIDDEN:
                    raise
        self.is_confined = True
        return await self.items(self.path(api, plural), fresh, **query)

    async def find(self, path: str) -> Json | None:
        try:
            return await self.get(path)
        except ApiError as error:
            if error.status != HTTPStatus.NOT_FOUND or is_unserved(error):
                raise
        return None

    async def patch_steps(self, path: str, steps: list[Json]) -> None:
        await self._request("PATCH", path, steps, {"Content-Type": JSON_PATCH}, {})

    async def download(self, path: str, **query: str) -> AsyncIterator[bytes]:
        async with self._open("GET", path, None, {}, query, DOWNLOAD_SECONDS) as response:
            async for chunk in response.content.iter_any():
                yield chunk


@contextmanager
def if_allowed() -> Iterator[None]:
    """For figures that a report can do without."""
    try:
        yield
    except ApiError as error:
        if error.status != HTTPStatus.FORBIDDEN:
            raise
