"""The operator's side of the CPU limit: what a node offers, and each pod's request and limit.

Played nodes have four cores and no agent, so these tests write the agents' reports. tests/kind has the real ones.
"""

import json
from datetime import UTC, datetime

import pytest

from lab.provider import NAMESPACE
from lab.simulated.nodes import node
from tests.cluster import plain
from tests.cluster.manifests import application, node_label, task
from tests.cluster.observing import await_diagnostics
from tests.waiting import consistently, eventually
from yarnkube.api import names, quantities
from yarnkube.api.cpu_reports import LEASE_PREFIX, CpuReport

QUARTER = {"percentageLimit": 25, "vcores": 8}
FIXED_MEMORY = {"memory": "64Mi"}


@pytest.fixture
def report(cluster):
    """Says what the agent of a node would."""
    system = cluster.kubectl.within(NAMESPACE)

    def report(name="a", seconds=600, **fields):
        text = CpuReport(quota_millicores=1000, **fields).model_dump_json()
        metadata = {"labels": {names.CPU_REPORT: "true"}, "annotations": {names.CPU_REPORT: text}}
        renewal = {"renewTime": datetime.now(UTC).isoformat(timespec="microseconds"), "leaseDurationSeconds": seconds}
        lease = {"metadata": {"name": LEASE_PREFIX + name, **metadata}, "spec": renewal}
        system.apply({"apiVersion": "coordination.k8s.io/v1", "kind": "Lease", **lease})

    yield report
    system("delete", "leases", f"--selector={names.CPU_REPORT}")


@pytest.fixture
def limit(cluster, kubectl, configure):
    """Sets the cluster's `cpu`, and waits until the one node, `a`, shows the change."""
    cluster.add_nodes([node("a")])

    def limit(**cpu):
        before = allotment(kubectl)
        configure(cpu=cpu)
        eventually(lambda: allotment(kubectl) != before)

    return limit


def container(name="main", cpu=1, limits=None, **fields):
    resources = {"requests": {"cpu": cpu, "memory": "64Mi"}, "limits": limits or {}}
    return {"name": name, "image": "busybox", "resources": resources, **fields}


def submit(kubectl, name, count=1, containers=None, **spec):
    kubectl.create(application(name, task(count, pod={"containers": containers or [container()], **spec})))


def create_pod(kubectl, name, containers, annotations=None, **spec):
    manifest = plain.pod(name, annotations, containers=containers, **spec)
    manifest["metadata"]["labels"] = {"plain": name}
    kubectl.create(manifest)


def pods(kubectl, name):
    return kubectl.items("pods", f"{names.APPLICATION}={name}") or kubectl.items("pods", f"plain={name}")


def expect(kubectl, name, *sizes):
    """The running containers' CPU requests and limits, in millicores, with init containers first."""

    def size(each):
        amounts = (each["resources"].get(kind, {}).get("cpu") for kind in ("requests", "limits"))
        return tuple(amount and quantities.amount("cpu", amount) for amount in amounts)

    def check():
        specs = [pod["spec"] for pod in pods(kubectl, name) if pod["status"]["phase"] == "Running"]
        assert [size(each) for spec in specs for each in spec.get("initContainers", []) + spec["containers"]] == [
            *sizes
        ]

    eventually(check)


def allotment(kubectl, name="a"):
    return json.loads(kubectl.get("node", name)["metadata"]["annotations"].get(names.CPU_ALLOTMENT, "null"))


def condition(kubectl, name="a"):
    conditions = kubectl.get("node", name)["status"]["conditions"]
    return next((each for each in conditions if each["type"] == names.CPU_CONDITION), {})


def await_condition(kubectl, status, reason):
    eventually(lambda: condition(kubectl)["reason"] == reason)
    assert condition(kubectl)["status"] == str(status)
    return condition(kubectl)["message"]


def test_without_a_limit_pods_and_nodes_are_left_as_they_are(cluster, kubectl, configure):
    configure(cpu={"percentageLimit": 100, "strict": False})
    cluster.add_nodes([node("a")])
    submit(kubectl, "work")

    expect(kubectl, "work", (1000, None))
    assert names.CPU_AS_WRITTEN not in pods(kubectl, "work")[0]["metadata"]["annotations"]
    assert (allotment(kubectl), condition(kubectl)) == (None, {})


