"""What a pod's spec asks of a node, in the core's terms."""

from collections.abc import Iterator

from yarnkube.api import quantities
from yarnkube.api.templates import Object as Json
from yarnkube.core.pools import Shape
from yarnkube.core.resources import Resources, Tally
from yarnkube.core.selectors import NodeFilter, Requirement, Selector, Toleration

# Volumes that any node can provide.
ANYWHERE = frozenset(
    ["name", "configMap", "csi", "downwardAPI", "emptyDir", "hostPath", "image", "nfs", "projected", "secret"]
)


def shape(spec: Json) -> Shape:
    return Shape(size(spec), _node_filter(spec))


def size(spec: Json) -> Resources:
    """As the kubelet counts it: sidecars run beside all that follows them, and other init containers run alone."""
    together, peak = Tally(), None
    for container in spec.get("initContainers", ()):
        if container.get("restartPolicy") == "Always":
            together.add(Resources.of(_requests(container)))
        else:
            alone = together + Resources.of(_requests(container))
            peak = peak.combine(alone, max) if peak else alone
    for container in spec["containers"]:
        together.add(Resources.of(_requests(container)))
    total = dict((together.combine(peak, max) if peak else together).items())
    total |= quantities.amounts((spec.get("resources") or {}).get("requests") or {})
    for resource, amount in quantities.amounts(spec.get("overhead") or {}).items():
        total[resource] = total.get(resource, 0) + amount
    return Resources.of(total)


def unsupported(spec: Json) -> Iterator[str]:
    """The fields that bear on placement and that yarnkube does not honour."""
    yield from (f"affinity.{kind}" for kind in ("podAffinity", "podAntiAffinity") if spec.get("affinity", {}).get(kind))
    yield from (field for field in ("topologySpreadConstraints", "resourceClaims") if spec.get(field))
    for container in (*spec.get("initContainers", ()), *spec["containers"]):
        if any(port.get("hostPort") or spec.get("hostNetwork") for port in container.get("ports", ())):
            yield f"containers[{container['name']}].ports.hostPort"
    for volume in spec.get("volumes", ()):
        yield from (f"volumes[{volume.get('name')}].{source}" for source in sorted(volume.keys() - ANYWHERE))


def selector(expressions: list[Json]) -> Selector:
    return tuple(Requirement(each["key"], each["operator"], frozenset(each.get("values", ()))) for each in expressions)


def matching(labels: dict[str, str]) -> Selector:
    return tuple(Requirement(key, "In", frozenset([value])) for key, value in sorted(labels.items()))


def _requests(container: Json) -> dict[str, int]:
    """A limit with no request is also the request."""
    resources = container.get("resources") or {}
    return quantities.amounts((resources.get("limits") or {}) | (resources.get("requests") or {}))


def _node_filter(spec: Json) -> NodeFilter:
    affinity = spec.get("affinity", {}).get("nodeAffinity", {})
    required = affinity.get("requiredDuringSchedulingIgnoredDuringExecution")
    preferred = affinity.get("preferredDuringSchedulingIgnoredDuringExecution", ())
    return NodeFilter(
        matching(spec.get("nodeSelector", {})),
        # An empty term matches no node.
        tuple(filter(None, map(_term, required["nodeSelectorTerms"]))) if required else None,
        tuple((each["weight"], term) for each in preferred if (term := _term(each["preference"]))),
        tuple(
            Toleration(
                each.get("key", ""),
                None if each.get("operator") == "Exists" else each.get("value", ""),
                each.get("effect", ""),
            )
            for each in spec.get("tolerations", ())
        ),
    )


def _term(term: Json) -> Selector:
    return selector([*term.get("matchExpressions", ()), *term.get("matchFields", ())])
