"""What the nodes' agents report. One that has stopped renewing its Lease is taken for gone."""

import asyncio
import logging
from collections.abc import Callable
from dataclasses import dataclass

from pydantic import ValidationError

from yarnkube.api import names
from yarnkube.api.cpu_reports import LEASE_PREFIX, CpuReport
from yarnkube.cluster import times
from yarnkube.cluster.client import Client, Json
from yarnkube.cluster.watches import Watch

log = logging.getLogger(__name__)


@dataclass(slots=True)
class Agent:
    lease_uid: str
    renewed: str
    report: CpuReport
    expiry: asyncio.TimerHandle | None  # None once it has fallen silent.
    cores_used: float = 0  # Between its last two reports.


class Agents:
    def __init__(self) -> None:
        self.listeners: list[Callable[[str], None]] = []  # Told of each node whose agent has news.
        self._by_node: dict[str, Agent] = {}

    def watch(self, client: Client, namespace: str) -> Watch:
        path = f"/apis/coordination.k8s.io/v1/namespaces/{namespace}/leases"
        return Watch(client, path, self._lease_changed, self._lease_removed, labelSelector=names.CPU_REPORT)

    def report(self, node: str) -> CpuReport | None:
        """None unless the agent is reporting."""
        agent = self._by_node.get(node)
        return agent.report if agent and agent.expiry else None

    def cores_used(self, node: str) -> float | None:
        """By the node's slice, lately. None where nothing measures it."""
        report = self.report(node)
        return self._by_node[node].cores_used if report and report.quota_millicores is not None else None

    def lifted(self, node: str) -> frozenset[str]:
        """The pods that may use more than their specs say, which stays so when their agent dies."""
        return agent.report.lifted if (agent := self._by_node.get(node)) else frozenset()

    def _lease_changed(self, lease: Json) -> None:
        metadata, spec = lease["metadata"], lease["spec"]
        node = metadata["name"].removeprefix(LEASE_PREFIX)
        try:
            report = CpuReport.model_validate_json(metadata["annotations"][names.CPU_REPORT])
            renewed, seconds = spec["renewTime"], spec["leaseDurationSeconds"]
        except (KeyError, ValidationError) as error:
            log.warning("The Lease %s is no agent's report, and is ignored: %r", metadata["name"], error)
            return
        before = self._by_node.get(node)
        if before and before.renewed == renewed:
            return
        if before and before.expiry:
            before.expiry.cancel()
        # A renewal that is seen to happen needs no trust in the node's clock. The first sight of a Lease does.
        is_fresh = before is not None or times.seconds_since(renewed) < seconds
        expiry = asyncio.get_running_loop().call_later(seconds, self._expire, node) if is_fresh else None
        agent = self._by_node[node] = Agent(metadata["uid"], renewed, report, expiry)
        if before and (between := times.seconds_since(before.renewed) - times.seconds_since(renewed)) > 0:
            used = max(0, report.used_seconds - before.report.used_seconds)
            agent.cores_used = used / between if between >= 1 else before.cores_used
        if not (before and before.expiry and before.report.state == report.state):
            self._tell(node)

    def _lease_removed(self, uid: str) -> None:
        for node, agent in list(self._by_node.items()):
            if agent.lease_uid == uid:
                if agent.expiry:
                    agent.expiry.cancel()
                del self._by_node[node]
                self._tell(node)

    def _expire(self, node: str) -> None:
        self._by_node[node].expiry = None
        self._tell(node)

    def _tell(self, node: str) -> None:
        for listener in self.listeners:
            listener(node)
