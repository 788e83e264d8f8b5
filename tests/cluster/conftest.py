"""Each worker has one simulated cluster. Each test starts with no nodes, queues, labels or settings."""

import itertools
import signal

import pytest

from lab.kubectl import Kubectl
from lab.provider import Options
from lab.simulated.provider import SimulatedCluster

EXPECTED_EXITS = {0, 128 + signal.SIGKILL}

namespace_numbers = itertools.count(1)


@pytest.fixture(scope="session")
def session_cluster(tmp_path_factory):
    with SimulatedCluster(tmp_path_factory.mktemp("cluster"), with_operator=False).started(Options()) as cluster:
        yield cluster


@pytest.fixture
def cluster(session_cluster, request):
    """The cluster, with the operator ready, or stopped for a test that is marked `without_operator`."""
    cluster, operator = session_cluster, session_cluster.operator
    operator.log.write_text("")
    if request.node.get_closest_marker("without_operator"):
        operator.stop()
    else:
        cluster.start_operator()
    earlier_exits = len(operator.exits)
    yield cluster
    print(f"The operator's log ends:\n{operator.log_tail(60)}")
    cluster.control_plane.start_api_server()
    if operator.is_running:
        operator.send(signal.SIGCONT)
    is_crowded = request.node.get_closest_marker("crowded")
    if not is_crowded:
        cluster.empty()
    exits, log = operator.exits[earlier_exits:], operator.log.read_text()
    if is_crowded:
        cluster.down()
        cluster.up(Options())
    assert set(exits) <= EXPECTED_EXITS, "the operator crashed"
    assert "Traceback" not in log


@pytest.fixture
def kubectl(cluster):
    """The administrator's kubectl, in a new namespace where every user has Kubernetes' role `edit`."""
    kubectl = Kubectl(cluster, f"test-{next(namespace_numbers)}")
    cluster.add_namespace(kubectl.namespace)
    kubectl("create", "rolebinding", "everybody", "--clusterrole=edit", "--group=system:authenticated")
    return kubectl
