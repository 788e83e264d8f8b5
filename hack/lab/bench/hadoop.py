"""Hadoop's real schedulers as a peer, through hack/hadoop. It needs Java 17 and Maven."""

import subprocess
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import IO, Any

import orjson
from pydantic.alias_generators import to_camel

from lab.bench.traces import SLOWDOWNS, STARTUP_MS, Trace
from lab.paths import ROOT
from lab.provider import LabError

Properties = Mapping[str, object]

SCHEDULERS = "org.apache.hadoop.yarn.server.resourcemanager.scheduler"


def capacity(trace: Trace, node: int, rack: int, each_queue: Properties, eager: bool = False) -> Properties:
    """The Capacity Scheduler with these delays. If `eager`, a heartbeat may grant any number of containers."""
    own: dict[str, object] = {
        "maximum-am-resource-percent": 1,
        "maximum-applications": 10**6,
        "node-locality-delay": node,
        "rack-locality-additional-delay": rack,
    }
    if eager:
        own["per-node-heartbeat.maximum-container-assignments"] = -1
        own["per-node-heartbeat.maximum-offswitch-assignments"] = 1000
    leaves = {job.queue for job in trace.jobs}
    for path, share in trace.shares().items():
        parent, _, name = f"root.{path}".rpartition(".")
        own[f"{parent}.queues"] = f"{own.get(f'{parent}.queues', '')},{name}".lstrip(",")
        own[f"root.{path}.capacity"] = share
        own |= {f"root.{path}.{key}": value for key, value in each_queue.items() if path in leaves}
    return _scheduler("capacity", own)


def fair(milliseconds: int | None = None, fraction: float = -1, eager: bool = False) -> Properties:
    """The Fair Scheduler with one queue, and each delay a time or else a fraction of the nodes."""
    key, delay = ("locality-delay-{}-ms", milliseconds) if milliseconds else ("locality.threshold.{}", fraction)
    own = {
        "allocation.file": ROOT / "hack" / "hadoop" / "one-queue.xml",
        "assignmultiple": eager,
        "dynamic.max.assign": False,
        "continuous-scheduling-enabled": bool(milliseconds),
    }
    return _scheduler("fair", own | {key.format(level): delay for level in ("node", "rack")})


def _scheduler(kind: str, own: Properties) -> Properties:
    chosen = {"yarn.resourcemanager.scheduler.class": f"{SCHEDULERS}.{kind}.{kind.title()}Scheduler"}
    return chosen | {f"yarn.scheduler.{kind}.{key}": value for key, value in own.items()}


class Hadoop:
    """One JVM, which stays warm from one request to the next."""

    def __init__(self, requests: IO[bytes], answers: IO[bytes]) -> None:
        self._requests = requests
        self._answers = answers

    def replay(self, trace: Trace, properties: Properties, instant: bool) -> Any:
        return self._ask(trace, properties, {"startupMs": STARTUP_MS, "slowdowns": SLOWDOWNS, "instant": instant})

    def rate(self, trace: Trace, properties: Properties) -> Any:
        return self._ask(trace, properties, None)

    def _ask(self, trace: Trace, properties: Properties, replay: Properties | None) -> Any:
        request = {"trace": trace, "properties": {key: str(value) for key, value in properties.items()}}
        options = orjson.OPT_PASSTHROUGH_DATACLASS | orjson.OPT_APPEND_NEWLINE
        self._requests.write(orjson.dumps(request | {"replay": replay}, _in_camel_case, options))
        self._requests.flush()
        if not (answer := self._answers.readline()):
            raise LabError("Hadoop's side failed, as it says above. It needs Java 17 and Maven.")
        return orjson.loads(answer)


@contextmanager
def started() -> Iterator[Hadoop]:
    command = [str(ROOT / "hack" / "hadoop" / "run"), "bench.Main"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as java:
        assert java.stdin and java.stdout
        yield Hadoop(java.stdin, java.stdout)


def _in_camel_case(record: Any) -> dict[str, object]:
    return {to_camel(name): getattr(record, name) for name in record.__slots__}
