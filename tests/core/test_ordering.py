"""Who gets room first: among queues, and among a leaf's applications."""

import pytest

from tests.core.world import World, label, node, queue, running, task
from yarnkube.core.config import Ordering
from yarnkube.core.resources import Calculator


def contend(world, *submissions):
    """Each is a task and the fields of its plan. Return how many containers each gets when all arrive together."""
    with world.at_once():
        runs = [world.submit(part, **fields) for part, fields in submissions]
    return [running(run) for run in runs]


def flood(world, *paths):
    return contend(world, *((task(100), {"queue": path}) for path in paths))


def test_idle_capacity_is_shared_in_proportion_to_guarantees():
    assert flood(World([node("n", 40)], {"a": queue(10), "b": queue(30), "idle": queue(60)}), "a", "b") == [10, 30]


def test_idle_capacity_stays_within_its_branch():
    queues = {"a": queue(50), "a.x": queue(10), "a.idle": queue(90), "b": queue(50)}
    assert flood(World([node("n", 40)], queues), "x", "b") == [20, 20]


def test_a_queue_with_no_guarantee_gets_only_what_others_leave():
    world = World([node("n", 20)], {"a": queue(0), "b": queue(10)})
    assert contend(world, (task(100), {"queue": "a"}), (task(15), {"queue": "b"})) == [5, 15]


def test_freed_room_goes_to_the_queue_that_is_furthest_below_its_guarantee():
    world = World([node("n", 10)], {"a": queue(50), "b": queue(50)})
    first, second = world.submit(task(100), queue="a"), world.submit(task(100), queue="b")
    world.finish(first, 3)
    assert (running(first), running(second)) == (7, 3)


@pytest.mark.parametrize(("policy", "expected"), [(None, [10, 10]), (Ordering.PRIORITY_UTILIZATION, [5, 15])])
def test_queue_priority_decides_the_surplus_but_not_the_guarantees(policy, expected):
    queues = {"root": queue(ordering_policy=policy), "a": queue(25), "b": queue(25, priority=1)}
    assert flood(World([node("n", 20)], queues), "a", "b") == expected


def test_the_dominant_calculator_levels_each_queues_largest_share():
    world = World([node("n", 18, 9)], {"a": queue(50), "b": queue(50)}, calculator=Calculator.DOMINANT)
    assert contend(world, (task(9, gb=4, cpu=1), {"queue": "a"}), (task(9, gb=1, cpu=3), {"queue": "b"})) == [3, 2]


def test_borrowers_go_in_the_order_of_their_guarantees_on_the_label():
    queues = {"a": queue(50, labels={"x": 75}), "b": queue(50, labels={"x": 25})}
    assert flood(World([node("x1", 20, label="x")], queues, [label("x", exclusive=False)]), "a", "b") == [15, 5]


@pytest.mark.parametrize(
    ("policy", "expected"), [(None, [4, 8, 0]), (Ordering.FIFO, [4, 8, 0]), (Ordering.FAIR, [4, 4, 4])]
)
def test_fifo_goes_by_priority_then_age_and_fair_ignores_both(policy, expected):
    world = World([node("n", 12)], {"default": queue(100, ordering_policy=policy)})
    assert contend(world, (task(8), {}), (task(8), {"priority": 1}), (task(8), {})) == expected


def test_a_raised_priority_counts_for_the_next_free_room():
    world = World([node("n", 4)], {"default": queue(100)})
    first, second = world.submit(task(8)), world.submit(task(8))
    second.set_priority(1)
    world.finish(first, 3)
    assert (running(first), running(second)) == (1, 3)


def test_a_size_based_weight_favours_the_larger_application():
    world = World([node("n", 40, 100)], {"default": queue(100, ordering_policy=Ordering.FAIR, size_based_weight=True)})
    # The weights are log2 of the demand in MiB: 15 and 25.
    assert contend(world, (task(2**5), {}), (task(2**15), {})) == [15, 25]
