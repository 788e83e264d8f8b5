"""The parts of the chart that the simulated provider turns off are still put to the API server."""

import pytest
import yaml

from lab.paths import CHART, ROOT
from lab.provider import CommandError
from tests.waiting import eventually

pytestmark = pytest.mark.without_operator


def render(cluster, *arguments, chart=CHART):
    return cluster.run("helm", "template", "other", str(chart), "--set=fullnameOverride=renamed", *arguments)


def of_kind(rendered, kind):
    return [each for each in yaml.safe_load_all(rendered) if each and each["kind"] == kind]


def test_the_chart_passes_lint(cluster):
    assert "0 chart(s) failed" in cluster.run("helm", "lint", "--strict", "--kube-version=1.34.0", str(CHART))


def test_every_object_is_valid_and_the_operator_is_restricted(cluster, kubectl, tmp_path):
    values = {
        "imagePullSecrets": [{"name": "registry"}],
        "crds": {"install": False},
        "operator": {
            "nodeSelector": {"pool": "system"},
            "tolerations": [{"operator": "Exists"}],
            "podLabels": {"team": "platform"},
            "podAnnotations": {"scrape": "true"},
        },
    }
    (tmp_path / "values.yaml").write_text(yaml.safe_dump(values))
    rendered = render(cluster, f"--namespace={kubectl.namespace}", f"--values={tmp_path / 'values.yaml'}")
    kubectl.create(*of_kind(rendered, "ServiceAccount"))
    kubectl("apply", "--dry-run=server", "--validate=strict", "--filename=-", stdin=rendered)

    kubectl("label", "namespace", kubectl.namespace, "pod-security.kubernetes.io/enforce=restricted")
    [deployment] = of_kind(rendered, "Deployment")
    kubectl.create(deployment, *of_kind(rendered, "Pod"))
    eventually(lambda: len(kubectl.items("pods", "team=platform")) == 2)
    assert {each["spec"]["nodeSelector"]["pool"] for each in kubectl.items("pods")} == {"system"}


def test_a_packaged_chart_carries_the_definitions(cluster, tmp_path):
    cluster.run("helm", "package", str(CHART), f"--destination={tmp_path}")
    rendered = of_kind(render(cluster, chart=next(tmp_path.glob("*.tgz"))), "CustomResourceDefinition")
    generated = [yaml.safe_load(path.read_text()) for path in (ROOT / "crds").glob("*.yaml")]
    assert len(generated) == 3
    assert {each["metadata"]["name"]: each["spec"] for each in rendered} == {
        each["metadata"]["name"]: each["spec"] for each in generated
    }


@pytest.mark.parametrize(
    ("setting", "named"),
    [
        ("operator.replica=3", "replica"),
        ("operator.replicas=-1", "/operator/replicas"),
        ("webhook.url=http://localhost", "/webhook/url"),
        ("scheduler.nodeLocalityDelai=3", "nodeLocalityDelai"),
        ("scheduler.cpu.percentageLimit=250", "/scheduler/cpu/percentageLimit"),
    ],
)
def test_a_wrong_value_is_refused_by_name(cluster, setting, named):
    with pytest.raises(CommandError) as refusal:
        render(cluster, f"--set={setting}")
    assert named in refusal.value.output
