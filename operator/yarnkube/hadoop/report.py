"""The account of an import: each setting that was found, and what became of it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from textwrap import fill

from yarnkube.hadoop.settings import Setting, Verdict

WIDTH = 118
SHOWN = 5


@dataclass(slots=True)
class Report:
    read: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    made: str = ""
    warnings: list[str] = field(default_factory=list)
    settings: list[Setting] = field(default_factory=list)
    plumbing: int = 0

    def add(self, setting: Setting) -> Setting:
        self.settings.append(setting)
        return setting

    @property
    def losses(self) -> int:
        return sum(each.verdict in (Verdict.UNSUPPORTED, Verdict.APPROXIMATED) for each in self.settings)

    def text(self, in_full: bool) -> str:
        """In brief, it counts what is kept and cuts long lists short."""
        settings = sorted(self.settings, key=lambda each: (each.place, each.key))
        lines = [_wrapped(f"Read {', '.join(self.read)}.", "")]
        if self.skipped:
            lines.append(_wrapped(f"Passed over {', '.join(self.skipped)}.", ""))
        lines.append(self.made)
        warned = [(text, each) for each in settings for text in each.warnings]
        if self.warnings or warned:
            lines += ["", "Warnings", *map(_wrapped, self.warnings), *_grouped(warned, in_full)]
        for verdict in Verdict:
            if judged := [(each.note, each) for each in settings if each.verdict is verdict]:
                lines += ["", f"{verdict.value}: {len(judged)}"]
                lines += _grouped(judged, in_full) if in_full or verdict is not Verdict.KEPT else []
        if self.plumbing:
            lines += ["", f"Other properties, which configure Hadoop's daemons and not its scheduling: {self.plumbing}"]
        return "\n".join(lines)


def _grouped(remarks: Iterable[tuple[str, Setting]], in_full: bool) -> Iterator[str]:
    groups: dict[str, list[Setting]] = defaultdict(list)
    for text, setting in remarks:
        groups[text].append(setting)
    for text, settings in groups.items():
        if text:
            yield _wrapped(text)
        shown = settings if in_full else settings[:SHOWN]
        yield from (f"    {each.place}: {each}" for each in shown)
        if len(shown) < len(settings):
            yield f"    and {len(settings) - len(shown)} more"


def _wrapped(text: str, bullet: str = "- ") -> str:
    return fill(
        text, WIDTH, initial_indent=bullet, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False
    )
