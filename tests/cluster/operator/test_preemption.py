"""Preemption and gangs, as the pods see them."""

from lab.simulated import pods as played
from tests.cluster.manifests import application, nodes, queue, task
from tests.cluster.observing import await_diagnostics, await_live, declare, end, events, live, name, pods, status, uids
from tests.waiting import consistently, eventually
from yarnkube.api import names


def preemption(notice):
    return {"enable": True, "monitoringInterval": "200ms", "maxWaitBeforeKill": notice, "totalPreemptionPerRound": 1}


def warned(kubectl, application_name):
    return [pod for pod in live(kubectl, application_name) if names.PREEMPT_AT in pod["metadata"]["annotations"]]


def test_a_victim_gets_notice_then_the_condition_and_loses_no_attempt(cluster, kubectl, configure):
    configure(preemption=preemption("1s"))
    cluster.add_nodes(nodes(1))
    declare(kubectl, queue("root.a", 50), queue("root.b", 50))
    slow = {"annotations": {played.STOP_SECONDS: "600"}, "terminationGracePeriodSeconds": 600}
    kubectl.apply(application("borrower", task(4, gb=4, maxAttempts=1, pod=slow), queue="a"))
    await_live(kubectl, "borrower", 4)

    kubectl.apply(application("owner", task(gb=4), queue="b"))

    (victim,) = eventually(
        lambda: [pod for pod in warned(kubectl, "borrower") if "deletionTimestamp" in pod["metadata"]]
    )
    conditions = {each["type"]: each.get("reason") for each in victim["status"]["conditions"]}
    assert conditions["DisruptionTarget"] == "PreemptionByScheduler"
    assert "root.b" in events(kubectl, name(victim))["Preempting"]
    assert pods(kubectl, "owner") == []
    kubectl("delete", "pod", name(victim), "--force")
    end(kubectl, *await_live(kubectl, "owner", 1))
    await_live(kubectl, "borrower", 4)
    assert status(kubectl, "borrower")["state"] == "RUNNING"


def test_the_notice_is_withdrawn_when_room_comes_free(cluster, kubectl, configure):
    configure(preemption=preemption("10m"))
    cluster.add_nodes(nodes(1))
    declare(kubectl, queue("root.a", 50), queue("root.b", 50))
    kubectl.apply(application("borrower", task(4, gb=4), queue="a"))
    running = await_live(kubectl, "borrower", 4)
    kubectl.apply(application("owner", task(gb=4), queue="b"))
    victims = uids(eventually(lambda: warned(kubectl, "borrower")))

    end(kubectl, next(pod for pod in running if not uids([pod]) & victims))

    await_live(kubectl, "owner", 1)
    eventually(lambda: warned(kubectl, "borrower") == [])
    assert victims < uids(live(kubectl, "borrower"))


def test_a_disruption_budget_is_honoured_where_other_victims_will_do(cluster, kubectl, configure):
    configure(preemption=preemption(0))
    cluster.add_nodes(nodes(1))
    declare(kubectl, queue("root.a", 50), queue("root.b", 50))
    kubectl("create", "pdb", "all", f"--selector={names.APPLICATION}=protected", "--min-available=2")
    for application_name in ("older", "protected"):
        kubectl.apply(application(application_name, task(2, gb=4), queue="a"))
        newest = await_live(kubectl, application_name, 2)

    kubectl.apply(application("owner", task(gb=4), queue="b"))

    await_live(kubectl, "owner", 1)
    assert uids(live(kubectl, "protected")) == uids(newest)


def test_a_gang_starts_together_or_not_at_all(cluster, kubectl):
    cluster.add_nodes(nodes(1))
    kubectl.apply(application("gang", task(3, gb=8), gangSize=3))
    await_diagnostics(kubectl, "gang", "start together")
    consistently(lambda: pods(kubectl, "gang") == [], 1)

    cluster.add_nodes(nodes(1, "more"))

    await_live(kubectl, "gang", 3)
