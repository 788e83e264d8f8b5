"""Bringing a running application in line with its spec. Admission has judged who may make each edit."""

from yarnkube.api.applications import ApplicationSpec
from yarnkube.cluster import events
from yarnkube.cluster.client import Json
from yarnkube.cluster.events import Event
from yarnkube.cluster.writer import Writer
from yarnkube.controllers import submissions
from yarnkube.controllers.records import Record
from yarnkube.core.errors import Refusal
from yarnkube.core.lifecycle import Run, State
from yarnkube.core.reasons import Reason

KILLED = Reason("Killed", "It was killed by spec.kill.")
DELETED = Reason("Deleted", "It was deleted.")


def apply(writer: Writer, record: Record, run: Run, body: Json, spec: ApplicationSpec | None = None) -> None:
    """`spec` saves parsing the body's again."""
    if body["spec"].get("kill"):
        run.end(State.KILLED, KILLED)
    if "deletionTimestamp" in body["metadata"]:
        run.end(State.KILLED, DELETED)
    try:
        plan = (spec := spec or submissions.spec(body)).plan(record.reference.name)
        for task in spec.tasks:
            if task.splits is None and task.splits_from is None and task.name in run.tasks:
                run.resize(run.tasks[task.name], task.plan().count)
        run.set_blacklist(plan.blacklist)
        if plan.priority != record.asked_priority:
            run.set_priority(plan.priority)
            record.asked_priority = plan.priority
        if plan.queue and plan.queue != record.stored.requested_queue:
            run.move(plan.queue)
            record.note(requested_queue=plan.queue)
    except Refusal as refusal:
        events.post(writer, record.reference, Event(refusal.reason, f"An edit is not applied: {refusal}", warning=True))
    run.proceed()
