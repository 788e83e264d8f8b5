"""A pod's CPU requests and limits: as they stand, and as its author wrote them."""

from pydantic import TypeAdapter

from yarnkube.api import names, quantities
from yarnkube.cluster.client import Json
from yarnkube.core.cpu import CpuSize, PodCpu

RECORD = TypeAdapter(PodCpu)


def standing(spec: Json) -> PodCpu:
    init = spec.get("initContainers", ())
    sidecars = [container for container in init if container.get("restartPolicy") == "Always"]
    whole = _size(spec)
    return PodCpu(
        {container["name"]: _size(container) for container in [*spec["containers"], *sidecars]},
        {container["name"]: _size(container) for container in init if container not in sidecars},
        None if whole == CpuSize() else whole,
    )


def written(pod: Json) -> PodCpu:
    """Whenever yarnkube changes a pod's CPU, it first records the old figures on the pod."""
    recorded = pod["metadata"].get("annotations", {}).get(names.CPU_AS_WRITTEN)
    return RECORD.validate_json(recorded) if recorded else standing(pod["spec"])


def record(cpu: PodCpu) -> str:
    return RECORD.dump_json(cpu, exclude_defaults=True).decode()


def _size(holder: Json) -> CpuSize:
    resources = holder.get("resources") or {}
    request, limit = (
        quantities.amount("cpu", (resources.get(kind) or {}).get("cpu", 0)) for kind in ("requests", "limits")
    )
    return CpuSize(request, limit or None)
