"""Events, for `kubectl describe`. One that cannot be written is dropped."""

from dataclasses import dataclass
from http import HTTPStatus

from yarnkube.api import names
from yarnkube.cluster import times
from yarnkube.cluster.client import ApiError
from yarnkube.cluster.writer import Writer

LONGEST_MESSAGE = 1024
MOST_WAITING = 1000


@dataclass(frozen=True, slots=True)
class Reference:
    api_version: str
    kind: str
    name: str
    uid: str
    namespace: str = ""


@dataclass(frozen=True, slots=True)
class Event:
    reason: str
    message: str
    warning: bool = False


def post(writer: Writer, about: Reference, event: Event) -> None:
    async def write() -> None:
        now = times.from_now()
        body = {
            "metadata": {"generateName": f"{about.name[:200].rstrip('.-')}-"},
            "involvedObject": {
                "apiVersion": about.api_version,
                "kind": about.kind,
                "namespace": about.namespace,
                "name": about.name,
                "uid": about.uid,
            },
            "type": "Warning" if event.warning else "Normal",
            "reason": event.reason,
            "message": event.message[:LONGEST_MESSAGE],
            "source": {"component": names.SCHEDULER},
            "firstTimestamp": now,
            "lastTimestamp": now,
            "count": 1,
        }
        path = f"/api/v1/namespaces/{about.namespace or 'default'}/events"
        try:
            await writer.call(writer.client.send, "POST", path, body)
        except ApiError as error:
            if error.status != HTTPStatus.FORBIDDEN:  # As in a namespace that is being deleted.
                raise

    if writer.backlog < MOST_WAITING:
        writer.submit(write)
