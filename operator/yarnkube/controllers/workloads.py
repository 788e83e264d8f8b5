"""Workloads of plain pods, and the YarnApplications that record them.

A workload begins with its first pod, and its record is written afterwards, so that no pod waits for it.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from http import HTTPStatus
from itertools import count, islice

from yarnkube.api import names
from yarnkube.api.application_status import TaskStatus
from yarnkube.cluster.accounts import Account
from yarnkube.cluster.claims import SPARK, Claim, Membership
from yarnkube.cluster.client import ApiError, Json
from yarnkube.cluster.events import Reference
from yarnkube.cluster.ledger import Ledger
from yarnkube.cluster.members import Ended, Group, Key
from yarnkube.cluster.pods import Pod
from yarnkube.cluster.writer import Writer
from yarnkube.controllers import edits, identifiers, submissions
from yarnkube.controllers.records import Figures, Record
from yarnkube.core import plans
from yarnkube.core.acl import Identity
from yarnkube.core.lifecycle import State
from yarnkube.core.plans import Plan, Terms
from yarnkube.core.scheduler import Scheduler
from yarnkube.core.workloads import Workload

TASKS_SHOWN = 20
RETRY_SECONDS = 5


class WorkloadRecord(Record):
    def has_expired(self, seconds: int | None) -> bool:
        """So has one whose leader died before it wrote a status, and whose pods have gone."""
        return super().has_expired(seconds) or not (self.has_ended or self.account)

    def figures(self, account: Account) -> Figures:
        assert isinstance(account, Group)
        run = account.run
        tasks = [
            TaskStatus(
                name=name,
                node_label=task.ask.label,
                count=task.count,
                waiting=task.ask.waiting,
                running=len(task.ask.live),
            )
            for name, task in islice(run.tasks.items(), TASKS_SHOWN)
        ]
        localities = [run.locality, *(task.locality() for task in run.tasks.values())]
        return Figures(tasks, run.succeeded, run.succeeded + len(account.members), localities)


@dataclass(frozen=True, slots=True)
class _Unrecorded:
    group: Group
    application_id: str


class Workloads:
    def __init__(self, scheduler: Scheduler, ledger: Ledger, writer: Writer, ids: Iterator[str]) -> None:
        self._scheduler = scheduler
        self._ledger = ledger
        self._writer = writer
        self._ids = ids
        self._records: dict[Key, tuple[Record, Json]] = {}
        self._unrecorded: dict[Key, _Unrecorded] = {}
        self._serials = count()
        ledger.members.open = self._open

    def record_changed(self, record: Record, body: Json) -> None:
        key = record.reference.namespace, record.reference.name
        self._records[key] = record, body
        if early := self._unrecorded.pop(key, None):
            self._attach(record, early.group, early.application_id)
        elif record.account:
            edits.apply(self._writer, record, record.account.run, body)
        elif not record.has_ended and (terms := record.terms()):
            # If none of its pods turns up, it ends by itself.
            self._begin(
                key, submissions.owner(body), Plan(record.reference.name), terms, body["spec"]["workload"]["kind"]
            )

    def record_removed(self, record: Record) -> None:
        key = record.reference.namespace, record.reference.name
        _, body = self._records.pop(key)
        if isinstance(group := record.account, Group) and record.expired:
            # A new pod revived it as it expired.
            group.reference = replace(group.reference, uid="")
            self._record(key, _Unrecorded(group, record.stored.application_id or ""), body["spec"])

    def _open(self, pod: Pod, claim: Claim, membership: Membership) -> Group:
        key, annotations = (pod.namespace, membership.record), claim.annotations
        owner = submissions.owner({"metadata": {"annotations": annotations}})
        queue = annotations.get(names.QUEUE)
        if known := self._records.get(key):
            record, body = known
            ending = record.account.run.state if record.account else record.stored.state
            if (
                body["spec"].get("kill")
                or ending is State.KILLED
                or (membership.kind == SPARK and ending and ending.is_final)
            ):
                raise Ended(f"its application {membership.record} has ended.")
            queue = body["spec"].get("queue")
        plan = Plan(membership.name, queue=queue)
        return self._begin(key, owner, plan, plans.vet(self._scheduler.books, plan, owner), membership.kind)

    def _begin(self, key: Key, owner: Identity, plan: Plan, terms: Terms, kind: str) -> Group:
        record = self._records[key][0] if key in self._records else None
        goes_on = record is not None and not record.has_ended and record.account is None
        application_id = (record and goes_on and record.stored.application_id) or next(self._ids)
        age = record.age if record and goes_on else 0
        core_key = f"{'/'.join(key)}/{next(self._serials)}"
        run = Workload(self._scheduler, core_key, identifiers.order(application_id), owner, plan, terms, age=age)
        run.begin(int(((record and record.stored.progress) or "0/").partition("/")[0]), ends_with_master=kind == SPARK)
        group = Group(Reference(names.API_VERSION, "YarnApplication", key[1], "", key[0]), run, {})
        self._ledger.accounts[core_key] = self._ledger.members.groups[key] = group
        if record:
            self._attach(record, group, application_id)
        else:
            spec = {"workload": {"kind": kind, "name": plan.name}} | ({"queue": plan.queue} if plan.queue else {})
            self._record(key, _Unrecorded(group, application_id), spec)
        run.proceed()
        return group

    def _attach(self, record: Record, group: Group, application_id: str) -> None:
        _, body = self._records[record.reference.namespace, record.reference.name]
        group.reference, record.account, record.asked_priority = record.reference, group, None
        self._ledger.accounts[group.run.app.key] = group  # It may have ended, and its record must yet be told.
        if record.stored.application_id != application_id:
            record.begin(application_id, group.run.app.owner.user, group.run.plan.queue)
        edits.apply(self._writer, record, group.run, body)

    def _record(self, key: Key, early: _Unrecorded, spec: Json) -> None:
        self._unrecorded[key] = early
        self._writer.submit(partial(self._create, key, early, spec))

    async def _create(self, key: Key, early: _Unrecorded, spec: Json) -> None:
        """Until the watch shows it, it is tried again: a refusal may pass, and a new record may be deleted unseen."""
        if self._unrecorded.get(key) is not early:
            return
        namespace, name = key
        body = {
            "apiVersion": names.API_VERSION,
            "kind": "YarnApplication",
            "metadata": {"name": name, "annotations": submissions.stamp(early.group.run.app.owner)},
            "spec": spec,
        }
        self._writer.submit(partial(self._retry, key, early, spec), after=RETRY_SECONDS)
        path = f"/apis/{names.API_VERSION}/namespaces/{namespace}/{names.APPLICATIONS}"
        try:
            await self._writer.call(self._writer.client.create, path, body)
        except ApiError as error:
            if error.status != HTTPStatus.CONFLICT:
                raise

    async def _retry(self, key: Key, early: _Unrecorded, spec: Json) -> None:
        if self._unrecorded.get(key) is early and early.group.run.state.is_final:
            del self._unrecorded[key]
        await self._create(key, early, spec)
