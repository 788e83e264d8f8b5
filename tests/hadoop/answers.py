"""What a scheduler made of a scenario, and the recordings of Hadoop's answers.

A recording is one JSON line. It carries a digest of what Hadoop was given, so it cannot outlive its scenario.
"""

import hashlib
import json
from enum import StrEnum
from functools import cache
from pathlib import Path
from typing import NamedTuple

from pydantic import TypeAdapter

from tests.hadoop import to_hadoop
from tests.hadoop.random_scenarios import generate
from tests.hadoop.scenario import Scenario, Size

HERE = Path(__file__).parent
GENERATED = {"capacity": 330, "fair": 110, "mixed": 120}
FAMILIES = [*GENERATED, "unreserved", "written"]
LIMITS = ["guarantee", "maximum", "masters"]  # the last only for the Capacity Scheduler's leaves


class Stage(StrEnum):
    REFUSED = "x"
    WAITING = "w"  # held back by a limit on applications or masters
    ACTIVE = "a"  # past those limits, but its master has no container yet; the Fair Scheduler has no such stage
    RUNNING = "r"
    KILLED = "k"


class State(NamedTuple):
    """The settled cluster after a step. Applications are in order of submission."""

    stages: str
    containers: dict[str, list[int]]  # by partition, then application


class Answer(NamedTuple):
    limits: dict[str, dict[str, list[Size]]]  # by queue and partition, in the order of LIMITS, while idle
    states: list[State]
    priorities: list[int]  # after the last step; 0 for what has ended
    used: dict[str, dict[str, Size]]  # after the last step, by partition and leaf queue


ANSWER = TypeAdapter(Answer)


@cache
def scenarios(family):
    if family in GENERATED:
        return [generate(family, number) for number in range(GENERATED[family])]
    if family == "unreserved":
        return [scenario.model_copy(update={"reservations": False}) for scenario in scenarios("fair")]
    return [Scenario.read(path) for path in sorted((HERE / "written").glob("*.yaml"))]


def digest(scenario):
    return hashlib.sha256(json.dumps(to_hadoop.translate(scenario)).encode()).hexdigest()[:12]


def recording_path(family):
    return HERE / "recordings" / f"{family}.jsonl"


@cache
def _recordings(family):
    lines = map(json.loads, recording_path(family).read_text().splitlines())
    return {name: (recorded_digest, answer) for name, recorded_digest, answer in lines}


def hadoop_answer(family, scenario):
    recorded_digest, answer = _recordings(family).get(scenario.name, (None, None))
    if recorded_digest != digest(scenario):
        raise LookupError(f"{scenario.name} has changed since Hadoop's answer was recorded: run `make record-hadoop`")
    return ANSWER.validate_python(answer)
