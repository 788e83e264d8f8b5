"""Faults of a real cluster, under load. Whatever happens, each container runs exactly once."""

import signal
from collections import Counter
from contextlib import contextmanager
from dataclasses import replace

import pytest

from lab.provider import NAMESPACE, RELEASE
from tests.cluster.manifests import application, nodes, task
from tests.cluster.observing import await_diagnostics, await_live, await_state, live, pods, refusal, uids
from tests.cluster.witness import every_pod
from tests.waiting import consistently, eventually
from yarnkube.api.applications import MOST_CONTAINERS

FLOW_CONTROL = "flowcontrol.apiserver.k8s.io/v1"


@pytest.fixture
def load(cluster, kubectl):
    """Work that goes on until the block ends. Inside it, `progress()` waits for more containers to start."""

    @contextmanager
    def load():
        cluster.add_nodes(nodes(4))
        with every_pod(cluster, kubectl.namespace) as seen:
            kubectl.apply(application("job", task(MOST_CONTAINERS, gb=4, seconds=0.3)))

            def progress():
                target = len(seen) + 20
                eventually(lambda: len(seen) >= target, seconds=120)

            progress()
            yield progress
            cluster.start_operator()
            count = len(seen)
            eventually(lambda: kubectl.apply(application("job", task(count, gb=4, seconds=0.3))))
            await_state(kubectl, "job", "FINISHED")
        runs = Counter(int(index) for (_, index), _ in seen.values())
        assert [runs[index] for index in range(count)] == [1] * count

    return load


@pytest.fixture
def standby(cluster):
    cluster.start_standby()
    yield cluster.standby
    cluster.standby.stop()
    cluster.kubectl.within(NAMESPACE)("delete", "lease", RELEASE)  # So that the next test need not wait for it.


def leader(kubectl):
    return kubectl.within(NAMESPACE).get("lease", RELEASE)["spec"].get("holderIdentity")


def test_the_lead_passes_after_an_orderly_stop_a_freeze_and_a_kill(cluster, kubectl, standby, load):
    with load() as progress:
        first = leader(kubectl)
        cluster.operator.send(signal.SIGTERM)
        eventually(lambda: leader(kubectl) not in (first, None))
        progress()
        assert cluster.operator.exits[-1] == 0

        standby.send(signal.SIGSTOP)
        eventually(lambda: leader(kubectl) == first)
        progress()
        exits = len(standby.exits)
        standby.send(signal.SIGCONT)
        eventually(lambda: standby.exits[exits:] == [1] and "has passed to" in standby.log_tail())

        cluster.operator.stop()
        eventually(lambda: leader(kubectl) != first)
        progress()


def test_the_api_server_and_etcd_restart_and_history_is_compacted(cluster, load):
    plane, exits = cluster.control_plane, len(cluster.operator.exits)
    with load() as progress:
        cluster.forget_history()
        progress()
        plane.etcd.stop()
        plane.etcd.start()
        progress()
    assert len(cluster.operator.exits) == exits


def test_it_is_throttled_and_then_its_token_stops_working(cluster, kubectl, load):
    system, kubeconfig = kubectl.within(NAMESPACE), cluster.operator_kubeconfig
    lasting = kubeconfig.read_text()
    system("create", "secret", "generic", "anchor")
    bound = system("create", "token", RELEASE, "--bound-object-kind=Secret", "--bound-object-name=anchor").strip()
    cluster.operator.stop()
    cluster.control_plane.write_kubeconfig(kubeconfig, bound)
    cluster.start_operator()
    kubeconfig.write_text(lasting)
    exits = len(cluster.operator.exits)

    with load() as progress:
        kubectl.apply(*_starvation())
        eventually(
            lambda: (
                'apiserver_flowcontrol_rejected_requests_total{flow_schema="starved"'
                in kubectl("get", "--raw=/metrics")
            )
        )
        kubectl("delete", "flowschema,prioritylevelconfiguration", "starved")
        progress()
        system("delete", "secret", "anchor")
        eventually(lambda: "Unauthorized" in _answer(kubectl, bound))
        progress()
    assert len(cluster.operator.exits) == exits


def test_a_dead_kubelets_container_runs_again_only_once_its_node_is_known_to_be_gone(cluster, kubectl):
    cluster.add_nodes(nodes(2))
    impatient = [
        {"key": "node.kubernetes.io/unreachable", "effect": "NoExecute", "operator": "Exists", "tolerationSeconds": 0}
    ]
    kubectl.apply(application("job", task(hosts=["node-1"], maxAttempts=1, pod={"tolerations": impatient})))
    stranded = await_live(kubectl, "job", 1)

    kubectl("annotate", "node", "node-1", "yarnkube.dev/simulated-")

    eventually(lambda: "deletionTimestamp" in pods(kubectl, "job")[0]["metadata"])
    await_diagnostics(kubectl, "job", "node-1, which is not ready")
    consistently(lambda: uids(pods(kubectl, "job")) == uids(stranded), 1)
    kubectl("delete", "node", "node-1")
    eventually(lambda: [pod["spec"]["nodeName"] for pod in live(kubectl, "job")] == ["node-2"])


def _answer(kubectl, token):
    return refusal(replace(kubectl, identity=[f"--token={token}"]), "get", "--raw=/api/v1/nodes?limit=1")


def _starvation():
    """The operator's requests get one seat, and no queue."""
    limited = {"nominalConcurrencyShares": 1, "borrowingLimitPercent": 0, "limitResponse": {"type": "Reject"}}
    subject = {"kind": "ServiceAccount", "serviceAccount": {"namespace": NAMESPACE, "name": RELEASE}}
    everything = {"verbs": ["*"], "apiGroups": ["*"], "resources": ["*"], "namespaces": ["*"], "clusterScope": True}
    rules = [{"subjects": [subject], "resourceRules": [everything]}]
    specs = {
        "PriorityLevelConfiguration": {"type": "Limited", "limited": limited},
        "FlowSchema": {"priorityLevelConfiguration": {"name": "starved"}, "matchingPrecedence": 50, "rules": rules},
    }
    return [
        {"apiVersion": FLOW_CONTROL, "kind": kind, "metadata": {"name": "starved"}, "spec": spec}
        for kind, spec in specs.items()
    ]
