"""YarnApplications: accepting them, following their edits, and letting them go. Only the leader does this."""

import time
from collections.abc import Iterator
from functools import partial

from yarnkube.api import names
from yarnkube.api.applications import ApplicationSpec
from yarnkube.cluster import events, times
from yarnkube.cluster.accounts import Account
from yarnkube.cluster.blueprints import Blueprint
from yarnkube.cluster.client import Json
from yarnkube.cluster.events import Event
from yarnkube.cluster.ledger import Ledger
from yarnkube.cluster.preparing import Preparation
from yarnkube.cluster.writer import Writer
from yarnkube.controllers import submissions
from yarnkube.controllers.configuration import Configuration
from yarnkube.controllers.records import Record
from yarnkube.controllers.statuses import Statuses
from yarnkube.core.acl import Identity
from yarnkube.core.errors import Refusal
from yarnkube.core.lifecycle import Run, State, Terms
from yarnkube.core.reasons import Reason
from yarnkube.core.scheduler import Scheduler

# Another replica may have admitted it on the strength of a Queue that this one is about to see.
PATIENCE_SECONDS = 2
PER_EPOCH = 10**9
KILLED = Reason("Killed", "It was killed by spec.kill.")
DELETED = Reason("Deleted", "It was deleted.")


class Applications:
    def __init__(
        self, scheduler: Scheduler, configuration: Configuration, ledger: Ledger, writer: Writer, statuses: Statuses
    ) -> None:
        self.bodies: dict[str, Json] = {}
        self.records: dict[str, Record] = {}
        self._scheduler = scheduler
        self._configuration = configuration
        self._ledger = ledger
        self._writer = writer
        self._statuses = statuses
        self._orders: Iterator[int] | None = None

    def take_over(self) -> None:
        records = [Record(body, self._scheduler) for body in self.bodies.values()]
        orders = {record: _order(known) for record in records if (known := record.stored.application_id)}
        epoch = max(time.time_ns() // 10**6, max(orders.values(), default=0) // PER_EPOCH + 1)
        self._orders = iter(range(epoch * PER_EPOCH + 1, (epoch + 1) * PER_EPOCH))
        for record in sorted(records, key=lambda record: (record not in orders, orders.get(record, 0), record.created)):
            self.records[record.reference.uid] = record
            self._reconcile(record)

    def changed(self, body: Json) -> None:
        metadata = body["metadata"]
        metadata.pop("managedFields", None)
        self.bodies[metadata["uid"]] = body
        if self._orders:
            if metadata["uid"] not in self.records:
                self.records[metadata["uid"]] = Record(body, self._scheduler)
            self._reconcile(self.records[metadata["uid"]])

    def removed(self, uid: str) -> None:
        del self.bodies[uid]
        if record := self.records.pop(uid, None):
            record.gone = True
            if record.account:
                record.account.run.end(State.KILLED, DELETED)

    def follow_runs(self) -> None:
        """Act on what has changed in the core."""
        books = self._scheduler.books
        while books.changed:
            changed, books.changed = books.changed, {}
            for app in changed:
                if account := self._ledger.accounts.get(app.key):
                    self._ledger.follow(account)
                if (record := self.records.get(app.key)) and record.account:
                    if ending := record.account.run.ending:
                        record.conclude(record.account.run.state, ending)
                    self._statuses.report(record)

    def expire(self) -> None:
        """Delete the applications whose time to live is over."""
        for uid, record in self.records.items():
            # The end must be on record first, and whoever waits for it should get to see it.
            if (finished := record.written.get("finishTime")) and not record.gone:
                seconds = self.bodies[uid]["spec"].get(
                    "ttlSecondsAfterFinished", self._configuration.settings.ttl_seconds_after_finished
                )
                if seconds is not None and times.seconds_since(finished) > seconds and self._writer.backlog < 100:
                    self._writer.submit(partial(self._writer.call, self._writer.client.delete, record.path, uid))

    def _reconcile(self, record: Record) -> None:
        body = self.bodies[record.reference.uid]
        if record.generation == body["metadata"]["generation"]:
            return
        record.generation = body["metadata"]["generation"]
        self._configuration.apply()
        if record.account:
            self._edit(record, record.account, body)
        elif not record.has_ended:
            self._accept(record, patient=True)
        if record.stored.application_id:
            self._statuses.report(record)

    def _accept(self, record: Record, patient: bool) -> None:
        if record.gone or record.account or record.has_ended:
            return
        body = self.bodies[record.reference.uid]
        try:
            owner, spec = submissions.owner(body), submissions.spec(body)
            terms = self._stored_terms(record) or submissions.vet(
                self._scheduler.books, record.reference.name, spec, owner
            )
        except Refusal as refusal:
            if patient:
                self._scheduler.books.timers.after(PATIENCE_SECONDS, partial(self._accept, record, patient=False))
                return
            self._identify(record, body)
            record.conclude(State.FAILED, Reason(refusal.reason, str(refusal)))
            self._statuses.report(record)
        else:
            self._edit(record, self._open(record, self._identify(record, body), owner, spec, terms), body, spec)

    def _stored_terms(self, record: Record) -> Terms | None:
        """What was accepted stays so, whatever has become of its queue."""
        stored = record.stored
        if not stored.queue:
            return None
        labels = {task.name: task.node_label for task in stored.tasks}
        return Terms(self._scheduler.books.tree.draft(stored.queue), stored.priority or 0, labels)

    def _identify(self, record: Record, body: Json) -> int:
        if not record.stored.application_id and self._orders:
            epoch, number = divmod(next(self._orders), PER_EPOCH)
            record.note(
                application_id=f"application_{epoch}_{number:04}",
                user=body["metadata"].get("annotations", {}).get(names.USER),
                requested_queue=body["spec"].get("queue") or None,
                final_status="UNDEFINED",
            )
        return _order(record.stored.application_id or "")

    def _open(self, record: Record, order: int, owner: Identity, spec: ApplicationSpec, terms: Terms) -> Account:
        reference, stored = record.reference, {task.name: task for task in record.stored.tasks}
        progress = {name: task.progress() for name, task in stored.items()}
        # The timestamp is cut to whole seconds, and no lifetime should end early.
        age = max(0, times.seconds_since(record.created) - 1)
        run = Run(self._scheduler, reference.uid, order, owner, spec.plan(reference.name), terms, progress, age)
        blueprints = {name: Blueprint(reference, name, part.template) for name, part in spec.parts.items()}
        account = record.account = Account(reference, run, blueprints)
        record.spec = spec
        elsewhere = {task.name: task.splits_from for task in spec.tasks if task.splits_from}
        for task in spec.tasks:
            if task.splits:
                account.set_splits(run.tasks[task.name], [split.split() for split in task.splits])
            elif task.splits_from and (known := stored.get(task.name)) and 0 < known.count <= known.succeeded:
                run.resize(run.tasks[task.name], known.count)
                del elsewhere[task.name]
            elif task.splits_from:
                run.await_splits(run.tasks[task.name])
        self._ledger.open(account)
        for name, each in run.tasks.items():
            Preparation(self._writer, account, each, elsewhere.get(name, [])).begin()
        return account

    def _edit(self, record: Record, account: Account, body: Json, spec: ApplicationSpec | None = None) -> None:
        run, before = account.run, record.spec if spec is None else None
        try:
            spec = record.spec = spec or submissions.spec(body)
            if spec.kill or "deletionTimestamp" in body["metadata"]:
                run.end(State.KILLED, KILLED if spec.kill else DELETED)
            plan = spec.plan(record.reference.name)
            for task in spec.tasks:
                if task.splits is None and task.splits_from is None and task.name in run.tasks:
                    run.resize(run.tasks[task.name], task.plan().count)
            run.set_blacklist(plan.blacklist)
            if plan.priority is not None or (before and before.priority is not None):
                run.set_priority(plan.priority)
            if plan.queue and plan.queue != record.stored.requested_queue:
                run.move(plan.queue)
                record.note(requested_queue=plan.queue)
        except Refusal as refusal:
            events.post(
                self._writer, record.reference, Event(refusal.reason, f"An edit is not applied: {refusal}", True)
            )
        run.proceed()


def _order(application_id: str) -> int:
    _, epoch, number = application_id.split("_")
    return int(epoch) * PER_EPOCH + int(number)
