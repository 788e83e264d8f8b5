"""Keeping the webhook's certificate fresh, and trusted by the API server.

Every replica does this, with no leader: each write carries the version that was read, so one wins and the others
adopt its result. A renewal never breaks a call, because it goes in this order: store the new certificate, add its
authority to caBundle, serve it, and only later drop the old authority.
"""

import asyncio
import contextlib
import logging
import ssl
import tempfile
from base64 import b64decode, b64encode
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from http import HTTPStatus

from yarnkube.cluster.client import STRATEGIC_PATCH, ApiError, Client, Json
from yarnkube.cluster.watches import Watch
from yarnkube.controllers.issuing import Credential, issue

log = logging.getLogger(__name__)

CONFIGURATIONS = [
    f"/apis/admissionregistration.k8s.io/v1/{kind}webhookconfigurations" for kind in ("mutating", "validating")
]
KEYS = ("ca.crt", "tls.crt", "tls.key")
APPLY = "application/apply-patch+yaml"
FIELD_MANAGER = "yarnkube"

LIFETIME = timedelta(days=365)
# How long the old authority stays trusted, for a replica that is slow to notice a renewal.
OVERLAP = timedelta(minutes=10)
# How long every API server is given to see a new caBundle.
PROPAGATION_SECONDS = 2
RETRY_SECONDS = 1
LONGEST_SLEEP_SECONDS = 3600


class Certificates:
    """`context` is reloaded in place. `ready` is set once it holds a certificate that both configurations trust."""

    def __init__(
        self,
        client: Client,
        namespace: str,
        name: str,
        extra_hosts: Iterable[str] = (),
        *,
        lifetime: timedelta = LIFETIME,
        overlap: timedelta = OVERLAP,
    ) -> None:
        self.context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.ready = asyncio.Event()
        self._client = client
        self._name = name
        self._secrets = f"/api/v1/namespaces/{namespace}/secrets"
        self._secret_name = f"{name}-webhook"
        self._secret = f"{self._secrets}/{self._secret_name}"
        self.host = f"{name}.{namespace}.svc"
        self._hosts = frozenset([self.host, *extra_hosts])
        self._lifetime = lifetime
        self._overlap = overlap
        self._served: Credential | None = None
        self._changed = asyncio.Event()

    @property
    def authority(self) -> bytes:
        """What signed the certificate that every replica serves."""
        return self._served.authority if self._served else b""

    async def run(self) -> None:
        def wake(_: object) -> None:
            self._changed.set()

        async with asyncio.TaskGroup() as tasks:
            for path, name in [(self._secrets, self._secret_name), *((path, self._name) for path in CONFIGURATIONS)]:
                tasks.create_task(Watch(self._client, path, wake, wake, fieldSelector=f"metadata.name={name}").run())
            tasks.create_task(self._maintain())

    async def _maintain(self) -> None:
        while True:
            self._changed.clear()
            try:
                seconds = (await self._reconcile() - datetime.now(UTC)).total_seconds()
            except ApiError as error:
                if error.status != HTTPStatus.CONFLICT:
                    log.warning("The webhook's certificate could not be checked, and will be again: %s", error)
                seconds = RETRY_SECONDS
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._changed.wait(), min(seconds, LONGEST_SLEEP_SECONDS))

    async def _reconcile(self) -> datetime:
        """Returns when there will next be something to do."""
        # These are read before the Secret, so that a patch that succeeds cannot undo a newer certificate's.
        configurations = {path: await self._client.get(f"{path}/{self._name}") for path in CONFIGURATIONS}
        credential = await self._current(configurations[CONFIGURATIONS[0]])
        overlap_ends = credential.issued + self._overlap
        overlapping = datetime.now(UTC) < overlap_ends
        for path, configuration in configurations.items():
            await self._publish(path, configuration, credential.authority, overlapping)
        await self._serve(credential)
        return min(overlap_ends, credential.renewal) if overlapping else credential.renewal

    async def _current(self, configuration: Json) -> Credential:
        secret = await self._read_secret(configuration)
        stored = _stored_in(secret)
        if stored and stored.covers(self._hosts) and datetime.now(UTC) < stored.renewal:
            return stored
        # The old names are kept, or replicas that were given different ones would take turns for ever.
        issued = issue(self._hosts.union(stored.hosts if stored else ()), self._lifetime)
        texts = (issued.authority, issued.certificate, issued.key)
        data = {key: b64encode(text).decode() for key, text in zip(KEYS, texts, strict=True)}
        await self._client.patch(self._secret, _unless_changed(secret) | {"data": data}, fieldManager=FIELD_MANAGER)
        log.info("Issued a certificate for the webhook, valid until %s", issued.expires)
        return issued

    async def _read_secret(self, configuration: Json) -> Json:
        try:
            return await self._client.get(self._secret)
        except ApiError as error:
            if error.status != HTTPStatus.NOT_FOUND:
                raise
        # An uninstall may be what deleted it. One made anew must go too, or it would block the next install.
        owner = {key: configuration[key] for key in ("apiVersion", "kind")}
        owner |= {key: configuration["metadata"][key] for key in ("name", "uid")}
        metadata = {"name": self._secret_name, "ownerReferences": [owner]}
        empty = {"apiVersion": "v1", "kind": "Secret", "metadata": metadata}
        return await self._client.patch(self._secret, empty, APPLY, fieldManager=FIELD_MANAGER)

    async def _publish(self, path: str, configuration: Json, authority: bytes, overlapping: bool) -> None:
        stale = []
        for webhook in configuration.get("webhooks", []):
            present = b64decode(webhook["clientConfig"].get("caBundle", ""))
            wanted = authority + present.replace(authority, b"") if overlapping else authority
            if wanted != present:
                stale.append({"name": webhook["name"], "clientConfig": {"caBundle": b64encode(wanted).decode()}})
        if stale:
            patch = _unless_changed(configuration) | {"webhooks": stale}
            await self._client.patch(f"{path}/{self._name}", patch, STRATEGIC_PATCH, fieldManager=FIELD_MANAGER)

    async def _serve(self, credential: Credential) -> None:
        if credential == self._served:
            return
        if self._served:
            await asyncio.sleep(PROPAGATION_SECONDS)
        # The ssl module loads a key from nowhere but a file.
        with tempfile.NamedTemporaryFile(buffering=0) as file:
            file.write(credential.certificate + credential.key)
            self.context.load_cert_chain(file.name)
        self._served = credential
        self.ready.set()


def _stored_in(secret: Json) -> Credential | None:
    if not (data := secret.get("data")):
        return None
    try:
        return Credential.read(*(b64decode(data.get(key, "")) for key in KEYS))
    except ValueError as error:
        log.warning(
            "The Secret %s holds no usable certificate, and gets a new one: %s", secret["metadata"]["name"], error
        )
        return None


def _unless_changed(stored: Json) -> Json:
    return {"metadata": {"resourceVersion": stored["metadata"]["resourceVersion"]}}
