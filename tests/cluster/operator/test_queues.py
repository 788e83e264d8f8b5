"""Queues through kubectl: shares, edits and statuses."""

from tests.cluster import plain
from tests.cluster.manifests import application, node, nodes, queue, task
from tests.cluster.observing import (
    await_diagnostics,
    await_live,
    await_state,
    declare,
    end,
    events,
    live,
    ready,
    refusal,
    status,
    uids,
)
from tests.waiting import consistently, eventually


def figure(kubectl, path, field="absoluteCapacity"):
    return kubectl.get("queue", path)["status"][field]


def test_idle_capacity_is_lent_and_freed_room_goes_to_the_least_served(cluster, kubectl):
    cluster.add_nodes(nodes(1))
    declare(kubectl, queue("root.a", "75%"), queue("root.b", 25))
    kubectl.apply(application("early", task(30), queue="b"))
    borrowed = await_live(kubectl, "early", 16)
    kubectl.apply(application("late", task(30), queue="root.a"))
    await_diagnostics(kubectl, "late", "30 waiting", "has room")

    end(kubectl, *borrowed[:14])

    await_live(kubectl, "late", 12)
    await_live(kubectl, "early", 4)
    eventually(lambda: figure(kubectl, "root.a", "absoluteUsedCapacity") == "75%")
    assert kubectl.get("queue", "root.a")["status"]["partitions"][0]["guarantee"]["memory"] == "12Gi"


def test_in_a_leaf_priority_goes_before_age_and_can_be_edited(cluster, kubectl):
    kubectl.apply(*(application(name, task(gb=16)) for name in ("old", "raised")))
    kubectl.apply(application("urgent", task(gb=16), priority=5))
    kubectl.patch("yapp", "raised", {"spec": {"priority": 3}})
    eventually(lambda: status(kubectl, "raised")["priority"] == 3)
    await_diagnostics(kubectl, "urgent", "no usable node")

    cluster.add_nodes(nodes(1))

    for name in ("urgent", "raised", "old"):
        end(kubectl, *await_live(kubectl, name, 1))


def test_only_usable_room_is_shared(cluster, kubectl):
    closed = node("tainted", taints=[{"key": "dedicated", "effect": "NoSchedule"}])
    cluster.add_nodes([*nodes(3), closed])
    kubectl("cordon", "node-2")
    kubectl("annotate", "node", "node-3", "yarnkube.dev/simulated-")
    foreign = plain.pod("foreign", nodeName="node-1")
    foreign["spec"]["containers"] = task(gb=6)["template"]["spec"]["containers"]
    kubectl.apply(foreign)
    declare(kubectl, queue("root.a", 100))
    eventually(lambda: kubectl.get("queue", "root.a")["status"]["partitions"][0]["guarantee"]["memory"] == "10Gi")

    kubectl.apply(application("work", task(20), queue="a"))
    await_diagnostics(kubectl, "work", "10 waiting")
    end(kubectl, foreign)
    assert {pod["spec"]["nodeName"] for pod in await_live(kubectl, "work", 16)} == {"node-1"}


def test_an_edit_over_100_percent_waits_for_the_edit_that_makes_it_valid(cluster, kubectl, configure):
    configure(preemption={"enable": True, "monitoringInterval": "200ms", "maxWaitBeforeKill": 0})
    cluster.add_nodes(nodes(1, resources={"memory": "10Gi"}))
    declare(kubectl, queue("root.a", 60), queue("root.b", 40))
    kubectl.apply(application("a", task(5), queue="a"), application("b", task(5), queue="b"))
    running = uids(await_live(kubectl, "a", 5) + await_live(kubectl, "b", 5))

    kubectl.apply(queue("root.b", 50))
    condition = ready(kubectl, "queue", "root.b")
    assert condition["status"] == "False"
    assert "110%" in condition["message"]
    assert figure(kubectl, "root.b") == "40%"
    eventually(lambda: "110%" in events(kubectl.within("default"), "root.b")["Invalid"])

    declare(kubectl, queue("root.a", 50), queue("root.b", 50))
    eventually(lambda: [figure(kubectl, "root.a"), figure(kubectl, "root.b")] == ["50%", "50%"])
    assert uids(kubectl.items("pods")) == running


