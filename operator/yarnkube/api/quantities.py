"""Kubernetes' quantities, such as `64Gi` and `250m`, to and from the core's units."""

import re
from collections.abc import Callable, Mapping
from decimal import Decimal
from functools import lru_cache
from math import ceil

from yarnkube.core.resources import CPU, MEMORY, Resources, quantity

NUMBER = r"([0-9]+\.?[0-9]*|\.[0-9]+)"
SUFFIX = r"[KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2}"

# Kubernetes stores any exponent. Above these an amount fits no node either way, and sums of it stay within 64 bits.
_QUANTITY = re.compile(rf"\+?{NUMBER}({SUFFIX}|[eE][-+]?[0-9]{{3,10}})?")
_MOST = {MEMORY: 2**33, CPU: 2**33}
_MOST_OF_OTHERS = 2**63 - 1
_FACTORS = {f"{letter}i": Decimal(1024) ** power for power, letter in enumerate("KMGTPE", 1)} | {
    letter.strip(): Decimal(1000) ** power for power, letter in enumerate("num kMGTPE", -3)
}
_UNITS = {MEMORY: _FACTORS["Mi"], CPU: _FACTORS["m"]}

Rounding = Callable[[Decimal], int]


@lru_cache(maxsize=4096)
def amount(resource: str, written: str | float, rounding: Rounding = ceil) -> int:
    """What is asked for rounds up. What is offered should round down."""
    if not (match := _QUANTITY.fullmatch(str(written))):
        raise ValueError(f'"{written}" is not a quantity of {resource}, such as 2, 500m or 64Gi')
    number, suffix = match[1], match[2] or ""
    exact = Decimal(number) * _FACTORS[suffix] if suffix in _FACTORS else Decimal(number + suffix)
    unit, most = _UNITS.get(resource, 1), _MOST.get(resource, _MOST_OF_OTHERS)
    return most if exact > most * unit else rounding(exact / unit)


def amounts(written: Mapping[str, str | float], rounding: Rounding = ceil) -> dict[str, int]:
    return {resource: amount(resource, value, rounding) for resource, value in written.items()}


def spelt(resources: Resources) -> dict[str, str]:
    return {name: quantity(name, value) for name, value in resources.items()}
