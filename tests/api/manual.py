"""The manual's pages, and the manifests, commands and output that they show."""

import re
import shlex
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import yaml

from lab.paths import ROOT

FENCE = re.compile(r"^ *(```+|~~~+)(.*?)\n(.*?)^ *\1$", re.MULTILINE | re.DOTALL)
SCRIPTS = ("sh", "console")
QUOTATIONS = ("text", "")
LANGUAGES = ("yaml", "python", *SCRIPTS, *QUOTATIONS)
# They start clusters or take minutes, and have tests of their own. Only their parsers see the manual's words.
DEVELOPERS_TOOLS = ("make", "hack/cluster", "hack/bench", "hack/endure", ".venv/bin/pytest", ".venv/bin/python")


@dataclass(frozen=True)
class Command:
    line: str
    shown: str = ""  # What a `console` block says that it prints.

    @property
    def stages(self):
        """The words of each program in it."""
        lexer = shlex.shlex(self.line, posix=True, punctuation_chars="|&;")
        lexer.whitespace_split = True
        groups = (list(words) for is_joint, words in groupby(lexer, lambda word: word in "||&&;") if not is_joint)
        return [words[sum(bool(re.match("[A-Z_]+=", word)) for word in words[:1]) :] for words in groups]

    @property
    def for_a_cluster(self):
        """What of it a test can run on the cluster that it has, or nothing."""
        if self.line.startswith("hack/cluster run -- "):
            return self.line.partition(" -- ")[2]
        return "" if all(words[0] in DEVELOPERS_TOOLS for words in self.stages) else self.line


@dataclass(frozen=True)
class Page:
    path: Path

    def __str__(self):
        return self.path.stem.lower().replace("-", "_")

    @property
    def text(self):
        return self.path.read_text()

    @property
    def prose(self):
        return FENCE.sub("", self.text)

    def blocks(self, *languages):
        return [found[3] for found in FENCE.finditer(self.text) if not languages or found[2] in languages]

    @property
    def yaml_blocks(self):
        return [list(yaml.safe_load_all(block)) for block in self.blocks("yaml")]

    @property
    def commands(self):
        """Those in blocks, in order."""
        commands = []
        for block in (block.replace("\\\n", "") for block in self.blocks(*SCRIPTS)):
            if block.startswith("$ "):
                commands += (Command(*each.split("\n", 1)) for each in re.split(r"(?m)^\$ ", block)[1:])
            else:
                commands += (Command(line) for line in block.splitlines() if line.strip())
        return commands

    def mentions(self, *programs):
        """The commands in sentences and tables."""
        spans = (" ".join(span.split()) for span in re.findall(r"`([^`]+)`", self.prose))
        return [Command(span) for span in spans if span.startswith(tuple(f"{each} " for each in programs))]


PAGES = {
    str(page): page for page in map(Page, [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))])
}


def whole(document):
    """Helm values as they are, and a fragment as the manifest that it is part of. `template: {}` is an ellipsis."""
    if "apiVersion" in document or document.keys() == {"scheduler"}:
        return document
    if document.keys() == {"spec"}:
        kind, name, spec = "Queue", "root.fragment", document["spec"]
    else:
        assert document.keys() == {"tasks"}, "this is no manifest, Helm values, Queue's `spec` or application's `tasks`"
        any_pod = {"spec": {"containers": [{"name": "main", "image": "busybox"}]}}
        tasks = [task | {"template": task["template"] or any_pod} for task in document["tasks"]]
        kind, name, spec = "YarnApplication", "fragment", {"tasks": tasks}
    return {"apiVersion": "yarnkube.dev/v1alpha1", "kind": kind, "metadata": {"name": name}, "spec": spec}
