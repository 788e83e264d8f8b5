"""A pod's CPU requests and limits, as they stand and as its author wrote them, to and from its spec."""

from collections.abc import Collection
from contextlib import suppress

from pydantic import TypeAdapter, ValidationError

from yarnkube.api import quantities
from yarnkube.cluster.client import Json
from yarnkube.core.cpu import CpuSize, PodCpu
from yarnkube.core.resources import CPU, quantity

RECORD = TypeAdapter(PodCpu)
CONTAINER_KINDS = ("initContainers", "containers")


def standing(spec: Json) -> PodCpu:
    init = spec.get("initContainers", ())
    sidecars = [container for container in init if container.get("restartPolicy") == "Always"]
    whole = _size(spec)
    return PodCpu(
        {container["name"]: _size(container) for container in [*spec["containers"], *sidecars]},
        {container["name"]: _size(container) for container in init if container not in sidecars},
        None if whole == CpuSize() else whole,
    )


def written(spec: Json, recorded: str | None) -> PodCpu:
    """Whenever yarnkube changes a pod's CPU, it first records the old figures. What they leave out is as it stands."""
    with suppress(ValidationError):
        if recorded:
            return standing(with_cpu(spec, RECORD.validate_json(recorded)))
    return standing(spec)


def record(cpu: PodCpu) -> str:
    return RECORD.dump_json(cpu, exclude_defaults=True).decode()


def with_cpu(spec: Json, cpu: PodCpu) -> Json:
    """A copy of the spec with these figures. Containers that only one of the two has are passed over."""
    containers = {
        kind: [_with_size(container, cpu.of(container["name"])) for container in spec[kind]]
        for kind in CONTAINER_KINDS
        if kind in spec
    }
    return _with_size(spec, cpu.whole) | containers


def resize(before: PodCpu, after: PodCpu, sidecars: Collection[str]) -> Json:
    """A strategic merge patch for `pods/resize`."""
    spec: Json = {}
    for name, size in after.containers.items():
        if size != before.containers[name]:
            kind = "initContainers" if name in sidecars else "containers"
            spec.setdefault(kind, []).append(_with_size({"name": name}, size))
    return {"spec": spec}


def _with_size(holder: Json, size: CpuSize | None) -> Json:
    if size is None:
        return holder
    resources = holder.get("resources") or {}
    # A request of nothing is spelt out, or it would default to the limit.
    requests = (resources.get("requests") or {}) | {CPU: quantity(CPU, size.request)}
    limits = {name: amount for name, amount in (resources.get("limits") or {}).items() if name != CPU}
    limits |= {CPU: quantity(CPU, size.limit)} if size.limit else {}
    return holder | {"resources": resources | {"requests": requests, "limits": limits}}


def _size(holder: Json) -> CpuSize:
    resources = holder.get("resources") or {}
    request, limit = (
        quantities.amount("cpu", (resources.get(kind) or {}).get("cpu", 0)) for kind in ("requests", "limits")
    )
    return CpuSize(request, limit or None)
