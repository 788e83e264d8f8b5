"""Writing statuses: by one writer, only on change, and with changes that come close together as one."""

import asyncio
import logging
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable
from functools import partial
from http import HTTPStatus

from yarnkube.api import names
from yarnkube.api.fields import Condition, Model
from yarnkube.cluster import events, times
from yarnkube.cluster.client import ApiError, Json
from yarnkube.cluster.events import Event, Reference
from yarnkube.cluster.writer import Writer

log = logging.getLogger(__name__)

# After a write, an object rests for this many times as long as it took, so a large one is written less often.
REST_FACTOR = 10
SHORTEST_REST = 0.25
LONGEST_REST = 5
# The API server is the limit, and pods come first: a status waits while they queue for it, but no longer than this.
LONGEST_WAIT = 10
PODS_A_SECOND = 1000  # For when to look again.
GATHER_SECONDS = 0.05  # A new application is accepted, checked and placed within this, so one write tells of it all.
# Figures that change by others' doing are refreshed in turn, with this much each second.
LOOKS = 250
REWRITES = 20
LONGEST_MESSAGE = 4096


class Subject(ABC):
    """An object of one of the three kinds."""

    def __init__(self, kind: str, plural: str, body: Json) -> None:
        metadata = body["metadata"]
        namespace = metadata.get("namespace", "")
        self.reference = Reference(names.API_VERSION, kind, metadata["name"], metadata["uid"], namespace)
        self.path = f"/apis/{names.API_VERSION}{namespace and f'/namespaces/{namespace}'}/{plural}/{metadata['name']}"
        self.created: str = metadata["creationTimestamp"]
        self.generation = 0
        self.written: Json = {}
        self.gone = False
        self.rested_at = 0.0

    @abstractmethod
    def status(self) -> Model: ...

    @abstractmethod
    def news(self, before: Json) -> Iterable[Event]:
        """The Events for a status that has just replaced `before`."""

    def condition(self, kind: str, holds: bool, reason: str, message: str = "") -> Condition:
        before = find_condition(self.written, kind)
        return Condition(
            type=kind,
            status="True" if holds else "False",
            reason=reason,
            message=message[:LONGEST_MESSAGE],
            last_transition_time=before["lastTransitionTime"]
            if before.get("status") == str(holds)
            else times.from_now(),
            observed_generation=self.generation,
        )


def find_condition(status: Json, kind: str) -> Json:
    return next((each for each in status.get("conditions", ()) if each["type"] == kind), {})


class Statuses:
    def __init__(self, writer: Writer, pod_writer: Writer, settle: Callable[[], None]) -> None:
        """`settle` brings the core up to date before a status is read from it."""
        self._pod_writer = pod_writer
        self._writer = writer
        self._settle = settle
        self._clock = asyncio.get_running_loop().time
        self._pending: dict[Subject, bool] = {}  # True if it has changed since it was last looked at.
        self._round: deque[Subject] = deque()

    def report(self, subject: Subject) -> None:
        if subject not in self._pending:
            now = self._clock()
            delay = max(subject.rested_at - now, GATHER_SECONDS)
            self._writer.submit(partial(self._write, subject, now + LONGEST_WAIT), after=delay)
        self._pending[subject] = True

    def begin_round(self, subjects: Iterable[Subject]) -> None:
        self._round.extend(subjects)

    def continue_round(self) -> bool:
        """Call once a second. Returns whether the round is over."""
        rewrites = 0
        for _ in range(min(LOOKS, len(self._round))):
            subject = self._round.popleft()
            if subject not in self._pending and self._changed(subject):
                self.report(subject)
                if (rewrites := rewrites + 1) == REWRITES:
                    break
        return not self._round

    def _changed(self, subject: Subject) -> Json | None:
        self._settle()
        if subject.gone:
            return None
        status = subject.status().model_dump(mode="json", exclude_none=True)
        return None if status == subject.written else status

    async def _write(self, subject: Subject, latest: float) -> None:
        if (queued := self._pod_writer.queued) and (left := latest - self._clock()) > SHORTEST_REST:
            delay = min(max(queued / PODS_A_SECOND, SHORTEST_REST), left)
            self._writer.submit(partial(self._write, subject, latest), after=delay)
            return
        self._pending[subject] = False
        if status := self._changed(subject):
            began = self._clock()
            try:
                await self._writer.call(self._writer.client.set_status, subject.path, subject.reference.uid, status)
                before, subject.written = subject.written, status
                for event in subject.news(before):
                    events.post(self._writer, subject.reference, event)
                rest = min(max(REST_FACTOR * (self._clock() - began), SHORTEST_REST), LONGEST_REST)
            except ApiError as error:
                if error.status != HTTPStatus.NOT_FOUND and not subject.gone:
                    log.warning("Writing the status of %s failed, and will be tried again: %s", subject.path, error)
                self._pending[subject], rest = True, LONGEST_REST
            subject.rested_at = self._clock() + rest
        if self._pending.pop(subject):
            self.report(subject)
