"""Ending pods, and giving notice of it. Each write names the pod's UID, so a later pod of that name is safe."""

from functools import partial
from http import HTTPStatus

from yarnkube.api import names
from yarnkube.cluster import events, times
from yarnkube.cluster.client import STRATEGIC_PATCH, ApiError
from yarnkube.cluster.events import Event
from yarnkube.cluster.pods import DISRUPTION, Pod
from yarnkube.cluster.writer import Writer

RETRY_SECONDS = 5


class Stopper:
    def __init__(self, writer: Writer) -> None:
        self._writer = writer
        self._client = writer.client
        self._asked: set[tuple[str, bool]] = set()

    def stop(self, pod: Pod, preempted_for: str = "", at_once: bool = False) -> None:
        """`at_once` is for a pod whose node is gone, so that no kubelet will confirm its end."""
        if (at_once or not pod.deleting) and (pod.uid, at_once) not in self._asked:
            self._asked.add((pod.uid, at_once))
            self._writer.submit(partial(self._stop, pod, preempted_for, at_once))

    def forget(self, pod: Pod) -> None:
        self._asked -= {(pod.uid, False), (pod.uid, True)}

    def warn(self, pod: Pod, reason: str, seconds: float) -> None:
        """A container can read the annotation through the downward API."""
        self._writer.submit(partial(self._annotate, pod, times.from_now(seconds)))
        events.post(
            self._writer, pod.reference, Event("Preempting", f"It will be stopped in {seconds:g}s {reason}.", True)
        )

    def spare(self, pod: Pod) -> None:
        self._writer.submit(partial(self._annotate, pod, None))

    async def _annotate(self, pod: Pod, deadline: str | None) -> None:
        patch = {"metadata": {"uid": pod.uid, "annotations": {names.PREEMPT_AT: deadline}}}
        await self._writer.call(self._client.patch, pod.path, patch)

    async def _stop(self, pod: Pod, preempted_for: str, at_once: bool) -> None:
        if (pod.uid, at_once) not in self._asked:
            return
        try:
            if preempted_for:
                condition = {
                    "type": DISRUPTION,
                    "status": "True",
                    "reason": "PreemptionByScheduler",
                    "message": f"{names.SCHEDULER} preempted it {preempted_for}",
                    "lastTransitionTime": times.from_now(),
                }
                patch = {"metadata": {"uid": pod.uid}, "status": {"conditions": [condition]}}
                await self._writer.call(self._client.patch, f"{pod.path}/status", patch, STRATEGIC_PATCH)
            await self._writer.call(self._client.delete, pod.path, pod.uid, at_once)
        except ApiError as error:
            if error.status != HTTPStatus.NOT_FOUND:
                self._writer.submit(partial(self._stop, pod, preempted_for, at_once), after=RETRY_SECONDS)
                raise
