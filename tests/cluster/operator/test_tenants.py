"""One tenant can neither borrow the operator's rights nor, with something enormous or malformed, stall another."""

import json

import pytest

from lab.provider import NAMESPACE, RELEASE
from tests.cluster import plain
from tests.cluster.manifests import application, nodes, queue, task
from tests.cluster.observing import await_diagnostics, await_live, await_state, declare, pods, refusal
from yarnkube.api import names
from yarnkube.api.applications import MOST_CONTAINERS, MOST_INLINE_SPLITS, MOST_TASKS
from yarnkube.api.queues import DEEPEST


@pytest.fixture
def mallory(cluster, kubectl):
    cluster.add_nodes(nodes(1))
    return kubectl.as_user("mallory")


def test_a_template_reaches_no_further_than_a_pod_of_the_tenants_own(kubectl, mallory):
    kubectl("label", "namespace", kubectl.namespace, "pod-security.kubernetes.io/enforce=baseline")
    elsewhere = task()
    elsewhere["template"]["metadata"]["namespace"] = NAMESPACE
    assert "namespace" in refusal(mallory.apply, application("elsewhere", elsewhere))
    assert "splitsFrom" in refusal(mallory.apply, application("path", task(splitsFrom=[f"../../{NAMESPACE}"])))

    mallory.apply(
        application("account", task(pod={"serviceAccountName": RELEASE})),
        application("settings", task(splitsFrom=[f"{RELEASE}-settings"])),
        application("host", task(pod={"volumes": [{"name": "root", "hostPath": {"path": "/"}}]})),
    )

    await_diagnostics(kubectl, "account", f"{kubectl.namespace}/{RELEASE}", "not found")
    await_diagnostics(kubectl, "settings", "not found")
    await_diagnostics(kubectl, "host", "PodSecurity")
    assert kubectl.items("pods") == []


def test_a_tenant_cannot_write_a_status_or_relabel_pods_into_another_application(kubectl, mallory):
    mallory.apply(application("first", task()), application("second", task()))
    (pod,) = await_live(kubectl, "first", 1)
    assert "forbidden" in refusal(mallory.patch, "yapp", "first", {"status": {"queue": "root"}}, "--subresource=status")

    mallory("label", "pod", pod["metadata"]["name"], "--overwrite", f"{names.APPLICATION}=second", f"{names.INDEX}=7")
    mallory("delete", "yapp", "first")

    await_live(kubectl, "second", 1)


def test_past_each_limit_the_refusal_names_it(kubectl, mallory):
    for spec, named in (
        ([task(MOST_CONTAINERS + 1)], f"less than or equal to {MOST_CONTAINERS}"),
        ([task(splits=[{}] * (MOST_INLINE_SPLITS + 1))], f"at most {MOST_INLINE_SPLITS} items"),
        ([task(name=f"task-{number}") for number in range(MOST_TASKS + 1)], f"at most {MOST_TASKS} items"),
    ):
        assert named in refusal(mallory.create, application("large", *spec))
    assert "63 characters" in refusal(mallory.create, application("n" * 64, task()))
    assert f"{DEEPEST} deep" in refusal(kubectl.create, queue("root" + ".q" * (DEEPEST + 1)))


def test_the_enormous_and_the_malformed_stall_nobody_else(kubectl, mallory):
    declare(kubectl, queue("root.wild", 50, maximumCapacity=50), queue("root.default", 50))
    data = {"deep": "[" * 100_000, "wrong": json.dumps({"hosts": 7})}
    mallory.create(
        *(
            {
                "apiVersion": "v1",
                "kind": "ConfigMap",
                "metadata": {"name": name},
                "immutable": True,
                "data": {"splits": text},
            }
            for name, text in data.items()
        ),
        application("huge", *(task(MOST_CONTAINERS, f"task-{number}") for number in range(MOST_TASKS)), queue="wild"),
        application(
            "wide", task(splits=[{"hosts": [f"h{n}-{m}" for m in range(50)]} for n in range(1000)]), queue="wild"
        ),
        application(
            "odd", task(pod={"tolerations": 7, "nodeSelector": [], "affinity": {"nodeAffinity": "x"}}), queue="wild"
        ),
        *(application(name, task(splitsFrom=[name]), queue="wild") for name in data),
    )

    kubectl.as_user("alice").apply(application("modest", task(2, seconds=0)))

    await_state(kubectl, "modest", "FINISHED")
    await_diagnostics(kubectl, "odd", "cannot unmarshal")
    for name in data:
        await_diagnostics(kubectl, name, "JSON lists of splits")
    assert len(pods(kubectl, "huge")) == 8


def test_what_kubernetes_stores_but_few_would_write_stops_nobody(kubectl, mallory):
    vast = plain.CONTAINER | {"resources": {"requests": {"memory": "1e102"}}}
    claim = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1e102"}}}
    wordy = plain.CONTAINER | {"env": [{"name": "TEXT", "value": "<" * 1_450_000}]}
    nested = {}
    for _ in range(255):
        nested = {"in": nested}
    mallory.create(
        {"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": {"name": "vast"}, "spec": claim},
        plain.pod("vast", schedulerName=names.SCHEDULER, containers=[vast]),
        application("nested", task(pod={"unknown": nested})),
        application("gated", task(MOST_CONTAINERS, pod={"schedulingGates": [{"name": "example.com/never"}]})),
    )
    # kubectl would spell each character in six bytes too, and so pass the limit on a request.
    body = json.dumps(plain.pod("wordy", nodeName="node-1", containers=[wordy]))
    mallory("create", "--raw", f"/api/v1/namespaces/{kubectl.namespace}/pods", "--filename=-", stdin=body)

    kubectl.as_user("alice").apply(application("modest", task(2, seconds=0)))

    await_state(kubectl, "modest", "FINISHED")
    kubectl("delete", "yapp", "gated")
    await_diagnostics(kubectl, "nested", "cannot be sent as JSON")


def test_stored_splits_have_one_limit_for_the_whole_application(kubectl, mallory):
    data = {"splits": json.dumps([{"input": "x" * 32_000}] * 32)}
    mallory.create(
        {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "long"}, "immutable": True, "data": data},
        application("long", *(task(name=f"task-{number}", splitsFrom=["long"] * 100) for number in range(3))),
    )

    assert "256 MiB" in await_state(kubectl, "long", "FAILED")["diagnostics"]
