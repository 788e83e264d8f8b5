"""Block locations from a NameNode's WebHDFS. It asks no DataNode, and follows no redirect."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from http import HTTPStatus
from urllib.parse import quote, urlencode, urlsplit

import aiohttp
import orjson
from yarl import URL

from yarnkube.api.templates import Object
from yarnkube.remote.blocks import Block, File, Replica, is_hidden
from yarnkube.remote.errors import Failure

SCHEMES = {"webhdfs": ("http", 9870), "swebhdfs": ("https", 9871)}
AT_ONCE = 16
SILENCE_SECONDS = 60


async def read(addresses: Sequence[str], user: str) -> list[File]:
    """Each address is a file, or a folder with all below it."""
    timeout = aiohttp.ClientTimeout(sock_connect=SILENCE_SECONDS, sock_read=SILENCE_SECONDS)
    async with aiohttp.ClientSession(timeout=timeout) as session:
        return [file for address in addresses for file in await _Folder(session, address, user).files()]


class _Folder:
    def __init__(self, session: aiohttp.ClientSession, address: str, user: str) -> None:
        # As in Hadoop's own addresses, the path is taken as it stands: `%`, `?` and `#` are ordinary characters.
        scheme, _, rest = address.partition("://")
        authority, _, path = rest.partition("/")
        try:
            protocol, usual_port = SCHEMES[scheme]
            parts = urlsplit(f"//{authority}")
            self._server = URL.build(scheme=protocol, host=parts.hostname or "", port=parts.port or usual_port)
        except (KeyError, ValueError):
            raise Failure(f'"{address}" is not like webhdfs://namenode:9870/data, or swebhdfs:// for TLS.') from None
        self._path = "/" + "/".join(filter(None, path.split("/")))
        self._session = session
        self._user = user

    async def files(self) -> list[File]:
        try:
            is_file = (await self._ask(self._path, "GETFILESTATUS"))["FileStatus"]["type"] == "FILE"
            paths = [self._path] if is_file else [path async for path in self._walk(self._path)]
            files: list[File] = []
            for start in range(0, len(paths), AT_ONCE):
                files += await asyncio.gather(*map(self._locate, paths[start : start + AT_ONCE]))
        except (KeyError, TypeError) as error:
            raise Failure(f"{self._server} does not answer as WebHDFS does: {error!r}") from error
        return files

    async def _walk(self, folder: str) -> AsyncIterator[str]:
        after: dict[str, str] = {}
        while True:
            listing = (await self._ask(folder, "LISTSTATUS_BATCH", **after))["DirectoryListing"]
            asked = after
            for entry in listing["partialListing"]["FileStatuses"]["FileStatus"]:
                after = {"startafter": entry["pathSuffix"]}  # The NameNode would ignore `startAfter`.
                path = f"{folder.rstrip('/')}/{entry['pathSuffix']}"
                if is_hidden(entry["pathSuffix"]):
                    continue
                if entry["type"] == "DIRECTORY":
                    async for below in self._walk(path):
                        yield below
                else:
                    yield path
            if not listing["remainingEntries"]:
                return
            if after == asked:
                raise Failure(f"{self._server} repeats a page of the listing of {folder}. Try --fsck.")

    async def _locate(self, path: str) -> File:
        locations = (await self._ask(path, "GETFILEBLOCKLOCATIONS"))["BlockLocations"]["BlockLocation"]
        return File(path, [Block(each["length"], () if each["corrupt"] else _replicas(each)) for each in locations])

    async def _ask(self, path: str, operation: str, **query: str) -> Object:
        query = {"op": operation, "user.name": self._user, **query}
        url = URL(f"{self._server}/webhdfs/v1{quote(path)}?{urlencode(query, quote_via=quote)}", encoded=True)
        try:
            async with self._session.get(url, allow_redirects=False) as response:
                body = await response.read()
        except (aiohttp.ClientError, TimeoutError) as error:
            raise Failure(f"The NameNode at {self._server} does not answer: {str(error) or 'it timed out'}") from error
        if response.status == HTTPStatus.UNAUTHORIZED:
            raise Failure(f"{self._server} wants Kerberos. Run `hdfs fsck` with your ticket, and pass that to --fsck.")
        try:
            reply: Object = orjson.loads(body)
        except ValueError:
            raise Failure(
                f"{self._server} is no NameNode's web port: it answers {response.status}, with no JSON."
            ) from None
        if response.status != HTTPStatus.OK:
            raise Failure(f"HDFS refuses {path}: {reply['RemoteException']['message'].partition(chr(10))[0]}")
        return reply


def _replicas(location: Object) -> tuple[Replica, ...]:
    places = zip(location["hosts"], location["topologyPaths"], strict=True)
    return tuple(Replica(host, path.rpartition("/")[0]) for host, path in places)
