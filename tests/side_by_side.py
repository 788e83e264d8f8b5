"""How pytest-xdist's workers share out the tests, and the machine.

One worker takes the whole kind suite, and the others a file at a time. The slow suites go first, so that the workers
finish together. A test that measures CPU time asks for `quiet_machine`: it waits until every other worker has finished.
"""

import fcntl
import os

import pytest

from lab.cluster import cluster_in
from lab.simulated.services import Service

KIND = "tests/kind/"
SLOW_SUITES = (KIND, "tests/faults/", "tests/cluster/")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    def turn(item):
        return [not item.nodeid.startswith(suite) for suite in SLOW_SUITES], "quiet_machine" in item.fixturenames

    items.sort(key=turn)
    for item in items:
        file = item.nodeid.partition("::")[0]
        item.add_marker(pytest.mark.xdist_group(KIND if file.startswith(KIND) else file))


def pytest_unconfigure(config):
    """A worker that has crashed, or that xdist has killed on its way out, has not removed its clusters."""
    if config.pluginmanager.has_plugin("dsession"):
        workers = config._tmp_path_factory.getbasetemp()
        for cluster in filter(None, map(cluster_in, [*workers.glob("*/*/"), *workers.glob("*/*/*/")])):
            cluster.down()
        for record in workers.glob("*/*/*.group"):
            Service(record.parent, record.stem).stop()


@pytest.fixture(scope="session", autouse=True)
def machine_lock(tmp_path_factory):
    """Each worker holds it, shared, from before its cluster starts until that is gone."""
    folder = tmp_path_factory.getbasetemp()
    with ((folder.parent if "PYTEST_XDIST_WORKER" in os.environ else folder) / "machine.lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_SH)
        yield lock


@pytest.fixture(scope="session")
def quiet_machine(machine_lock):
    fcntl.flock(machine_lock, fcntl.LOCK_EX)
