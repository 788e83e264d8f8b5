"""These remove the chart, so they have a cluster of their own."""

import pytest

from lab.provider import NAMESPACE, RELEASE, Options
from lab.simulated.provider import SimulatedCluster
from tests.cluster.plain import application, pod
from tests.waiting import eventually
from yarnkube.api.names import API_VERSION, CHARGED_TO, CPU_ALLOTMENT, CPU_CONDITION, NODE_LABEL

DEFINITION = "queues.yarnkube.dev"
CLUSTER_WIDE = (
    "mutatingwebhookconfigurations,validatingwebhookconfigurations,"
    "validatingadmissionpolicies,validatingadmissionpolicybindings,clusterroles,clusterrolebindings"
)


@pytest.fixture
def cluster(tmp_path):
    with SimulatedCluster(tmp_path / "cluster").started(Options(nodes=1)) as cluster:
        yield cluster


def uninstall(cluster):
    cluster.operator.stop()
    cluster.run("helm", "uninstall", RELEASE, f"--namespace={NAMESPACE}")


def test_work_outlives_an_uninstall_and_nothing_is_left_in_the_way(cluster):
    cluster.add_namespace("team")
    kubectl = cluster.kubectl.within("team")
    kubectl.as_user("alice", "system:masters").create(application("running"))
    [before] = eventually(lambda: kubectl.items("pods"))

    uninstall(cluster)
    assert RELEASE not in kubectl("get", CLUSTER_WIDE, "--output=name")
    assert kubectl.within(NAMESPACE).items("secrets") == []
    assert kubectl.exists("yarnapplication", "running")
    assert [each["metadata"]["uid"] for each in kubectl.items("pods")] == [before["metadata"]["uid"]]
    eventually(lambda: kubectl.create(pod("restored", {CHARGED_TO: "root.default"})))
    kubectl("delete", "namespace", "team", "--timeout=60s")


def test_clean_up_takes_our_marks_off_the_nodes_once_the_chart_is_gone(cluster):
    kubectl = cluster.kubectl
    clean_up = ("yarnkube", "clean-up", f"--namespace={NAMESPACE}")

    def marks():
        node = kubectl.get("node", "node-1")
        taints, conditions = node["spec"].get("taints", ()), node["status"]["conditions"]
        return {*node["metadata"]["annotations"], *(t["key"] for t in taints), *(c["type"] for c in conditions)}

    kubectl("taint", "node", "node-1", "theirs=yes:NoSchedule")
    theirs, ours = marks(), {NODE_LABEL, CPU_ALLOTMENT, CPU_CONDITION}
    spec = {"nodes": ["node-1"], "taint": True, "cpu": {"percentageLimit": 50}}
    kubectl.create({"apiVersion": API_VERSION, "kind": "NodeLabel", "metadata": {"name": "gpu"}, "spec": spec})
    eventually(lambda: marks() == theirs | ours)
    assert "still installed" in cluster.run(*clean_up)

    uninstall(cluster)
    assert marks() == theirs | ours
    cluster.run(*clean_up)
    assert marks() == theirs
    assert kubectl.within(NAMESPACE).items("leases") == []


def test_a_later_install_takes_the_definitions_over_and_upgrades_them(cluster):
    shipped = cluster.kubectl.get("crd", DEFINITION)
    uninstall(cluster)
    cluster.kubectl.patch("crd", DEFINITION, [{"op": "remove", "path": "/spec/versions/0/additionalPrinterColumns"}])
    cluster.install(Options())
    upgraded = cluster.kubectl.get("crd", DEFINITION)
    assert (upgraded["metadata"]["uid"], upgraded["spec"]) == (shipped["metadata"]["uid"], shipped["spec"])
