"""Which application a plain pod belongs to, and whose it is.

Anyone can type a label or an owner reference, so those only say which of *one user's* applications a pod is in:
the user is part of the application's name. The user is the pod's creator, with two exceptions. Kubernetes' own
controllers are trusted to have copied the stamp from a template, and a pod's ServiceAccount may add to that pod's
application, as a Spark driver does.
"""

import re
from dataclasses import dataclass, replace
from hashlib import sha256
from uuid import uuid4

from yarnkube.api import names
from yarnkube.cluster import claims
from yarnkube.cluster.claims import OWNERLESS, SPARK, Claim, Membership
from yarnkube.cluster.client import Json
from yarnkube.cluster.kin import Kin
from yarnkube.controllers import submissions
from yarnkube.core.acl import Identity
from yarnkube.core.errors import AccessDenied

CONTROLLERS = frozenset(
    [
        "system:kube-controller-manager",
        *(
            f"system:serviceaccount:kube-system:{name}-controller"
            for name in ("job", "cronjob", "deployment", "replicaset", "statefulset", "daemon-set", "replication")
        ),
    ]
)
LONGEST_NAME = 50


@dataclass(frozen=True, slots=True)
class Creator:
    identity: Identity
    pod_uid: str | None = None  # Of the pod whose token made the request.


@dataclass(frozen=True, slots=True)
class Origin:
    kind: str
    name: str
    key: str = ""  # Tells apart those of one name.
    is_master: bool = False


def sponsor(kin: Kin, namespace: str, source: Origin, creator: Creator) -> Claim | None:
    """The pod whose application the creator adds to. Raises if the owner named is somebody else's."""
    if source.kind in (OWNERLESS, SPARK) or source.is_master:
        return None
    is_pod = source.kind == "Pod"
    relatives = kin.pod(namespace, source.key) if is_pod else kin.made_by(namespace, source.kind, source.name)
    for uid, claim in relatives.items():
        may_recruit = is_pod or (claim.membership and claim.membership.is_master)
        if may_recruit and claim.service_account == creator.identity.user and creator.pod_uid in (None, uid):
            return claim
    for claim in relatives.values():
        if claim.annotations.get(names.USER) == creator.identity.user:
            return claim if is_pod else None
    if relatives:
        raise AccessDenied(
            f'{creator.identity} may not add a pod to the {source.kind} "{source.name}" of user '
            f'"{claim.annotations.get(names.USER)}": only that user and its master may.'
        )
    return None


def origin(pod: Json) -> Origin:
    metadata = pod["metadata"]
    labels, owners = metadata.get("labels") or {}, metadata.get("ownerReferences") or []
    owner = next((each for each in owners if each.get("controller")), owners[0] if owners else None)
    if labels.get("spark-role") == "driver":
        name = labels.get("spark-app-name") or metadata.get("name") or metadata.get("generateName", "")
        return Origin(SPARK, _plain(name), uuid4().hex, is_master=True)
    if owner is None:
        if application := labels.get("spark-app-selector"):
            return Origin("SparkClient", _plain(labels.get("spark-app-name", application)), application)
        return Origin(OWNERLESS, "pods", (metadata.get("annotations") or {}).get(names.GANG_SIZE, ""))
    kind, name, key = owner["kind"], owner["name"], owner["uid"]
    if kind == "ReplicaSet" and name.endswith(suffix := f"-{labels.get('pod-template-hash')}"):
        kind, name = "Deployment", name.removesuffix(suffix)
    is_job_manager = labels.get("type") == "flink-native-kubernetes" and labels.get("component") == "jobmanager"
    # A Deployment's pods do not tell its UID.
    return Origin(_plain(kind), _plain(name), "" if kind == "Deployment" else key, is_job_manager)


def user(pod: Json, namespace: str, creator: Identity) -> Identity:
    if creator.user not in CONTROLLERS:
        return creator
    if names.USER in (pod["metadata"].get("annotations") or {}):
        return submissions.owner(pod)
    # Its workload is older than yarnkube, or than the namespace's choice of it.
    groups = ("system:serviceaccounts", f"system:serviceaccounts:{namespace}", "system:authenticated")
    return Identity(claims.service_account(namespace, pod["spec"]), groups)


def membership(source: Origin, owner: Identity, queue: str | None, salt: str = "") -> Membership:
    digest = sha256(repr((source.kind, source.name, source.key, owner.user, queue, salt)).encode()).hexdigest()
    readable = f"{owner.user.rpartition(':')[2]}-pods" if source.kind == OWNERLESS else source.name
    prefix = re.sub("[^a-z0-9]+", "-", readable.lower())[:LONGEST_NAME].strip("-") or "pods"
    return Membership(f"{prefix}-{digest[:12]}", source.kind, source.name, source.is_master)


def inherited(sponsor: Claim) -> dict[str, str]:
    """The annotations that a recruit takes from the pod that made it."""
    kept = {key: value for key, value in sponsor.annotations.items() if key in (names.USER, names.GROUPS, names.QUEUE)}
    return kept | ({names.CHARGED_TO: str(replace(sponsor.membership, is_master=False))} if sponsor.membership else {})


def _plain(text: str) -> str:
    return re.sub(r"[^\w.-]+", "-", text)[:253]
