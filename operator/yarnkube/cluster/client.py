"""Raw JSON requests to the API server.

The `kubernetes` package finds the credentials and keeps them fresh. Its typed calls cost three times the CPU of
a plain request, which is more than a container's whole budget, so the requests themselves are aiohttp's.
"""

import os
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager
from functools import partial
from http import HTTPStatus
from typing import Any, Self

import aiohttp
import orjson
from google.protobuf.empty_pb2 import Empty
from google.protobuf.unknown_fields import UnknownFieldSet
from kubernetes.aio import config
from kubernetes.aio.client.configuration import Configuration
from kubernetes.aio.client.rest import RESTClientObject

Json = dict[str, Any]
Body = Json | list[Json]

JSON = "application/json"
PROTOBUF = "application/vnd.kubernetes.protobuf"
MERGE_PATCH = "application/merge-patch+json"
STRATEGIC_PATCH = "application/strategic-merge-patch+json"
JSON_PATCH = "application/json-patch+json"
METADATA = "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1"
METADATA_LIST = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1"

NO_ANSWER = 0
PAGE_SIZE = 500
REQUEST_SECONDS = 30
WATCH_SECONDS = 60
LARGEST_EVENT = 20 * 2**20  # A request has up to 3 MiB, and the server spells some characters in six bytes.


class ApiError(Exception):
    """A failed request. With the status NO_ANSWER, or a server's error, it may still have taken effect."""

    def __init__(self, status: int, message: str, retry_after: float = 0) -> None:
        super().__init__(message)
        self.status = status
        self.retry_after = retry_after

    @property
    def is_transient(self) -> bool:
        return self.status in (NO_ANSWER, HTTPStatus.UNAUTHORIZED, HTTPStatus.TOO_MANY_REQUESTS) or self.status >= 500

    @property
    def is_unanswered(self) -> bool:
        """It was sent, and nothing came back."""
        return self.status == NO_ANSWER and not isinstance(self.__cause__, aiohttp.ClientConnectorError)


