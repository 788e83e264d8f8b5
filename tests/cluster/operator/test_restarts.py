"""The cluster is the only store, so an operator may die, stall or start at any moment."""

import signal
from collections import Counter
from functools import partial

import pytest

from lab.provider import NAMESPACE, RELEASE
from tests.cluster.manifests import application, nodes, queue, task, template
from tests.cluster.observing import (
    await_diagnostics,
    await_live,
    await_state,
    declare,
    end,
    live,
    pods,
    ready,
    refusal,
    status,
    uids,
)
from tests.cluster.witness import every_pod
from tests.waiting import consistently, eventually
from yarnkube.api import names


@pytest.mark.crowded
def test_killed_amid_5000_containers_it_loses_none_and_starts_none_twice(cluster, kubectl):
    """They fill the nodes exactly, so a pod that is not counted after a restart would overfill one."""
    cluster.add_nodes(nodes(50, idle=True, resources={"memory": "100Gi", "cpu": "10"}))
    with every_pod(cluster, kubectl.namespace) as seen:
        kubectl.apply(*(application(f"job-{number}", task(500)) for number in range(10)))
        for reached in (500, 2500):
            eventually(lambda reached=reached: len(seen) >= reached, seconds=180)
            cluster.kill_operator()
            assert len(seen) < 5000
        eventually(lambda: len(seen) >= 5000, seconds=180)
        eventually(lambda: [each["status"]["tasks"][0]["running"] for each in kubectl.items("yapp")] == [500] * 10)

    containers, hosts = zip(*seen.values(), strict=True)
    assert sorted(containers) == sorted((f"job-{number}", str(index)) for number in range(10) for index in range(500))
    assert set(Counter(hosts).values()) == {100}


def test_over_a_lowered_maximum_all_are_counted_and_none_is_killed_or_doubled(cluster, kubectl):
    cluster.add_nodes(nodes(1, resources={"memory": "20Gi"}))
    declare(kubectl, queue("root.a", 30, maximumCapacity=50))
    kubectl.apply(application("job", task(12), queue="a"))
    running = await_live(kubectl, "job", 10)
    declare(kubectl, queue("root.a", 30, maximumCapacity=30))

    cluster.operator.stop()
    cluster.start_operator()

    await_diagnostics(kubectl, "job", "uses 10Gi of its maximum of 6Gi")
    consistently(lambda: uids(pods(kubectl, "job")) == uids(running), 1)
    end(kubectl, *running[:5])
    eventually(lambda: status(kubectl, "job")["progress"] == "5/12")
    await_live(kubectl, "job", 6)


def test_what_ended_while_it_was_down_is_counted_once_and_a_recorded_success_never_runs_again(cluster, kubectl):
    cluster.add_nodes(nodes(1))
    kubectl.apply(application("job", task(3, maxAttempts=3), master={"template": template()}))
    recorded, unrecorded, failing = await_live(kubectl, "job", 3, "work")
    end(kubectl, recorded)
    before = eventually(lambda: (seen := status(kubectl, "job"))["progress"] == "1/4" and seen)
    cluster.operator.stop()
    kubectl("delete", "pod", recorded["metadata"]["name"])
    end(kubectl, unrecorded)
    end(kubectl, failing, exit_code=1)
    await_live(kubectl, "job", 0, "work")

    for _ in range(2):
        cluster.operator.stop()
        cluster.start_operator()
        eventually(
            lambda: status(kubectl, "job")["tasks"][1]["retries"] == [{"indexes": "2", "attempt": 1, "failures": 1}]
        )

    assert len(await_live(kubectl, "job", 2)) == len(pods(kubectl, "job")) - 2
    after = status(kubectl, "job")
    assert (after["applicationId"], after["state"], after["progress"]) == (before["applicationId"], "RUNNING", "2/4")


def test_a_restart_keeps_the_order_of_applications_and_which_edits_were_applied(cluster, kubectl):
    declare(kubectl, queue("root.a", 40), queue("root.b", 60))
    kubectl.apply(queue("root.a", 70))
    assert ready(kubectl, "queue", "root.a")["status"] == "False"
    for name in ("zulu", "mike", "alpha"):
        kubectl.apply(application(name, task(gb=16), queue="a"))
        await_diagnostics(kubectl, name, "no usable node")

    cluster.kill_operator()
    kubectl.apply(queue("root.b", 60, priority=1))
    assert ready(kubectl, "queue", "root.b")["status"] == "True"
    cluster.add_nodes(nodes(1))

    for name in ("zulu", "mike", "alpha"):
        end(kubectl, *await_live(kubectl, name, 1))
    eventually(lambda: kubectl.get("queue", "root.a")["status"]["absoluteCapacity"] == "40%")


def test_what_is_deleted_while_the_watches_are_down_is_noticed(cluster, kubectl):
    cluster.add_nodes(nodes(1))
    declare(kubectl, queue("root.a", 50), queue("root.b", 50))
    kubectl.apply(application("job", task(), queue="b"))
    await_state(kubectl, "job", "RUNNING")
    (pod,) = live(kubectl, "job")
    cluster.operator.send(signal.SIGSTOP)
    cluster.forget_history()  # Ends its watches, before there is anything to tell them.
    kubectl("delete", "queue", "root.a")
    kubectl("delete", "pod", pod["metadata"]["name"], "--force")
    cluster.forget_history()
    exits = len(cluster.operator.exits)

    cluster.operator.send(signal.SIGCONT)

    trial = partial(kubectl.create, application("late", task(), queue="root.a"), flags=["--dry-run=server"])
    eventually(lambda: "InvalidQueue" in refusal(trial))
    eventually(lambda: uids(live(kubectl, "job")) - uids([pod]))
    assert len(cluster.operator.exits) == exits


@pytest.mark.without_operator
def test_an_operator_that_is_starting_admits_no_outsider(cluster, kubectl):
    """With no Queue known to it, root.default would be open."""
    kubectl.apply(queue("root.default", 100, {"submit": {"users": ["alice"]}}))
    mallory = kubectl.as_user("mallory")
    answers = [refusal(mallory.create, application("job", task()))]

    cluster.operator.start()
    while "AccessDenied" not in answers[-1] and len(answers) < 1000:
        answers.append(refusal(mallory.create, application("job", task())))

    assert "failed calling webhook" in answers[0]
    assert "AccessDenied" in answers[-1]


def test_what_was_admitted_without_the_webhooks_does_not_run(cluster, kubectl):
    cluster.add_nodes(nodes(1))
    declare(kubectl, queue("root.default", 100, {}))
    operator = kubectl.as_user(f"system:serviceaccount:{NAMESPACE}:{RELEASE}")  # Whom the webhooks skip.
    stamped = application("stamped", task())
    stamped["metadata"]["annotations"] = {names.USER: "mallory", names.GROUPS: "[]"}

    operator.create(application("unstamped", task()), stamped)

    assert "who submitted" in await_state(kubectl, "unstamped", "FAILED")["diagnostics"]
    assert "may not submit" in await_state(kubectl, "stamped", "FAILED")["diagnostics"]
    assert kubectl.items("pods") == []
