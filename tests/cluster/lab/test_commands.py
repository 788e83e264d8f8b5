"""hack/cluster, hack/demo and hack/bench, run as a user runs them."""

import os
import signal
import subprocess
from pathlib import Path

import pytest

from lab.paths import ROOT
from tests.waiting import eventually


@pytest.fixture
def environment(tmp_path):
    return os.environ | {"YARNKUBE_CLUSTER_DIR": str(tmp_path / "cluster"), "TMPDIR": str(tmp_path)}


@pytest.fixture
def hack(environment, tmp_path):
    def hack(command, *arguments, status=0):
        argv = [ROOT / "hack" / command, *arguments]
        result = subprocess.run(argv, env=environment, cwd=tmp_path, capture_output=True, text=True)
        assert result.returncode == status, result.stdout + result.stderr
        return result.stderr if status else result.stdout

    yield hack
    hack("cluster", "down")


def processes_of(directory):
    def mentions(process):
        try:
            return bytes(directory) in (process / "cmdline").read_bytes()
        except OSError:
            return False

    return [process.name for process in Path("/proc").glob("[0-9]*") if mentions(process)]


def test_a_cluster_from_up_to_down(hack, tmp_path):
    def kubectl(*arguments):
        return hack("cluster", "run", "--", "kubectl", "--namespace=yarnkube-system", *arguments)

    def leads():
        return (tmp_path / "cluster" / "operator.log").read_text().count("Leading")

    (tmp_path / "mine.yaml").write_text("scheduler: {acl: {enable: false}}")
    hack("cluster", "up", "--nodes=2", "--values=mine.yaml", "--set=scheduler.nodeLocalityDelay=7")
    assert kubectl("get", "nodes", "--output=name").split() == ["node/node-1", "node/node-2"]
    settings = kubectl("get", "configmap", "yarnkube-settings", "--output=jsonpath={.data}")
    assert "enable: false" in settings
    assert "nodeLocalityDelay: 7" in settings
    assert hack("cluster", "run", "--", "printenv", "YARNKUBE_WEB_URL").startswith("http://127.0.0.1:")
    hack("cluster", "run", "--", "sh", "-c", "exit 7", status=7)
    assert "hack/cluster down" in hack("cluster", "up", status=1)

    eventually(lambda: leads() == 1)
    hack("cluster", "kill-operator")
    eventually(lambda: leads() == 2)

    assert processes_of(tmp_path / "cluster")
    hack("cluster", "down")
    eventually(lambda: not processes_of(tmp_path / "cluster"))
    assert not (tmp_path / "cluster").exists()
    assert "hack/cluster up" in hack("cluster", "run", "--", "true", status=1)


def test_a_start_that_fails_says_why_and_leaves_nothing(hack, tmp_path):
    assert "nodeLocalityDelai" in hack("cluster", "up", "--set=scheduler.nodeLocalityDelai=7", status=1)
    eventually(lambda: not processes_of(tmp_path / "cluster"))
    assert not (tmp_path / "cluster").exists()


def test_a_directory_that_holds_something_else_is_left_alone(hack, tmp_path):
    (tmp_path / "cluster").mkdir()
    (tmp_path / "cluster" / "thesis.txt").write_text("mine")
    assert "is not empty" in hack("cluster", "up", status=1)
    hack("cluster", "down")
    assert (tmp_path / "cluster" / "thesis.txt").read_text() == "mine"


def stop_a_demo(environment, folder, number):
    """Once it has an API server, send it the signal again and again, as an impatient user would."""
    with subprocess.Popen([ROOT / "hack" / "demo", "--provider=simulated"], env=environment) as demo:
        try:
            eventually(lambda: list(folder.glob("yarnkube-demo-*/kube-apiserver.log")))
        finally:
            eventually(lambda: demo.send_signal(number) or demo.poll() is not None)


def assert_no_demo_is_left(folder):
    assert list(folder.glob("yarnkube-demo-*")) == []
    eventually(lambda: not processes_of(folder / "yarnkube-demo-"))


def test_an_interrupted_demo_cleans_up(environment, tmp_path):
    stop_a_demo(environment, tmp_path, signal.SIGINT)
    assert_no_demo_is_left(tmp_path)


def test_the_demo_shows_what_it_promises_and_cleans_up_after_itself_and_a_killed_one(hack, environment, tmp_path):
    stop_a_demo(environment, tmp_path, signal.SIGKILL)
    shown = hack("demo", "--provider=simulated")
    for text in ("a killed demo left", "NODE_LOCAL", "RACK_LOCAL", "OFF_SWITCH", "Then it ran on node-3", "mallory"):
        assert text in shown
    assert_no_demo_is_left(tmp_path)


def test_the_benchmark_counts_one_write_for_a_bound_pod_and_more_for_a_job(hack):
    shown = hack("bench", "burst", "--rounds=1", "--applications=2", "--containers=50", "--nodes=5")
    rows = {cells[0]: cells[1:] for line in shown.splitlines() if (cells := [*map(str.strip, line.split("|")[1:-1])])}
    assert rows["API writes a pod"] == ["Jobs, kube-scheduler", "yarnkube", "bound pods only"]
    assert rows["pods/binding"] == ["1.00", "0.00", "0.00"]
    assert [round(float(writes)) for writes in rows["pods"]] == [1, 1, 1]
