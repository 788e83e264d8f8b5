"""What a pod's spec asks of a node, in the core's terms."""

from collections.abc import Iterator

from yarnkube.api import quantities
from yarnkube.api.templates import Object as Json
from yarnkube.core.pools import Shape
from yarnkube.core.resources import Resources, Tally
from yarnkube.core.rules import Rules, Traits
from yarnkube.core.selectors import NodeFilter, Requirement, Selector, Toleration

# Volumes that any node can provide, and claims.
SUPPORTED_VOLUMES = frozenset(
    ["name", "configMap", "csi", "downwardAPI", "emptyDir", "hostPath", "image", "nfs", "projected", "secret"]
) | {"ephemeral", "persistentVolumeClaim"}
NONE: Selector = (Requirement("", "In"),)


def shape(spec: Json, rules: Rules | None = None, traits: Traits | None = None) -> Shape:
    return Shape(size(spec), _node_filter(spec), rules, traits)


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
    if spec.get("resourceClaims"):
        yield "resourceClaims"
    for volume in spec.get("volumes", ()):
        yield from (f"volumes[{volume.get('name')}].{source}" for source in sorted(volume.keys() - SUPPORTED_VOLUMES))


def selector(expressions: list[Json]) -> Selector:
    return tuple(Requirement(each["key"], each["operator"], frozenset(each.get("values", ()))) for each in expressions)


def matching(labels: dict[str, str]) -> Selector:
    return tuple(Requirement(key, "In", frozenset([value])) for key, value in sorted(labels.items()))


def label_selector(written: Json | None) -> Selector:
    """An empty one selects everything, and an absent one nothing."""
    if written is None:
        return NONE
    return matching(written.get("matchLabels", {})) + selector(written.get("matchExpressions", []))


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
