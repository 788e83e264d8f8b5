"""The CPU limit's arithmetic, in millicores.

A node with P cores and a limit of pct percent gives YARN Y = P × pct / 100 cores, and offers them as V vcores.
What YARN calls a container is a pod here, and the pod's own containers divide its figures.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

SMALLEST_LIMIT = 10
"""The kernel enforces no quota under 1 ms, and the kubelet's period is 100 ms."""


@dataclass(frozen=True, slots=True)
class CpuSize:
    request: int = 0
    limit: int | None = None


@dataclass(frozen=True, slots=True)
class PodCpu:
    """A pod's requests and limits by container name. As its author wrote them, the requests are vcores."""

    containers: Mapping[str, CpuSize]
    init_containers: Mapping[str, CpuSize]
    """Those that run alone, before the rest. Sidecars are among `containers`."""
    whole: CpuSize | None = None
    """Pod-level resources."""

    @property
    def request(self) -> int:
        together = sum(size.request for size in self.containers.values())
        alone = (size.request for size in self.init_containers.values())
        return max(together, *alone, self.whole.request if self.whole else 0)

    def of(self, container: str) -> CpuSize | None:
        return self.containers.get(container) or self.init_containers.get(container)

    def limit(self, container: str) -> int | None:
        """What the kubelet would enforce."""
        return lowest((self.of(container) or CpuSize()).limit, self.whole.limit if self.whole else None)

    def is_held_to(self, due: Self) -> bool:
        """Whether its own limits let it use no more than `due` allows."""

        def binds(limit: int | None, bound: int | None) -> bool:
            return lowest(limit, bound) == limit

        if self.whole and due.whole:
            return binds(self.whole.limit, due.whole.limit)
        return all(binds(self.limit(name), due.limit(name)) for name in (*due.containers, *due.init_containers))

    def requesting_no_more_than(self, other: Self) -> Self:
        containers = {
            name: replace(size, request=min(size.request, other.containers[name].request))
            for name, size in self.containers.items()
        }
        return replace(self, containers=containers)


@dataclass(frozen=True, slots=True)
class Allotment:
    """What one node gives YARN."""

    node_cores: int
    """P"""
    cores: int
    """Y"""
    vcores: int
    """V"""
    strict: bool

    @classmethod
    def of(cls, node_cores: int, percentage: float, vcores: int, strict: bool) -> Self:
        cores = max(round(node_cores * percentage / 100), SMALLEST_LIMIT)
        return cls(node_cores, min(cores, node_cores), max(vcores, 1), strict)

    @property
    def is_limited(self) -> bool:
        return self.cores < self.node_cores

    def stretched_over(self, charged: int) -> Self:
        """When V is lowered under running work, a vcore shrinks, so that the containers still sum to Y."""
        return replace(self, vcores=max(self.vcores, charged))

    def unavailable(self, free_cores: int) -> int:
        """The vcores that cannot be handed out, because other schedulers' pods leave fewer than Y cores free."""
        return self.vcores - min(max(free_cores, 0), self.cores) * self.vcores // self.cores

    def request(self, vcores: int) -> int:
        """v × Y / V, rounded down so that V vcores never exceed Y, but never to nothing."""
        return vcores and max(vcores * self.cores // self.vcores, 1)

    def limit(self, vcores: int) -> int | None:
        """The request when strict; otherwise Y, which at 100% is no limit."""
        if self.strict:
            return max(self.request(vcores), SMALLEST_LIMIT)
        return self.cores if self.is_limited else None

    def size(self, written: PodCpu) -> PodCpu:
        """The pod's limit is divided in proportion to its containers' requests. A lower limit of their own stays."""
        limit = lowest(self.limit(written.request), written.whole.limit if written.whole else None)

        def within(size: CpuSize, bound: int | None) -> CpuSize:
            bound = lowest(bound, size.limit)
            request = self.request(size.request)
            return CpuSize(request if bound is None else min(request, bound), bound)

        def part(size: CpuSize) -> int | None:
            if limit is None or written.whole or not (size.request or self.strict):
                return limit
            return max(limit * size.request // max(written.request, 1), SMALLEST_LIMIT)

        return PodCpu(
            {name: within(size, part(size)) for name, size in written.containers.items()},
            {name: within(size, limit) for name, size in written.init_containers.items()},
            written.whole and within(written.whole, limit),
        )


def lowest(*limits: int | None) -> int | None:
    """The limit that binds, where None is no limit."""
    return min((limit for limit in limits if limit is not None), default=None)
