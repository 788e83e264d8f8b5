"""Guarantees and maxima, in every way that they can be written."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.core.world import World, allotment, label, node, nodes, queue, running, size, task
from yarnkube.core.capacities import divide
from yarnkube.core.config import Amount, Unit, Vector
from yarnkube.core.errors import InvalidResourceRequest
from yarnkube.core.lifecycle import State
from yarnkube.core.resources import Calculator


def guarantees(world, *paths, label=""):
    return [world.share(path, label).guarantee.memory / 1024 for path in paths]


def test_a_percentage_is_of_the_parents_guarantee():
    world = World([node("n", 100)], {"a": queue(60), "a.x": queue(25), "a.y": queue(50), "b": queue(40)})
    assert guarantees(world, "a", "a.x", "a.y", "b") == [60, 15, 30, 40]


def test_weights_split_the_whole():
    assert guarantees(World([node("n", 100)], {"a": queue("3w"), "b": queue("1w")}), "a", "b") == [75, 25]


def test_amounts_come_first_then_percentages_of_the_rest_then_weights():
    world = World([node("n", 32)], {"a": queue("1w"), "b": queue(75), "c": queue(size(16))})
    assert guarantees(world, "c", "b", "a") == [16, 12, 4]


def test_amounts_shrink_in_proportion_while_the_cluster_is_too_small():
    world = World([node("n1", 20)], {"a": queue(size(30)), "b": queue(size(10))})
    assert guarantees(world, "a", "b") == [15, 5]
    world.put(node("n2", 80))
    assert guarantees(world, "a", "b") == [30, 10]


def test_each_resource_can_have_its_own_mode():
    mixed = Vector(Amount(50), {"cpu": Amount(4000, Unit.ABSOLUTE), "gpu": Amount(3, Unit.WEIGHT)})
    world = World([node("n", 64, 32, gpu=8)], {"a": queue(mixed), "b": queue("1w")})
    assert world.share("a").guarantee == size(32, 4, gpu=6)
    assert world.share("b").guarantee == size(32, 28, gpu=2)


def test_a_guarantee_can_be_of_gpus_alone():
    world = World([node("n", gpu=8)], {"a": queue(Vector(named={"gpu": Amount(6, Unit.ABSOLUTE)}))})
    assert world.share("a").guarantee == size(0, 0, gpu=6)


@pytest.mark.parametrize(("step", "cores"), [(0.001, 2.5), (1, 2)])
def test_shares_are_whole_vcores_only_where_containers_are(step, cores):
    world = World([node("n", 8, 10)], {"a": queue(25)}, minimum_allocation=size(1, step))
    assert world.share("a").guarantee == size(2, cores)


def test_a_guarantee_is_cut_to_the_maximum_and_weights_get_the_rest():
    assert guarantees(World([node("n", 100)], {"a": queue(80, 50), "b": queue("1w")}), "a", "b") == [50, 50]


def test_a_queue_grows_into_idle_room_as_far_as_its_maximum():
    world = World(nodes(2, gb=10), {"a": queue(10, 75), "b": queue(90)})
    run = world.submit(task(30), queue="a")
    assert running(run) == 15
    assert world.why(run).kind == "QueueMaximum"


def test_a_maximum_is_of_the_parents_and_the_parents_binds_its_children_together():
    world = World([node("n", 40)], {"a": queue(10, 50), "a.x": queue(50, 75), "a.y": queue(50)})
    first, second = world.submit(task(40), queue="x"), world.submit(task(40), queue="y")
    assert (running(first), running(second)) == (15, 5)
    assert "queue root.a uses 20Gi of its maximum of 20Gi" in world.why(second).text


def test_a_maximum_on_root_holds_the_whole_tree_in_that_partition():
    queues = {"root": queue(maximum=50), "a": queue(75, labels={"x": 100}), "b": queue(25)}
    world = World([node("n", 40), node("x1", 10, label="x")], queues, [label("x")])
    with world.at_once():
        runs = [world.submit(task(40), queue=path, label=name) for path, name in (("a", ""), ("b", ""), ("a", "x"))]
    assert guarantees(world, "a", "b") == [15, 5]
    assert [running(run) for run in runs] == [15, 5, 10]


@pytest.mark.parametrize(("calculator", "expected"), [(Calculator.MEMORY, 8), (Calculator.DOMINANT, 2)])
def test_the_calculator_decides_whether_a_percentage_limits_gpus(calculator, expected):
    world = World([node("n", 64, gpu=8)], {"a": queue(25, 25)}, calculator=calculator)
    assert running(world.submit(task(20, gpu=1), queue="a")) == expected


def test_a_resource_that_a_maximum_names_is_limited_under_either_calculator():
    world = World([node("n", 64, gpu=8)], {"a": queue(25, Vector(named={"gpu": Amount(3, Unit.ABSOLUTE)}))})
    assert running(world.submit(task(20, gpu=1), queue="a")) == 3


def test_each_partition_has_capacities_of_its_own():
    queues = {"a": queue(75, labels={"x": allotment(25, 50)}), "b": queue(25, labels={"*": 75})}
    world = World([node("n", 100), node("x1", 20, label="x")], queues, [label("x")])
    assert guarantees(world, "a", "b") == [75, 25]
    assert guarantees(world, "a", "b", label="x") == [5, 15]
    assert running(world.submit(task(30), queue="a", label="x")) == 10


def test_a_container_is_charged_whole_minimum_allocations():
    world = World([node("n", 8)], {"a": queue(100)}, minimum_allocation=size(1, 1))
    assert running(world.submit(task(8, gb=1.5, cpu=0.1), queue="a")) == 4
    assert world.share("a").used == size(8, 4)


@pytest.mark.parametrize(("path", "most"), [("a.x", "2Gi"), ("a.y", "4Gi"), ("b", "4Gi")])
def test_a_container_over_the_maximum_allocation_is_refused_and_not_cut_down(path, most):
    queues = {
        "a": queue(50, maximum_allocation={"memory": 2048}),
        "a.x": queue(50),
        "a.y": queue(50, maximum_allocation={"memory": 8192}),
        "b": queue(50),
    }
    run = World(nodes(1), queues, maximum_allocation={"memory": 4096}).submit(task(gb=5), queue=path)
    assert (run.state, run.ending.kind) == (State.FAILED, InvalidResourceRequest.__name__)
    assert f"maximumAllocation in queue root.{path} is {most}" in run.ending.text


claims = st.tuples(st.builds(Amount, st.floats(0, 200), st.sampled_from(Unit)), st.integers(0, 2000))


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.integers(0, 1000), st.lists(claims, max_size=6), st.sampled_from([1, 10]))
def test_siblings_never_get_more_than_their_parent_or_their_maxima(whole, siblings, grain):
    parts = divide(whole, siblings, grain)
    assert sum(parts) <= whole
    assert all(0 <= part <= maximum for part, (_, maximum) in zip(parts, siblings, strict=True))
