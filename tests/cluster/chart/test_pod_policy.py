"""The policy on pods needs no operator, so these run with it stopped."""

import pytest

from lab.provider import NAMESPACE, RELEASE, CommandError
from lab.simulated.nodes import node
from tests.cluster.plain import pod
from tests.waiting import eventually
from yarnkube.api.names import CHARGED_TO, GROUPS, SCHEDULER, USER

pytestmark = pytest.mark.without_operator

OPERATOR = f"system:serviceaccount:{NAMESPACE}:{RELEASE}"
STAMPS = {USER: "alice", GROUPS: "[]", CHARGED_TO: "root.eng"}


@pytest.mark.parametrize("key", STAMPS)
def test_not_even_an_administrator_types_edits_or_removes_a_stamp(kubectl, key):
    refused = pytest.raises(CommandError, match=f"only yarnkube sets, edits or removes a pod's annotation {key}")
    kubectl.create(pod("plain"))
    kubectl.as_user(OPERATOR).create(
        pod("ours", STAMPS, schedulerName=SCHEDULER, nodeName="a"), flags=["--validate=false"]
    )
    with refused:
        kubectl.create(pod("typed", {key: "x"}))
    for name, change in [("plain", f"{key}=x"), ("ours", f"{key}=x"), ("ours", f"{key}-")]:
        with refused:
            kubectl("annotate", "--overwrite", "pod", name, change)


def test_the_rest_of_a_stamped_pod_can_be_edited(kubectl):
    kubectl.as_user(OPERATOR).create(pod("ours", STAMPS, schedulerName=SCHEDULER, nodeName="a"))
    kubectl.as_user("alice")("annotate", "pod", "ours", "note=mine")
    assert kubectl.get("pod", "ours")["metadata"]["annotations"] == STAMPS | {"note": "mine"}


def test_a_pod_for_yarnkube_cannot_choose_its_node(cluster, kubectl):
    cluster.start_operator()
    with pytest.raises(CommandError, match=r"cannot set spec\.nodeName"):
        kubectl.as_user("alice").create(pod("jumper", schedulerName=SCHEDULER, nodeName="a"))
    kubectl.as_user("alice").create(pod("patient", schedulerName=SCHEDULER))


def test_other_workloads_start_while_the_operator_is_down(cluster, kubectl):
    cluster.add_nodes([node("a")])
    kubectl.create(pod("scheduled", {"team": "eng"}), pod("pinned", nodeName="a"))
    kubectl("create", "job", "job", "--image=busybox")
    eventually(lambda: [each["status"]["phase"] for each in kubectl.items("pods")] == ["Running"] * 3)
