"""Rules about other pods, through kubectl, for an application's pods and for plain ones."""

from tests.cluster import plain
from tests.cluster.manifests import application, node, nodes, task
from tests.cluster.observing import await_diagnostics, await_live, end, index, name, spread
from tests.cluster.operator.test_plain_pods import pod, replicated, running
from tests.waiting import consistently, eventually
from yarnkube.api import names
from yarnkube.cluster.pod_rules import PREFERRED, REQUIRED

HOST = "kubernetes.io/hostname"
ZONE = "topology.kubernetes.io/zone"


def required(kind, labels, **fields):
    return {"affinity": {kind: {REQUIRED: [{"topologyKey": HOST, "labelSelector": {"matchLabels": labels}, **fields}]}}}


def test_host_ports_are_shared_with_other_schedulers_and_kept_over_a_restart(cluster, kubectl):
    cluster.add_nodes(nodes(2))
    serving = {"containers": [plain.CONTAINER | {"ports": [{"containerPort": 80}]}], "hostNetwork": True}
    kubectl.apply(plain.pod("theirs", nodeName="node-1", **serving))
    running(kubectl, 1)
    kubectl.apply(application("web", task(2, pod=serving)))
    await_diagnostics(kubectl, "web", "1 waiting", "2 with the host port 80/TCP in use")

    cluster.kill_operator()
    cluster.start_operator()
    consistently(lambda: spread(await_live(kubectl, "web", 1)) == {"node-2": 1})
    kubectl("delete", "pod", "theirs")
    assert spread(await_live(kubectl, "web", 2)) == {"node-1": 1, "node-2": 1}


def test_another_namespaces_pod_repels_ours_while_its_selectors_match(cluster, kubectl):
    cluster.add_nodes(nodes(1))
    cluster.add_namespace(other := f"{kubectl.namespace}-other")
    shunning = required("podAntiAffinity", {"app": "web"}, namespaceSelector={"matchLabels": {"noisy": "yes"}})
    kubectl("label", "namespace", kubectl.namespace, "noisy=yes")
    kubectl.within(other).apply(plain.pod("quiet", nodeName="node-1", **shunning))
    running(kubectl.within(other), 1)

    kubectl.apply(*(pod(app, in_queue=None, labels={"app": app}) for app in ("web", "db")))
    (condition,) = eventually(lambda: kubectl.get("pod", "web")["status"]["conditions"])
    assert condition["reason"] == "Unschedulable"
    assert "1 with a pod whose podAntiAffinity avoids it" in condition["message"]
    running(kubectl, 1)
    kubectl("label", "namespace", kubectl.namespace, "noisy-")
    running(kubectl, 2)


def test_anti_affinity_that_comes_later_holds_back_only_the_pods_that_it_names(cluster, kubectl):
    kubectl.apply(*(pod(app, in_queue=None, labels={"app": app}) for app in ("web", "db")))
    eventually(lambda: kubectl.get("pod", "db")["status"]["conditions"])
    kubectl.apply(plain.pod("quiet", nodeName="node-1", **required("podAntiAffinity", {"app": "web"})))

    cluster.add_nodes(nodes(1))
    assert sorted(map(name, running(kubectl, 2))) == ["db", "quiet"]


def test_a_deployment_spreads_over_zones_and_its_preferences_hold_nothing_back(cluster, kubectl):
    cluster.add_nodes([*nodes(3, labels={ZONE: "a"}), node("alone", labels={ZONE: "b"})])
    selector = {"labelSelector": {"matchLabels": {"app": "web"}}}
    apart = {"podAntiAffinity": {PREFERRED: [{"weight": 100, "podAffinityTerm": {"topologyKey": HOST, **selector}}]}}
    even = [{"maxSkew": 1, "topologyKey": ZONE, "whenUnsatisfiable": "DoNotSchedule", **selector}]

    kubectl.apply(replicated("Deployment", "web", 6, in_queue=None, affinity=apart, topologySpreadConstraints=even))

    assert spread(running(kubectl, 6)) == {"node-1": 1, "node-2": 1, "node-3": 1, "alone": 3}


def test_each_container_follows_the_one_with_its_index(cluster, kubectl):
    cluster.add_nodes(nodes(3))
    shards = task(4, "shard", pod=required("podAntiAffinity", {names.TASK: "shard"}))
    readers = task(4, "reader", pod=required("podAffinity", {names.TASK: "shard"}, matchLabelKeys=[names.INDEX]))
    kubectl.apply(application("job", readers, shards))

    def hosts(part):
        return {index(each): each["spec"].get("nodeName") for each in await_live(kubectl, "job", *part)}

    eventually(lambda: hosts((4, "reader")) == hosts((3, "shard")) | {3: None})
    await_diagnostics(kubectl, "job", "Task reader: 1 waiting", "no pod that its podAffinity asks for")
    end(kubectl, await_live(kubectl, "job", 3, "shard")[0])
    eventually(lambda: hosts((4, "reader"))[3] == hosts((3, "shard"))[3])


def test_a_node_selector_that_is_added_behind_a_gate_holds(cluster, kubectl):
    cluster.add_nodes(nodes(3))
    kubectl.apply(application("job", task(2, pod={"schedulingGates": [{"name": "example.com/hold"}]})))
    for gated in await_live(kubectl, "job", 2):
        cleared = {"schedulingGates": None, "nodeSelector": {HOST: "node-3"}}
        kubectl.patch("pod", name(gated), {"spec": cleared})
    assert spread(running(kubectl, 2)) == {"node-3": 2}
