"""What a pod asks of the pods around it and of its volumes, in the core's terms.

These take a pod as the API server has it, which has by then merged an affinity's matchLabelKeys into its selector.
"""

from collections.abc import Iterator
from dataclasses import replace

from yarnkube.api import names
from yarnkube.api.templates import Object as Json
from yarnkube.cluster import pod_specs
from yarnkube.core.pools import Shape
from yarnkube.core.rules import ANY_ADDRESS, Group, Marks, Mount, Port, Rules, Spread, Term, Traits
from yarnkube.core.selectors import selects

REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
PREFERRED = "preferredDuringSchedulingIgnoredDuringExecution"
SPREAD_WEIGHT = 100  # As much as the strongest preferred anti-affinity.


def shape(pod: Json) -> Shape:
    own = traits(pod)
    return pod_specs.shape(pod["spec"], _rules(pod["spec"], own), own)


def template_shape(trial: Json) -> Shape:
    """That of a task's pods, from one of them."""
    whole = shape(trial)
    own = traits(trial)
    labels = {key: value for key, value in own.labels.items() if key != names.INDEX}
    return replace(whole, traits=replace(own, labels=labels, index_label=names.INDEX))


def must_exist_first(trial: Json) -> bool:
    """Whether a task's pods can be placed only once they exist: each has gates, claims or selectors of its own."""
    spec, rules = trial["spec"], shape(trial).rules or Rules()
    terms = *rules.near, *rules.marks.apart, *(spread.term for spread in rules.spreads)
    return (
        bool(spec.get("schedulingGates"))
        or any(mount.owner for mount in rules.marks.mounts)
        or any(requirement.key == names.INDEX for term in terms for requirement in term.group.selector)
    )


def traits(pod: Json) -> Traits:
    """This runs for every event of every pod."""
    metadata, spec = pod["metadata"], pod["spec"]
    ports, mounts = tuple(_ports(spec)), tuple(_mounts(metadata, spec))
    apart = _required(spec, "podAntiAffinity", metadata["namespace"]) if "affinity" in spec else ()
    marks = Marks(ports, mounts, apart) if ports or mounts or apart else None
    return Traits(metadata["namespace"], metadata.get("labels", {}), marks, "deletionTimestamp" in metadata)


def _rules(spec: Json, own: Traits) -> Rules | None:
    if not (own.marks or "affinity" in spec or "topologySpreadConstraints" in spec):
        return None
    near = _required(spec, "podAffinity", own.namespace)
    leanings = [
        (sign * each["weight"], _term(each["podAffinityTerm"], own.namespace))
        for kind, sign in (("podAffinity", 1), ("podAntiAffinity", -1))
        for each in spec.get("affinity", {}).get(kind, {}).get(PREFERRED, ())
    ]
    spreads = []
    for constraint in spec.get("topologySpreadConstraints", ()):
        spread = _spread(constraint, own)
        if constraint["whenUnsatisfiable"] == "DoNotSchedule":
            spreads.append(spread)
        else:
            leanings.append((-SPREAD_WEIGHT, spread.term))
    founds = bool(near) and all(selects(term.group.selector, own.labels) for term in near)
    rules = Rules(own.marks or Marks(), near, founds, tuple(spreads), tuple(leanings))
    return None if rules == Rules() else rules


def _ports(spec: Json) -> Iterator[Port]:
    sidecars = [each for each in spec.get("initContainers", ()) if each.get("restartPolicy") == "Always"]
    for container in sidecars + spec["containers"]:
        for port in container.get("ports", ()):
            if port.get("hostPort"):
                yield Port(port["hostPort"], port.get("protocol", "TCP"), port.get("hostIP") or ANY_ADDRESS)


def _mounts(metadata: Json, spec: Json) -> Iterator[Mount]:
    for volume in spec.get("volumes", ()):
        if "persistentVolumeClaim" in volume:
            yield Mount(f"{metadata['namespace']}/{volume['persistentVolumeClaim']['claimName']}")
        elif "ephemeral" in volume:
            yield Mount(f"{metadata['namespace']}/{metadata['name']}-{volume['name']}", metadata["uid"])


def _required(spec: Json, kind: str, namespace: str) -> tuple[Term, ...]:
    return tuple(_term(term, namespace) for term in spec.get("affinity", {}).get(kind, {}).get(REQUIRED, ()))


def _term(term: Json, namespace: str) -> Term:
    selected = term.get("namespaceSelector")
    group = Group(
        pod_specs.label_selector(term.get("labelSelector")),
        frozenset(term.get("namespaces") or ([namespace] if selected is None else [])),
        None if selected is None else pod_specs.label_selector(selected),
    )
    return Term(group, term["topologyKey"])


def _spread(constraint: Json, own: Traits) -> Spread:
    """Here, unlike in an affinity, an empty selector counts no pod. API servers before 1.34 do not merge the keys."""
    shared = {key: own.labels[key] for key in constraint.get("matchLabelKeys", ()) if key in own.labels}
    selector = pod_specs.label_selector(constraint.get("labelSelector")) + pod_specs.matching(shared)
    return Spread(
        Term(Group(selector or pod_specs.NONE, frozenset([own.namespace])), constraint["topologyKey"]),
        constraint["maxSkew"],
        selects(selector, own.labels),
        constraint.get("minDomains", 1),
        constraint.get("nodeAffinityPolicy") != "Ignore",
        constraint.get("nodeTaintsPolicy") == "Honor",
    )
