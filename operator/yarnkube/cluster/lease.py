"""The Lease that lets one replica write.

Nobody's clock is trusted but one's own. A standby takes over when the Lease has not changed for DURATION. The holder
stops writing at TENURE after it began its last renewal, which leaves a margin for requests under way.
"""

import asyncio
import logging
from http import HTTPStatus

from yarnkube.cluster import times
from yarnkube.cluster.client import ApiError, Client, Json

log = logging.getLogger(__name__)

DURATION = 15
TENURE = 10
RENEW_SECONDS = 2
POLL_SECONDS = 0.5


class LeaseLost(Exception):
    """Another replica has led since, so what this one knows is stale."""


class Lease:
    def __init__(self, client: Client, namespace: str, name: str, identity: str) -> None:
        """No two live processes have one `identity`, so a restarted one need not wait for its own Lease."""
        self.rival = ""  # Who was last seen to hold it instead.
        self._client = client
        self._name = name
        self._leases = f"/apis/coordination.k8s.io/v1/namespaces/{namespace}/leases"
        self._path = f"{self._leases}/{name}"
        self._identity = identity
        self._clock = asyncio.get_running_loop().time
        self._deadline = 0.0
        self._renewed = asyncio.Event()
        self._stopped = False
        self._editing = asyncio.Lock()

    async def acquire(self) -> None:
        version, since = None, 0.0
        while True:
            try:
                async with self._editing:
                    lease = await self._read()
                    if lease["metadata"].get("resourceVersion") != version:
                        version, since = lease["metadata"].get("resourceVersion"), self._clock()
                    self.rival = "" if _holder(lease) == self._identity else _holder(lease)
                    if not self.rival or self._clock() - since >= DURATION:
                        await self._claim(lease)
                        self.rival = ""
                        return
            except ApiError as error:
                if error.status != HTTPStatus.CONFLICT:
                    log.warning("Acquiring the Lease %s failed, and will be tried again: %s", self._name, error)
            await asyncio.sleep(POLL_SECONDS)

    async def keep(self) -> None:
        """Through an outage it only pauses: if the Lease is still its own afterwards, nobody else has written."""
        pause: float = RENEW_SECONDS
        while True:
            await asyncio.sleep(pause)
            try:
                async with self._editing, asyncio.timeout(TENURE / 2):
                    lease = await self._read()
                    if _holder(lease) != self._identity:
                        raise LeaseLost(f"the Lease {self._name} has passed to {_holder(lease) or 'nobody'}")
                    await self._claim(lease)
                pause = RENEW_SECONDS
            except (ApiError, TimeoutError) as error:
                log.warning("Renewing the Lease %s failed, and will be tried again: %r", self._name, error)
                pause = POLL_SECONDS

    async def held(self) -> None:
        """Returns when it is safe to write."""
        while self._stopped or self._clock() >= self._deadline:
            self._renewed.clear()
            await self._renewed.wait()

    def stop_writing(self) -> None:
        self._stopped = True

    async def release(self) -> None:
        """The last thing that it does: no claim or renewal follows."""
        await self._editing.acquire()
        lease = await self._read()
        if _holder(lease) == self._identity:
            await self._client.replace(self._path, lease | {"spec": {}})

    async def _read(self) -> Json:
        try:
            return await self._client.get(self._path)
        except ApiError as error:
            if error.status != HTTPStatus.NOT_FOUND:
                raise
            return {"metadata": {"name": self._name}}

    async def _claim(self, lease: Json) -> None:
        began = self._clock()
        lease["spec"] = {
            "holderIdentity": self._identity,
            "leaseDurationSeconds": DURATION,
            "renewTime": times.from_now(precision="microseconds"),
        }
        if "resourceVersion" in lease["metadata"]:
            await self._client.replace(self._path, lease)
        else:
            await self._client.create(self._leases, lease)
        self._deadline = began + TENURE
        self._renewed.set()


def _holder(lease: Json) -> str:
    return str(lease.get("spec", {}).get("holderIdentity") or "")
