"""`yarn logs`. A YARN container is a pod, and each of the pod's containers is one of its log files.

Kubernetes merges a program's two streams, so the first container's log is `stdout`, and answers to `stderr` too.
"""

import asyncio
import codecs
import shutil
from collections import deque
from collections.abc import AsyncIterator, Callable, Collection, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO

from yarnkube.cluster.client import ApiError, Json
from yarnkube.remote import applications, text
from yarnkube.remote.caller import CORE, Caller
from yarnkube.remote.errors import Failure
from yarnkube.remote.reports import Report

STDOUT = "stdout"
AHEAD = 8
IN_MEMORY = 2**22


@dataclass(frozen=True, slots=True)
class Log:
    pod: str
    node: str
    file: str
    length: int
    contents: IO[bytes]


@dataclass(frozen=True, slots=True)
class Choice:
    application: str | None
    pod: str | None
    masters: Collection[str]  # Attempts from 1, with -1 for the last; or ALL.
    files: Collection[str]
    size: int | None  # The first so many bytes, or if negative the last.


async def show(caller: Caller, choice: Choice, write: Callable[[Log], Json | None]) -> Report:
    """A log that cannot be had does not keep back the others."""
    wanted = [(pod, *each) for pod in await _pods(caller, choice) for each in _files(pod, choice.files)]
    if not wanted:
        matching = f" matching {', '.join(choice.files)}" if choice.files else ""
        raise Failure(f"Can not find any log file{matching}: no such container has started, or its pod is gone.")
    written, problems = [], []
    async for log in _fetch_in_order(caller, wanted, choice.size):
        if isinstance(log, str):
            problems.append(log)
            continue
        with log.contents:
            written.append(write(log))
    return Report(written, [], problems, failed=bool(problems))


def to_stream(stream: IO[bytes], log: Log) -> None:
    """A pipe or a file gets the bytes as they are. A terminal gets control characters spelt out."""
    title = f"Container: {log.pod} on {log.node}"
    head = f"{title}\nLogAggregationType: LOCAL\n{'=' * len(title)}\nLogType:{log.file}\nLogLastModifiedTime:N/A\n"
    stream.write(f"{head}LogLength:{log.length}\nLogContents:\n".encode())
    if stream.isatty():
        for chunk in codecs.iterdecode(iter(lambda: log.contents.read(IN_MEMORY), b""), "utf-8", "backslashreplace"):
            stream.write(text.printable(chunk, multiline=True).encode())
    else:
        shutil.copyfileobj(log.contents, stream)
    end = f"End of LogType:{log.file}"
    stream.write(f"\n{end}\n{'*' * (len(end) + 50)}\n\n".encode())
    stream.flush()


def to_folder(folder: Path, begun: set[Path], log: Log) -> None:
    """As NODE/POD, with all of a pod's logs in the one file."""
    path = folder / log.node / log.pod
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab" if path in begun else "wb") as stream:
        begun.add(path)
        to_stream(stream, log)


def to_json(log: Log) -> Json:
    contents = log.contents.read().decode(errors="replace")
    return {"container": log.pod, "node": log.node, "logType": log.file, "length": log.length, "contents": contents}


async def _pods(caller: Caller, choice: Choice) -> list[Json]:
    if choice.application:
        pods = await applications.pods(caller, await applications.find(caller, choice.application))
        pods = [pod for pod in pods if choice.pod in (None, pod["metadata"]["name"])]
    else:
        namespace, name = applications.split_name(caller, choice.pod or "")
        pods = [await caller.get(f"{caller.path(CORE, 'pods', namespace)}/{name}")]
    if not choice.masters:
        return pods
    masters = list(filter(applications.is_master, pods))
    return [
        pod
        for number, pod in enumerate(masters, 1)
        if {"ALL", str(number), str(number - len(masters) - 1)}.intersection(choice.masters)
    ]


def _files(pod: Json, chosen: Collection[str]) -> Iterator[tuple[str, str]]:
    """The name of each log, and of its container."""
    first, status = pod["spec"]["containers"][0]["name"], pod["status"]
    for container in (*status.get("initContainerStatuses", ()), *status.get("containerStatuses", ())):
        name = container["name"]
        aliases = {name, "ALL", *((STDOUT, "stderr") if name == first else ())}
        has_run = "waiting" not in container.get("state", {}) or container.get("lastState")
        if has_run and (not chosen or aliases.intersection(chosen)):
            yield STDOUT if name == first else name, name


async def _fetch_in_order(
    caller: Caller, wanted: list[tuple[Json, str, str]], size: int | None
) -> AsyncIterator[Log | str]:
    fetches = (asyncio.ensure_future(_fetch(caller, *each, size)) for each in wanted)
    under_way = deque(islice(fetches, AHEAD))
    try:
        while under_way:
            yield await under_way.popleft()
            under_way.extend(islice(fetches, 1))
    finally:
        for each in under_way:
            each.cancel()


async def _fetch(caller: Caller, pod: Json, file: str, container: str, size: int | None) -> Log | str:
    """Spooled, since the length is printed first. Text says why it cannot be had."""
    name, node = pod["metadata"]["name"], pod["spec"]["nodeName"]
    contents: IO[bytes] = SpooledTemporaryFile(IN_MEMORY)  # noqa: SIM115
    try:
        path = f"{caller.path(CORE, 'pods', pod['metadata']['namespace'])}/{name}/log"
        async for chunk in caller.download(path, container=container):
            contents.write(chunk)
    except ApiError as error:
        contents.close()
        return f"Can not get the logs for the container: {name} on {node}: {error}"
    length = contents.tell()
    if size is not None and 0 <= size < length:
        contents.truncate(size)
    contents.seek(max(0, length + size) if size and size < 0 else 0)
    return Log(name, node, file, length, contents)
