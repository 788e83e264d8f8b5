"""Which requests reach a webhook. With the operator stopped, one that does is refused, and one that does not passes."""

import sys

import pytest

from lab.paths import CHART
from lab.provider import NAMESPACE, RELEASE, CommandError
from tests.cluster.plain import application
from tests.waiting import eventually
from yarnkube.api.names import GROUPS, USER

UNANSWERED = "failed calling webhook"


def test_with_the_operator_down_only_an_administrators_delete_passes(cluster, kubectl):
    alice = kubectl.as_user("alice")
    alice.create(application("mine"))
    cluster.operator.stop()
    for refused in (
        lambda: kubectl.create(application("another")),
        lambda: kubectl("label", "yarnapplication", "mine", "edited=yes"),
        lambda: alice("delete", "yarnapplication", "mine"),
    ):
        with pytest.raises(CommandError, match=UNANSWERED):
            refused()
    kubectl("delete", "yarnapplication", "mine")


def test_with_the_operator_down_kubernetes_still_cleans_up(cluster, kubectl):
    kubectl("create", "configmap", "owner")
    owner = {"apiVersion": "v1", "kind": "ConfigMap", "name": "owner"}
    owned = application("owned")
    owned["metadata"]["ownerReferences"] = [owner | {"uid": kubectl.get("configmap", "owner")["metadata"]["uid"]}]
    kubectl.as_user("alice").create(owned, application("foreground"), application("left"))
    cluster.operator.stop()

    kubectl("delete", "configmap", "owner")
    kubectl("delete", "yarnapplication", "foreground", "--cascade=foreground", "--wait=false")
    eventually(lambda: kubectl("get", "yarnapplications", "--output=jsonpath={.items[*].metadata.name}") == "left")
    kubectl("delete", "namespace", kubectl.namespace, "--timeout=60s")


@pytest.mark.parametrize("key", [USER, GROUPS])
def test_not_even_an_administrator_edits_who_submitted(kubectl, key):
    kubectl.as_user("alice").create(application("mine"))
    with pytest.raises(CommandError, match=f"{key} records who submitted"):
        kubectl("annotate", "--overwrite", "yarnapplication", "mine", f'{key}=["bob"]')


def test_the_script_of_helm_test_passes_only_with_the_operator_up(cluster):
    script = [sys.executable, str(CHART / "selftest.py"), NAMESPACE, RELEASE]
    assert "The leader is" in cluster.run(*script)
    cluster.operator.stop()
    with pytest.raises(CommandError, match=UNANSWERED):
        cluster.run(*script)
