"""Reading the node's cgroups, v1 or v2. A group is a path below a hierarchy's root, and quotas are in millicores."""

import re
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

Group = PurePosixPath

PERIOD = 100_000
POD_GROUP = re.compile(r"pod([0-9a-f_-]{36})(\.slice)?$")
CONTAINER_GROUP = re.compile(r"(?<!conmon-)\b([0-9a-f]{64})(\.scope)?$")


class CgroupError(Exception):
    """A cgroup is not where it should be, or would not take a setting."""


@dataclass(frozen=True, slots=True)
class Usage:
    used_seconds: float
    throttled_seconds: float


class Cgroups:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.unified = (root / "cgroup.controllers").exists()
        self.weight_file = "cpu.weight" if self.unified else "cpu.shares"

    def directory(self, group: Group, controller: str = "cpu") -> Path:
        return self.root / group if self.unified else self.root / controller / group

    def file(self, group: Group, name: str) -> Path:
        """A file's name begins with that of its controller."""
        return self.directory(group, name.partition(".")[0]) / name

    def directories(self, group: Group) -> list[Path]:
        """The group in every hierarchy that has it."""
        hierarchies = [self.root] if self.unified else self.root.iterdir()
        return [path / group for path in hierarchies if (path / group).is_dir()]

    def exists(self, group: Group) -> bool:
        return self.directory(group).is_dir()

    def children(self, group: Group) -> list[Group]:
        try:
            return [group / path.name for path in self.directory(group).iterdir() if path.is_dir()]
        except FileNotFoundError:
            return []

    def quota(self, group: Group) -> int | None:
        if self.unified:
            quota, period = self._read(group, "cpu.max").split()
        else:
            quota, period = self._read(group, "cpu.cfs_quota_us"), self._read(group, "cpu.cfs_period_us")
        return None if quota in ("max", "-1") else int(quota) * 1000 // int(period)

    def weight(self, group: Group) -> int:
        return int(self._read(group, self.weight_file))

    def pids(self, group: Group) -> int | None:
        limit = self._read(group, "pids.max")
        return None if limit == "max" else int(limit)

    def usage(self, group: Group) -> Usage:
        stat = {key: int(value) for key, value in map(str.split, self._read(group, "cpu.stat").splitlines())}
        if self.unified:
            return Usage(stat["usage_usec"] / 1e6, stat["throttled_usec"] / 1e6)
        # Where cpuacct is a hierarchy of its own, the group appears in it only with its first container.
        used = int(self._read(group, "cpuacct.usage")) if self.directory(group, "cpuacct").is_dir() else 0
        return Usage(used / 1e9, stat["throttled_time"] / 1e9)

    def weight_among_pods(self, request: int) -> int:
        """What the kubelet gives a pod with this request."""
        shares = _shares(request)
        return 1 + (shares - 2) * 9999 // 262_142 if self.unified else shares

    def weight_in_slice(self, vcores: int) -> int:
        """What YARN gives a container. On v2 a runtime's own conversion would not keep the containers' ratio."""
        return min(max(vcores // 10, 1), 10_000) if self.unified else _shares(vcores)

    def _read(self, group: Group, name: str) -> str:
        return self.file(group, name).read_text().strip()


def pod_of(group: Group) -> str:
    """The UID of the pod whose group it is, or nothing."""
    match = POD_GROUP.search(group.name)
    return match[1].replace("_", "-") if match else ""


def container_of(group: Group) -> str:
    """The ID of the container whose group it is, or nothing."""
    match = CONTAINER_GROUP.search(group.name)
    return match[1] if match else ""


def _shares(millicores: int) -> int:
    return min(max(millicores * 1024 // 1000, 2), 262_144)
