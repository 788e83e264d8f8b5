"""Amounts as Hadoop spells them. Its vcores are whole, so what is taken rounds up, and what is offered down."""

from functools import lru_cache

import orjson

from yarnkube.core.books import Books
from yarnkube.core.resources import VCORE, Resources

LARGEST_LONG = 2**63 - 1
LARGEST_INT = 2**31 - 1
# Every node has these, and YARN would take them for resource types.
UNLISTED = ("ephemeral-storage", "hugepages-")


def vcores_taken(amount: Resources) -> int:
    return -(-amount.cpu // VCORE)


def vcores_offered(amount: Resources) -> int:
    return max(0, amount.cpu) // VCORE


def taken(amount: Resources) -> orjson.Fragment:
    return _resource(amount.memory, vcores_taken(amount), *amount.other.items())


def offered(amount: Resources) -> orjson.Fragment:
    return _resource(amount.memory, vcores_offered(amount), *amount.other.items())


def percent(books: Books, part: Resources, whole: Resources) -> float:
    return round(100.0 * books.policy.calculator.ratio(part, whole), 4)


@lru_cache(maxsize=4096)
def _resource(memory: int, vcores: int, *other: tuple[str, int]) -> orjson.Fragment:
    named = [("memory-mb", memory), ("vcores", vcores), *(each for each in other if not each[0].startswith(UNLISTED))]
    informations = [
        {
            "maximumAllocation": LARGEST_LONG,
            "minimumAllocation": 0,
            "name": name,
            "resourceType": "COUNTABLE",
            "units": "Mi" if name == "memory-mb" else "",
            "value": min(max(0, value), LARGEST_LONG),
        }
        for name, value in named
    ]
    body = {"memory": max(0, memory), "vCores": vcores, "resourceInformations": {"resourceInformation": informations}}
    return orjson.Fragment(orjson.dumps(body))
