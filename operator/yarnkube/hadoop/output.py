"""The files that an import writes. They depend only on what the configuration means, not on how it was typed."""

import re
from collections import defaultdict
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path
from textwrap import wrap

import yaml

from yarnkube.api import spellings
from yarnkube.api.templates import Object
from yarnkube.hadoop.conversion import Result
from yarnkube.offline.sources import InputError, Place

RACKS = "racks.sh"

_SEAL = "# Written by `yarnkube import`, which replaces this file only while it is unedited ({}).\n"


def write(result: Result, folder: Path, force: bool) -> list[Path]:
    """No file is touched until all are known to be replaceable."""
    texts = {"queues.yaml": manifests(result), "values.yaml": _yaml({"scheduler": result.settings})}
    if result.racks:
        texts[RACKS] = _rack_script(result.racks)
    for path in (folder / name for name in {*texts, RACKS}):
        if not force and path.exists() and not _is_unedited(path):
            raise InputError(Place(str(path)), "this file has been edited, or is not an import's. --force replaces it.")
    texts = {name: _sealed(text) for name, text in texts.items()} | {"report.txt": result.report.text(True) + "\n"}
    folder.mkdir(parents=True, exist_ok=True)
    (folder / RACKS).unlink(missing_ok=True)
    for name, text in texts.items():
        (folder / name).write_text(text, "utf-8", "backslashreplace")
    return [folder / name for name in texts]


def manifests(result: Result) -> str:
    """Labels first, then each queue before those below it."""
    labels, queues = spellings.manifests("NodeLabel", result.labels), spellings.manifests("Queue", result.queues)
    return "---\n".join(map(_yaml, [*labels.values(), *queues.values()]))


class _Dumper(yaml.CSafeDumper):
    """With no anchors, and lists of names on one line."""

    def ignore_aliases(self, data: object) -> bool:
        return True


def _text(dumper: _Dumper, text: str) -> yaml.Node:
    """kubectl and Helm take more for a boolean or a number than PyYAML does, such as `y` and `1e3`."""
    is_unsafe = re.fullmatch(r"[yYnN]|[-+.0-9][-+.0-9a-fA-F_xXoO]*", text)
    return dumper.represent_scalar("tag:yaml.org,2002:str", text, '"' if is_unsafe else None)


def _list(dumper: _Dumper, items: list[object]) -> yaml.Node:
    is_flat = not any(isinstance(item, dict) for item in items)
    return dumper.represent_sequence("tag:yaml.org,2002:seq", items, flow_style=is_flat)


_Dumper.add_representer(str, _text)
_Dumper.add_representer(list, _list)


def _yaml(document: Object) -> str:
    return yaml.dump(document, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=116)


def _rack_script(racks: Mapping[str, str]) -> str:
    hosts = defaultdict(list)
    for host, rack in sorted(racks.items()):
        hosts[rack].append(host)
    calls = (
        " \\\n  ".join(
            wrap(" ".join(["rack", rack, *hosts[rack]]), 116, break_long_words=False, break_on_hyphens=False)
        )
        for rack in sorted(hosts)
    )
    return files(__package__).joinpath(RACKS).read_text() + "\n" + "\n".join(calls) + "\n"


def _sealed(text: str) -> str:
    return _SEAL.format(spellings.digest(text)[:12]) + text


def _is_unedited(path: Path) -> bool:
    text = path.read_text("utf-8", "replace")
    return not text or text == _sealed(text.partition("\n")[2])