def test_a_node_offers_its_vcores_and_still_does_after_a_restart(cluster, kubectl, limit, report):
    report()
    limit(**QUARTER)
    assert "YARN has 1 cores, offered as 8 vcores" in await_condition(kubectl, True, "InSlice")
    submit(kubectl, "work", count=3, containers=[container(cpu=3)])
    expect(kubectl, "work", *[(375, 1000)] * 2)

    cluster.operator.stop()
    cluster.start_operator()
    submit(kubectl, "more", count=3)
    expect(kubectl, "more", *[(125, 1000)] * 2)
    consistently(lambda: len(kubectl.items("pods")) == 4)


def test_a_nodes_annotation_overrides_its_label_and_that_the_cluster(cluster, kubectl, configure):
    configure(cpu={"percentageLimit": 75, "strict": True})
    cluster.add_nodes([node("a"), node("b"), node("c", annotations={names.CPU_PERCENTAGE_LIMIT: "12.5"})])
    kubectl.apply(node_label("few", nodes=["b", "c"], cpu={"percentageLimit": 50, "vcores": 2}))

    def terms():
        return [[(allotment(kubectl, name) or {})[key] for key in ("cores", "vcores", "strict")] for name in "abc"]

    eventually(lambda: terms() == [[3000, 4000, True], [2000, 2000, True], [500, 2000, True]])
    eventually(lambda: kubectl.get("nodelabel", "few")["status"]["capacity"]["cpu"] == "4")


@pytest.mark.parametrize("text", ["0", "250", "a quarter", "nan"])
def test_a_wrong_annotation_is_ignored_and_the_node_says_so(kubectl, limit, text):
    limit(**QUARTER)
    kubectl("annotate", "node", "a", f"{names.CPU_PERCENTAGE_LIMIT}={text}")

    assert f'"{text}"' in await_condition(kubectl, False, "InvalidLimit")
    assert allotment(kubectl)["cores"] == 1000


def test_running_pods_follow_live_changes_and_none_is_replaced(kubectl, limit, report):
    report()
    submit(kubectl, "work", containers=[container(cpu=2)])
    expect(kubectl, "work", (2000, None))
    uid = pods(kubectl, "work")[0]["metadata"]["uid"]

    for cpu, size in [
        (QUARTER, (250, 1000)),
        (QUARTER | {"strict": True}, (250, 250)),
        ({"percentageLimit": 75, "strict": True}, (1500, 1500)),
        ({}, (2000, 4000)),  # No resize can take a limit away, so it becomes the whole node.
    ]:
        limit(**cpu)
        expect(kubectl, "work", size)

    assert [pod["metadata"]["uid"] for pod in pods(kubectl, "work")] == [uid]
    eventually(lambda: condition(kubectl) == {})


def test_fewer_vcores_than_are_in_use_shrink_every_share(kubectl, limit):
    limit(**QUARTER, strict=True)
    submit(kubectl, "work", count=4, containers=[container(cpu=2)])
    expect(kubectl, "work", *[(250, 250)] * 4)

    limit(percentageLimit=50, vcores=2, strict=True)
    expect(kubectl, "work", *[(500, 500)] * 4)


def test_other_schedulers_pods_take_vcores_only_once_they_reach_into_yarns_cores(kubectl, limit):
    limit(**QUARTER, strict=True)
    create_pod(kubectl, "other", [container(cpu="3500m")], nodeName="a")
    eventually(lambda: kubectl.get("pod", "other")["status"]["phase"] == "Running")
    submit(kubectl, "work", count=8)
    expect(kubectl, "work", *[(125, 125)] * 4)
    consistently(lambda: len(pods(kubectl, "work")) == 4)

    kubectl("delete", "pod", "other")
    expect(kubectl, "work", *[(125, 125)] * 8)


def test_vcores_alone_overcommit_a_node_and_need_no_agent(cluster, kubectl, configure):
    configure(cpu={"vcores": 8})
    cluster.add_nodes([node("a")])
    submit(kubectl, "work", count=8)

    expect(kubectl, "work", *[(500, None)] * 8)
    assert (allotment(kubectl), condition(kubectl)) == (None, {})


def test_sidecars_and_a_limit_ranges_defaults_are_scaled_too(kubectl, limit):
    defaults = {"limits": [{"type": "Container", "defaultRequest": {"cpu": "2"}}]}
    kubectl.create({"apiVersion": "v1", "kind": "LimitRange", "metadata": {"name": "defaults"}, "spec": defaults})
    limit(**QUARTER, strict=True)
    init = [container("first", cpu=1), container("sidecar", cpu=1, restartPolicy="Always")]
    submit(kubectl, "work", containers=[container(cpu=1), {"name": "bare", "image": "busybox"}], initContainers=init)
    expect(kubectl, "work", (125, 500), (125, 125), (125, 125), (250, 250))

    limit(percentageLimit=50, vcores=8, strict=True)
    expect(kubectl, "work", (125, 500), (250, 250), (250, 250), (500, 500))


