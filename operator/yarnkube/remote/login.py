"""Reaching the API server as kubectl would: its context, namespace and identity.

The `kubernetes` package reads the credentials. It leaves out impersonation and the proxy, takes the last file's
context where kubectl takes the first's, and goes on as nobody when a login plugin fails; those are put right here.
"""

import logging
import os
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from logging.handlers import BufferingHandler
from pathlib import Path

import aiohttp
import yaml
from kubernetes.aio import config
from kubernetes.aio.client.configuration import Configuration
from kubernetes.aio.client.rest import RESTClientObject
from kubernetes.aio.config.kube_config import KubeConfigLoader, KubeConfigMerger

from yarnkube.cluster.client import ApiError, Json
from yarnkube.remote import refusals
from yarnkube.remote.caller import Caller
from yarnkube.remote.errors import Failure

OWN_NAMESPACE = Path("/var/run/secrets/kubernetes.io/serviceaccount/namespace")


@dataclass(frozen=True, slots=True)
class Login:
    """kubectl's flags of the same names."""

    kubeconfig: str | None = None
    context: str | None = None
    namespace: str | None = None
    user: str | None = None
    groups: tuple[str, ...] = ()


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
            yield Caller(configuration, session, login.namespace, home)
        except ApiError as error:
            raise Failure(refusals.explain(error, str(configuration.host))) from error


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
        known = [each["name"] for each in _entries(files, "contexts")]
        if known and name not in known:
            raise Failure(f'{paths} has no context "{name}". Name one with --context: {", ".join(known)}.')
        loader = KubeConfigLoader(files.config, name, config_base_path=None)  # type: ignore[no-untyped-call]
        await loader.load_and_set(configuration)  # type: ignore[no-untyped-call]
    if complaints:
        raise Failure(f"Logging in to the cluster failed: {complaints[0].getMessage()}")
    context = loader.current_context["context"]
    users = _entries(files, "users")
    user: Json = next((each.get("user") or {} for each in users if each["name"] == context.get("user")), {})
    return context.get("namespace") or "default", user


def _entries(files: KubeConfigMerger, section: str) -> list[Json]:
    return [getattr(each, "value", each) for each in files.config.value[section]]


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
