"""The other tests trust the played kubelets, so these hold them to a real one's behaviour."""

import pytest

from lab.simulated.nodes import SIMULATED, is_starting, node
from lab.simulated.pods import EXIT_CODE, SECONDS, STOP_SECONDS, WAITING
from tests.cluster.plain import pod
from tests.waiting import consistently, eventually

pytestmark = pytest.mark.without_operator


def phase(kubectl, name):
    return kubectl.get("pod", name)["status"]["phase"]


def state(kubectl, name):
    return kubectl.get("pod", name)["status"]["containerStatuses"][0]["state"]


def readiness(kubectl, name):
    return {each["type"]: each["status"] for each in kubectl.get("node", name)["status"]["conditions"]}["Ready"]


def test_a_node_made_by_anyone_is_played_until_its_annotation_goes(kubectl):
    metadata = {"name": "mine", "annotations": {SIMULATED: "true"}}
    kubectl.apply({"apiVersion": "v1", "kind": "Node", "metadata": metadata, "status": {"capacity": {"cpu": "7"}}})
    eventually(lambda: readiness(kubectl, "mine") == "True" and not is_starting(kubectl.get("node", "mine")))
    allocatable = kubectl.get("node", "mine")["status"]["allocatable"]
    assert (allocatable["cpu"], allocatable["pods"]) == ("7", "110")

    kubectl("annotate", "node", "mine", f"{SIMULATED}-")
    eventually(lambda: readiness(kubectl, "mine") == "Unknown")
    kubectl.create(pod("late", nodeName="mine"))
    consistently(lambda: phase(kubectl, "late") == "Pending", seconds=0.5)

    kubectl("annotate", "node", "mine", f"{SIMULATED}=true")
    eventually(lambda: readiness(kubectl, "mine") == "True" and phase(kubectl, "late") == "Running")


def test_pods_run_and_end_as_their_annotations_say(cluster, kubectl):
    cluster.add_nodes([node("a")])
    kubectl.create(
        pod("endless"),
        pod("brief", {SECONDS: "0.2"}),
        pod("faulty", {SECONDS: "0", EXIT_CODE: "3"}),
        pod("stuck", {WAITING: "ImagePullBackOff"}),
        pod("mistyped", {SECONDS: "5s"}),
    )
    eventually(lambda: phase(kubectl, "brief") == "Succeeded" and phase(kubectl, "faulty") == "Failed")
    eventually(lambda: state(kubectl, "stuck")["waiting"]["reason"] == "ImagePullBackOff")
    eventually(lambda: f"{SECONDS} is '5s'" in state(kubectl, "mistyped")["waiting"]["message"])
    eventually(lambda: phase(kubectl, "endless") == "Running")
    assert state(kubectl, "faulty")["terminated"]["exitCode"] == 3

    kubectl("annotate", "pods", "endless", "stuck", f"{SECONDS}=0", f"{WAITING}-")
    eventually(lambda: phase(kubectl, "endless") == phase(kubectl, "stuck") == "Succeeded")


def test_a_deleted_pod_fails_and_then_goes(cluster, kubectl):
    cluster.add_nodes([node("a")])
    kubectl.create(pod("slow", {STOP_SECONDS: "1000"}))
    kubectl.patch("pod", "slow", {"metadata": {"finalizers": ["example.com/look"]}})
    eventually(lambda: phase(kubectl, "slow") == "Running")
    kubectl("delete", "pod", "slow", "--wait=false")
    consistently(lambda: phase(kubectl, "slow") == "Running", seconds=0.5)

    kubectl("annotate", "pod", "slow", f"{STOP_SECONDS}-")
    eventually(lambda: state(kubectl, "slow")["terminated"]["exitCode"] == 143)
    kubectl.patch("pod", "slow", {"metadata": {"finalizers": None}})
    eventually(lambda: not kubectl.exists("pod", "slow"))


def test_an_idle_node_takes_pods_and_starts_none(cluster, kubectl):
    cluster.add_nodes([node("a", idle=True)])
    kubectl.create(pod("parked"))
    eventually(lambda: kubectl.get("pod", "parked")["spec"]["nodeName"] == "a")
    consistently(lambda: phase(kubectl, "parked") == "Pending", seconds=0.5)
    kubectl("delete", "pod", "parked", "--timeout=30s")


def test_nodes_are_still_played_after_history_is_forgotten(cluster, kubectl):
    cluster.add_nodes([node("a")])
    version = kubectl.get("node", "a")["metadata"]["resourceVersion"]
    cluster.forget_history()
    assert '"code":410' in kubectl("get", f"--raw=/api/v1/nodes?watch=1&timeoutSeconds=5&resourceVersion={version}")
    kubectl.create(pod("after", nodeName="a"))
    eventually(lambda: phase(kubectl, "after") == "Running")
