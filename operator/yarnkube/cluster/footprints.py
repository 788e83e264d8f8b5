"""What a pod takes of a node, and how far a resize can change it.

Pods of one task have the same footprint, so it is worked out once and shared.
"""

from dataclasses import dataclass, replace
from functools import lru_cache

import orjson

from yarnkube.api import names, quantities
from yarnkube.cluster import cpu_pods, pod_specs
from yarnkube.cluster.client import Json
from yarnkube.core.cpu import SMALLEST_LIMIT, Allotment, CpuSize, PodCpu
from yarnkube.core.resources import CPU, MEMORY, Resources

CONTAINER_FIELDS = ("name", "resources", "restartPolicy", "resizePolicy")
RESTARTS_ON_RESIZE = {"resourceName": CPU, "restartPolicy": "RestartContainer"}


@dataclass(frozen=True, slots=True, eq=False)
class Footprint:
    size: Resources  # As written, so its CPU is vcores.
    cores: int  # What the kubelet counts now.
    written: PodCpu
    standing: PodCpu
    is_recorded: bool  # Whether the pod has the annotation that keeps `written`.
    sidecars: frozenset[str]
    fixed: frozenset[str]  # The containers that cannot be resized, or not without a restart.
    memory_is_guaranteed: bool

    def reachable(self, due: PodCpu, node_cores: int) -> PodCpu:
        """The nearest to `due` that a resize allows, which can neither remove a limit nor change the QoS class."""
        was_guaranteed = self._is_guaranteed(self.standing)

        def nearest(size: CpuSize, now: CpuSize) -> CpuSize:
            if was_guaranteed:
                return CpuSize(cores := max(size.request, SMALLEST_LIMIT), cores)
            return CpuSize(size.request, max(node_cores, size.request)) if now.limit and not size.limit else size

        containers = {
            name: now if name in self.fixed else nearest(due.containers[name], now)
            for name, now in self.standing.containers.items()
        }
        reached = replace(self.standing, containers=containers)
        if self._is_guaranteed(reached) and not was_guaranteed:
            name = min(containers.keys() - self.fixed)
            containers[name] = replace(containers[name], request=containers[name].request - 1)
        return reached

    def _is_guaranteed(self, cpu: PodCpu) -> bool:
        sizes = (*cpu.containers.values(), *cpu.init_containers.values())
        return self.memory_is_guaranteed and all(size.request == size.limit for size in sizes)


def of(pod: Json) -> Footprint:
    spec = pod["spec"]
    essence = [
        pod["metadata"].get("annotations", {}).get(names.CPU_AS_WRITTEN),
        "nodeName" in spec,
        spec.get("resources"),
        spec.get("overhead"),
        *([[*map(each.get, CONTAINER_FIELDS)] for each in spec.get(kind, ())] for kind in cpu_pods.CONTAINER_KINDS),
    ]
    return _work_out(orjson.dumps(essence))


@lru_cache(maxsize=4096)
def due(footprint: Footprint, allotment: Allotment) -> PodCpu:
    return allotment.size(footprint.written)


@lru_cache(maxsize=4096)
def _work_out(essence: bytes) -> Footprint:
    record, is_bound, whole, overhead, *kinds = orjson.loads(essence)
    init, main = ([dict(zip(CONTAINER_FIELDS, each, strict=True)) for each in kind] for kind in kinds)
    spec = {"resources": whole, "overhead": overhead, "initContainers": init, "containers": main}
    standing, written = cpu_pods.standing(spec), cpu_pods.written(spec, record)
    everyone = [container["name"] for container in (*init, *main)]
    memories = [_memory(container) for container in (*init, *main)]
    is_best_effort = not any(map(any, memories)) and not any(map(standing.limit, everyone)) and not standing.request
    return Footprint(
        pod_specs.size(cpu_pods.with_cpu(spec, written) if record else spec),
        pod_specs.size(spec).cpu,
        written,
        standing,
        bool(record),
        frozenset(each["name"] for each in init) - standing.init_containers.keys(),
        frozenset(
            each["name"]
            for each in (*init, *main)
            if is_best_effort or whole or (is_bound and RESTARTS_ON_RESIZE in (each["resizePolicy"] or ()))
        ),
        all(request == limit > 0 for request, limit in memories),
    )


def _memory(container: Json) -> list[int]:
    """Its request and its limit, in bytes."""
    resources = container["resources"] or {}
    return [quantities.amount("bytes", resources.get(kind, {}).get(MEMORY, 0)) for kind in ("requests", "limits")]
