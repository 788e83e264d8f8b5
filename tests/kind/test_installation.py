"""The chart's life on real nodes: test, upgrade, outage, uninstall, and installing without Helm's release."""

from functools import partial

import pytest

from lab.kind.provider import PATIENCE
from lab.provider import NAMESPACE, RELEASE, CommandError
from tests.kind import work
from tests.waiting import eventually
from yarnkube.api import names

OURS = f"app.kubernetes.io/instance={RELEASE}"
OPERATOR = f"{OURS},app.kubernetes.io/component=operator"
LIMITED = "scheduler.cpu.percentageLimit=50"
SLEEPERS = work.application("sleepers", work.pod_spec("sleep 3600"), count=3)
QUICK = work.application("quick", work.pod_spec("true"), count=1)


@pytest.fixture
def cluster(cluster):
    """Whatever a test does to the installation, the next one finds it whole."""
    yield cluster
    cluster.install(work.options())


@pytest.fixture
def system(cluster):
    return cluster.kubectl.within(NAMESPACE)


def helm(cluster, verb, *flags):
    return cluster.run("helm", verb, RELEASE, f"--namespace={NAMESPACE}", PATIENCE, *flags)


def uids(kubectl, selector):
    return {pod["metadata"]["uid"] for pod in kubectl.items("pods", selector)}


def slices(cluster):
    return {node: work.slices(partial(cluster.on_node, node)) for node in cluster.workers}


def start_limited_work(cluster, kubectl):
    cluster.install(work.options(LIMITED))
    eventually(lambda: all(slices(cluster).values()), work.PATIENCE_SECONDS)
    work.submit(kubectl, SLEEPERS)
    return work.running_containers(kubectl, "sleepers", 3)


def test_helm_test_passes(cluster):
    assert "Succeeded" in helm(cluster, "test")


def test_neither_an_upgrade_nor_a_killed_operator_restarts_a_container(cluster, kubectl, system):
    containers = start_limited_work(cluster, kubectl)
    old_pods = uids(system, OURS)

    cluster.install(work.options(LIMITED, "operator.podAnnotations.new=yes", "agent.podAnnotations.new=yes"))
    eventually(lambda: not old_pods & uids(system, OURS), work.PATIENCE_SECONDS)
    eventually(lambda: kubectl.patch("yarnapplication", "sleepers", count(4)))
    assert containers < (after_upgrade := work.running_containers(kubectl, "sleepers", 4))

    cluster.kill_operator()
    eventually(lambda: sum(map(restarts, system.items("pods", OPERATOR))) == 1)
    eventually(lambda: kubectl.patch("yarnapplication", "sleepers", count(5)), work.PATIENCE_SECONDS)
    assert after_upgrade < work.running_containers(kubectl, "sleepers", 5)


def count(containers):
    return [{"op": "replace", "path": "/spec/tasks/0/count", "value": containers}]


def restarts(pod):
    return pod["status"]["containerStatuses"][0]["restartCount"]


def test_other_workloads_start_while_the_operator_is_down(kubectl, system):
    system("scale", "deployment", RELEASE, "--replicas=0")
    eventually(lambda: not uids(system, OPERATOR), work.PATIENCE_SECONDS)

    job = {"template": {"spec": work.pod_spec("true")}}
    kubectl.create({"apiVersion": "batch/v1", "kind": "Job", "metadata": {"name": "other"}, "spec": job})
    kubectl("wait", "--for=condition=Complete", "job/other", PATIENCE)

    with pytest.raises(CommandError, match="failed calling webhook"):
        kubectl.create(QUICK)


def test_an_uninstall_leaves_nothing_in_the_way(cluster, kubectl, system):
    containers = start_limited_work(cluster, kubectl)
    # With every worker tainted, the clean-up can run only if it tolerates that.
    spec = {"nodes": cluster.workers, "taint": True}
    kubectl.create({"apiVersion": names.API_VERSION, "kind": "NodeLabel", "metadata": {"name": "all"}, "spec": spec})
    eventually(lambda: all(kubectl.get("node", node)["spec"]["taints"] for node in cluster.workers))

    helm(cluster, "uninstall")
    kubectl("delete", "nodelabel", "all")
    eventually(lambda: not uids(system, OURS), work.PATIENCE_SECONDS)

    admission = "mutatingwebhookconfigurations,validatingwebhookconfigurations,validatingadmissionpolicies"
    assert "yarnkube" not in kubectl("get", f"{admission},validatingadmissionpolicybindings,clusterroles", "-oname")
    assert work.running_containers(kubectl, "sleepers", 3) == containers
    assert kubectl.get("yarnapplication", "sleepers")["status"]["state"] == "RUNNING"
    quotas = "systemctl show --property=CPUQuotaPerSecUSec --value '*hadoop_yarn.slice'"
    assert {quota for node in cluster.workers for quota in cluster.on_node(node, quotas).split()} == {"infinity"}

    kubectl("delete", "namespace", kubectl.namespace, PATIENCE)
    for node in (kubectl.get("node", name) for name in cluster.workers):
        assert not node["spec"].get("taints")
        assert names.CPU_ALLOTMENT not in node["metadata"]["annotations"]
        assert names.CPU_CONDITION not in (condition["type"] for condition in node["status"]["conditions"])
    assert system("get", "leases,secrets,jobs,roles", "--output=name") == ""
    eventually(lambda: not any(slices(cluster).values()))


def test_the_rendered_chart_works_through_kubectl_apply(cluster, kubectl, system):
    helm(cluster, "uninstall", "--no-hooks")
    kubectl("delete", "customresourcedefinitions", f"--selector={OURS}")
    eventually(lambda: not uids(system, OURS), work.PATIENCE_SECONDS)
    manifests = cluster.run("helm", "template", "--no-hooks", *cluster.chart_arguments(work.options()))
    try:
        cluster.run("kubectl", "apply", "--filename=-", stdin=manifests)
        system("rollout", "status", "deployments,daemonsets", PATIENCE)
        # As a GitOps tool would. It must not wipe the certificates that the operator has filled in.
        cluster.run("kubectl", "apply", "--filename=-", stdin=manifests)

        work.submit(kubectl, QUICK)
        assert work.succeeded(kubectl, "quick")["user"] == "kubernetes-admin"
        assert [pod["spec"]["schedulerName"] for pod in work.pods(kubectl, "quick")] == [names.SCHEDULER]
    finally:
        cluster.run("kubectl", "delete", "--ignore-not-found", "--filename=-", stdin=manifests)
        eventually(lambda: not system.items("secrets"))
        cluster.install(work.options())
