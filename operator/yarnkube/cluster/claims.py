"""What admission stamps on a plain pod: whose it is, and the application that it belongs to."""

from dataclasses import dataclass
from typing import Self

from yarnkube.api import names
from yarnkube.cluster.client import Json

MASTER = "master"
SPARK = "Spark"  # A driver and its executors. It ends with the driver.
OWNERLESS = "Pods"  # All of one user, namespace and queue that have no owner.


@dataclass(frozen=True, slots=True)
class Membership:
    """Spelt out, it is the annotation `charged-to`."""

    record: str  # The name of the YarnApplication.
    kind: str
    name: str
    is_master: bool = False

    @classmethod
    def parse(cls, text: str) -> Self | None:
        match text.split("/"):
            case [record, kind, name, *rest] if rest in ([], [MASTER]):
                return cls(record, kind, name, bool(rest))
        return None

    def __str__(self) -> str:
        return "/".join([self.record, self.kind, self.name, *[MASTER] * self.is_master])


@dataclass(frozen=True, slots=True)
class Claim:
    membership: Membership | None  # None if the pod was made while the webhook was missing.
    annotations: dict[str, str]
    service_account: str
    created: str
    raw: Json | None  # The whole pod, until it is bound.

    @classmethod
    def of(cls, pod: Json) -> Self:
        metadata, spec = pod["metadata"], pod["spec"]
        metadata.pop("managedFields", None)
        annotations = {
            key: value for key, value in metadata.get("annotations", {}).items() if key in names.READ_ON_PLAIN_PODS
        }
        return cls(
            Membership.parse(annotations.get(names.CHARGED_TO, "")),
            annotations,
            service_account(metadata["namespace"], spec),
            metadata["creationTimestamp"],
            None if "nodeName" in spec else pod,
        )


def service_account(namespace: str, spec: Json) -> str:
    return f"system:serviceaccount:{namespace}:{spec.get('serviceAccountName') or 'default'}"
