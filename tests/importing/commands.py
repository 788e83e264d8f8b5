"""The offline commands as a user runs them, and builders of their input."""

from dataclasses import dataclass
from pathlib import Path
from xml.sax.saxutils import escape

import yaml
from click.testing import CliRunner

from yarnkube.cli.main import main
from yarnkube.offline import documents, setups

CAPACITY = "yarn.scheduler.capacity."


def yarnkube(*arguments):
    """A crash is raised, so it cannot pass for a refusal."""
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def xml(properties):
    """One property a line, from line 2."""
    pairs = properties.items() if isinstance(properties, dict) else properties
    lines = (f"<property><name>{key}</name><value>{escape(str(value))}</value></property>\n" for key, value in pairs)
    return f"<configuration>\n{''.join(lines)}</configuration>\n"


def capacity(properties):
    return {CAPACITY + key: value for key, value in properties.items()}


@dataclass(frozen=True)
class Import:
    out: Path
    printed: str

    @property
    def objects(self):
        return list(yaml.safe_load_all((self.out / "queues.yaml").read_text()))

    @property
    def queues(self):
        """Specs, by path."""
        queues = (each for each in self.objects if each["kind"] == "Queue")
        return {each["spec"].get("path", each["metadata"]["name"]): each["spec"] for each in queues}

    @property
    def labels(self):
        return {each["metadata"]["name"]: each["spec"] for each in self.objects if each["kind"] == "NodeLabel"}

    @property
    def settings(self):
        return yaml.safe_load((self.out / "values.yaml").read_text())["scheduler"]

    @property
    def files(self):
        """All but the report, which has line numbers."""
        return {file.name: file.read_text() for file in self.out.iterdir() if file.name != "report.txt"}

    @property
    def warnings(self):
        return " ".join(self._sections().get("Warnings", "").split())

    def verdicts(self, key):
        """The sections of the full report that list a key with this ending."""
        return [title for title, text in self._sections().items() if f"{key} = " in text and title != "Warnings"]

    def setup(self):
        setup = setups.assemble(documents.read([self.out]))
        assert not setup.errors
        return setup

    def _sections(self):
        sections = (self.out / "report.txt").read_text().split("\n\n")
        return {text.partition("\n")[0].partition(":")[0]: text for text in sections}


def imported(*paths, out, defined=None):
    options = [f"-D{key}={value}" for key, value in (defined or {}).items()]
    result = yarnkube("import", *paths, "--out", out, *options)
    assert result.exit_code == 0, result.output
    return Import(out, result.output)
