"""YarnApplications: accepting them, following their edits, and letting them go. Only the leader does this."""

from collections.abc import Iterator
from functools import partial
from heapq import nsmallest
from itertools import chain, islice

from yarnkube.api import names
from yarnkube.api.applications import ApplicationSpec
from yarnkube.cluster.accounts import Account
from yarnkube.cluster.blueprints import Blueprint
from yarnkube.cluster.client import Json
from yarnkube.cluster.ledger import Ledger
from yarnkube.cluster.members import Key
from yarnkube.cluster.preparing import Preparation
from yarnkube.cluster.writer import Writer
from yarnkube.controllers import edits, identifiers, submissions
from yarnkube.controllers.configuration import Configuration
from yarnkube.controllers.records import Record
from yarnkube.controllers.statuses import Statuses
from yarnkube.controllers.workloads import WorkloadRecord, Workloads
from yarnkube.core.acl import Identity
from yarnkube.core.errors import Refusal
from yarnkube.core.lifecycle import Run, State
from yarnkube.core.plans import Terms
from yarnkube.core.reasons import Reason
from yarnkube.core.scheduler import Scheduler

# Another replica may have admitted it on the strength of a Queue that this one is about to see.
PATIENCE_SECONDS = 2
MOST_EXPIRING = 100
RECORDS_A_LOOK = 1000
TTL = "ttlSecondsAfterFinished"


