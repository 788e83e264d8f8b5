"""The plain pods that have not ended, by what made them. Every replica keeps this, for admission."""

from collections.abc import Mapping

from yarnkube.cluster.claims import Claim
from yarnkube.cluster.pods import Pod


class Kin:
    def __init__(self) -> None:
        self._by_uid: dict[tuple[str, str], Claim] = {}
        self._by_origin: dict[tuple[str, str, str], dict[str, Claim]] = {}

    def note(self, pod: Pod) -> None:
        if not (claim := pod.claim) or not claim.membership:
            return
        origin = pod.namespace, claim.membership.kind, claim.membership.name
        if not pod.ending:
            self._by_uid[pod.namespace, pod.uid] = self._by_origin.setdefault(origin, {})[pod.uid] = claim
        elif self._by_uid.pop((pod.namespace, pod.uid), None):
            del self._by_origin[origin][pod.uid]
            if not self._by_origin[origin]:
                del self._by_origin[origin]

    def pod(self, namespace: str, uid: str) -> Mapping[str, Claim]:
        return {uid: claim} if (claim := self._by_uid.get((namespace, uid))) else {}

    def made_by(self, namespace: str, kind: str, name: str) -> Mapping[str, Claim]:
        return self._by_origin.get((namespace, kind, name), {})
