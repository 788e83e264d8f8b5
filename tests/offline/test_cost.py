"""The offline commands stay light. Work is counted in function calls, which no busy machine changes."""

import cProfile
import os
import pstats
import subprocess

import pytest

from lab.paths import EXAMPLES, PYTHON_BIN
from tests.importing.commands import capacity, xml, yarnkube


def capacity_tree(leaves):
    """As wide as can be, since what is done for each sibling is where a square would hide."""
    keys = {"root.queues": ",".join(f"Q{number}" for number in range(leaves))}
    for number in range(leaves):
        own = {"capacity": 100 / leaves, "acl_submit_applications": f" team{number}", "acl_submit_jobs": "*"}
        keys |= {f"root.Q{number}.{key}": value for key, value in own.items()}
    return xml(capacity(keys))


def fair_tree(leaves):
    pool = '<queue name="t{}"><weight>2</weight><queue name="Q"><aclSubmitApps>a</aclSubmitApps></queue></queue>\n'
    return f"<allocations>{''.join(map(pool.format, range(leaves // 2)))}</allocations>"


def calls(folder, tree):
    folder.mkdir()
    (folder / "tree.xml").write_text(tree)
    with cProfile.Profile() as profile:
        assert yarnkube("import", folder, "--out", folder / "out").exit_code == 0
        assert yarnkube("check", folder / "out").exit_code == 0
    return pstats.Stats(profile).total_calls


@pytest.mark.parametrize("tree", [capacity_tree, fair_tree])
def test_ten_times_the_queues_is_ten_times_the_work(tmp_path, tree):
    calls(tmp_path / "warm", tree(2))
    assert 8 < calls(tmp_path / "large", tree(500)) / calls(tmp_path / "small", tree(50)) < 11


@pytest.mark.parametrize(
    "arguments",
    [
        ["--help"],
        ["import", EXAMPLES / "migration" / "hadoop-conf", "--out", "out"],
        ["check", EXAMPLES],
        ["simulate", EXAMPLES, "--nodes=4"],
    ],
    ids=lambda arguments: arguments[0],
)
def test_no_kubernetes_client_is_loaded(tmp_path, arguments):
    environment = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    command = [PYTHON_BIN / "yarnkube", *arguments]
    log = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=True).stderr
    loaded = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "click" in loaded
    assert not loaded & {"kubernetes", "kopf", "aiohttp"}
