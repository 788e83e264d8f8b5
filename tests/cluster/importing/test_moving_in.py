"""What the import writes applies to a real cluster.

To try other configurations too, list their folders in HADOOP_CONF_DIRS, separated as in PATH.
"""

import os
from pathlib import Path

import pytest

from lab.provider import Options
from lab.simulated.nodes import node
from tests.importing.commands import imported
from tests.importing.inspection import ESTATES
from tests.waiting import eventually
from yarnkube.api import names

OTHERS = [Path(folder) for folder in os.environ.get("HADOOP_CONF_DIRS", "").split(os.pathsep) if folder]


def racks(kubectl):
    return {each["metadata"]["name"]: each["metadata"]["labels"].get(names.RACK) for each in kubectl.items("nodes")}


@pytest.mark.parametrize("estate", [*ESTATES, *OTHERS], ids=lambda path: path.name)
def test_an_import_applies_with_every_object_ready(cluster, estate, tmp_path):
    result = imported(estate, out=tmp_path)
    cluster.run("helm", "template", *cluster.chart_arguments(Options(values=[tmp_path / "values.yaml"])))
    cluster.kubectl("apply", f"--filename={tmp_path / 'queues.yaml'}")

    def all_ready():
        objects = cluster.kubectl.items("queues,nodelabels")
        ready = {each["metadata"]["name"]: each["status"]["conditions"][0]["status"] for each in objects}
        assert ready == {each["metadata"]["name"]: "True" for each in result.objects}

    eventually(all_ready)


def test_the_rack_script_finds_nodes_by_name_short_name_and_address(cluster, tmp_path):
    (tmp_path / "racks.txt").write_text("a.example.com /r1\nb /r1\n192.0.2.3 /r2\nd.example.com /r2\ngone /r3\n")
    imported(tmp_path / "racks.txt", out=tmp_path / "out")
    by_address = node("c", addresses=[{"type": "InternalIP", "address": "192.0.2.3"}])
    unlisted = node("a.other.com", addresses=[{"type": "InternalIP", "address": "192.0.2.30"}])
    cluster.add_nodes([node("a.example.com"), node("b.example.com"), by_address, node("d"), unlisted])
    cluster.run("sh", str(tmp_path / "out" / "racks.sh"))
    assert racks(cluster.kubectl) == {
        "a.example.com": "r1",
        "b.example.com": "r1",
        "c": "r2",
        "d": "r2",
        "a.other.com": None,
    }
