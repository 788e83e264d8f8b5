"""HDFS files as blocks with places, and the splits that they make."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from yarnkube.api.templates import Object
from yarnkube.core.nodes import DEFAULT_RACK, rack_name
from yarnkube.remote.errors import Failure

HOSTS_OF_A_FILE = 3


@dataclass(frozen=True, slots=True)
class Replica:
    host: str
    rack: str = ""  # As HDFS spells it.


@dataclass(frozen=True, slots=True)
class Block:
    length: int
    replicas: tuple[Replica, ...]


@dataclass(frozen=True, slots=True)
class File:
    path: str
    blocks: list[Block]


def is_hidden(name: str) -> bool:
    """MapReduce skips these, such as `_SUCCESS`."""
    return name.startswith(("_", "."))


def splits(files: Iterable[File], whole_files: bool, with_racks: bool) -> Iterator[Object]:
    """A block's input is PATH:OFFSET+LENGTH, as Hadoop prints a FileSplit. An empty file makes none."""
    for file in {file.path: file for file in files}.values():
        if not all(block.replicas for block in file.blocks):
            raise Failure(f"{file.path} has a block with no sound replica. Run `hdfs fsck` on it.")
        if not whole_files:
            offset = 0
            for block in file.blocks:
                yield _split(f"{file.path}:{offset}+{block.length}", block.replicas, with_racks)
                offset += block.length
        elif file.blocks:
            held: Counter[Replica] = Counter()
            for block in file.blocks:
                held.update(dict.fromkeys(block.replicas, block.length))
            yield _split(file.path, [replica for replica, _ in held.most_common(HOSTS_OF_A_FILE)], with_racks)


def _split(what: str, replicas: Iterable[Replica], with_racks: bool) -> Object:
    racks = sorted({rack_name(each.rack) for each in replicas} - {"", DEFAULT_RACK}) if with_racks else []
    return {"input": what, "hosts": sorted({each.host for each in replicas})} | ({"racks": racks} if racks else {})
