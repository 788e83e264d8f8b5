"""The little of Kubernetes that the operator relies on: versions, unique names, preconditions and a log of changes.

It is here to be made to fail on cue, which the real API server cannot. tests/cluster holds the operator to that one.
"""

import asyncio
from collections import defaultdict
from dataclasses import dataclass
from http import HTTPStatus

import orjson

from yarnkube.cluster import times
from yarnkube.cluster.client import ApiError


@dataclass(frozen=True)
class Change:
    version: int
    before: dict | None
    after: dict | None


def copy(body):
    return orjson.loads(orjson.dumps(body))


def merged(body, patch):
    if not isinstance(patch, dict):
        return patch
    body = body if isinstance(body, dict) else {}
    return {
        key: merged(body.get(key), patch[key]) if key in patch else body[key]
        for key in {**body, **patch}
        if patch.get(key, ...) is not None
    }


class Store:
    """Stored objects are never changed in place. All that is namespaced lives in one namespace."""

    def __init__(self):
        self.objects = defaultdict(dict)  # By plural, then by name.
        self.log = defaultdict(list)
        self.version = 0
        self.compacted = 0
        self.listeners = []
        self._news = defaultdict(asyncio.Event)
        self._created = times.from_now()

    def get(self, plural, name, uid=None):
        if name not in self.objects[plural]:
            raise ApiError(HTTPStatus.NOT_FOUND, f"{plural} {name} not found")
        if uid not in (None, self.objects[plural][name]["metadata"]["uid"]):
            raise ApiError(HTTPStatus.CONFLICT, "the UID differs")
        return self.objects[plural][name]

    def create(self, plural, body, dry_run=False):
        if body["metadata"]["name"] in self.objects[plural]:
            raise ApiError(HTTPStatus.CONFLICT, "it already exists")
        system = {"uid": f"uid-{self.version}", "generation": 1, "creationTimestamp": self._created}
        body = merged(body, {"metadata": system})
        if plural in ("pods", "yarnapplications"):
            body["metadata"]["namespace"] = "default"
        if plural == "pods":
            body["status"] = {"phase": "Pending"}
        return body if dry_run else self._commit(plural, None, body)

    def patch(self, plural, name, patch):
        metadata = patch.get("metadata", {})
        before = self.get(plural, name, metadata.get("uid"))
        if metadata.get("resourceVersion") not in (None, before["metadata"]["resourceVersion"]):
            raise ApiError(HTTPStatus.CONFLICT, "it has been modified")
        return self.replace(plural, merged(before, patch))

    def replace(self, plural, body):
        before = self.get(plural, body["metadata"]["name"])
        if body["metadata"]["resourceVersion"] != before["metadata"]["resourceVersion"]:
            raise ApiError(HTTPStatus.CONFLICT, "it has been modified")
        generation = before["metadata"]["generation"] + (body.get("spec") != before.get("spec"))
        return self._commit(plural, before, merged(body, {"metadata": {"generation": generation}}))

    def bind(self, binding):
        pod = self.get("pods", binding["metadata"]["name"], binding["metadata"].get("uid"))
        if "nodeName" in pod["spec"] or "schedulingGates" in pod["spec"] or "deletionTimestamp" in pod["metadata"]:
            raise ApiError(HTTPStatus.CONFLICT, "it cannot be bound")
        patch = {
            "metadata": {"annotations": binding["metadata"]["annotations"]},
            "spec": {"nodeName": binding["target"]["name"]},
        }
        return self.replace("pods", merged(pod, patch))

    def delete(self, plural, name, uid=None, at_once=False):
        """A pod that may be running is only marked, for its kubelet to end."""
        body = self.get(plural, name, uid)
        if plural == "pods" and not at_once and takes_room(body):
            if "deletionTimestamp" not in body["metadata"]:
                self.patch(plural, name, {"metadata": {"deletionTimestamp": self._created}})
        else:
            self._commit(plural, body, None)

    async def news(self, plural):
        await self._news[plural].wait()

    def _commit(self, plural, before, after):
        self.version += 1
        name = (after or before)["metadata"]["name"]
        if after:
            after = self.objects[plural][name] = merged(after, {"metadata": {"resourceVersion": str(self.version)}})
        else:
            del self.objects[plural][name]
        self.log[plural].append(Change(self.version, before, after))
        self._news.pop(plural, asyncio.Event()).set()
        for listener in self.listeners:
            listener(plural, before, after)
        return after


def takes_room(pod):
    return "nodeName" in pod["spec"] and pod["status"]["phase"] in ("Pending", "Running")
