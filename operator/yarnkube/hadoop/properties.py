"""Hadoop's properties: which of several definitions holds, and what its `${variables}` stand for."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePath

from yarnkube.hadoop.report import Report
from yarnkube.hadoop.settings import Setting, Verdict, blemish
from yarnkube.offline.sources import InputError, Place

MOST_SUBSTITUTIONS = 20  # Hadoop's.
COMMAND_LINE = "-D"
CAPACITY_FILE = "capacity-scheduler"
# The ResourceManager's files, in the order in which it loads them. A later one wins.
LOADED = ("core-site", "resource-types", "node-resources", "yarn-site", CAPACITY_FILE)

_VARIABLE = re.compile(r"\$\{([^}$ ]+)\}")


@dataclass(frozen=True, slots=True, eq=False)
class Source:
    """A file, or a section of one."""

    name: str

    @classmethod
    def of_file(cls, file: str) -> "Source":
        return cls(PurePath(file).stem)

    @property
    def rank(self) -> int:
        """A file of another name might be loaded at any point."""
        return LOADED.index(self.name) if self.name in LOADED else -1


@dataclass(frozen=True, slots=True)
class Definition:
    value: str
    place: Place
    source: Source
    final: bool = False


class Properties:
    def __init__(self, report: Report) -> None:
        self.report = report
        self.asked: set[str] = set()
        self._definitions: dict[str, list[Definition]] = defaultdict(list)
        self._taken: dict[str, Setting | None] = {}

    def define(self, key: str, definition: Definition) -> None:
        if problem := blemish(key):
            raise InputError(definition.place, f"{key}: {problem}")
        self._definitions[key.strip()].append(definition)

    def __iter__(self) -> Iterator[str]:
        return iter(self._definitions)

    def __contains__(self, key: str) -> bool:
        return key in self._definitions

    def has_source(self, name: str) -> bool:
        return any(each.source.name == name for definitions in self._definitions.values() for each in definitions)

    def source_of(self, key: str) -> str:
        holder = self._holder(key)
        return holder.source.name if holder else ""

    def get(self, key: str) -> Setting | None:
        """The setting in force, which is thereby accounted for. An empty value is none."""
        self.asked.add(key)
        if key not in self._definitions:
            return None
        if key not in self._taken:
            holder, self._taken[key] = self._holder(key), None
            for each in self._definitions[key]:
                setting = self.report.add(Setting(key, each.value, each.place))
                if each is holder:
                    setting.value, self._taken[key] = self._substituted(setting), setting
                elif holder and each.value:
                    setting.judge(Verdict.DEAD, "Another definition of the key wins: the last, or a final one.")
                else:
                    setting.judge(Verdict.DEAD, "An empty value is the same as none.")
        return self._taken[key]

    def flag(self, key: str, default: bool = False) -> bool:
        setting = self.get(key)
        return setting.boolean() if setting else default

    def dismiss(self, key: str, verdict: Verdict, note: str) -> None:
        """Account for a key without reading it, so that nothing in its value can be an error."""
        if key not in self._taken:
            self._taken[key] = None
            for each in self._definitions.get(key, ()):
                self.report.add(Setting(key, each.value, each.place, verdict, note))

    def leftovers(self) -> list[tuple[str, str]]:
        """Each key that nobody has accounted for, with its last value."""
        return [(key, each[-1].value) for key, each in self._definitions.items() if key not in self._taken]

    def _holder(self, key: str) -> Definition | None:
        definitions = self._definitions.get(key, [])
        if given := [each for each in definitions if each.source.name == COMMAND_LINE]:
            return given[-1] if given[-1].value else None
        last: dict[Source, Definition] = {}
        for each in sorted(definitions, key=lambda each: each.source.rank):
            if each.value:
                last[each.source] = each
            if each.final:
                break
        if not last:
            return None
        *others, holder = last.values()
        for other in others:
            if other.value != holder.value and other.source.rank in (-1, holder.source.rank):
                raise InputError(
                    holder.place,
                    f"{key} has another value at {other.place}, and nothing says which holds. "
                    f"Leave one out, or give -D {key}=VALUE.",
                )
        return holder

    def _substituted(self, setting: Setting) -> str:
        value = setting.value
        for _ in range(MOST_SUBSTITUTIONS):
            if not (variable := _VARIABLE.search(value)):
                return value
            if not (holder := self._holder(variable[1])):
                raise setting.error(f"no file defines {variable[0]}. Give -D {variable[1]}=VALUE.")
            value = value[: variable.start()] + holder.value + value[variable.end() :]
        raise setting.error(f"its variables take more than {MOST_SUBSTITUTIONS} substitutions, or go in a circle.")


class Scope:
    """The properties under some prefixes, of which the first wins."""

    def __init__(self, properties: Properties, *prefixes: str) -> None:
        self.properties = properties
        self.prefixes = prefixes

    def get(self, name: str) -> Setting | None:
        found = [setting for key in self._keys(name) if (setting := self.properties.get(key))]
        for shadowed in found[1:]:
            shadowed.judge(Verdict.DEAD, "A more specific key wins.")
        return found[0] if found else None

    def flag(self, name: str) -> bool:
        return (setting := self.get(name)) is not None and setting.boolean()

    def dismiss(self, name: str, verdict: Verdict, note: str) -> None:
        for key in self._keys(name):
            self.properties.dismiss(key, verdict, note)

    def below(self, *names: str) -> "Scope":
        return Scope(self.properties, *(f"{prefix}{name}." for name in names for prefix in self.prefixes))

    def _keys(self, name: str) -> list[str]:
        return [prefix + name for prefix in self.prefixes if prefix + name in self.properties]