class Client:
    """Paths are the API's own, such as `/api/v1/nodes`; keyword arguments become the query."""

    def __init__(
        self,
        configuration: Configuration,
        session: aiohttp.ClientSession,
        log_in: Callable[[], Awaitable[None]] | None = None,
    ) -> None:
        self._log_in = log_in
        self._configuration = configuration
        self._session = session

    @classmethod
    @asynccontextmanager
    async def connect(cls, kubeconfig: str | None = None) -> AsyncIterator[Self]:
        """Use the given kubeconfig, else the environment's, else the pod's service account."""
        configuration = Configuration()
        log_in = partial(_log_in, configuration, kubeconfig or os.environ.get("KUBECONFIG"))
        await log_in()
        connector = aiohttp.TCPConnector(ssl=RESTClientObject(configuration).ssl_context, limit=0)
        no_cookies, buffer = aiohttp.DummyCookieJar(), LARGEST_EVENT // 2
        async with aiohttp.ClientSession(connector=connector, cookie_jar=no_cookies, read_bufsize=buffer) as session:
            yield cls(configuration, session, log_in)

    @asynccontextmanager
    async def acting_as(self, token: str) -> AsyncIterator[Self]:
        """For the bearer of a token. It has connections of its own, since a client certificate of ours would win."""
        configuration = Configuration(host=self.server, api_key={"BearerToken": f"Bearer {token}"})
        for setting in ("ssl_ca_cert", "ca_cert_data", "verify_ssl", "tls_server_name"):
            setattr(configuration, setting, getattr(self._configuration, setting))
        connector = aiohttp.TCPConnector(ssl=RESTClientObject(configuration).ssl_context)
        async with aiohttp.ClientSession(connector=connector) as session:
            yield type(self)(configuration, session)

    @property
    def server(self) -> str:
        return str(self._configuration.host)

    def new_session(self) -> aiohttp.ClientSession:
        """For a library that makes its own requests, with these connections and credentials."""

        async def sign(request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType) -> aiohttp.ClientResponse:
            request.headers.update(await self._credentials())
            request.server_hostname = self._configuration.tls_server_name
            return await send(request)

        return aiohttp.ClientSession(connector=self._session.connector, connector_owner=False, middlewares=[sign])

    async def get(self, path: str, accept: str = JSON, **query: str) -> Json:
        return await self._json("GET", path, None, {"Accept": accept}, query)

    async def create(self, path: str, body: Json, **query: str) -> Json:
        return await self._json("POST", path, body, {"Content-Type": JSON}, query)

    async def replace(self, path: str, body: Json) -> Json:
        return await self._json("PUT", path, body, {"Content-Type": JSON}, {})

    async def patch(self, path: str, body: Json, kind: str = MERGE_PATCH, **query: str) -> Json:
        return await self._json("PATCH", path, body, {"Content-Type": kind}, query)

    async def delete(self, path: str, uid: str | None = None, at_once: bool = False) -> None:
        """With a `uid`, a later object of the same name is left alone."""
        await self.send("DELETE", path, {"preconditions": {"uid": uid}, "gracePeriodSeconds": 0 if at_once else None})

    async def set_status(self, path: str, uid: str, status: Json) -> None:
        """Replace it whole, unless the name has passed to another object. The reply leaves out the spec."""
        steps: list[Json] = [
            {"op": "test", "path": "/metadata/uid", "value": uid},
            {"op": "add", "path": "/status", "value": status},
        ]
        await self._request("PATCH", f"{path}/status", steps, {"Content-Type": JSON_PATCH, "Accept": METADATA}, {})

    async def send(self, method: str, path: str, body: Json, **query: str) -> None:
        """Write without decoding the reply, which is asked for as protobuf because that costs the server less."""
        headers = {"Content-Type": JSON, "Accept": f"{PROTOBUF},{JSON}"}
        await self._request(method, path, body, headers, query)

    async def pages(self, path: str, accept: str = JSON, **query: str) -> AsyncIterator[Json]:
        """One consistent list, a page at a time."""
        query = {**query, "limit": str(PAGE_SIZE)}
        while True:
            page = await self.get(path, accept, **query)
            page["items"] = page.get("items") or []
            yield page
            if not (token := page["metadata"].get("continue")):
                return
            query["continue"] = token

    async def watch(self, path: str, since: str, **query: str) -> AsyncIterator[Json]:
        """Events after the version `since`, until the server ends the watch. One that falls silent times out."""
        query |= {
            "watch": "true",
            "allowWatchBookmarks": "true",
            "resourceVersion": since,
            "timeoutSeconds": str(WATCH_SECONDS),
        }
        async with self._open("GET", path, None, {}, query, WATCH_SECONDS + 10) as response:
            async for line in response.content:
                event = orjson.loads(line)
                if event["type"] == "ERROR":
                    raise ApiError(event["object"]["code"], event["object"]["message"])
                yield event

    async def _credentials(self) -> dict[str, str]:
        token = await self._configuration.get_api_key_with_prefix("BearerToken")
        return {"Authorization": token} if token else {}

    async def _json(
        self, method: str, path: str, body: Body | None, headers: dict[str, str], query: Mapping[str, str]
    ) -> Json:
        reply: Json = orjson.loads(await self._request(method, path, body, headers, query))
        return reply

    async def _request(
        self, method: str, path: str, body: Body | None, headers: dict[str, str], query: Mapping[str, str]
    ) -> bytes:
        async with self._open(method, path, body, headers, query, REQUEST_SECONDS) as response:
            return await response.read()

    @asynccontextmanager
    async def _open(
        self,
        method: str,
        path: str,
        body: Body | None,
        headers: dict[str, str],
        query: Mapping[str, str],
        seconds: float,
    ) -> AsyncIterator[aiohttp.ClientResponse]:
        headers |= {"Accept-Encoding": "identity", **await self._credentials()}
        try:
            data = None if body is None else orjson.dumps(body)
        except orjson.JSONEncodeError as error:
            raise ApiError(HTTPStatus.BAD_REQUEST, f"it cannot be sent as JSON: {error}") from error
        try:
            async with self._session.request(
                method,
                self._configuration.host + path,
                params=query,
                data=data,
                headers=headers,
                server_hostname=self._configuration.tls_server_name,
                timeout=aiohttp.ClientTimeout(total=seconds),
            ) as response:
                if response.status == HTTPStatus.UNAUTHORIZED and self._log_in:
                    await self._log_in()  # The token has expired, and its source may have a new one.
                if not response.ok:
                    raise await _error(response)
                yield response
        except (aiohttp.ClientError, TimeoutError) as error:
            raise ApiError(NO_ANSWER, f"no answer from the API server: {error!r}") from error


async def _log_in(configuration: Configuration, kubeconfig: str | None) -> None:
    if not kubeconfig and "KUBERNETES_SERVICE_HOST" in os.environ:
        config.load_incluster_config(configuration)  # type: ignore[no-untyped-call]
    else:
        await config.load_kube_config(kubeconfig, client_configuration=configuration)  # type: ignore[no-untyped-call]


async def _error(response: aiohttp.ClientResponse) -> ApiError:
    message = response.reason
    if response.content_type == JSON:
        message = (await response.json()).get("message")
    elif response.content_type == PROTOBUF:
        # After four magic bytes comes an envelope, whose second field is a Status, whose third is the message.
        message = _field(_field((await response.read())[4:], 2), 3).decode()
    return ApiError(response.status, message or "", float(response.headers.get("Retry-After", 0)))


def _field(message: bytes, number: int) -> bytes:
    fields: Any = UnknownFieldSet(Empty.FromString(message))
    return next((field.data for field in fields if field.field_number == number), b"")
