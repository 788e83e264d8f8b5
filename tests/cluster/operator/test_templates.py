"""A template's own constraints hold, although no pod of ours passes through kube-scheduler."""

import pytest

from tests.cluster.manifests import application, node, nodes, task
from tests.cluster.observing import await_diagnostics, await_live, await_state, end, name, pods, refusal, spread
from tests.waiting import consistently, eventually
from yarnkube.api import names

GPU = "example.com/gpu"
GATED = {"schedulingGates": [{"name": "example.com/hold"}]}


def test_resources_of_every_kind_and_the_pod_count_must_fit(cluster, kubectl):
    cluster.add_nodes([node("few", resources={"pods": "2"}), node("gpu", resources={GPU: "2", "cpu": "1"})])
    kubectl.apply(application("gpus", task(3, pod={"extra": {GPU: "1"}})))
    await_diagnostics(kubectl, "gpus", "1 waiting", GPU)
    kubectl.apply(application("cores", task(9, cpu="400m")))

    await_diagnostics(kubectl, "cores", "5 waiting")
    assert spread(await_live(kubectl, "gpus", 2)) == {"gpu": 2}
    assert spread(await_live(kubectl, "cores", 4)) == {"few": 2, "gpu": 2}


def test_the_size_is_that_after_admission(cluster, kubectl):
    cluster.add_nodes(nodes(1))
    limits = [{"type": "Container", "defaultRequest": {"memory": "7Gi"}}]
    kubectl.apply({"apiVersion": "v1", "kind": "LimitRange", "metadata": {"name": "usual"}, "spec": {"limits": limits}})
    sidecar = {"name": "sidecar", "image": "busybox", "restartPolicy": "Always"}

    kubectl.apply(application("job", task(5, pod={"initContainers": [sidecar]})))

    await_diagnostics(kubectl, "job", "3 waiting", "memory 8Gi")


def test_selectors_affinity_and_taints_choose_the_nodes(cluster, kubectl):
    taint = {"key": "dedicated", "value": "ml", "effect": "NoSchedule"}
    cluster.add_nodes([node("old", labels={"jdk": "8"}), node("new", labels={"jdk": "21"}), node("ml", taints=[taint])])
    newer = {"nodeSelectorTerms": [{"matchExpressions": [{"key": "jdk", "operator": "Gt", "values": ["11"]}]}]}
    on_ml = {"nodeSelector": {"kubernetes.io/hostname": "ml"}}
    kubectl.apply(
        application("old", task(2, pod={"nodeSelector": {"jdk": "8"}})),
        application(
            "new",
            task(2, pod={"affinity": {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": newer}}}),
        ),
        application("ml", task(2, pod=on_ml | {"tolerations": [taint]})),
        application("intolerant", task(pod=on_ml)),
    )

    for place in ("old", "new", "ml"):
        assert spread(await_live(kubectl, place, 2)) == {place: 2}
    await_diagnostics(kubectl, "intolerant", "1 tainted with dedicated")


@pytest.mark.parametrize(
    ("pod", "named"),
    [
        ({"nodeName": "node-1"}, "nodeName"),
        ({"schedulerName": "default-scheduler"}, "schedulerName"),
        ({"annotations": {names.CHARGED_TO: "another/work/0/0"}}, names.CHARGED_TO),
        ({"resourceClaims": [{"name": "gpu", "resourceClaimName": "gpu"}]}, "resourceClaims"),
    ],
)
def test_what_cannot_be_honoured_is_refused_by_name(kubectl, pod, named):
    assert named in refusal(kubectl.apply, application("job", task(pod=pod)))


def test_a_gated_pod_exists_first_takes_no_room_and_is_bound_once_it_is_cleared(cluster, kubectl):
    cluster.add_nodes(nodes(2))
    kubectl.apply(application("job", task(2, gb=16, hosts=["node-2"], relaxLocality=False, pod=GATED)))
    first, second = await_live(kubectl, "job", 2)
    await_diagnostics(kubectl, "job", "schedulingGates")
    consistently(lambda: spread(pods(kubectl, "job")) == {None: 2}, 1)

    kubectl.patch("pod", name(second), {"spec": {"schedulingGates": None}})

    bound = eventually(lambda: (pod := kubectl.get("pod", name(second)))["spec"]["nodeName"] == "node-2" and pod)
    assert bound["metadata"]["annotations"][names.LOCALITY] == "NODE_LOCAL"
    end(kubectl, bound)
    kubectl("delete", "pod", name(first))
    (again,) = await_live(kubectl, "job", 1)
    kubectl.patch("yapp", "job", {"spec": {"kill": True}})
    await_state(kubectl, "job", "KILLED")
    eventually(lambda: not kubectl.exists("pod", name(again)))
