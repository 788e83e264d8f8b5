"""Namespaces, for their labels and their default queues."""

from collections.abc import Callable

from yarnkube.api import names
from yarnkube.cluster.client import Json


class Namespaces:
    def __init__(self, labelled: Callable[[str, dict[str, str] | None], None]) -> None:
        self._labelled = labelled
        self._metadata: dict[str, Json] = {}
        self._names: dict[str, str] = {}

    def changed(self, namespace: Json) -> None:
        metadata = namespace["metadata"]
        self._metadata[metadata["name"]], self._names[metadata["uid"]] = metadata, metadata["name"]
        self._labelled(metadata["name"], metadata.get("labels", {}))

    def removed(self, uid: str) -> None:
        name = self._names.pop(uid)
        if self._metadata.get(name, {}).get("uid") == uid:
            del self._metadata[name]
            self._labelled(name, None)

    def default_queue(self, namespace: str) -> str | None:
        return named_queue(self._metadata.get(namespace, {}))


def named_queue(metadata: Json) -> str | None:
    """By annotation, or else by label."""
    named = ((metadata.get(kind) or {}).get(names.QUEUE, "").strip() for kind in ("annotations", "labels"))
    return next(filter(None, named), None)
