"""Reading the node's cgroups, v1 or v2. A group is a path below a hierarchy's root, and quotas are in millicores."""

from dataclasses import dataclass
from pathlib import Path, PurePosixPath

Group = PurePosixPath

PERIOD = 100_000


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

    def directory(self, group: Group, controller: str = "cpu") -> Path:
        return self.root / group if self.unified else self.root / controller / group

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
        return int(self._read(group, "cpu.weight" if self.unified else "cpu.shares"))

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

    def _read(self, group: Group, file: str) -> str:
        return (self.directory(group, file.partition(".")[0]) / file).read_text().strip()


def _shares(millicores: int) -> int:
    return min(max(millicores * 1024 // 1000, 2), 262_144)
