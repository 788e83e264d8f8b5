"""A first user's mistakes are answered with the cause and the cure, or with words that troubleshooting.md explains."""

from unittest.mock import AsyncMock

import pytest
import yaml

from lab.paths import CHART
from lab.provider import NAMESPACE
from tests.api.manual import PAGES
from tests.cluster import plain
from tests.cluster.manifests import application, nodes, queue, task
from tests.cluster.observing import await_diagnostics, declare, ready, refusal
from tests.commands.running import Yarn
from tests.waiting import eventually
from yarnkube.api import names
from yarnkube.api.settings import Settings


def is_explained(symptom, message):
    return symptom in message and f"`{symptom}`" in PAGES["troubleshooting"].text


@pytest.fixture
def render(session_cluster):
    def render(settings):
        only = "--show-only=templates/settings.yaml"
        return session_cluster.run("helm", "template", str(CHART), only, f"--set={settings}")

    return render


@pytest.mark.parametrize(
    ("settings", "cure"),
    [
        ("image.repository=example.com:5000/yarnkube:1", "give that in image.tag"),
        ("scheduler.placementRules[0].policy=custom", "placementRules[0]: the policy custom needs customPlacement"),
        ("scheduler.placementRules[0].policy=setDefaultQueue", "the policy setDefaultQueue needs value"),
        ("scheduler.userLimitFactor=0", "or else -1 for no limit"),
        (
            ",".join(f"scheduler.locality{a}.{b}=1" for a in ("Delay", "Threshold") for b in ("node", "rack")),
            "not both",
        ),
    ],
)
def test_helm_refuses_values_with_which_the_operator_would_not_start(render, settings, cure):
    assert cure in refusal(render, settings)


def test_helm_takes_their_neighbours_and_a_time_to_live_of_null(render):
    settings = ("userLimitFactor=-1", "placementRules[0].policy=user", "ttlSecondsAfterFinished=null")
    rendered = render(
        ",".join(["image.repository=example.com:5000/yarnkube", *(f"scheduler.{each}" for each in settings)])
    )
    given = Settings.model_validate(yaml.safe_load(yaml.safe_load(rendered)["data"]["settings.yaml"]))
    assert given.ttl_seconds_after_finished is None


def test_the_manual_explains_helms_own_words(session_cluster, render):
    assert is_explained("at '': additional properties 'acl' not allowed", refusal(render, "acl.enable=false"))
    assert is_explained("got string, want number", refusal(render, "scheduler.cpu.percentageLimit=12.5"))
    trial = (str(CHART), "--dry-run=server")
    for symptom, words in {
        "has no deployed releases": ("upgrade", "yarnkube", *trial),
        "exists and cannot be imported into the current release": ("install", "second", *trial),
        'no matches for kind "ServiceMonitor"': (
            *(
                "upgrade",
                "yarnkube",
                *trial,
                f"--namespace={NAMESPACE}",
                "--set=monitoring.serviceMonitor.enabled=true",
            ),
        ),
    }.items():
        assert is_explained(symptom, refusal(session_cluster.run, "helm", *words))


def test_the_manual_explains_refusals(kubectl):
    declare(kubectl, queue("root.eng", 60), queue("root.closed", acl={}))
    kubectl.apply(queue("root.over", 60), application("taken", task(), queue="eng"))
    assert ready(kubectl, "queue", "root.over")["status"] == "False"
    for symptom, manifest in {
        "unknown field": queue("root.a", capacty=1),
        "should match": queue("root.a", "16Gi"),
        "a lowercase RFC 1123 subdomain": queue("root.Sales"),
        "may not submit to queue": application("a", task(), queue="closed"),
        'the queue "default" does not exist': application("a", task()),
        "does not exist, or is not Ready": application("a", task(), queue="over"),
        "cannot be edited": application("taken", task(gb=2), queue="eng"),
    }.items():
        assert is_explained(symptom, refusal(kubectl.apply, manifest))
    assert is_explained("is forbidden: User", refusal(kubectl.as_user("carol").apply, queue("root.a")))


def test_a_command_names_the_role_or_the_list_that_would_help(cluster, kubectl):
    yarn = Yarn(cluster.kubeconfig)
    carol = yarn.using("--as=carol")
    assert "the role yarnkube-view in that namespace" in carol.fails(1, "application", "-list")
    assert "the role yarnkube-edit in that namespace" in carol.fails(1, "submit", "--image=busybox")
    assert "the role yarnkube-view, in a ClusterRoleBinding" in carol.fails(1, "queue", "-list", "all")
    assert "the right to get pods" in carol.fails(1, "why", "pod/a")
    assert "yarnkube queue -list all" in yarn.run("queue", "-status", "egn").stderr
    assert "yarnkube application -list" in yarn.run("application", "-status", "wordcont").stderr
    assert "Give --namespace and --name" in refusal(cluster.run, "yarnkube", "ui", "--name=other")
    assert "nowhere" in refusal(cluster.run, "yarnkube", "ui", "--context=nowhere")


def test_a_cluster_that_lacks_the_definitions_or_an_operator(cluster, kubectl, monkeypatch):
    """The other tests need both, so the command asks for a version that is not served, and is out of patience."""
    yarn = Yarn(cluster.kubeconfig, f"--namespace={kubectl.namespace}")
    monkeypatch.setattr("yarnkube.remote.queues.OURS", f"/apis/{names.GROUP}/v0")
    assert is_explained("is not installed in the cluster", yarn.fails(1, "queue", "-list", "all"))
    monkeypatch.setattr("yarnkube.remote.applications.wait", AsyncMock(return_value=None))
    assert "Check that yarnkube is running" in yarn.run("submit", "--image=busybox").stderr


def test_why_tells_of_a_misspelt_template_annotation_or_scheduler(cluster, kubectl):
    cluster.add_nodes(nodes(1))
    yarn = Yarn(cluster.kubeconfig, f"--namespace={kubectl.namespace}")
    kubectl.apply(
        application("misspelt", task(pod={"nodeSelecter": {}})),
        plain.pod("outside", {names.QUEUE: "default"}),
        plain.pod("unlabelled", {f"{names.GROUP}/nodelabel": "gpu"}, schedulerName=names.SCHEDULER),
        plain.pod("right", {names.QUEUE: "default", names.HOSTS: "node-1"}, schedulerName=names.SCHEDULER),
    )
    await_diagnostics(kubectl, "misspelt", "nodeSelecter")
    assert "delete the application and submit it anew" in yarn("why", "misspelt")
    eventually(lambda: all("nodeName" in pod["spec"] for pod in kubectl.items("pods")))
    assert "Set schedulerName: yarnkube" in yarn("why", "outside")
    assert f"Did you mean {names.NODE_LABEL}?" in yarn("why", "unlabelled")
    assert yarn.json("why", "right")["causes"] == ["It waits for no scheduler."]
