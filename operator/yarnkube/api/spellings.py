"""Queues and NodeLabels for YARN's spellings, which need not be Kubernetes names."""

import re
from collections import Counter
from collections.abc import Mapping
from hashlib import sha256

from yarnkube.api import names
from yarnkube.api.templates import Object

OBJECT_NAME = re.compile(r"(?=.{1,253}$)[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*")
FIELDS = {"Queue": "path", "NodeLabel": "name"}  # Where the spec of each kind keeps YARN's spelling.
LONGEST_STEM = 240  # Leaves room for a hash within a name's 253 characters.


def manifests(kind: str, specs: Mapping[str, Object]) -> dict[str, Object]:
    """By spelling, parents first. Of two that come to the same name, any that had to change gets a hash."""
    plain = {spelling: _plain(spelling) for spelling in sorted(specs, key=lambda spelling: spelling.split("."))}
    uses = Counter(plain.values())

    def manifest(spelling: str, name: str) -> Object:
        spec = specs[spelling]
        if name != spelling:
            spec = {FIELDS[kind]: spelling} | spec
            name = name if uses[name] == 1 else f"{name}-{digest(spelling)[:6]}"
        return {"apiVersion": names.API_VERSION, "kind": kind, "metadata": {"name": name}, "spec": spec}

    return {spelling: manifest(spelling, name) for spelling, name in plain.items()}


def digest(text: str) -> str:
    return sha256(text.encode("utf-8", "backslashreplace")).hexdigest()


def _plain(spelling: str) -> str:
    if OBJECT_NAME.fullmatch(spelling):
        return spelling
    parts = (re.sub(r"[^a-z0-9]+", "-", part).strip("-") or "x" for part in spelling.lower().split("."))
    return ".".join(parts)[:LONGEST_STEM].rstrip(".-")
