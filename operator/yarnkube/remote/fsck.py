"""Block locations from what `hdfs fsck PATH -files -blocks -locations` prints. It gives addresses, not host names."""

import re
from collections.abc import Iterable
from pathlib import PurePosixPath

from yarnkube.remote.blocks import Block, File, Replica, is_hidden
from yarnkube.remote.errors import Failure

COMMAND = "`hdfs fsck PATH -files -blocks -locations`"

_START = re.compile(r"FSCK started by .* for path (/.*) at \w{3} \w{3} [0-9]")
_FILE = re.compile(r"(/.*) ([0-9]+) bytes, (?:[^,]*, )?([0-9]{1,19}) block\(s\)")
_BLOCK = re.compile(r"[0-9]+\. \S*blk_\S+ len=([0-9]{1,19})\b(.*)")
# With -racks, the rack stands where the class's name would.
_REPLICA = re.compile(r"(?:DatanodeInfoWithStorage\[|(/[^\s,\]]*)/)([0-9a-fA-F.:\[\]]+):[0-9]+[,\](]")
_OPEN = re.compile(r"\s*Total files:.*currently being written: [0-9]+")


def read(lines: Iterable[str], source: str) -> list[File]:
    """Several runs may follow each other. Input that would lose a block is refused."""
    found: list[tuple[File, int, bool]] = []  # With the count of blocks that its line gives, and whether it is used.
    root, is_open = None, False
    for number, line in enumerate(lines, 1):
        place = f"{source}:{number}"
        if start := _START.match(line.removeprefix("\ufeff")):
            if is_open:
                break
            root, is_open = PurePosixPath(start[1]), True
        elif line.startswith("Status: "):
            is_open = False
        elif _OPEN.match(line):
            raise Failure(f"{place}: some files are still being written. Run fsck again once they are closed.")
        elif root and (file := _FILE.match(line)):
            below = PurePosixPath(file[1]).parts[len(root.parts) :]
            found.append((File(file[1], []), int(file[3]), not any(map(is_hidden, below))))
        elif found and (block := _BLOCK.match(line)):
            replicas = tuple(Replica(host.strip("[]"), rack) for rack, host in _REPLICA.findall(block[2]))
            if not replicas and "MISSING" not in block[2] and "Live_repl=0" not in block[2]:
                raise Failure(f"{place}: this block has no locations. Give the output of {COMMAND}.")
            found[-1][0].blocks.append(Block(int(block[1]), replicas))
    if is_open:
        raise Failure(f'{source} is cut short: a run of fsck has no "Status:" line.')
    if not found:
        raise Failure(f"{source} lists no files. Give the output of {COMMAND}.")
    for each, count, _ in found:
        if len(each.blocks) != count:
            raise Failure(
                f"{source} lists {len(each.blocks)} of the {count} blocks of {each.path}. Give the output of {COMMAND}."
            )
    return [each for each, _, is_used in found if is_used]
