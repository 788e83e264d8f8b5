"""One kind cluster, with the chart installed by Helm, serves the whole run.

YARNKUBE_KIND_REUSE names the directory of a cluster that is already running, to use instead and leave running.
YARNKUBE_KIND_WORKER=cgroup-v2 makes `worker` a node with cgroup v2, which is a virtual machine if it has to be.
"""

import os
import secrets
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pytest

from lab.kind import virtual_worker
from lab.kind.provider import PATIENCE, KindCluster, obstacle
from lab.provider import NAMESPACE
from tests.kind import work
from tests.kind.busy import BusyNode
from tests.waiting import eventually

# `make test-spark` names it. Its image takes minutes to build.
collect_ignore = ["test_spark.py"]


@dataclass(frozen=True)
class Worker:
    name: str
    cores: int
    cgroup_version: int
    run: Callable[[str], str]
    """Runs a shell script as root on the node, and returns what it printed."""


@pytest.fixture(scope="session")
def session_cluster(tmp_path_factory):
    if directory := os.environ.get("YARNKUBE_KIND_REUSE"):
        yield KindCluster(Path(directory))
        return
    if reason := obstacle():
        pytest.skip(f"kind cannot run here: {reason}")
    cluster = KindCluster(tmp_path_factory.mktemp("kind"))
    with cluster.started(work.options()):
        yield cluster


@pytest.fixture(scope="session")
def worker(session_cluster):
    """The node to measure CPU on."""
    cluster = session_cluster

    def describe(name, run):
        version = 2 if run("stat --file-system --format=%T /sys/fs/cgroup").strip() == "cgroup2fs" else 1
        return Worker(name, int(cluster.kubectl.get("node", name)["status"]["capacity"]["cpu"]), version, run)

    with ExitStack() as stack:
        worker = describe("node-1", partial(cluster.on_node, "node-1"))
        if os.environ.get("YARNKUBE_KIND_WORKER") == "cgroup-v2" and worker.cgroup_version != 2:
            stack.enter_context(virtual_worker.joined(cluster))
            cluster.kubectl.within(NAMESPACE)("rollout", "status", "daemonsets", PATIENCE)
            worker = describe(virtual_worker.NAME, partial(virtual_worker.run, cluster))
            assert worker.cgroup_version == 2
        yield worker


@pytest.fixture
def cluster(session_cluster):
    yield session_cluster
    kubectl = session_cluster.kubectl
    print(kubectl("get", "pods,yarnapplications", "--all-namespaces", "--output=wide"))
    print(kubectl.within(NAMESPACE)("logs", "--selector=app.kubernetes.io/name", "--prefix", "--ignore-errors"))
    kubectl("delete", "queues,nodelabels", "--all")


@pytest.fixture
def kubectl(cluster):
    """The administrator's kubectl, in a new namespace whose containers have all ended before the next test."""
    kubectl = cluster.kubectl.within(f"test-{secrets.token_hex(3)}")
    kubectl("create", "namespace", kubectl.namespace)
    eventually(lambda: kubectl.exists("serviceaccount", "default"))
    yield kubectl
    print(kubectl("get", "pods,yarnapplications,events", "--output=wide"))
    kubectl("delete", "namespace", kubectl.namespace, "--wait=false", "--ignore-not-found")
    # The namespace controller would get to these too, but takes five seconds to begin and gives pods thirty.
    kubectl("delete", "yarnapplications", "--all")
    kubectl("delete", "pods", "--all", "--now", PATIENCE)


@pytest.fixture
def node(worker, quiet_machine, configure, kubectl):
    """The worker, for tests of the CPU limit. The next test begins with none in force."""
    node = BusyNode(kubectl, worker)
    yield node
    configure()
    eventually(lambda: not node.condition())