def test_a_bad_queue_hurts_only_itself(cluster, kubectl):
    cluster.add_nodes(nodes(1))
    bad = queue("root.bad", 50, accessibleNodeLabels=[], nodeLabelCapacities={"gpu": {"capacity": 100}})
    kubectl.apply(bad, queue("root.good", 50), queue("root.lost.child", 10), queue("root.odd", userLimitFactor=0))

    message = ready(kubectl, "queue", "root.bad")["message"]
    assert "root.bad" in message
    assert '"gpu"' in message
    assert "root.lost" in ready(kubectl, "queue", "root.lost.child")["message"]
    assert "spec.userLimitFactor" in ready(kubectl, "queue", "root.odd")["message"]
    assert "InvalidQueue" in refusal(kubectl.apply, application("refused", task(), queue="root.bad"))
    kubectl.apply(application("fine", task(seconds=0), queue="root.good"))
    await_state(kubectl, "fine", "FINISHED")


def test_the_older_of_two_queues_with_one_path_wins(kubectl):
    declare(kubectl, queue("zeta", 12.5, path="root.Eng_Team"))
    kubectl.apply(queue("alpha", 30, path="root.Eng_Team"))
    assert '"zeta"' in ready(kubectl, "queue", "alpha")["message"]
    kubectl("delete", "queue", "zeta")
    eventually(lambda: ready(kubectl, "queue", "alpha")["status"] == "True")


def test_the_schema_refuses_what_it_can(kubectl):
    assert "spec.capacity" in refusal(kubectl.apply, queue("root.a", "160%"))
    assert "spec.capacity" in refusal(kubectl.apply, queue("root.a", -5))
    assert "maxCapacity" in refusal(kubectl.apply, queue("root.a", maxCapacity=5))
    assert "such as root.eng" in refusal(kubectl.apply, queue("eng"))
    kubectl.apply(queue("root.a"))
    assert "cannot be edited" in refusal(kubectl.apply, queue("root.a", path="root.b"))
    assert "Its guarantee" in kubectl("explain", "queue.spec.capacity")


def test_a_deleted_queue_drains(cluster, kubectl):
    cluster.add_nodes(nodes(1))
    declare(kubectl, queue("root.a", 50), queue("root.b", 50))
    kubectl.apply(application("busy", task(2, gb=16), queue="a"))
    first = await_live(kubectl, "busy", 1)

    kubectl("delete", "queue", "root.a")
    cluster.kill_operator()
    cluster.start_operator()

    assert "InvalidQueue" in eventually(lambda: refusal(kubectl.apply, application("more", task(), queue="root.a")))
    consistently(lambda: uids(live(kubectl, "busy")) == uids(first), 1)
    end(kubectl, *first)
    eventually(lambda: status(kubectl, "busy")["progress"] == "1/2")
    end(kubectl, *await_live(kubectl, "busy", 1))
    await_state(kubectl, "busy", "FINISHED")


def test_a_move_takes_usage_along_and_restarts_nothing(cluster, kubectl):
    cluster.add_nodes(nodes(1))
    tree = [queue("root.a", 50), queue("root.b", 50), queue("root.a.etl", 100), queue("root.b.etl", 100)]
    declare(kubectl, *tree)
    kubectl.apply(application("job", task(4), queue="root.a.etl"))
    running = uids(await_live(kubectl, "job", 4))

    refused = refusal(kubectl.patch, "yapp", "job", {"spec": {"queue": "etl"}})
    assert "root.a.etl and root.b.etl" in refused
    kubectl.patch("yapp", "job", {"spec": {"queue": "root.b.etl"}})

    eventually(lambda: status(kubectl, "job")["queue"] == "root.b.etl")
    eventually(
        lambda: [figure(kubectl, path, "absoluteUsedCapacity") for path in ("root.a", "root.b")] == ["0%", "25%"]
    )
    assert uids(live(kubectl, "job")) == running


def test_a_placement_rule_makes_a_queue_for_each_user(cluster, kubectl, configure):
    configure(placementRules=[{"policy": "user", "parentQueue": "root.users"}])
    cluster.add_nodes(nodes(1))
    declare(kubectl, queue("root.users", 100, autoQueueCreation={"template": {"maximumCapacity": "25%"}}))
    kubectl.as_user("first.last").apply(application("mine", task(9)))

    await_diagnostics(kubectl, "mine", "5 waiting", "maximumCapacity")
    assert status(kubectl, "mine")["queue"] == "root.users.first_dot_last"


def test_limits_on_size_and_number_refuse_the_submission(kubectl):
    declare(kubectl, queue("root.a", 100, maximumApplications=1, maximumAllocation={"memory": "2Gi"}))
    assert "maximumAllocation" in refusal(kubectl.apply, application("large", task(gb=3), queue="a"))
    kubectl.apply(application("first", task(), queue="a"))
    await_state(kubectl, "first", "ACCEPTED")
    assert "maximumApplications" in refusal(kubectl.apply, application("second", task(), queue="a"))
