"""What a scheduler's configuration becomes, in the spelling of the manifests and of Helm's values."""

import re
from dataclasses import dataclass, field

from yarnkube.api.queues import DEEPEST
from yarnkube.api.templates import Object
from yarnkube.hadoop.settings import digits
from yarnkube.offline.sources import InputError, Place


@dataclass(slots=True)
class Draft:
    settings: Object = field(default_factory=dict)
    queues: dict[str, Object] = field(default_factory=dict)  # Specs, by path.
    places: dict[str, Place] = field(default_factory=dict)
    labels: set[str] = field(default_factory=set)  # Those that it names.


def child_path(parent: str, name: str, place: Place) -> str:
    if not re.fullmatch(r"[^.\s]+", name):
        raise InputError(place, f'"{name}" cannot name a queue: a name is not empty, and has no dot or space.')
    if parent.count(".") >= DEEPEST:
        raise InputError(place, f"queues are nested more than {DEEPEST} deep.")
    return f"{parent}.{name}"


def given(fields: Object) -> Object:
    """Without those that say nothing."""
    return {name: value for name, value in fields.items() if value is not None and value != {}}


def seconds(milliseconds: int) -> str:
    return f"{digits(milliseconds / 1000)}s"
