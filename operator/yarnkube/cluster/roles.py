"""What a plain pod asks for: its role in its application, and where it would like to run."""

from dataclasses import replace

from yarnkube.api import names
from yarnkube.cluster import pod_rules, pod_specs
from yarnkube.cluster.claims import Claim
from yarnkube.cluster.node_specs import HOST_NAME
from yarnkube.cluster.pods import Pod
from yarnkube.core.errors import Refusal
from yarnkube.core.pools import Shape
from yarnkube.core.selectors import NODE_NAME
from yarnkube.core.tasks import Split
from yarnkube.core.workloads import Role


class InvalidPod(Refusal):
    """The pod asks for what yarnkube does not do, or an annotation makes no sense."""


def of(pod: Pod, claim: Claim, rack_label: str) -> tuple[Role, Split]:
    annotations = claim.annotations
    label, is_master = annotations.get(names.NODE_LABEL), bool(claim.membership and claim.membership.is_master)
    if claim.raw is None:
        return Role(Shape(pod.size), label, is_master=is_master), Split()
    if fields := ", ".join(pod_specs.unsupported(claim.raw["spec"])):
        raise InvalidPod(f"it has {fields}, which yarnkube does not support.")
    shape = replace(pod_rules.shape(claim.raw), size=pod.size)
    hosts, racks = _listed(annotations.get(names.HOSTS, "")), _listed(annotations.get(names.RACKS, ""))
    relax = relaxes_locality(annotations)
    if relax and shape.filter.preferences:
        # A preference for certain hosts or racks is locality. Without it, pods that differ only there share a shape.
        others = []
        for weight, term in shape.filter.preferences:
            if len(term) == 1 and term[0].operator == "In" and term[0].key in (HOST_NAME, NODE_NAME, rack_label):
                (racks if term[0].key == rack_label else hosts).extend(sorted(term[0].values))
            else:
                others.append((weight, term))
        shape = replace(shape, filter=replace(shape.filter, preferences=tuple(others)))
    return Role(shape, label, relax, is_master), Split(tuple(hosts), tuple(racks))


def relaxes_locality(annotations: dict[str, str]) -> bool:
    written = annotations.get(names.RELAX_LOCALITY, "true")
    if written.strip().lower() not in ("true", "false"):
        raise InvalidPod(f'the annotation {names.RELAX_LOCALITY} is "{written}": it must be true or false.')
    return written.strip().lower() == "true"


def gang_size(annotations: dict[str, str]) -> int:
    written = annotations.get(names.GANG_SIZE, "0").strip()
    if not (written.isdecimal() and len(written) < 10):
        raise InvalidPod(f'the annotation {names.GANG_SIZE} is "{written}": it must be a number of pods.')
    return int(written)


def _listed(text: str) -> list[str]:
    return text.replace(",", " ").split()
