"""What people type, and what the models make of it."""

from math import floor

import pytest
from pydantic import ValidationError

from tests.cluster.manifests import task, template
from yarnkube.api import quantities
from yarnkube.api.applications import ApplicationSpec
from yarnkube.api.fields import explain
from yarnkube.api.queues import QueueSpec
from yarnkube.api.settings import Settings
from yarnkube.core.config import Amount, Policy, Unit


def problem(model, written):
    with pytest.raises(ValidationError) as refused:
        model.model_validate(written)
    return explain(refused.value, "spec")


@pytest.mark.parametrize(
    ("resource", "written", "amount"),
    [
        ("cpu", 2, 2000),
        ("cpu", 0.1, 100),
        ("cpu", "250m", 250),
        ("cpu", "1u", 1),
        ("memory", "1.5Gi", 1536),
        ("memory", "1G", 954),
        ("memory", "1e9", 954),
        ("memory", "1P", 953_674_317),
        ("memory", "1e102", 2**33),
        ("ephemeral-storage", "2k", 2000),
    ],
)
def test_a_request_rounds_up_to_the_cores_unit(resource, written, amount):
    assert quantities.amount(resource, written) == amount


def test_an_offer_rounds_down():
    assert quantities.amount("memory", "1G", floor) == 953


@pytest.mark.parametrize(
    ("written", "amount"),
    [
        (60, Amount(60)),
        ("60", Amount(60)),
        (12.5, Amount(12.5)),
        ("12.5%", Amount(12.5)),
        ("3w", Amount(3, Unit.WEIGHT)),
    ],
)
def test_a_capacity_has_several_spellings(written, amount):
    assert QueueSpec(capacity=written).allotment().capacity.default == amount


def test_by_resource_a_bare_number_is_a_quantity():
    named = QueueSpec(capacity_by_resource={"memory": "64Gi", "cpu": 8, "gpu": "50%"}).allotment().capacity.named
    assert named == {"memory": Amount(65536, Unit.ABSOLUTE), "cpu": Amount(8000, Unit.ABSOLUTE), "gpu": Amount(50)}


@pytest.mark.parametrize("written", [90, "90", "90s", "1m30s", "1.5m"])
def test_a_time_is_seconds_or_a_duration(written):
    assert Settings(max_locality_wait=written).max_locality_wait == 90


def test_the_settings_defaults_are_the_cores():
    assert Settings().policy() == Policy()


@pytest.mark.parametrize(
    ("model", "written", "named"),
    [
        (QueueSpec, {"capacity": True}, 'spec.capacity: "True" is not like 60'),
        (QueueSpec, {"maximumCapacity": "3w"}, "spec.maximumCapacity"),
        (QueueSpec, {"capacityByResource": {"memory": "64GB"}}, 'spec.capacityByResource.memory: "64GB"'),
        (Settings, {"maxLocalityWait": "soon"}, 'spec.maxLocalityWait: "soon" is not like 90, 1m30s or 2d'),
        (Settings, {"placementRules": [{"policy": "custom"}]}, "customPlacement"),
        (ApplicationSpec, {}, "nothing to run"),
        (ApplicationSpec, {"tasks": [task(2, splits=[])]}, "only one of count, splits and splitsFrom"),
        (ApplicationSpec, {"tasks": [task(after=["map"])]}, 'after "map", and there is no such task'),
        (ApplicationSpec, {"tasks": [task(name="a", after=["b"]), task(name="b", after=["a"])]}, "circle: a, b, a"),
        (ApplicationSpec, {"tasks": [task(name="master")], "master": {"template": template()}}, "taken twice"),
        (ApplicationSpec, {"tasks": [task(splits=[{}] * 1001)]}, "spec.tasks[0].splits"),
        (ApplicationSpec, {"tasks": [task(splitsFrom=["../secrets/key"])]}, "spec.tasks[0].splitsFrom[0]"),
    ],
)
def test_a_mistake_is_named(model, written, named):
    assert named in problem(model, written)
