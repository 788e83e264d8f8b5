"""One process that stands in for the kubelets of all played nodes.

Each step takes an object as last seen and makes at most one write, which carries that version. The write comes
back as an event, which causes the next step; a conflict means that such an event is already on its way.
"""

import asyncio
import logging
import math
import time
from collections import defaultdict
from dataclasses import dataclass
from http import HTTPStatus

import uvloop

from lab.simulated import nodes, pods
from yarnkube.cluster.client import ApiError, Client, Json
from yarnkube.cluster.watches import Watch

log = logging.getLogger(__name__)

WORKERS = 8
RETRY_SECONDS = 1


@dataclass
class Played:
    manifest: Json
    running_since: float | None = None
    stopping_since: float | None = None
    written_version: str = ""


class Kubelets:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._objects: dict[str, Played] = {}
        self._modes: dict[str, str | None] = {}
        self._pods_on: dict[str, set[str]] = defaultdict(set)
        self._due: asyncio.Queue[str] = asyncio.Queue()

    async def run(self) -> None:
        watches = [
            Watch(self._client, "/api/v1/nodes", self._node_changed, self._removed),
            Watch(self._client, "/api/v1/pods", self._pod_changed, self._removed, fieldSelector="spec.nodeName!="),
        ]
        await asyncio.gather(*(watch.run() for watch in watches), *(self._work() for _ in range(WORKERS)))

    def _node_changed(self, node: Json) -> None:
        name, mode = node["metadata"]["name"], nodes.mode_of(node)
        if self._modes.get(name) != mode:
            self._modes[name] = mode
            for uid in self._pods_on[name]:
                self._due.put_nowait(uid)
        self._changed(node | {"kind": "Node"})

    def _pod_changed(self, pod: Json) -> None:
        self._pods_on[pod["spec"]["nodeName"]].add(pod["metadata"]["uid"])
        self._changed(pod | {"kind": "Pod"})

    def _changed(self, manifest: Json) -> None:
        uid = manifest["metadata"]["uid"]
        self._objects.setdefault(uid, Played(manifest)).manifest = manifest
        self._due.put_nowait(uid)

    def _removed(self, uid: str) -> None:
        manifest = self._objects.pop(uid).manifest
        if manifest["kind"] == "Pod":
            self._pods_on[manifest["spec"]["nodeName"]].discard(uid)
        elif not any(_is_node(each.manifest, manifest["metadata"]["name"]) for each in self._objects.values()):
            self._modes.pop(manifest["metadata"]["name"], None)

    async def _work(self) -> None:
        while True:
            played = self._objects.get(await self._due.get())
            if played is None or played.written_version == played.manifest["metadata"]["resourceVersion"]:
                continue
            try:
                if played.manifest["kind"] == "Node":
                    await self._report(played, nodes.next_status(played.manifest))
                elif mode := self._modes.get(played.manifest["spec"]["nodeName"]):
                    await self._step(played, mode)
            except ApiError as error:
                if error.status not in (HTTPStatus.CONFLICT, HTTPStatus.NOT_FOUND):
                    log.warning("Playing %s failed: %s", played.manifest["metadata"]["name"], error)
                if error.is_transient:
                    played.written_version = ""
                    self._has_come(played, time.monotonic() + RETRY_SECONDS)

    async def _step(self, played: Played, mode: str) -> None:
        pod, script = played.manifest, pods.Script.of(played.manifest)
        phase = pod["status"]["phase"]
        if "deletionTimestamp" in pod["metadata"]:
            played.stopping_since = played.stopping_since or time.monotonic()
            if phase != "Running":
                await self._remove(played)
            elif self._has_come(played, played.stopping_since + script.stop_seconds):
                await self._report(played, pods.ended(pod, pods.ENDED_BY_SIGTERM))
        elif mode == nodes.IDLE:
            return
        elif phase == "Pending":
            await self._report(played, pods.waiting(pod, script) if script.waiting else pods.running(pod))
        elif phase == "Running":
            played.running_since = played.running_since or time.monotonic()
            if self._has_come(played, played.running_since + script.seconds):
                await self._report(played, pods.ended(pod, script.exit_code))

    def _has_come(self, played: Played, moment: float) -> bool:
        """If it has not, the object gets another step when it does."""
        delay = moment - time.monotonic()
        if 0 < delay < math.inf:
            asyncio.get_running_loop().call_later(delay, self._due.put_nowait, played.manifest["metadata"]["uid"])
        return delay <= 0

    async def _report(self, played: Played, status: Json) -> None:
        if status != played.manifest["status"]:
            await self._write(played, "PUT", "/status", played.manifest | {"status": status})

    async def _remove(self, played: Played) -> None:
        metadata = played.manifest["metadata"]
        if metadata.get("deletionGracePeriodSeconds"):
            await self._write(
                played, "DELETE", "", {"gracePeriodSeconds": 0, "preconditions": {"uid": metadata["uid"]}}
            )

    async def _write(self, played: Played, method: str, subresource: str, body: Json) -> None:
        metadata = played.manifest["metadata"]
        played.written_version = metadata["resourceVersion"]
        collection = f"namespaces/{metadata['namespace']}/pods" if "namespace" in metadata else "nodes"
        await self._client.send(method, f"/api/v1/{collection}/{metadata['name']}{subresource}", body)


def _is_node(manifest: Json, name: str) -> bool:
    return (manifest["kind"], manifest["metadata"]["name"]) == ("Node", name)


async def main() -> None:
    async with Client.connect() as client:
        await Kubelets(client).run()


if __name__ == "__main__":
    logging.basicConfig(format="%(asctime)s %(message)s")
    uvloop.run(main())
