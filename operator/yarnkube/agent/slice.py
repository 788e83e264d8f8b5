"""The one cgroup that holds YARN's containers on a node.

Each pass reads what the kernel has, writes what differs, and reads that back, since systemd reports success for a
setting that the kernel refuses. So nothing needs remembering across a restart, and what others overwrite is mended.
"""

import os
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from yarnkube.agent.cgroups import CgroupError, Cgroups, Group, container_of, pod_of
from yarnkube.agent.drivers import Cgroupfs, Driver, Systemd
from yarnkube.agent.shares import ContainerName, Pod, Shares, divide
from yarnkube.api.cpu_reports import CpuReport
from yarnkube.core.cpu import SMALLEST_LIMIT, Allotment, lowest

NAME = "hadoop-yarn"
READ_BACK_SECONDS = 1


class Slice:
    """It lies among the Burstable pods, where the kubelet counts its use and leaves it alone."""

    def __init__(self, cgroups: Cgroups, driver: Driver, kubepods: Group) -> None:
        self.cgroups = cgroups
        self._driver = driver
        self._tiers = [kubepods, driver.child(kubepods, "burstable"), driver.child(kubepods, "besteffort")]
        self.group = driver.child(self._tiers[1], NAME)
        self._kept = False
        self.is_open = False
        """Whether new containers belong in it."""

    @classmethod
    def beside(cls, pod_uid: str, root: Path, systemd_socket: Path) -> Self:
        """Any pod's cgroup, the agent's own will do, shows the kubelet's driver and root (kind's is /kubelet)."""
        cgroups = Cgroups(root)
        top = cgroups.directory(Group())
        for directory, _, _ in os.walk(top):
            group = Group(Path(directory).relative_to(top))
            if pod_of(group) == pod_uid:
                driver = Systemd(cgroups, systemd_socket) if group.suffix == ".slice" else Cgroupfs(cgroups)
                is_tier = group.parent.stem.endswith(("burstable", "besteffort"))
                return cls(cgroups, driver, group.parents[1 if is_tier else 0])
        raise CgroupError(f"{top} has no cgroup of the pod {pod_uid}: mount the node's /sys/fs/cgroup at {root}")

    def exists(self) -> bool:
        return self.cgroups.exists(self.group)

    def has_remains(self) -> bool:
        """In any hierarchy. On cgroup v1, systemd removes a slice only from those that it manages."""
        return bool(self.cgroups.directories(self.group))

    def place(self, cgroups_path: str) -> str:
        return self._driver.place(cgroups_path, self.group)

    def holds(self, cgroups_path: str) -> bool:
        return self.place(cgroups_path) == cgroups_path

    def refuses(self, quota: int) -> bool:
        """Whether the kernel would refuse this quota to a container in the slice, as cgroup v1 does above its own."""
        ceiling = self.cgroups.quota(self.group) if self.exists() else None
        return not self.cgroups.unified and ceiling is not None and quota > ceiling

    def enforce(
        self,
        allotment: Allotment | None,
        pods: Mapping[str, Pod],
        started: Mapping[str, ContainerName],
        may_lift: bool = True,
    ) -> CpuReport:
        """One pass. It goes on after a failure, so that all else is still limited, and reports the first."""
        problems: list[str] = []
        known = {key: ContainerName(uid, n) for uid, pod in pods.items() for key, n in pod.container_names.items()}
        known |= started
        pod_groups = {pod_of(group): group for tier in self._tiers for group in self.cgroups.children(tier)}
        members = self._containers(self.group, known)
        strays: dict[Group, ContainerName] = {}
        for uid in pods.keys() & pod_groups.keys():
            strays |= self._containers(pod_groups[uid], known)
        shares = divide(allotment, pods, members.values(), strays.values(), may_lift)

        for group, name in strays.items():
            with self._attempt(problems, group):
                # A quota that is absent was not taken away by the agent, so there is none to give back.
                if name in shares.quotas and (allotment or self.cgroups.quota(group)):
                    self._set_quota(group, lowest(shares.quotas[name], self.cgroups.quota(group.parent)))
        for group, name in members.items():
            with self._attempt(problems, group):
                self._fit(group, name, pods.get(name.pod_uid), pod_groups.get(name.pod_uid))
        report = CpuReport(containers=len(members), strays=len(strays), lifted=shares.lifted)
        with self._attempt(problems):
            report = self._limit(allotment, shares, members, report, problems)
        return report.model_copy(update={"problem": next(iter(problems), "")})

    def _limit(
        self,
        allotment: Allotment | None,
        shares: Shares,
        members: Mapping[Group, ContainerName],
        report: CpuReport,
        problems: list[str],
    ) -> CpuReport:
        if allotment is None:
            self.is_open = self._kept = False
        elif not (self._kept and self.exists()):
            self.is_open = False
            self._driver.keep(self.group)
            self._read_back(self.exists, f"{self.group} was not created")
            self._kept = True
        if self.exists():
            self._set_quotas(shares, members, problems)
            self._set_weight(self.group, self.cgroups.weight_among_pods(shares.slice_request))
        if allotment is None:
            self._driver.let_go(self.group)
            return report
        self.is_open = allotment.is_limited
        usage = self.cgroups.usage(self.group)
        return report.model_copy(
            update={
                "quota_millicores": self.cgroups.quota(self.group),
                "used_seconds": round(usage.used_seconds, 2),
                "throttled_seconds": round(usage.throttled_seconds, 2),
            }
        )

    def _set_quotas(self, shares: Shares, members: Mapping[Group, ContainerName], problems: list[str]) -> None:
        """cgroup v1 refuses any state in which a child's quota exceeds its parent's, which decides the order."""
        ceiling = _rounded(shares.slice_quota)
        if lowest(ceiling, current := self.cgroups.quota(self.group)) == current:
            self._set_quota(self.group, ceiling)
        for group in filter(container_of, self.cgroups.children(self.group)):
            with self._attempt(problems, group):
                name = members.get(group)
                quota = shares.quotas[name] if name and name in shares.quotas else self.cgroups.quota(group)
                if not self.cgroups.unified and ceiling is not None:
                    # Within a step of the slice's quota, its own would add nothing, and might round to more.
                    quota = quota if quota and quota + SMALLEST_LIMIT <= ceiling else None
                self._set_quota(group, quota)
        self._set_quota(self.group, ceiling)

    def _fit(self, group: Group, name: ContainerName, pod: Pod | None, pod_group: Group | None) -> None:
        """Give a container its weight, and the PID limit that the kubelet put on the pod's cgroup, which it left."""
        if pod:
            self._set_weight(group, self.cgroups.weight_in_slice(pod.vcores(name.container)))
        pids = pod_group and self.cgroups.pids(pod_group)
        if pids and self.cgroups.pids(group) != pids:
            self._driver.set_pids(group, pids)
            self._read_back(lambda: self.cgroups.pids(group) == pids, f"{group} did not take the PID limit {pids}")

    def _set_quota(self, group: Group, quota: int | None) -> None:
        def is_set() -> bool:
            actual = self.cgroups.quota(group)
            # The runtime's own figure stands if it differs only by rounding.
            return actual == quota if actual is None or quota is None else abs(actual - quota) < SMALLEST_LIMIT

        if not is_set():
            self._driver.set_quota(group, _rounded(quota))
            self._read_back(is_set, f"{group} did not take the CPU quota {f'{quota}m' if quota else 'max'}")

    def _set_weight(self, group: Group, weight: int) -> None:
        if self.cgroups.weight(group) != weight:
            self._driver.set_weight(group, weight)
            self._read_back(lambda: self.cgroups.weight(group) == weight, f"{group} did not take the weight {weight}")

    def _containers(self, parent: Group, known: Mapping[str, ContainerName]) -> dict[Group, ContainerName]:
        return {group: known[key] for group in self.cgroups.children(parent) if (key := container_of(group)) in known}

    @staticmethod
    def _read_back(has_happened: Callable[[], bool], complaint: str) -> None:
        deadline = time.monotonic() + READ_BACK_SECONDS
        while not has_happened():
            if time.monotonic() > deadline:
                raise CgroupError(f"the cgroup {complaint}; the node's journal may say why")
            time.sleep(0.01)

    @contextmanager
    def _attempt(self, problems: list[str], container: Group | None = None) -> Iterator[None]:
        try:
            yield
        except (OSError, CgroupError) as error:
            # A container may end at any moment.
            if container is None or self.cgroups.exists(container):
                problems.append(str(error))


def _rounded(quota: int | None) -> int | None:
    """systemd stores a quota in whole percents of a core, and would change any other at its next reload."""
    return quota and max(quota - quota % SMALLEST_LIMIT, SMALLEST_LIMIT)
