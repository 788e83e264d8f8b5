"""Input past a limit is refused by name, within a cap on memory and CPU time."""

import resource
import subprocess

import pytest

from lab.paths import PYTHON_BIN
from tests.importing.commands import capacity, xml

ALIASES = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(30))
QUEUE = "apiVersion: yarnkube.dev/v1alpha1\nkind: Queue\nmetadata: {name: root.a}\n"
DEEP_TREE = capacity({f"root{'.q' * depth}.queues": "q" for depth in range(2000)})


def cap():
    resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))


def refusal(folder, command, file):
    argv = [PYTHON_BIN / "yarnkube", command, file, *["--out=out"] * (command == "import")]
    result = subprocess.run(argv, cwd=folder, capture_output=True, text=True, preexec_fn=cap)
    assert result.returncode == 1
    assert "Traceback" not in result.stderr
    return result.stdout + result.stderr


@pytest.mark.parametrize("command", ["import", "check"])
def test_a_vast_file(tmp_path, command):
    with (tmp_path / "vast").open("wb") as file:
        file.truncate(2**33)
    assert "larger than 256 MiB" in refusal(tmp_path, command, "vast")


@pytest.mark.parametrize(
    ("command", "text", "named"),
    [
        pytest.param("check", "- " * 1_000_000, "100 deep", id="nested YAML"),
        pytest.param("check", f"{ALIASES}{QUEUE}spec: *a30\n", "aliases repeat", id="aliases of aliases"),
        pytest.param("import", "<a>" * 1_000_000, "nested more than", id="nested XML"),
        pytest.param("import", '{"rules": ' + "[" * 1_000_000, "nested", id="nested JSON"),
        pytest.param("import", xml(DEEP_TREE), "32", id="a deep tree"),
    ],
)
def test_a_small_file_that_would_take_much(tmp_path, command, text, named):
    (tmp_path / "file").write_text(text)
    assert named in refusal(tmp_path, command, "file")


def test_includes_that_double_at_each_step(tmp_path):
    for number in range(40):
        include = f'<xi:include href="{number + 1}.xml"/>'
        (tmp_path / f"{number}.xml").write_text(f"<configuration>{include * 2}</configuration>")
    (tmp_path / "40.xml").write_text("<configuration/>")
    assert "1,000 includes" in refusal(tmp_path, "import", "0.xml")
