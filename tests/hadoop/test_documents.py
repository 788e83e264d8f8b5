"""The pages that compare us with YARN name only what exists, and leave nothing out."""

import re
from typing import get_args, get_origin

import pytest
from pydantic import BaseModel

from lab.paths import ROOT
from tests.hadoop.answers import scenarios
from yarnkube.api.applications import ApplicationSpec
from yarnkube.api.node_labels import NodeLabelSpec
from yarnkube.api.queues import QueueSpec
from yarnkube.api.settings import Settings

MODELS = {"Queue": QueueSpec, "Settings": Settings, "NodeLabel": NodeLabelSpec, "YarnApplication": ApplicationSpec}


def page(name):
    return (ROOT / "docs" / name).read_text()


def in_last_column(text):
    cells = [line.split("|")[-2] for line in text.splitlines() if line.startswith("|")]
    return [name for cell in cells for name in re.findall(r"`([^`]+)`", cell)]


def fields_named(section):
    return in_last_column(page("yarn-properties.md").partition(f"\n## {section}\n")[2].partition("\n## ")[0])


def has_field(kind, path):
    """Lists and unions are looked through, and a map takes any key."""
    if not path:
        return True
    if get_origin(kind) is dict:
        return has_field(get_args(kind)[1], path[1:])
    if get_args(kind):
        return any(has_field(inner, path) for inner in get_args(kind))
    fields = kind.model_fields.values() if isinstance(kind, type) and issubclass(kind, BaseModel) else ()
    return any(field.alias == path[0] and has_field(field.annotation, path[1:]) for field in fields)


@pytest.mark.parametrize("section", MODELS)
def test_every_field_that_a_property_maps_to_exists(section):
    named = fields_named(section)
    assert named
    assert [path for path in named if not has_field(MODELS[section], path.split("."))] == []


@pytest.mark.parametrize("path", ["capacty", "acl.view", "capacity.memory", "nodeLabelCapacities.gpu.state"])
def test_a_field_that_does_not_exist_would_be_noticed(path):
    assert not has_field(QueueSpec, path.split("."))


def test_every_field_of_a_queue_has_its_property():
    named = {path.partition(".")[0] for path in fields_named("Queue")}
    assert named == {field.alias for field in QueueSpec.model_fields.values()}


def test_every_written_scenario_is_a_listed_difference():
    assert set(in_last_column(page("differences.md"))) == {scenario.name for scenario in scenarios("written")}
