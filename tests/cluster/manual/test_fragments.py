"""What the manual shows outside its blocks of commands: manifests, values, a test, and commands in sentences."""

import pytest
import yaml

from lab.provider import Options
from lab.simulated.nodes import node
from tests.api.manual import PAGES, whole
from tests.cluster.manifests import queue
from tests.cluster.observing import declare
from tests.cluster.plain import application
from tests.waiting import eventually

DOCUMENTS = [whole(document) for page in PAGES.values() for block in page.yaml_blocks for document in block]
PYTHON_BLOCKS = [block for page in PAGES.values() for block in page.blocks("python")]


def test_the_api_server_admits_every_manifest(kubectl):
    """Admission does not look into a template, so each is also tried as a pod."""
    declare(kubectl, queue("root"), queue("root.eng"), queue("root.default"))
    manifests = [each for each in DOCUMENTS if "kind" in each]
    templates = [task["template"] for each in manifests for task in each.get("spec", {}).get("tasks", ())]
    pods = [
        {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "task"}, "spec": each["spec"]} for each in templates
    ]
    stream = yaml.safe_dump_all([*manifests, *pods])
    answer = kubectl("apply", "--dry-run=server", "--validate=strict", "--filename=-", stdin=stream)
    assert answer.count("(server dry run)") == len(manifests) + len(pods)


def test_helm_passes_on_every_block_of_values(session_cluster, tmp_path):
    for values in (each for each in DOCUMENTS if "kind" not in each):
        (tmp_path / "values.yaml").write_text(yaml.safe_dump(values))
        chart = session_cluster.chart_arguments(Options(values=[tmp_path / "values.yaml"]))
        rendered = session_cluster.run("helm", "template", *chart, "--show-only=templates/settings.yaml")
        assert yaml.safe_load(yaml.safe_load(rendered)["data"]["settings.yaml"]) == values["scheduler"]


def test_kubectl_and_helm_take_the_commands_in_sentences(session_cluster):
    """They refuse an unknown command or flag before they look at --help."""
    mentions = (each for page in PAGES.values() for each in page.mentions("kubectl", "helm"))
    for words in {tuple(each.stages[0]) for each in mentions}:
        assert "Usage:" in session_cluster.run(*words, "--help")


@pytest.mark.parametrize("block", PYTHON_BLOCKS, ids=lambda block: block.partition("(")[0].split()[-1])
def test_a_sample_test_passes(block, cluster, kubectl):
    names = {"application": application, "eventually": eventually, "node": node}
    exec(block, names)
    (sample,) = (value for name, value in names.items() if name.startswith("test_"))
    sample(cluster, kubectl)