def test_a_resize_keeps_a_pods_qos_class(kubectl, limit, report):
    report()
    submit(kubectl, "guaranteed", containers=[container(limits=FIXED_MEMORY | {"cpu": 1})])
    submit(kubectl, "burstable", containers=[container(limits=FIXED_MEMORY)])
    expect(kubectl, "guaranteed", (1000, 1000))
    expect(kubectl, "burstable", (1000, None))

    limit(**QUARTER)
    expect(kubectl, "guaranteed", (125, 125))
    limit(**QUARTER, strict=True)
    expect(kubectl, "burstable", (124, 125))


def test_without_a_working_agent_containers_are_held_to_their_strict_shares(kubectl, limit, report):
    limit(**QUARTER)
    assert "own share" in await_condition(kubectl, False, "AgentNotReporting")
    submit(kubectl, "work")
    expect(kubectl, "work", (125, 125))

    report()
    expect(kubectl, "work", (125, 1000))

    report(problem="NRI is off")
    expect(kubectl, "work", (125, 125))
    assert "NRI is off" in await_condition(kubectl, False, "AgentProblem")

    report()
    expect(kubectl, "work", (125, 1000))
    report(seconds=1)
    expect(kubectl, "work", (125, 125))
    await_condition(kubectl, False, "AgentNotReporting")


def test_without_its_agent_a_node_takes_nothing_while_a_pod_cannot_be_held(kubectl, limit, report):
    report()
    limit(**QUARTER)
    submit(kubectl, "loose", containers=[container(limits=FIXED_MEMORY | {"cpu": 1})], resources={"limits": {"cpu": 1}})
    submit(kubectl, "lifted")
    expect(kubectl, "lifted", (125, 1000))
    eventually(lambda: pods(kubectl, "loose"))
    report(seconds=1, lifted={pods(kubectl, "lifted")[0]["metadata"]["uid"]})
    await_condition(kubectl, False, "AgentNotReporting")

    submit(kubectl, "next")
    await_diagnostics(kubectl, "next", "unable to enforce its CPU limit")
    kubectl("delete", "yarnapplication", "lifted")
    eventually(lambda: "lifted" not in (message := condition(kubectl)["message"]) and "/loose-" in message)
    assert pods(kubectl, "next") == []

    kubectl("delete", "yarnapplication", "loose")
    expect(kubectl, "next", (125, 125))


def test_a_pod_that_exists_before_it_is_placed_is_resized_and_then_bound(kubectl, limit):
    limit(**QUARTER, strict=True)
    submit(kubectl, "gated", schedulingGates=[{"name": "example.com/gate"}])
    [pod] = eventually(lambda: pods(kubectl, "gated"))
    kubectl.patch("pod", pod["metadata"]["name"], {"spec": {"schedulingGates": None}})

    expect(kubectl, "gated", (125, 125))


def test_plain_pods_are_charged_as_written_whatever_they_claim(cluster, kubectl, limit):
    limit(**QUARTER, strict=True)
    forged = {names.CPU_AS_WRITTEN: json.dumps({"containers": {"main": {"request": 1}}, "init_containers": {}})}
    create_pod(kubectl, "first", [container(cpu=6)], forged, schedulerName=names.SCHEDULER)
    expect(kubectl, "first", (750, 750))

    cluster.operator.stop()
    cluster.start_operator()
    create_pod(kubectl, "second", [container(cpu=3)], schedulerName=names.SCHEDULER)
    consistently(lambda: "nodeName" not in kubectl.get("pod", "second")["spec"])
    kubectl("delete", "pod", "first")
    expect(kubectl, "second", (375, 375))


def test_a_plain_pod_that_no_resize_can_limit_waits_for_the_agent(kubectl, limit, report):
    limit(**QUARTER)
    create_pod(kubectl, "bare", [{"name": "main", "image": "busybox"}], schedulerName=names.SCHEDULER)
    eventually(lambda: "no working agent" in kubectl.get("pod", "bare")["status"]["conditions"][0]["message"])

    report()
    expect(kubectl, "bare", (None, None))
