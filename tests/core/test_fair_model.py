"""The Fair Scheduler's model, which the children of a `fair` or `drf` parent live by."""

import pytest

from tests.core.world import World, allotment, containers, label, master, node, queue, running, size, task
from yarnkube.core.config import Ordering
from yarnkube.core.errors import InvalidNodeLabel
from yarnkube.core.fair_shares import Entitlements, fair_split
from yarnkube.core.lifecycle import Outcome, State

UNLIMITED = 10**9


def fair(cluster, queues, labels=(), ordering=Ordering.FAIR):
    return World(cluster, {"root": queue(ordering_policy=ordering), **queues}, labels)


def flood(world, *paths, **fields):
    with world.at_once():
        runs = [world.submit(task(100), queue=path, **fields) for path in paths]
    return [running(run) for run in runs]


def test_shares_go_by_weight_above_the_minimums():
    """Mirrors Hadoop's TestComputeFairShares#testWeightedSharingWithMinShares."""
    claims = [(2, 20, UNLIMITED), (1, 0, UNLIMITED), (1, 5, UNLIMITED), (0.5, 15, UNLIMITED)]
    assert fair_split(45, claims) == [20, 5, 5, 15]


@pytest.mark.parametrize(
    ("claims", "expected"),
    [
        ([(1, 0, 10), (1, 0, UNLIMITED)], [10, 30]),
        ([(1, 0, 10), (1, 0, 10)], [10, 10]),
        ([(0, 5, UNLIMITED), (1, 0, UNLIMITED)], [5, 35]),
        ([(1, 30, UNLIMITED), (1, 30, UNLIMITED)], [30, 30]),
    ],
    ids=["a maximum", "all at their maxima", "no weight", "minimums over the whole"],
)
def test_shares_stay_between_minimum_and_maximum(claims, expected):
    assert fair_split(40, claims) == expected


def test_queues_hold_in_proportion_to_their_weights_and_weigh_one_unless_set():
    assert flood(fair([node("n", 40)], {"a": queue("3w"), "b": queue(), "idle": queue("9w")}), "a", "b") == [30, 10]


def test_a_minimum_is_served_first():
    assert flood(fair([node("n", 40)], {"a": queue("9w"), "b": queue(minimum=size(25))}), "a", "b") == [15, 25]


def test_a_maximum_is_of_the_partition_and_binds_every_resource():
    world = fair([node("n", 40, 40)], {"a": queue(maximum=50), "a.x": queue(maximum=25)})
    assert running(world.submit(task(100, cpu=2), queue="x")) == 5


def test_only_queues_with_work_have_a_present_share():
    world = fair([node("n", 40)], {"a": queue(), "b": queue("3w")})
    world.submit(task(), queue="a")
    assert (world.share("a").guarantee.memory, Entitlements()[world.share("a")].memory) == (10 * 1024, 40 * 1024)
    world.submit(task(), queue="b")
    assert Entitlements()[world.share("a")].memory == 10 * 1024


@pytest.mark.parametrize("paths", ["ab", "aa"], ids=["queues", "applications"])
def test_drf_levels_dominant_shares(paths):
    world = fair([node("n", 18, 9)], {"a": queue(), "b": queue()}, ordering=Ordering.DRF)
    with world.at_once():
        runs = world.submit(task(9, gb=4, cpu=1), queue=paths[0]), world.submit(task(9, gb=1, cpu=3), queue=paths[1])
    assert [running(run) for run in runs] == [3, 2]


def test_a_fifo_leaf_goes_by_age_alone():
    world = fair([node("n", 10)], {"a": queue(ordering_policy=Ordering.FIFO)})
    with world.at_once():
        runs = [world.submit(task(8), queue="a", priority=priority) for priority in (0, 5)]
    assert [running(run) for run in runs] == [8, 2]


def test_a_fair_branch_can_hang_in_a_tree_of_capacities():
    queues = {"a": queue(75, ordering_policy=Ordering.FAIR), "a.x": queue("2w"), "a.y": queue(), "b": queue(25)}
    assert flood(World([node("n", 40)], queues), "x", "y", "b") == [20, 10, 10]


def test_masters_may_hold_half_of_the_present_share():
    world = fair([node("n", 16)], {"a": queue(), "b": queue()})
    rival = world.submit(task(), queue="b")
    runs = [world.submit(master(2), queue="a") for _ in range(3)]
    assert [run.state for run in runs] == [State.RUNNING, State.RUNNING, State.ACCEPTED]
    assert "hold (memory 4Gi, cpu 2) of a limit of (memory 4Gi" in world.why(runs[2]).text
    world.finish(rival)
    assert runs[2].state is State.RUNNING


@pytest.mark.parametrize(("share", "expected"), [(0.25, State.ACCEPTED), (-1, State.RUNNING)])
def test_the_first_master_is_not_exempt(share, expected):
    assert fair([node("n", 8)], {"a": queue(max_am_share=share)}).submit(master(4), queue="a").state is expected


def test_a_master_that_fails_is_let_in_again():
    world = fair([node("n", 8)], {"a": queue()})
    run = world.submit(master(4), queue="a")
    world.end(*containers(run, "master"), outcome=Outcome.FAILED)
    world.advance(60)
    assert running(run, "master") == 1


def test_a_weight_holds_on_every_label_unless_the_label_has_its_own():
    cluster = [node("n", 40), node("x1", 20, label="x"), node("y1", 20, label="y")]
    world = fair(cluster, {"a": queue("3w", labels={"y": "1w"}), "b": queue()}, [label("x"), label("y")])
    assert flood(world, "a", "b", label="x") == [15, 5]
    assert flood(world, "a", "b", label="y") == [10, 10]
    assert world.used("root") == 0


def test_minimums_and_maxima_are_per_label():
    on_x = {"a": allotment("9w", maximum=25), "b": allotment("9w"), "c": allotment("0w", minimum=size(8))}
    world = fair([node("x1", 20, label="x")], {path: queue(labels={"x": on_x[path]}) for path in on_x}, [label("x")])
    assert flood(world, "a", "b", "c", label="x") == [5, 7, 8]


def test_a_queue_without_access_to_a_label_has_no_share_there():
    queues = {"a": queue(), "b": queue(accessible_node_labels=frozenset())}
    world = fair([node("x1", 20, label="x")], queues, [label("x")])
    assert world.share("a", "x").guarantee.memory == 20 * 1024
    with pytest.raises(InvalidNodeLabel):
        world.submit(task(), queue="b", label="x")


def test_work_on_a_label_takes_nothing_from_the_shares_elsewhere():
    world = fair([node("n", 40), node("x1", label="x")], {"a": queue(), "b": queue()}, [label("x")])
    world.submit(task(), queue="a")
    world.submit(task(100), queue="b", label="x")
    assert Entitlements()[world.share("a")].memory == 40 * 1024
