"""What a cluster has spent so far: CPU time in each process, and write requests to each resource."""

import os
import re
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from lab.provider import wait_for
from lab.simulated.provider import SimulatedCluster
from lab.simulated.services import Service

WRITE_VERBS = ("POST", "PUT", "PATCH", "APPLY", "DELETE")
QUIET_CORES = 0.1
QUIET_SECONDS = 1.5


@dataclass(frozen=True)
class Costs:
    cpu_milliseconds: Counter[str]
    writes: Counter[str]

    @classmethod
    def once_quiet(cls, cluster: SimulatedCluster) -> Self:
        """Waiting keeps the start-up out of a trial, and puts its late writes, such as Events, into it."""

        def is_quiet() -> bool:
            before = cpu_milliseconds(cluster).total()
            time.sleep(QUIET_SECONDS)
            return cpu_milliseconds(cluster).total() - before < QUIET_CORES * QUIET_SECONDS * 1000

        wait_for("the cluster to fall quiet", is_quiet, seconds=600)
        return cls(cpu_milliseconds(cluster), _writes(cluster))

    def since(self, earlier: Self) -> Self:
        return type(self)(self.cpu_milliseconds - earlier.cpu_milliseconds, self.writes - earlier.writes)


def cpu_milliseconds(cluster: SimulatedCluster) -> Counter[str]:
    used = Counter[str]()
    for service in cluster.services:
        if service.is_running:
            user, system = Path(f"/proc/{service.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
            used[service.name] = (int(user) + int(system)) * 1000 // os.sysconf("SC_CLK_TCK")
    return used


def resident_mib(service: Service) -> float:
    return int(Path(f"/proc/{service.pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") / 2**20


def _writes(cluster: SimulatedCluster) -> Counter[str]:
    writes = Counter[str]()
    metrics = cluster.kubectl("get", "--raw=/metrics")
    for text, count in re.findall(r"^apiserver_request_total\{(.*)\} (\S+)$", metrics, re.MULTILINE):
        labels = dict(re.findall(r'(\w+)="([^"]*)"', text))
        if labels["verb"] in WRITE_VERBS:
            writes[f"{labels['resource']}/{labels['subresource']}".rstrip("/")] += int(float(count))
    return writes
