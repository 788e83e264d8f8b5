"""Partitions through kubectl: membership, access, borrowing, taints and removal."""

from tests.cluster.manifests import application, node, node_label, nodes, queue, task, template
from tests.cluster.observing import (
    await_diagnostics,
    await_live,
    await_state,
    declare,
    events,
    live,
    ready,
    refusal,
    spread,
    uids,
)
from tests.waiting import eventually
from yarnkube.api import names

ALL_OF_GPU = {"gpu": {"capacity": "100%"}}


def members(kubectl, label):
    return kubectl.get("nodelabel", label)["status"]["nodes"]


def test_a_name_wins_over_the_nodes_own_label_and_that_over_a_selector(cluster, kubectl):
    labels = {"disk": "ssd", names.NODE_LABEL: "own"}
    cluster.add_nodes(
        [node("a", labels=labels), node("b", labels=labels), node("c", labels={"disk": "ssd"}), node("d")]
    )
    selected = node_label("selected", nodeSelector={"matchLabels": {"disk": "ssd"}})
    declare(kubectl, selected, node_label("own"), node_label("named", nodes=["a"], name="Named"))

    for label, expected in (("Named", "a"), ("own", "b"), ("selected", "c"), ("", "d")):
        kubectl.apply(application(expected, task(2), nodeLabel=label))
        assert spread(await_live(kubectl, expected, 2)) == {expected: 2}

    kubectl.apply(node_label("younger", nodes=["a", "absent"]))
    assert '"Named"' in ready(kubectl, "nodelabel", "younger")["message"]
    assert kubectl.get("nodelabel", "younger")["status"]["unknownNodes"] == ["absent"]


def test_a_task_or_master_overrides_the_applications_label_and_that_the_queues(cluster, kubectl):
    cluster.add_nodes(nodes(2))
    declare(kubectl, node_label("gpu", nodes=["node-2"]))
    declare(kubectl, queue("root.a", 100, nodeLabelCapacities=ALL_OF_GPU, defaultNodeLabel="gpu"))
    master = {"template": template()}
    kubectl.apply(application("job", task(name="plain", nodeLabel=""), task(name="usual"), master=master, queue="a"))

    await_live(kubectl, "job", 3)
    where = {name: spread(live(kubectl, "job", name)) for name in ("master", "plain", "usual")}
    assert where == {"master": {"node-2": 1}, "plain": {"node-1": 1}, "usual": {"node-2": 1}}


def test_a_label_error_is_distinct(kubectl):
    declare(kubectl, node_label("gpu"), queue("root.closed", 50, accessibleNodeLabels=[]), queue("root.bare", 50))

    for label, phrase in (("gpu", "accessibleNodeLabels"), ("gpus", "does not exist")):
        refused = refusal(kubectl.apply, application("job", task(), queue="closed", nodeLabel=label))
        assert "InvalidNodeLabel" in refused
        assert phrase in refused
    kubectl.apply(application("job", task(), queue="bare", nodeLabel="gpu"))
    await_diagnostics(kubectl, "job", "nodeLabelCapacities.gpu")


def test_an_empty_partition_says_so_and_a_new_node_starts_the_work(cluster, kubectl):
    cluster.add_nodes(nodes(1))
    declare(kubectl, node_label("gpu"))
    kubectl.apply(application("job", task(seconds=0), nodeLabel="gpu"))
    await_diagnostics(kubectl, "job", 'no usable node in partition "gpu"')

    cluster.add_nodes([node("new", labels={names.NODE_LABEL: "gpu"})])

    await_state(kubectl, "job", "FINISHED")


def test_unlabelled_work_borrows_only_a_partition_that_is_not_exclusive(cluster, kubectl):
    cluster.add_nodes(nodes(2))
    declare(kubectl, node_label("gpu", nodes=["node-2"]))
    kubectl.apply(application("plain", task(2, gb=16)))
    await_diagnostics(kubectl, "plain", "1 waiting")

    declare(kubectl, node_label("gpu", nodes=["node-2"], exclusive=False))

    await_live(kubectl, "plain", 2)
    kubectl.apply(application("labelled", task(), nodeLabel="gpu"))
    await_diagnostics(kubectl, "labelled", "borrows", "plain")


def test_usage_follows_a_relabelled_node_and_nothing_restarts(cluster, kubectl):
    cluster.add_nodes(nodes(1))
    kubectl.apply(application("job", task(3)))
    running = uids(await_live(kubectl, "job", 3))

    declare(kubectl, node_label("gpu", nodes=["node-1"]))

    eventually(lambda: kubectl.get("nodelabel", "gpu")["status"]["used"]["memory"] == "3Gi")
    assert uids(live(kubectl, "job")) == running


def test_a_node_that_names_an_unknown_label_is_told_and_joins_once_it_exists(cluster, kubectl):
    cluster.add_nodes([node("eager", labels={names.NODE_LABEL: "gpu"})])
    eventually(lambda: '"gpu"' in events(kubectl.within("default"), "eager")["InvalidNodeLabel"])
    declare(kubectl, node_label("gpu"))
    eventually(lambda: members(kubectl, "gpu") == 1)


def test_a_label_can_be_removed_once_it_is_neither_allotted_nor_asked_for(kubectl):
    declare(kubectl, node_label("gpu"), queue("root.a", 100, nodeLabelCapacities=ALL_OF_GPU))
    kubectl.apply(application("job", task(), queue="a", nodeLabel="gpu"))
    await_state(kubectl, "job", "ACCEPTED")
    assert "root.a" in refusal(kubectl, "delete", "nodelabel", "gpu")

    declare(kubectl, queue("root.a", 100, accessibleNodeLabels=["gpu"]))
    assert "/job" in refusal(kubectl, "delete", "nodelabel", "gpu")

    kubectl("delete", "yapp", "job")
    kubectl("delete", "nodelabel", "gpu")


def test_a_taint_keeps_other_schedulers_off_and_follows_the_label(cluster, kubectl):
    theirs = {"key": "theirs", "effect": "PreferNoSchedule"}
    cluster.add_nodes([node("only", taints=[theirs])])
    declare(kubectl, node_label("gpu", nodes=["only"], taint=True))
    ours = {"key": names.NODE_LABEL, "value": "gpu", "effect": "NoSchedule"}
    eventually(lambda: kubectl.get("node", "only")["spec"]["taints"] == [theirs, ours])

    kubectl.apply(application("job", task(seconds=0), nodeLabel="gpu"))
    await_state(kubectl, "job", "FINISHED")

    kubectl("delete", "nodelabel", "gpu")
    eventually(lambda: kubectl.get("node", "only")["spec"]["taints"] == [theirs])
