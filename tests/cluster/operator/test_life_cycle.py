"""From submission to the end: masters, retries, order, edits, kills and expiry."""

import pytest

from lab.simulated import pods as played
from tests.cluster.manifests import application, nodes, task, template
from tests.cluster.observing import (
    await_diagnostics,
    await_live,
    await_state,
    end,
    events,
    index,
    live,
    name,
    pods,
    refusal,
    status,
    uids,
)
from tests.waiting import consistently, eventually


@pytest.fixture(autouse=True)
def two_nodes(cluster):
    cluster.add_nodes(nodes(2))


def replaced(kubectl, pod):
    """The next attempt of the one container of `job`."""
    return eventually(lambda: [each for each in live(kubectl, "job") if name(each) != name(pod)])[0]


def test_tasks_run_in_order_and_their_pods_stay(kubectl):
    kubectl.apply(application("job", task(2, "map"), task(1, "reduce", seconds=0, after=["map"])))
    first, second = await_live(kubectl, "job", 2)
    end(kubectl, first)
    eventually(lambda: status(kubectl, "job")["progress"] == "1/3")
    assert pods(kubectl, "job", "reduce") == []

    end(kubectl, second)

    kubectl("wait", "--for=condition=Complete", "yapp/job", "--timeout=60s")
    assert status(kubectl, "job")["finalStatus"] == "SUCCEEDED"
    assert [pod["status"]["phase"] for pod in pods(kubectl, "job")] == ["Succeeded"] * 3
    eventually(lambda: {"Accepted", "Completed"} <= events(kubectl, "job").keys())
    assert kubectl("get", "yapp", "--no-headers").split()[2:5] == ["root.default", "FINISHED", "3/3"]


def test_a_container_that_keeps_failing_fails_the_application(kubectl):
    kubectl.apply(application("job", task(seconds=0, exit_code=7, maxAttempts=3), task(name="bystander")))

    kubectl("wait", "--for=condition=Failed", "yapp/job", "--timeout=60s")
    assert "code 7" in status(kubectl, "job")["diagnostics"]
    assert len(pods(kubectl, "job", "work")) == 3
    await_live(kubectl, "job", 0)


def test_evictions_and_lost_nodes_use_up_no_attempt(kubectl):
    kubectl.apply(application("job", task(maxAttempts=1)))
    (pod,) = await_live(kubectl, "job", 1)
    kubectl("drain", pod["spec"]["nodeName"])
    kubectl("uncordon", pod["spec"]["nodeName"])
    pod = replaced(kubectl, pod)
    kubectl("delete", "node", pod["spec"]["nodeName"])

    end(kubectl, replaced(kubectl, pod))

    await_state(kubectl, "job", "FINISHED")


def test_a_container_is_not_replaced_until_its_pod_has_really_ended(kubectl):
    slow = {"annotations": {played.STOP_SECONDS: "600"}, "terminationGracePeriodSeconds": 600}
    kubectl.apply(application("job", task(pod=slow)))
    await_state(kubectl, "job", "RUNNING")
    (pod,) = live(kubectl, "job")

    kubectl("delete", "pod", name(pod), "--wait=false")

    consistently(lambda: uids(pods(kubectl, "job")) == uids([pod]), 1)
    kubectl("delete", "pod", name(pod), "--force")
    assert index(replaced(kubectl, pod)) == 0


def test_a_master_starts_first_takes_its_tasks_down_with_it_and_ends_the_application(kubectl):
    kubectl.apply(application("job", task(2), master={"template": template()}))
    first_tasks = await_live(kubectl, "job", 2, "work")
    end(kubectl, *live(kubectl, "job", "master"), exit_code=1)

    eventually(lambda: len(uids(live(kubectl, "job", "work")) - uids(first_tasks)) == 2)
    end(kubectl, *live(kubectl, "job", "master"))

    await_state(kubectl, "job", "FINISHED")
    await_live(kubectl, "job", 0)


def test_count_can_be_edited_and_little_else(kubectl):
    kubectl.apply(application("job", task(2)))
    await_live(kubectl, "job", 2)
    kubectl.apply(application("job", task(5)))
    grown = await_live(kubectl, "job", 5)
    kubectl.apply(application("job", task(1)))
    assert uids(await_live(kubectl, "job", 1)) == uids(grown[:1])

    assert "spec.tasks[work].template" in refusal(kubectl.apply, application("job", task(1, gb=2)))
    assert "cannot be added" in refusal(kubectl.apply, application("job", task(1), task(1, "more")))