class Applications:
    def __init__(
        self, scheduler: Scheduler, configuration: Configuration, ledger: Ledger, writer: Writer, statuses: Statuses
    ) -> None:
        self.bodies: dict[str, Json] = {}
        self.records: dict[str, Record] = {}
        self._uids: dict[Key, str] = {}
        self._scheduler = scheduler
        self._configuration = configuration
        self._ledger = ledger
        self._writer = writer
        self._statuses = statuses
        self._ids: Iterator[str] = iter(())
        self._workloads: Workloads | None = None  # Set on the leader.
        self._looks_to_skip = 0

    def body(self, key: Key) -> Json | None:
        return self.bodies[self._uids[key]] if key in self._uids else None

    def take_over(self) -> None:
        known = {uid: body.get("status", {}).get("applicationId") for uid, body in self.bodies.items()}
        self._ids = identifiers.following(filter(None, known.values()))
        self._workloads = Workloads(self._scheduler, self._ledger, self._writer, self._ids)
        # Those that were accepted come first, so that the limits which they count against are right for the rest.
        for uid in sorted(known, key=lambda uid: (not known[uid], self.bodies[uid]["metadata"]["creationTimestamp"])):
            self.changed(self.bodies[uid])

    def changed(self, body: Json) -> None:
        metadata = body["metadata"]
        metadata.pop("managedFields", None)
        uid = self._uids[metadata["namespace"], metadata["name"]] = metadata["uid"]
        self.bodies[uid] = body
        if not self._workloads:
            return
        if uid not in self.records:
            self.records[uid] = (WorkloadRecord if "workload" in body["spec"] else Record)(body, self._scheduler)
        record = self.records[uid]
        record.body = body
        if record.generation == metadata["generation"]:
            return
        record.generation = metadata["generation"]
        self._configuration.apply()
        if isinstance(record, WorkloadRecord):
            self._workloads.record_changed(record, body)
        elif record.account:
            edits.apply(self._writer, record, record.account.run, body)
        else:
            self._accept(record, patient=True)
        if record.has_ended:
            self._statuses.report(record)

    def removed(self, uid: str) -> None:
        metadata = self.bodies.pop(uid)["metadata"]
        del self._uids[metadata["namespace"], metadata["name"]]
        if record := self.records.pop(uid, None):
            record.gone = True
            if record.account and not record.expired:
                record.account.run.end(State.KILLED, edits.DELETED)
            if isinstance(record, WorkloadRecord) and self._workloads:
                self._workloads.record_removed(record)

    def follow_runs(self) -> None:
        """Act on what has changed in the core."""
        books = self._scheduler.books
        while books.changed:
            changed, books.changed = books.changed, {}
            for account in filter(None, (self._ledger.accounts.get(app.key) for app in changed)):
                self._ledger.follow(account)
                if (record := self.records.get(account.reference.uid)) and record.account is account:
                    if ending := account.run.ending:
                        record.conclude(account.run.state, ending)
                    self._statuses.report(record)

    def expire(self) -> None:
        """Call every few seconds. Among many records, a look that finds nothing is not soon repeated."""
        if self._looks_to_skip:
            self._looks_to_skip -= 1
            return
        default = self._configuration.settings.ttl_seconds_after_finished
        due = ((record, default) for record in self.records.values() if _has_expired(record, default))
        surplus = () if default is None else ((record, 0) for record in self._surplus())
        found = list(islice(chain(due, surplus), MOST_EXPIRING))
        self._looks_to_skip = 0 if found else len(self.records) // RECORDS_A_LOOK
        for record, seconds in found:
            if self._writer.backlog < MOST_EXPIRING:
                self._writer.submit(partial(self._expire, record, seconds))

    def _surplus(self) -> list[Record]:
        most = self._configuration.settings.max_completed_applications
        if len(self.records) <= most:
            return []
        ended = [
            each for each in self.records.values() if "finishTime" in each.written and TTL not in each.body["spec"]
        ]
        return nsmallest(min(len(ended) - most, MOST_EXPIRING), ended, key=lambda each: each.written["finishTime"])

    async def _expire(self, record: Record, default: int | None) -> None:
        if not record.gone and _has_expired(record, default):
            record.expired = True
            await self._writer.call(self._writer.client.delete, record.path, record.reference.uid)

    def _accept(self, record: Record, patient: bool) -> None:
        if record.gone or record.account or record.has_ended:
            return
        body, books = self.bodies[record.reference.uid], self._scheduler.books
        try:
            owner, spec = submissions.owner(body), submissions.spec(body)
            terms = record.terms() or submissions.vet(books, record.reference.name, spec, owner)
        except Refusal as refusal:
            if patient:
                books.timers.after(PATIENCE_SECONDS, partial(self._accept, record, patient=False))
                return
            self._identify(record, body)
            record.conclude(State.FAILED, Reason(refusal.reason, str(refusal)))
            self._statuses.report(record)
        else:
            run = self._open(record, identifiers.order(self._identify(record, body)), owner, spec, terms)
            edits.apply(self._writer, record, run, body, spec)

    def _identify(self, record: Record, body: Json) -> str:
        if not (application_id := record.stored.application_id):
            user = body["metadata"].get("annotations", {}).get(names.USER)
            record.begin(application_id := next(self._ids), user, body["spec"].get("queue") or None)
        return application_id

    def _open(self, record: Record, order: int, owner: Identity, spec: ApplicationSpec, terms: Terms) -> Run:
        reference, stored = record.reference, {task.name: task for task in record.stored.tasks}
        progress = {name: task.progress() for name, task in stored.items()}
        run = Run(self._scheduler, reference.uid, order, owner, spec.plan(reference.name), terms, progress, record.age)
        blueprints = {name: Blueprint(reference, name, part.template) for name, part in spec.parts.items()}
        account = record.account = Account(reference, run, blueprints)
        unread = {}
        for task in spec.tasks:
            if task.splits:
                account.set_splits(run.tasks[task.name], [split.split() for split in task.splits])
            elif task.splits_from and (known := stored.get(task.name)) and 0 < known.count <= known.succeeded:
                run.resize(run.tasks[task.name], known.count)
            elif task.splits_from:
                run.await_splits(run.tasks[task.name])
                unread[task.name] = task.splits_from
        self._ledger.open(account)
        for name, each in run.tasks.items():
            Preparation(self._writer, account, each, unread.get(name, [])).begin()
        return run


def _has_expired(record: Record, default: int | None) -> bool:
    return record.has_expired(record.body["spec"].get(TTL, default))
