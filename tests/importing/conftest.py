import itertools

import pytest

from tests.importing.commands import imported, xml, yarnkube


@pytest.fixture
def folder(tmp_path):
    """Makes a new folder of files: a dict is written as Hadoop's XML, text as UTF-8 and bytes as they are."""
    numbers = itertools.count()

    def folder(files):
        made = tmp_path / f"conf-{next(numbers)}"
        made.mkdir()
        for name, content in files.items():
            text = xml(content) if isinstance(content, dict | list) else content
            (made / name).write_bytes(text.encode() if isinstance(text, str) else text)
        return made

    return folder


@pytest.fixture
def run_import(folder):
    """Imports a folder of these files."""

    def run_import(files, defined=None):
        conf = folder(files)
        return imported(conf, out=conf.with_suffix(".out"), defined=defined)

    return run_import


@pytest.fixture
def refusal(folder):
    """The error for these files, named one by one, with the folder left out. Nothing may have been written."""

    def refusal(files, *options):
        conf = folder(files)
        result = yarnkube("import", *sorted(conf.iterdir()), "--out", conf / "out", *options)
        assert result.exit_code == 1
        assert not (conf / "out").exists()
        return result.stderr.replace(f"{conf}/", "").removeprefix("Error: ")

    return refusal
