"""Node labels and racks, which none of Hadoop's XML files hold."""

import re
from dataclasses import dataclass, field

from yarnkube.api.fields import LABEL_NAME
from yarnkube.core.nodes import rack_name
from yarnkube.offline.sources import InputError, Place

_HOST = re.compile(r"[a-z0-9_][a-z0-9_.:-]*")
_LABEL_VALUE = re.compile(r"[A-Za-z0-9]([A-Za-z0-9_.-]{0,61}[A-Za-z0-9])?")


@dataclass(slots=True)
class Hosts:
    exclusive: dict[str, bool] = field(default_factory=dict)  # By label.
    labels: dict[str, str] = field(default_factory=dict)  # By host, like the next.
    racks: dict[str, str] = field(default_factory=dict)

    def declare(self, label: str, exclusive: bool, place: Place) -> None:
        if self.exclusive.setdefault(label_name(label, place), exclusive) != exclusive:
            raise InputError(place, f'the label "{label}" is both exclusive and not.')

    def label(self, host: str, label: str, place: Place) -> None:
        _assign(self.labels, host, label_name(label, place), place, "labels")

    def rack(self, host: str, rack: str, place: Place) -> None:
        if not _LABEL_VALUE.fullmatch(rack_name(rack)):
            raise InputError(place, f'the rack "{rack}" cannot be the value of a Kubernetes label. Rename it.')
        _assign(self.racks, host, rack_name(rack), place, "racks")


def label_name(label: str, place: Place) -> str:
    if not re.fullmatch(LABEL_NAME, label) or len(label) > 255:
        raise InputError(place, f'"{label}" is no node label: one has only letters, digits, - and _.')
    return label


def _assign(table: dict[str, str], host: str, value: str, place: Place, what: str) -> None:
    name = re.sub(r"^([^:]*):[0-9]+$", r"\1", host.strip().lower())
    if not _HOST.fullmatch(name):
        raise InputError(place, f'"{host}" is neither a host name nor an address.')
    if table.setdefault(name, value) != value:
        raise InputError(place, f"{name} has two {what}, {table[name]} and {value}. Remove one.")