def test_a_kill_is_for_good_and_keeps_the_record(kubectl):
    kubectl.apply(application("job", task(3)))
    await_live(kubectl, "job", 3)

    kubectl.patch("yapp", "job", {"spec": {"kill": True}})

    assert await_state(kubectl, "job", "KILLED")["finalStatus"] == "KILLED"
    await_live(kubectl, "job", 0)
    assert "cannot be undone" in refusal(kubectl.patch, "yapp", "job", {"spec": {"kill": False}})


def test_a_lifetime_runs_from_submission_even_with_no_pod(kubectl):
    kubectl.apply(application("job", task(gb=64), lifetime="1s"))
    assert "lifetime" in await_state(kubectl, "job", "KILLED")["diagnostics"]
    assert pods(kubectl, "job") == []


def test_an_application_expires_after_its_end(kubectl):
    kubectl.apply(application("job", task(), ttlSecondsAfterFinished=0), application("kept", task(seconds=0)))
    await_state(kubectl, "kept", "FINISHED")
    end(kubectl, *await_live(kubectl, "job", 1))

    eventually(lambda: not kubectl.exists("yapp", "job"))
    assert kubectl.exists("yapp", "kept")


def test_beyond_the_most_that_are_kept_the_first_to_end_expire(kubectl, configure):
    configure(maxCompletedApplications=1)
    kubectl.apply(application("own", task(seconds=0), ttlSecondsAfterFinished=600), application("old", task(seconds=0)))
    await_state(kubectl, "old", "FINISHED")
    kubectl.apply(application("new", task(seconds=1.5)), application("running", task()))

    eventually(lambda: not kubectl.exists("yapp", "old"))
    assert {each["metadata"]["name"] for each in kubectl.items("yapp")} == {"own", "new", "running"}


def test_orphaned_pods_do_not_run_on_outside_their_queue(kubectl):
    kubectl.apply(application("job", task(2)))
    await_live(kubectl, "job", 2)
    kubectl("delete", "yapp", "job", "--cascade=orphan", "--wait=false")
    await_live(kubectl, "job", 0)


def test_a_new_application_of_an_old_name_starts_afresh(kubectl):
    kubectl.apply(application("job", task(seconds=0)))
    first = await_state(kubectl, "job", "FINISHED")["applicationId"]
    kubectl("delete", "yapp", "job")
    kubectl.apply(application("job", task()))
    assert await_state(kubectl, "job", "RUNNING")["applicationId"] > first


def test_a_quota_shows_in_diagnostics_and_the_rest_start_when_it_allows(kubectl):
    kubectl("create", "quota", "few", "--hard=pods=2")
    kubectl.apply(application("job", task(4)))
    await_diagnostics(kubectl, "job", "exceeded quota: few")

    kubectl("delete", "quota", "few")

    await_live(kubectl, "job", 4)
    eventually(lambda: status(kubectl, "job")["diagnostics"] == "")


def test_pods_that_are_refused_or_cannot_start_show_in_diagnostics(kubectl):
    kubectl("label", "namespace", kubectl.namespace, "pod-security.kubernetes.io/enforce=baseline")
    kubectl.apply(
        application("privileged", task(pod={"hostPID": True})),
        application("misspelt", task(pod={"nodeSelecter": {}})),
        application("no-image", task(pod={"annotations": {played.WAITING: "ImagePullBackOff"}})),
    )
    await_diagnostics(kubectl, "privileged", "PodSecurity", "hostPID")
    await_diagnostics(kubectl, "misspelt", 'unknown field "spec.nodeSelecter"')
    await_diagnostics(kubectl, "no-image", "ImagePullBackOff")
    eventually(lambda: "PodSecurity" in events(kubectl, "privileged")["CannotStart"])


def test_a_pod_that_its_node_rejects_is_tried_again_after_a_pause(cluster, kubectl):
    cluster.add_nodes(nodes(1, "idle", idle=True))
    kubectl.apply(application("job", task(hosts=["idle-1"], relaxLocality=False, maxAttempts=1)))
    (pod,) = await_live(kubectl, "job", 1)

    rejection = {"phase": "Failed", "reason": "OutOfcpu", "message": "Pod was rejected: Node didn't have enough cpu"}
    kubectl.patch("pod", name(pod), {"status": rejection}, "--subresource=status")

    await_diagnostics(kubectl, "job", "would not run", "OutOfcpu")
    assert uids(pods(kubectl, "job")) <= uids([replaced(kubectl, pod)])
