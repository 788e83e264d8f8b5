"""What a Node says of its CPU limit: the allotment that its agent is to enforce, and whether it is enforced."""

from collections.abc import Sequence
from dataclasses import dataclass

from yarnkube.api import names
from yarnkube.api.cpu_reports import ALLOTMENT, CpuReport
from yarnkube.cluster import times
from yarnkube.cluster.client import Json
from yarnkube.cluster.cpu_offers import Offer
from yarnkube.core.reasons import some
from yarnkube.core.resources import VCORE


@dataclass(frozen=True, slots=True)
class Verdict:
    is_enforced: bool  # As it was asked for.
    reason: str
    message: str


def judge(offer: Offer, report: CpuReport | None, has_slice: bool, loose: Sequence[str]) -> Verdict | None:
    """`loose` names the pods that their own limits do not hold to their strict shares."""
    allotment = offer.allotment
    if offer.complaint:
        return Verdict(False, "InvalidLimit", offer.complaint)
    if not offer.needs_agent:
        return None
    terms = f"YARN has {allotment.cores / VCORE:g} cores, offered as {allotment.vcores / VCORE:g} vcores."
    if has_slice and allotment.is_limited:
        return Verdict(True, "InSlice", terms)
    is_working = report is not None and not report.problem and not allotment.is_limited
    if is_working or (allotment.strict and not loose):
        return Verdict(True, "StrictShares", f"{terms} Each container is held to its own share.")
    if report is None:
        reason, cause = "AgentNotReporting", "The node's agent is not reporting"
    else:
        reason, cause = "AgentProblem", f"The node's agent says: {report.problem or 'it is setting up the slice'}"
    if not loose:
        effect = "Each container is held to its own share, and cannot use what the others leave idle."
    elif allotment.is_limited:
        effect = f"It takes no containers while these pods can use more than their shares: {some(loose)}."
    else:
        effect = f"These pods can use more than their shares: {some(loose)}."
    return Verdict(False, reason, f"{terms} {cause}. {effect}")


def is_marked(node: Json) -> bool:
    return names.CPU_ALLOTMENT in node["metadata"].get("annotations", ()) or _condition(node) is not None


def annotation_patch(node: Json, offer: Offer | None) -> Json | None:
    """A merge patch, unless the node is as it should be."""
    wanted = ALLOTMENT.dump_json(offer.allotment).decode() if offer and offer.needs_agent else None
    if node["metadata"].get("annotations", {}).get(names.CPU_ALLOTMENT) == wanted:
        return None
    return {"metadata": {"annotations": {names.CPU_ALLOTMENT: wanted}}}


def condition_patch(node: Json, verdict: Verdict | None) -> Json | None:
    """A strategic merge patch of its status, unless it is as it should be."""
    present = _condition(node) or {}
    if verdict is None:
        return {"status": {"conditions": [{"type": names.CPU_CONDITION, "$patch": "delete"}]}} if present else None
    status = str(verdict.is_enforced)
    wanted = {"type": names.CPU_CONDITION, "status": status, "reason": verdict.reason, "message": verdict.message}
    if wanted.items() <= present.items():
        return None
    now = times.from_now()
    since = {} if present.get("status") == status else {"lastTransitionTime": now}
    return {"status": {"conditions": [wanted | since | {"lastHeartbeatTime": now}]}}


def _condition(node: Json) -> Json | None:
    return next((each for each in node["status"].get("conditions", ()) if each["type"] == names.CPU_CONDITION), None)
