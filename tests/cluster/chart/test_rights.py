import json

import pytest

from lab.provider import NAMESPACE, RELEASE
from tests.waiting import eventually

pytestmark = pytest.mark.without_operator

OPERATOR = f"system:serviceaccount:{NAMESPACE}:{RELEASE}"
ADMISSION = "admissionregistration.k8s.io"


def may(kubectl, user, verb, resource, group="", name="", namespace=""):
    attributes = {"verb": verb, "resource": resource, "group": group, "name": name, "namespace": namespace}
    review = {"spec": {"user": user, "resourceAttributes": attributes}}
    path = "/apis/authorization.k8s.io/v1/subjectaccessreviews"
    return json.loads(kubectl("create", f"--raw={path}", "--filename=-", stdin=json.dumps(review)))["status"]["allowed"]


def test_the_operator_reaches_only_its_own_secret_and_webhooks(kubectl):
    assert may(kubectl, OPERATOR, "get", "secrets", name=f"{RELEASE}-webhook", namespace=NAMESPACE)
    assert not may(kubectl, OPERATOR, "get", "secrets", name="other", namespace=NAMESPACE)
    assert not may(kubectl, OPERATOR, "list", "secrets", namespace=NAMESPACE)
    assert not may(kubectl, OPERATOR, "create", "secrets", namespace=NAMESPACE)
    assert may(kubectl, OPERATOR, "patch", "mutatingwebhookconfigurations", ADMISSION, RELEASE)
    assert not may(kubectl, OPERATOR, "patch", "mutatingwebhookconfigurations", ADMISSION, "other")
    assert not may(kubectl, OPERATOR, "update", "queues", "yarnkube.dev")


@pytest.mark.parametrize("resource", ["persistentvolumes", "persistentvolumeclaims"])
def test_the_operator_binds_volumes_but_neither_makes_nor_deletes_them(kubectl, resource):
    assert [may(kubectl, OPERATOR, verb, resource) for verb in ("patch", "create", "delete")] == [True, False, False]


@pytest.mark.parametrize(
    ("role", "submits", "edits_queues"),
    [("view", False, False), ("edit", True, False), ("admin", True, False), (f"{RELEASE}-admin", False, True)],
)
def test_what_a_role_grants_even_across_the_cluster(kubectl, request, role, submits, edits_queues):
    user = f"holder-of-{role}"
    kubectl("create", "clusterrolebinding", user, f"--clusterrole={role}", f"--user={user}")
    request.addfinalizer(lambda: kubectl("delete", "clusterrolebinding", user))
    eventually(lambda: may(kubectl, user, "list", "queues", "yarnkube.dev"))
    assert may(kubectl, user, "list", "yarnapplications", "yarnkube.dev")
    assert may(kubectl, user, "create", "yarnapplications", "yarnkube.dev") == submits
    assert may(kubectl, user, "update", "queues", "yarnkube.dev") == edits_queues
