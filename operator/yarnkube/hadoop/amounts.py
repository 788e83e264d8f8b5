"""Hadoop's ways of spelling resources, as Kubernetes' names and quantities."""

import re

from yarnkube.api import quantities
from yarnkube.core.resources import CPU, MEMORY, VCORE, quantity
from yarnkube.hadoop.settings import Setting, digits

LARGEST_LONG = 2**63
LARGEST_WEIGHT = 99_999
NAMES = {
    "memory": MEMORY,
    "memory-mb": MEMORY,
    "mb": MEMORY,
    "vcores": CPU,
    "cpu": CPU,
    "yarn.io/gpu": "nvidia.com/gpu",
}

_WITH_UNIT = re.compile(r"([0-9.]+)\s*([KMGTP]i|[kMGTP])")
_OLD_STYLE = re.compile(r"(\S+?%?)\s*(mb|vcores|memory|cpu)\s*,?\s*")


def resource(name: str) -> str:
    return NAMES.get(name, name)


def amount(setting: Setting, name: str, part: str | None = None) -> str | int:
    """Of one of Kubernetes' resources. Memory with no unit is in MiB."""
    text = setting.text if part is None else part.strip()
    if found := _WITH_UNIT.fullmatch(text):
        exact = quantities.amount(name, digits(setting.number(part=found[1])) + found[2])
    else:
        exact = int(setting.number(0, LARGEST_LONG, part)) * (VCORE if name == CPU else 1)
    spelt = quantity(name, exact)
    return int(spelt) if spelt.isdigit() else spelt


def percentage(setting: Setting, part: str | None = None) -> str:
    return f"{digits(setting.number(0, 100, part))}%"


def weight(setting: Setting, part: str | None = None) -> str:
    return f"{digits(setting.number(0, LARGEST_WEIGHT, part))}w"


def vector(setting: Setting, pairs: str, suffixes: str = "") -> dict[str, str | int]:
    """From `memory=8192,vcores=2`. With the `suffixes` % and w, an amount may be a percentage or a weight."""
    amounts: dict[str, str | int] = {}
    for pair in pairs.split(","):
        written, equals, value = map(str.strip, pair.partition("="))
        if not (written and equals and value):
            raise setting.error(f'"{pair.strip()}" is not like vcores=2.')
        name = resource(written)
        relative = {"%": percentage, "w": weight}[value[-1]] if value[-1] in suffixes else None
        amounts[name] = relative(setting, value[:-1]) if relative else amount(setting, name, value)
    return in_order(amounts)


def fair(setting: Setting) -> str | dict[str, str | int]:
    """From `75%`, `32768 mb, 8 vcores`, `55% memory, 30% cpu` or `vcores=2, memory-mb=8192`."""
    text = setting.text
    if "=" in text:
        return vector(setting, text, "%")
    if text.endswith("%") and "," not in text:
        return percentage(setting, text[:-1])
    found = _OLD_STYLE.findall(text.lower())
    if _OLD_STYLE.sub("", text.lower()) or sorted(NAMES[name] for _, name in found) != [CPU, MEMORY]:
        raise setting.error('this is not like "8192 mb, 4 vcores", "50%" or "memory-mb=8192, vcores=4".')
    return vector(setting, ",".join(f"{name}={value}" for value, name in found), "%")


def in_order(amounts: dict[str, str | int]) -> dict[str, str | int]:
    return {name: amounts[name] for name in sorted(amounts, key=lambda name: (name != MEMORY, name != CPU, name))}
