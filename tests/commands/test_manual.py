"""The project's own commands accept what the manual gives them, in its blocks and in its sentences."""

import re
import subprocess
from contextlib import suppress
from importlib import import_module
from importlib.util import find_spec

import click
import pytest
import yaml

from lab.paths import ROOT
from tests.api.manual import DEVELOPERS_TOOLS, PAGES, Command, whole
from yarnkube.cli.main import main

MODULES = {
    "yarnkube": "yarnkube.cli.main",
    "hack/cluster": "lab.cluster",
    "hack/bench": "lab.bench.__main__",
    "hack/endure": "lab.endurance",
}
OURS = ("yarnkube", *DEVELOPERS_TOOLS)


@pytest.fixture(autouse=True)
def in_the_checkout(monkeypatch):
    monkeypatch.chdir(ROOT)


def parse(command, words):
    """A sentence may leave out what is required, and name a file that the reader would have."""
    if isinstance(command, click.Group) and not words[0].startswith("-"):
        _, command, words = command.resolve_command(click.Context(command), words)
    try:
        with suppress(click.MissingParameter, click.exceptions.Exit):
            command.make_context("manual", words)
    except click.BadParameter as error:
        if not isinstance(error.param.type, click.Path):
            raise


def accept(program, *words):
    if program in MODULES:
        parse(import_module(MODULES[program]).main, list(words))
    elif program == "make":
        subprocess.run(["make", "--dry-run", *words], check=True, capture_output=True)
    elif program == ".venv/bin/pytest":
        paths = [word.partition("::")[0] for word in words if "/" in word]
        assert paths
        assert all((ROOT / path).exists() for path in paths)
    else:
        assert words[0] == "-m"
        assert find_spec(words[1])


@pytest.mark.parametrize("page", PAGES.values(), ids=str)
def test_our_commands_take_the_manuals_words(page):
    for command in (*page.commands, *page.mentions(*OURS)):
        for words in command.stages:
            if words[0] in OURS:
                accept(*words)


@pytest.mark.parametrize(
    "line",
    [
        "yarnkube chek x",
        "yarnkube check --usr bob",
        "yarnkube application -lst",
        "hack/cluster up --nodes many",
        "make tests-of-nothing",
        "A=b .venv/bin/pytest tests/nowhere",
    ],
)
def test_a_wrong_command_would_be_noticed(line):
    with pytest.raises((click.UsageError, SystemExit, subprocess.CalledProcessError, AssertionError)):
        accept(*Command(line).stages[0])


def options_in_table(page, heading):
    """Each row's first cell, with the options in it."""
    section = PAGES[page].prose.partition(f"\n{heading}\n")[2]
    rows = re.search(r"^\| (?:Option|Command) \|.*\n.*\n((?:\|.*\n)+)", section, re.MULTILINE)[1]
    cells = (row.split(" | ")[0].removeprefix("| `") for row in rows.splitlines())
    return [(cell, set(re.findall(r"(?<![\w-])--?[a-zA-Z][-\w]*", cell))) for cell in cells]


@pytest.mark.parametrize(
    ("page", "heading", "name"),
    [
        ("commands", "## From `yarn`", None),
        ("commands", "## submit", "submit"),
        ("check_and_simulate", "## simulate", "simulate"),
    ],
)
def test_the_options_in_a_table_exist(page, heading, name):
    for cell, options in options_in_table(page, heading):
        command = main.commands[name or cell.split()[0]]
        assert options
        assert options <= {spelling for parameter in command.params for spelling in parameter.opts}


@pytest.mark.parametrize("page", [page for page in PAGES.values() if page.yaml_blocks], ids=str)
def test_each_block_of_queues_or_settings_passes_check(page, yarn, tmp_path):
    """The API server sees each Queue alone. This sees the tree."""
    for block in page.yaml_blocks:
        if tree := [each for each in map(whole, block) if each.get("kind") in ("Queue", "NodeLabel", None)]:
            (tmp_path / "block.yaml").write_text(yaml.safe_dump_all(tree))
            assert "GUARANTEE" in yarn("check", tmp_path / "block.yaml")
