"""Admission of plain pods, and of the Jobs, Deployments and the like that make them. Each returns a JSON patch."""

from collections.abc import Callable
from copy import deepcopy

from yarnkube.api import names
from yarnkube.cluster import roles
from yarnkube.cluster.claims import OWNERLESS, Membership
from yarnkube.cluster.client import Json
from yarnkube.cluster.kin import Kin
from yarnkube.cluster.members import Ended, Key
from yarnkube.controllers import kinship, submissions
from yarnkube.controllers.kinship import Creator
from yarnkube.controllers.namespaces import Namespaces, named_queue
from yarnkube.core import plans
from yarnkube.core.books import Books
from yarnkube.core.lifecycle import State
from yarnkube.core.plans import Plan

POD_UID = "authentication.kubernetes.io/pod-uid"


class PodAdmission:
    def __init__(self, books: Books, kin: Kin, namespaces: Namespaces, record: Callable[[Key], Json | None]) -> None:
        self._books = books
        self._kin = kin
        self._namespaces = namespaces
        self._record = record

    def pod(self, request: Json) -> list[Json]:
        pod, namespace = request["object"], request["namespace"]
        creator = Creator(
            submissions.caller(request["userInfo"]), request["userInfo"].get("extra", {}).get(POD_UID, [None])[0]
        )
        source, annotations = kinship.origin(pod), dict(pod["metadata"].get("annotations") or {})
        roles.relaxes_locality(annotations)
        roles.gang_size(annotations)
        is_controller = creator.identity.user in kinship.CONTROLLERS
        if (
            not is_controller
            and (sponsor := kinship.sponsor(self._kin, namespace, source, creator))
            and sponsor.membership
        ):
            self._check_alive(namespace, sponsor.membership)
            annotations.pop(names.QUEUE, None)
            if label := sponsor.annotations.get(names.NODE_LABEL):
                annotations.setdefault(names.NODE_LABEL, label)
            annotations |= kinship.inherited(sponsor)
        else:
            owner = kinship.user(pod, namespace, creator.identity)
            queue = named_queue(pod["metadata"]) or self._namespaces.default_queue(namespace)
            membership = kinship.membership(source, owner, queue)
            # A kill ends the ownerless pods of the moment, not all that are to come.
            while source.kind == OWNERLESS and (killed := self._killed(namespace, membership)):
                membership = kinship.membership(source, owner, queue, salt=killed)
            self._check_alive(namespace, membership)
            record = self._record((namespace, membership.record))
            # Pods may join what was accepted, wherever it has moved. Not so ownerless ones, each a submission.
            if source.kind == OWNERLESS or record is None or "finishTime" in record.get("status", {}):
                plan = Plan(source.name, queue=queue, label=annotations.get(names.NODE_LABEL))
                plans.vet(self._books, plan, owner, is_counted=record is not None)
            annotations |= submissions.stamp(owner) | {names.CHARGED_TO: str(membership)}
            annotations |= {names.QUEUE: queue} if queue else {}
        annotations.pop(names.CPU_AS_WRITTEN, None)
        return [_set("/metadata/annotations", annotations), _set("/spec/schedulerName", names.SCHEDULER)]

    def workload(self, request: Json, whatever_its_scheduler: bool = False) -> list[Json]:
        """Stamp the pod template with whoever last chose what it runs and where it is charged."""
        kind, old = request["kind"]["kind"], request.get("oldObject")
        path = ["spec", "jobTemplate", "spec", "template"] if kind == "CronJob" else ["spec", "template"]
        template = _descend(request["object"], path)
        metadata = deepcopy(template.get("metadata") or {})
        annotations = {
            key: value for key, value in (metadata.get("annotations") or {}).items() if key not in names.STAMPS
        }
        before = _descend(old, path) if old else None
        if before is not None and _essence(kind, before) == _essence(kind, template):
            kept = (before.get("metadata") or {}).get("annotations") or {}
            annotations |= {key: value for key, value in kept.items() if key in names.STAMPS}
        elif whatever_its_scheduler or template.get("spec", {}).get("schedulerName") == names.SCHEDULER:
            caller = submissions.caller(request["userInfo"])
            roles.relaxes_locality(annotations)
            roles.gang_size(annotations)
            queue = named_queue(metadata) or self._namespaces.default_queue(request["namespace"])
            plan = Plan(
                request["object"]["metadata"].get("name", ""), queue=queue, label=annotations.get(names.NODE_LABEL)
            )
            plans.vet(self._books, plan, caller, is_counted=True)
            annotations |= submissions.stamp(caller)
        if not template or annotations == (metadata.get("annotations") or {}):
            return []
        return [_set(f"/{'/'.join(path)}/metadata", metadata | {"annotations": annotations})]

    def _check_alive(self, namespace: str, membership: Membership) -> None:
        if self._killed(namespace, membership):
            raise Ended(f"its application was killed. To let it run again: kubectl delete yapp {membership.record}")

    def _killed(self, namespace: str, membership: Membership) -> str | None:
        """The UID of its record, if that was killed."""
        record = self._record((namespace, membership.record))
        if record and (record["spec"].get("kill") or record.get("status", {}).get("state") == State.KILLED):
            return str(record["metadata"]["uid"])
        return None


def _essence(kind: str, template: Json) -> object:
    """What a Job runs cannot change. While it is suspended its queue can, and where its pods may run."""
    metadata, spec = template.get("metadata") or {}, None if kind == "Job" else template.get("spec")
    return spec, named_queue(metadata), (metadata.get("annotations") or {}).get(names.NODE_LABEL)


def _descend(body: Json, path: list[str]) -> Json:
    for key in path:
        body = body.get(key) or {}
    return body


def _set(path: str, value: object) -> Json:
    return {"op": "add", "path": path, "value": value}
