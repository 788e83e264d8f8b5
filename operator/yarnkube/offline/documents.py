"""YAML and JSON documents that remember their lines, so that an error in any field can be pointed at."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from yarnkube.api.fields import explain
from yarnkube.offline.sources import InputError, Place, decode, read_bytes

SUFFIXES = (".yaml", ".yml", ".json")
DEEPEST = 100
MOST_REPEATED = 5_000_000

M = TypeVar("M", bound=BaseModel)


@dataclass(frozen=True, slots=True)
class Document:
    """A value, at some depth of a file."""

    data: Any
    place: Place
    node: yaml.Node | None = None

    def __getitem__(self, key: str | int) -> "Document":
        """What is missing is None, at the place of what lacks it."""
        if isinstance(self.node, yaml.SequenceNode) and isinstance(key, int) and key < len(self.data):
            node = self.node.value[key]
            return Document(self.data[key], self.place.at(node.start_mark.line + 1), node)
        if not isinstance(self.data, dict):
            return Document(None, self.place)
        for name, node in reversed(self.node.value if self.node else ()):
            if name.value == key:
                return Document(self.data.get(key), self.place.at(name.start_mark.line + 1), node)
        return Document(self.data.get(key), self.place)

    def parse(self, model: type[M], root: str = "") -> M:
        """As strictly as the API server and Helm do it: no other spelling of a field, and no number in quotes."""
        try:
            text = json.dumps({} if self.data is None else self.data, default=str)
            return model.model_validate_json(text, strict=True, by_name=False)
        except ValidationError as error:
            first, at = error.errors()[0], self
            for key in first["loc"]:
                at = at[key]
            hint = _suggestion(model, str(first["loc"][-1])) if first["type"] == "extra_forbidden" else ""
            raise InputError(at.place, explain(error, root) + hint) from error
        except (TypeError, ValueError) as error:
            raise InputError(self.place, f"{root or 'this'} cannot be turned into JSON: {error}") from error


def read(paths: Sequence[Path]) -> Iterator[Document]:
    """A folder stands for its YAML and JSON files, and a List for its items."""
    for path in paths:
        files = sorted(each for each in path.iterdir() if each.suffix in SUFFIXES) if path.is_dir() else [path]
        for file in files:
            for document in _load(file):
                items = document["items"]
                if str(document["kind"].data).endswith("List") and isinstance(items.data, list):
                    yield from (items[number] for number in range(len(items.data)))
                elif document.data is not None:
                    yield document


def _load(file: Path) -> Iterator[Document]:
    place = Place(str(file))
    if file.suffix == ".xml":
        raise InputError(place, "this is XML: turn Hadoop's files into manifests with `yarnkube import` first")
    loader = yaml.CSafeLoader(text := decode(read_bytes(file), place))
    try:
        _refuse_excess(text, place)
        while loader.check_node() and (node := loader.get_node()):
            _refuse_repeats(node, place)
            yield Document(loader.construct_document(node), place.at(node.start_mark.line + 1), node)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 0
        raise InputError(place.at(line), f"this is not valid YAML: {error.problem}") from error
    except (yaml.YAMLError, ValueError) as error:
        raise InputError(place, f"this is not valid YAML: {error}") from error


def _refuse_excess(text: str, place: Place) -> None:
    """Before anything is built: libyaml's stack would overflow, and aliases of aliases would fill the memory."""
    opened: list[tuple[str | None, int]] = []  # Each with its anchor, and the count at its start.
    sizes: dict[str | None, int] = {}
    repeated = 0
    for count, event in enumerate(yaml.parse(text, yaml.CSafeLoader)):
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, count + repeated))
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start = opened.pop()
            sizes[anchor] = count + repeated - start
        elif isinstance(event, yaml.AliasEvent):
            repeated += sizes.get(event.anchor, 0)
        if len(opened) > DEEPEST or repeated > MOST_REPEATED:
            cause = f"it is nested more than {DEEPEST} deep, or its aliases repeat more than {MOST_REPEATED:,} values"
            raise InputError(place.at(event.start_mark.line + 1) if event.start_mark else place, cause)


def _refuse_repeats(top: yaml.Node, place: Place) -> None:
    """The parser would keep the last of two equal keys, silently."""
    pending, seen = [top], set()
    while pending:
        node = pending.pop()
        if isinstance(node, yaml.ScalarNode) or id(node) in seen:
            continue
        seen.add(id(node))
        if isinstance(node, yaml.SequenceNode):
            pending += node.value
            continue
        lines: dict[str, int] = {}
        for key, value in node.value:
            name, line = str(key.value), key.start_mark.line + 1
            if name in lines:
                raise InputError(place.at(line), f'"{name}" is also set at line {lines[name]}: remove one')
            lines[name] = line
            pending.append(value)


def _suggestion(model: type[BaseModel], wrong: str) -> str:
    similar = get_close_matches(wrong, [field.alias or name for name, field in model.model_fields.items()], 1, 0.7)
    return f". Did you mean {similar[0]}?" if similar and similar[0] != wrong else ""
