"""Telling a waiting plain pod why, in its PodScheduled condition and an Event, when the cause changes."""

import re
from functools import cache, partial
from http import HTTPStatus

from yarnkube.cluster import events, times
from yarnkube.cluster.client import STRATEGIC_PATCH, ApiError, Json
from yarnkube.cluster.events import Event
from yarnkube.cluster.members import Member, Members
from yarnkube.cluster.writer import Writer
from yarnkube.controllers import diagnostics
from yarnkube.controllers.statuses import find_condition
from yarnkube.core.reasons import Reason, provisioning
from yarnkube.core.scheduler import Scheduler
from yarnkube.core.tasks import Task

SCHEDULED = "PodScheduled"
UNSCHEDULABLE = "Unschedulable"  # An autoscaler adds nodes for this reason alone.
WANT_OF_NODES = ("NoRoom", "NoUsableNode", "Constraint")
MOST_WAITING = 100
FIGURES = re.compile(r"[0-9]+[a-zA-Z]*")


class PodConditions:
    def __init__(self, scheduler: Scheduler, members: Members, writer: Writer) -> None:
        self._scheduler = scheduler
        self._members = members
        self._writer = writer
        self._waited: set[Member] = set()
        self._writing: set[Member] = set()

    def refresh(self) -> None:
        """Call once a second. A pod that is bound within that time costs no write."""
        waited, self._waited = self._waited, set(self._members.waiting)
        of_task = cache(self._of_task)
        for member in self._members.waiting:
            if len(self._writing) >= MOST_WAITING:
                return
            if member not in waited or member in self._writing or member.pod.gated or not member.claim.raw:
                continue
            reason, seat = member.hold, member.seat
            if seat and not reason:
                reason = provisioning(seat.container, self._scheduler.books) if seat.container else of_task(seat.task)
            if reason and _is_news(find_condition(member.claim.raw["status"], SCHEDULED), reason):
                self._writing.add(member)
                self._writer.submit(partial(self._write, member, reason))

    def _of_task(self, task: Task) -> Reason | None:
        ask, books = task.ask, self._scheduler.books
        if task.obstacle:
            return Reason("CannotStart", task.obstacle)
        reason = self._scheduler.why(ask)
        if reason is None or reason.kind in diagnostics.ROUTINE:
            return None
        if reason.kind in WANT_OF_NODES and books.within_limits(ask, ask.app.queue.share(ask.pools[0].partition)):
            return Reason(UNSCHEDULABLE, reason.text)
        return reason

    async def _write(self, member: Member, reason: Reason) -> None:
        try:
            if raw := member.claim.raw:
                condition = {
                    "type": SCHEDULED,
                    "status": "False",
                    "reason": reason.kind,
                    "message": reason.text,
                    "lastTransitionTime": find_condition(raw["status"], SCHEDULED).get("lastTransitionTime")
                    or times.from_now(),
                }
                # The version keeps this from landing after a binding.
                version = {"resourceVersion": raw["metadata"]["resourceVersion"]}
                patch = {"metadata": version, "status": {"conditions": [condition]}}
                await self._writer.call(self._writer.client.patch, f"{member.pod.path}/status", patch, STRATEGIC_PATCH)
                events.post(self._writer, member.pod.reference, Event("FailedScheduling", reason.text, warning=True))
        except ApiError as error:
            if error.status != HTTPStatus.CONFLICT:
                raise
        finally:
            self._writing.discard(member)


def _is_news(condition: Json, reason: Reason) -> bool:
    """Figures change all the time, and are not worth a write for each pod."""
    if condition.get("reason") != reason.kind:
        return True
    return condition.get("message") != reason.text and FIGURES.sub("", condition.get("message", "")) != FIGURES.sub(
        "", reason.text
    )
