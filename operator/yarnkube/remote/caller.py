"""The API server as the person at the keyboard reaches it: kubectl's context, namespace and identity.

The `kubernetes` package reads the credentials. It leaves out impersonation and the proxy, takes the last file's
context where kubectl takes the first's, and goes on as nobody when a login plugin fails; those are put right here.
"""

import logging
import os
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from http import HTTPStatus
from logging.handlers import BufferingHandler
from pathlib import Path

import aiohttp
import yaml
from kubernetes.aio import config
from kubernetes.aio.client.configuration import Configuration
from kubernetes.aio.client.rest import RESTClientObject
from kubernetes.aio.config.kube_config import KubeConfigLoader, KubeConfigMerger

from yarnkube.api import names
from yarnkube.cluster.client import JSON_PATCH, NO_ANSWER, ApiError, Client, Json
from yarnkube.remote.errors import Failure

OWN_NAMESPACE = Path("/var/run/secrets/kubernetes.io/serviceaccount/namespace")
CORE = "/api/v1"
OURS = f"/apis/{names.API_VERSION}"
DOWNLOAD_SECONDS = 3600


@dataclass(frozen=True, slots=True)
class Login:
    """kubectl's flags of the same names."""

    kubeconfig: str | None = None
    context: str | None = None
    namespace: str | None = None
    user: str | None = None
    groups: tuple[str, ...] = ()


class Caller(Client):
    def __init__(self, configuration: Configuration, session: aiohttp.ClientSession, login: Login, home: str) -> None:
        super().__init__(configuration, session)
        self.namespace = login.namespace or home
        self.is_confined = bool(login.namespace)  # Otherwise a list covers all the namespaces that it may.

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
            if error.status != HTTPStatus.NOT_FOUND or _is_unserved(error):
                raise
        return None

    async def patch_steps(self, path: str, steps: list[Json]) -> None:
        await self._request("PATCH", path, steps, {"Content-Type": JSON_PATCH}, {})

    async def download(self, path: str, **query: str) -> AsyncIterator[bytes]:
        async with self._open("GET", path, None, {}, query, DOWNLOAD_SECONDS) as response:
            async for chunk in response.content.iter_any():
                yield chunk


@asynccontextmanager
async def connect(login: Login) -> AsyncIterator[Caller]:
    """An ApiError leaves it as a Failure."""
    configuration = Configuration()
    try:
        home, user = await _load(login, configuration)
        ssl = RESTClientObject(configuration).ssl_context
    except (config.ConfigException, yaml.YAMLError, OSError, ValueError) as error:
        raise Failure(f"The kubeconfig cannot be used: {error}") from error
    except (AttributeError, KeyError, TypeError) as error:
        raise Failure(f"The kubeconfig cannot be used: it is not laid out as one ({error}).") from error
    person, groups = (login.user, login.groups) if login.user else (user.get("as"), user.get("as-groups", ()))
    headers = [("Impersonate-User", person), *(("Impersonate-Group", each) for each in groups)] if person else []
    connector = aiohttp.TCPConnector(ssl=ssl)
    async with aiohttp.ClientSession(connector=connector, headers=headers, proxy=configuration.proxy) as session:
        try:
            yield Caller(configuration, session, login, home)
        except ApiError as error:
            raise Failure(_explain(error, str(configuration.host))) from error


@contextmanager
def if_allowed() -> Iterator[None]:
    """For figures that a report can do without."""
    try:
        yield
    except ApiError as error:
        if error.status != HTTPStatus.FORBIDDEN:
            raise


async def _load(login: Login, configuration: Configuration) -> tuple[str, Json]:
    """Returns the namespace and the user's entry."""
    paths = login.kubeconfig or os.environ.get("KUBECONFIG") or "~/.kube/config"
    with _complaints() as complaints:
        files = KubeConfigMerger(paths)  # type: ignore[no-untyped-call]
        if not files.paths:
            if login.kubeconfig or "KUBERNETES_SERVICE_HOST" not in os.environ:
                raise Failure(f"There is no cluster to talk to: {paths} does not exist. Set KUBECONFIG.")
            config.load_incluster_config(configuration)  # type: ignore[no-untyped-call]
            return OWN_NAMESPACE.read_text().strip(), {}  # noqa: ASYNC240
        current = (each.get("current-context") for each in files.config_files.values())
        if not (name := login.context or next(filter(None, current), None)):
            raise Failure(f"{paths} has no current context. Name one with --context.")
        loader = KubeConfigLoader(files.config, name, config_base_path=None)  # type: ignore[no-untyped-call]
        await loader.load_and_set(configuration)  # type: ignore[no-untyped-call]
    if complaints:
        raise Failure(f"Logging in to the cluster failed: {complaints[0].getMessage()}")
    context = loader.current_context["context"]
    users = (getattr(each, "value", each) for each in files.config.value["users"])
    user: Json = next((each.get("user") or {} for each in users if each["name"] == context.get("user")), {})
    return context.get("namespace") or "default", user


@contextmanager
def _complaints() -> Iterator[list[logging.LogRecord]]:
    """The errors that the package logs instead of raising."""
    log, handler = logging.getLogger(KubeConfigLoader.__module__), BufferingHandler(capacity=100)
    handler.setLevel(logging.ERROR)
    log.addHandler(handler)
    try:
        yield handler.buffer
    finally:
        log.removeHandler(handler)


def _is_unserved(error: ApiError) -> bool:
    """The server has no such kind of object."""
    return error.status == HTTPStatus.NOT_FOUND and str(error) == HTTPStatus.NOT_FOUND.phrase


def _explain(error: ApiError, server: str) -> str:
    if error.status == NO_ANSWER:
        return f"The cluster at {server} does not answer: {str(error.__cause__ or '') or 'it timed out'}"
    if error.status == HTTPStatus.UNAUTHORIZED:
        return f"The cluster at {server} does not accept the kubeconfig's credentials. Log in again."
    if _is_unserved(error):
        return f"yarnkube is not installed in the cluster at {server}."
    if "failed calling webhook" in str(error) and names.GROUP in str(error):
        return f"yarnkube's operator does not answer, so nothing was changed: {error}"
    return str(error).rpartition("denied the request: ")[2]
