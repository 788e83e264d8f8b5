"""The project works where it is installed, with no checkout in sight. pip fetches the build backend."""

import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from lab.paths import ROOT
from tests.cluster.manifests import application, nodes, task
from tests.cluster.observing import await_state
from tests.waiting import eventually

PIP = (sys.executable, "-m", "pip", "--disable-pip-version-check")
CAPACITY_SCHEDULER = """<configuration>
  <property><name>yarn.scheduler.capacity.root.queues</name><value>eng</value></property>
  <property><name>yarn.scheduler.capacity.root.eng.capacity</name><value>100</value></property>
</configuration>
"""


def run(*argv, cwd):
    return subprocess.run(argv, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout


def files(package):
    return {path.relative_to(package) for path in package.rglob("*.*") if path.suffix != ".pyc"}


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree's package, committed."""
    folder = tmp_path_factory.mktemp("repository")
    shutil.copytree(ROOT / "operator", folder / "operator", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    git = ("git", "-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgSign=false")
    for step in (["init"], ["add", "."], ["commit", "--message=Test"]):
        run(*git, *step, cwd=folder)
    return folder


@pytest.fixture(params=["wheel", "git"])
def programs(request, repository, tmp_path):
    """The `bin` of a new virtual environment, which borrows only the dependencies from this one."""
    source = f"git+{repository.as_uri()}"
    if request.param == "wheel":
        run(*PIP, "wheel", "--no-deps", repository, cwd=tmp_path)
        (source,) = tmp_path.glob("*.whl")
    venv.create(home := tmp_path / "venv", symlinks=True)
    run(*PIP, "--python", home / "bin" / "python", "install", "--no-deps", source, cwd=tmp_path)
    (packages,) = home.glob("lib/*/site-packages")
    # Python does not read the .pth files of a folder that is added so, and one of those leads to the checkout.
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    loaded = run(home / "bin" / "python", "-c", "import yarnkube; print(*yarnkube.__path__)", cwd=tmp_path)
    assert Path(loaded.strip()) == packages / "yarnkube"
    assert files(packages / "yarnkube") == files(repository / "operator" / "yarnkube")
    return home / "bin"


@pytest.fixture
def installed_operator(cluster, programs):
    cluster.define_operator(programs / "yarnkube")
    try:
        cluster.start_operator()
        assert str(programs / "yarnkube") in Path(f"/proc/{cluster.operator.pid}/cmdline").read_text()
        yield
    finally:
        cluster.operator.stop()
        cluster.define_operator()


@pytest.mark.without_operator
def test_a_file_is_imported_and_an_application_runs(cluster, kubectl, programs, installed_operator, tmp_path):
    (tmp_path / "capacity-scheduler.xml").write_text(CAPACITY_SCHEDULER)
    run(programs / "yarnkube", "import", "capacity-scheduler.xml", "--out=out", cwd=tmp_path)
    cluster.add_nodes(nodes(1))
    kubectl("apply", f"--filename={tmp_path / 'out' / 'queues.yaml'}")

    eventually(lambda: kubectl.as_user("alice").apply(application("work", task(2, seconds=0), queue="eng")))
    done = await_state(kubectl, "work", "FINISHED")
    printed = cluster.run(str(programs / "kubectl-yarn"), "application", "-status", done["applicationId"])
    assert all(line in printed for line in ("\tQueue : root.eng\n", "\tFinal-State : SUCCEEDED\n"))
