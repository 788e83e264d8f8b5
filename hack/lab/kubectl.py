"""kubectl as a function, for the tests, the demo and the benchmarks."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from lab.provider import Cluster
from yarnkube.cluster.client import Json


@dataclass(frozen=True)
class Kubectl:
    """A refused command raises CommandError, whose `output` is what the user would read."""

    cluster: Cluster
    namespace: str = "default"
    identity: Sequence[str] = ()

    def __call__(self, *arguments: str, stdin: str = "") -> str:
        return self.cluster.run("kubectl", f"--namespace={self.namespace}", *self.identity, *arguments, stdin=stdin)

    def as_user(self, user: str, *groups: str) -> Self:
        return replace(self, identity=[f"--as={user}", *(f"--as-group={group}" for group in groups)])

    def within(self, namespace: str) -> Self:
        return replace(self, namespace=namespace)

    def apply(self, *manifests: Json) -> str:
        return self("apply", "--filename=-", stdin=_stream(manifests))

    def create(self, *manifests: Json, flags: Sequence[str] = ()) -> str:
        """Unlike `apply`, it keeps no copy in an annotation, so it takes larger objects."""
        return self("create", "--filename=-", *flags, stdin=_stream(manifests))

    def get(self, kind: str, name: str) -> Json:
        found: Json = json.loads(self("get", kind, name, "--output=json"))
        return found

    def items(self, kind: str, selector: str = "") -> list[Json]:
        found: list[Json] = json.loads(self("get", kind, f"--selector={selector}", "--output=json"))["items"]
        return found

    def exists(self, kind: str, name: str) -> bool:
        return bool(self("get", kind, name, "--ignore-not-found", "--output=name"))

    def patch(self, kind: str, name: str, patch: Json | list[Json], *flags: str) -> str:
        """A merge patch, or a JSON patch when it is a list."""
        style = "json" if isinstance(patch, list) else "merge"
        return self("patch", kind, name, f"--type={style}", f"--patch={json.dumps(patch)}", *flags)


def _stream(manifests: Sequence[Json]) -> str:
    return "\n".join(map(json.dumps, manifests))
