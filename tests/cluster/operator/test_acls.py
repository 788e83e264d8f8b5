"""ACLs, on the identity that the API server authenticated."""

from dataclasses import replace
from functools import partial

import pytest

from tests.cluster.manifests import application, nodes, queue, task
from tests.cluster.observing import await_live, await_state, declare, refusal, status
from tests.waiting import eventually
from yarnkube.api import names

KILL = {"spec": {"kill": True}}


@pytest.fixture(autouse=True)
def tree(kubectl):
    declare(
        kubectl,
        queue("root.eng", 50, {"submit": {"groups": ["eng"]}, "administer": {"users": ["lead"]}}),
        queue("root.eng.etl", 100, {}),
        queue("root.ops", 50, {"administer": {"users": ["olga"]}}),
    )


@pytest.fixture
def alice(kubectl):
    return kubectl.as_user("alice", "eng")


def job(name="job", **spec):
    return application(name, task(), **{"queue": "etl", **spec})


def test_rights_are_inherited_and_a_refusal_says_who_where_and_which_acl(kubectl, alice):
    alice.apply(job())
    kubectl.as_user("lead").apply(job("leads"))
    assert await_state(kubectl, "job", "ACCEPTED")["user"] == "alice"

    refused = refusal(kubectl.as_user("mallory", "sales").apply, job("theirs"))
    assert all(part in refused for part in ("mallory", "sales", "root.eng.etl", "acl.submit"))


def test_root_admits_nobody_not_even_the_clusters_administrator(kubectl):
    assert "AccessDenied" in refusal(kubectl.apply, job())


def test_a_typed_stamp_is_overwritten_and_a_replace_keeps_the_real_one(kubectl, alice):
    forged = job()
    forged["metadata"]["annotations"] = {names.USER: "lead", names.GROUPS: '["eng"]'}
    assert "mallory" in refusal(kubectl.as_user("mallory").apply, forged)

    alice.create(forged)
    assert await_state(kubectl, "job", "ACCEPTED")["user"] == "alice"
    kubectl.as_user("lead").patch("yapp", "job", {"metadata": {"annotations": None}})
    assert kubectl.get("yapp", "job")["metadata"]["annotations"][names.USER] == "alice"


def test_kill_edit_and_delete_are_for_the_owner_and_the_administrators(kubectl, alice, configure):
    configure(acl={"admins": {"users": ["root-of-all"]}})
    alice.apply(*(job(name) for name in ("a", "b", "c", "d")))

    for outsider in (kubectl.as_user("colleague", "eng"), kubectl.as_user("olga")):
        assert "may not kill" in refusal(outsider.patch, "yapp", "a", KILL)
    assert "may not edit" in refusal(outsider.patch, "yapp", "a", {"spec": {"priority": 1}})
    assert "acl.administer" in refusal(outsider, "delete", "yapp", "a")

    for name, allowed in zip(
        "abcd", (alice, kubectl.as_user("lead"), kubectl.as_user("root-of-all"), kubectl), strict=True
    ):
        allowed.patch("yapp", name, KILL)
        assert await_state(kubectl, name, "KILLED")["finalStatus"] == "KILLED"
        allowed("delete", "yapp", name)


def test_a_gateway_needs_a_grant_to_submit_for_a_user_and_gains_no_right_to_kill(kubectl):
    """Acting for somebody is Kubernetes' impersonation."""
    kubectl("create", "serviceaccount", "gateway")
    gateway = f"system:serviceaccount:{kubectl.namespace}:gateway"
    kubeconfig = kubectl.cluster.directory / "gateway.kubeconfig"
    kubectl.cluster.control_plane.write_kubeconfig(kubeconfig, kubectl("create", "token", "gateway").strip())
    as_itself = replace(kubectl, identity=[f"--kubeconfig={kubeconfig}"])
    for_lead = replace(kubectl, identity=[*as_itself.identity, "--as=lead"])
    assert "cannot impersonate" in refusal(partial(for_lead.create, flags=["--validate=false"]), job())

    kubectl("create", "clusterrole", "act-for-lead", "--verb=impersonate", "--resource=users", "--resource-name=lead")
    kubectl("create", "clusterrolebinding", "act-for-lead", "--clusterrole=act-for-lead", f"--user={gateway}")
    eventually(lambda: for_lead.apply(job()))

    assert await_state(kubectl, "job", "ACCEPTED")["user"] == "lead"
    assert gateway in refusal(as_itself, "delete", "yapp", "job")
    for_lead("delete", "yapp", "job")


def test_one_switch_turns_every_check_off(kubectl, alice, configure):
    alice.apply(job())
    configure(acl={"enable": False})
    mallory = kubectl.as_user("mallory")

    eventually(lambda: mallory.apply(job("theirs")))
    mallory.patch("yapp", "job", KILL)
    mallory("delete", "yapp", "job")


def test_a_move_needs_the_right_to_submit_to_the_target(kubectl, alice):
    alice.apply(job())
    assert "root.ops" in refusal(alice.patch, "yapp", "job", {"spec": {"queue": "ops"}})

    declare(kubectl, queue("root.ops", 50, {"submit": {"users": ["lead"]}}))
    kubectl.as_user("lead").patch("yapp", "job", {"spec": {"queue": "ops"}})
    eventually(lambda: status(kubectl, "job")["queue"] == "root.ops")


def test_a_priority_acl_holds_for_a_submission_and_for_an_edit(kubectl, alice):
    rule = {"groups": ["eng"], "maxPriority": 5, "defaultPriority": 3}
    declare(kubectl, queue("root.eng.etl", 100, {"applicationMaxPriority": [rule]}))
    assert "at most 5" in refusal(alice.apply, job(priority=6))
    alice.apply(job())
    assert await_state(kubectl, "job", "ACCEPTED")["priority"] == 3
    assert "at most 5" in refusal(alice.patch, "yapp", "job", {"spec": {"priority": 6}})


def test_kubernetes_own_clean_up_is_never_blocked(cluster, kubectl, alice):
    cluster.add_nodes(nodes(1))
    kubectl("create", "configmap", "parent")
    parent = {"apiVersion": "v1", "kind": "ConfigMap", "name": "parent"}
    owned = job("owned")
    owned["metadata"]["ownerReferences"] = [parent | {"uid": kubectl.get("configmap", "parent")["metadata"]["uid"]}]
    alice.apply(owned, job())
    await_live(kubectl, "owned", 1)
    cluster.operator.stop()

    kubectl("delete", "configmap", "parent")
    eventually(lambda: not kubectl.exists("yapp", "owned"), seconds=90)
    kubectl("delete", "namespace", kubectl.namespace, "--timeout=90s")
