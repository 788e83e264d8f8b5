"""The Lease in which an agent reports. It belongs to the agent's pod, so it never outlives it."""

import logging
import time
from dataclasses import dataclass
from datetime import UTC, datetime
from http import HTTPStatus

from yarnkube.api import names
from yarnkube.api.cpu_reports import LEASE_PREFIX, CpuReport
from yarnkube.cluster.client import ApiError, Client

log = logging.getLogger(__name__)

APPLY = "application/apply-patch+yaml"
REPORTS_IN_A_LEASE = 3


@dataclass(frozen=True, slots=True)
class Identity:
    node: str
    namespace: str
    daemon_set: str
    pod_name: str
    pod_uid: str


class Reporter:
    def __init__(self, client: Client, identity: Identity, seconds: int) -> None:
        self._client = client
        self._identity = identity
        self._seconds = seconds
        self._name = LEASE_PREFIX + identity.node
        self._path = f"/apis/coordination.k8s.io/v1/namespaces/{identity.namespace}/leases/{self._name}"
        self._sent: CpuReport | None = None
        self._due = 0.0

    async def send(self, report: CpuReport | None) -> None:
        """A change of state is sent at once, and counts at the next renewal. None withdraws the Lease."""
        try:
            if report is None and self._sent:
                await self._withdraw()
            elif report and (time.monotonic() >= self._due or not self._sent or report.state != self._sent.state):
                await self._renew(report)
        except ApiError as error:
            log.warning("Writing the Lease %s failed, and will be tried again: %s", self._name, error)

    async def _withdraw(self) -> None:
        try:
            await self._client.delete(self._path)
        except ApiError as error:
            if error.status != HTTPStatus.NOT_FOUND:
                raise
        self._sent = None

    async def _renew(self, report: CpuReport) -> None:
        identity, began = self._identity, time.monotonic()
        lease = {
            "apiVersion": "coordination.k8s.io/v1",
            "kind": "Lease",
            "metadata": {
                "name": self._name,
                "labels": {names.CPU_REPORT: "true"},
                "annotations": {names.CPU_REPORT: report.model_dump_json()},
                "ownerReferences": [
                    {"apiVersion": "v1", "kind": "Pod", "name": identity.pod_name, "uid": identity.pod_uid}
                ],
            },
            "spec": {
                "holderIdentity": identity.pod_name,
                "leaseDurationSeconds": self._seconds * REPORTS_IN_A_LEASE,
                "renewTime": datetime.now(UTC).isoformat(timespec="microseconds"),
            },
        }
        await self._client.patch(self._path, lease, APPLY, fieldManager="yarnkube-agent", force="true")
        self._sent, self._due = report, began + self._seconds
