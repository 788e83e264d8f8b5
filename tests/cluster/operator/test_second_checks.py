"""What was accepted once is judged again when it moves or grows, and ends when it is deleted."""

from tests.cluster.manifests import EVERYBODY, application, queue, task
from tests.cluster.observing import await_state, declare, name, refusal
from tests.cluster.plain import pod
from tests.waiting import eventually
from yarnkube.api import names


def test_a_move_cannot_carry_a_priority_past_the_targets_acl(kubectl):
    modest = EVERYBODY | {"applicationMaxPriority": [{"users": ["alice"], "maxPriority": 5}]}
    declare(kubectl, queue("root.free", 50), queue("root.modest", 50, modest))
    alice = kubectl.as_user("alice")
    alice.apply(application("job", task(), queue="free", priority=6))
    await_state(kubectl, "job", "ACCEPTED")

    assert "at most 5" in refusal(alice.patch, "yapp", "job", {"spec": {"queue": "modest"}})
    alice.patch("yapp", "job", {"spec": {"queue": "modest", "priority": 5}})


def test_a_user_who_has_lost_the_right_to_submit_adds_no_pod_to_their_earlier_ones(kubectl):
    declare(kubectl, queue("root.default", 100))
    alice = kubectl.as_user("alice")
    alice.create(pod("first", schedulerName=names.SCHEDULER))
    [record] = eventually(lambda: kubectl.items("yapp"))
    await_state(kubectl, name(record), "ACCEPTED")

    declare(kubectl, queue("root.default", 100, {"submit": {"users": ["bob"]}}))

    assert "acl.submit" in refusal(alice.create, pod("second", schedulerName=names.SCHEDULER))


def test_a_deleted_application_ends_even_while_a_finalizer_keeps_it(kubectl):
    kept = application("job", task())
    kept["metadata"]["finalizers"] = ["example.com/archive"]
    kubectl.apply(kept)
    await_state(kubectl, "job", "ACCEPTED")

    kubectl("delete", "yapp", "job", "--wait=false")

    try:
        assert "deleted" in await_state(kubectl, "job", "KILLED")["diagnostics"]
    finally:
        kubectl.patch("yapp", "job", {"metadata": {"finalizers": None}})
