"""A bad Queue hurts only itself, and a set of edits applies in any order."""

from itertools import pairwise, permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.core.world import World, node, queue, running, size, task
from yarnkube.core.applications import Action
from yarnkube.core.config import Amount, Preemption, Vector
from yarnkube.core.queue_edits import settle

SIXTY_FORTY = {"root.a": queue(60), "root.b": queue(40)}


def one_at_a_time(before, edits):
    """The tree in force, and its problems, after each edit."""
    wanted, applied = dict(before), before
    for path, config in edits:
        wanted[path] = config
        applied, problems = settle(wanted, applied)
        yield applied, problems


def only(*labels):
    return {"accessible_node_labels": frozenset(labels)}


@pytest.mark.parametrize("capacities", [(30, 30), (33.34, 33.34, 33.34), (100, "5w", size(500))])
def test_percentages_may_sum_to_a_hundred_or_less(capacities):
    wanted = {f"root.q{number}": queue(capacity) for number, capacity in enumerate(capacities)}
    assert settle(wanted, {}) == (wanted, {})


def test_the_edit_that_passes_a_hundred_is_held_back_and_says_why():
    applied, problems = settle(SIXTY_FORTY | {"root.a": queue(70)}, SIXTY_FORTY)
    assert applied == SIXTY_FORTY
    assert list(problems) == ["root.a"]
    assert "the children of root would sum to 110%" in problems["root.a"]


def test_of_new_queues_that_do_not_fit_the_youngest_waits_with_all_below_it():
    applied, problems = settle({**SIXTY_FORTY, "root.c.x": queue(), "root.c": queue(1), "root.d": queue()}, {})
    assert list(applied) == ["root.a", "root.b", "root.d"]
    assert problems["root.c.x"] == "queue root.c.x has no parent: create a valid Queue root.c."


@pytest.mark.parametrize(
    ("greedy", "message"),
    [(queue(labels={"x": 50}), 'on the label "x"'), (queue(Vector(named={"cpu": Amount(50)})), "110%")],
)
def test_sums_are_checked_for_each_label_and_resource(greedy, message):
    _, problems = settle({"root.a": queue(60, labels={"x": 60}), "root.b": greedy}, {})
    assert message in problems["root.b"]


@pytest.mark.parametrize(
    ("child", "message"),
    [
        (queue(labels={"gpu": 50}), 'root.a.x has capacity on the label "gpu", which it cannot access'),
        (queue(default_node_label="gpu"), 'root.a.x has as its defaultNodeLabel the label "gpu"'),
        (queue(**only("gpu")), 'root.a.x lists the label "gpu", which root.a lacks'),
    ],
)
def test_a_label_that_a_queue_cannot_access_is_named_and_other_queues_go_on(child, message):
    applied, problems = settle({"root.a": queue(50, **only("ssd")), "root.a.x": child, "root.b": queue(50)}, {})
    assert list(problems) == ["root.a.x"]
    assert message in problems["root.a.x"]
    assert running(World([node("n")], applied).submit(task(), queue="b")) == 1


@pytest.mark.parametrize("order", list(permutations(SIXTY_FORTY)))
def test_sixty_forty_becomes_fifty_fifty_in_either_order_with_no_preemption_between(order):
    world = World([node("n", 20)], SIXTY_FORTY, preemption=Preemption(enable=True))
    with world.at_once():
        runs = [world.submit(task(100), queue=path) for path in SIXTY_FORTY]
    (between, _), (after, problems) = one_at_a_time(SIXTY_FORTY, [(path, queue(50)) for path in order])
    world.configure(between)
    world.advance(120)
    assert not world.told(Action.WARN)
    assert (after, problems) == (dict.fromkeys(SIXTY_FORTY, queue(50)), {})
    world.configure(after)
    world.advance(120)
    assert running(runs[1]) > 8


def test_siblings_can_trade_one_partition_for_another_beside_a_bad_edit():
    def split(plain, labelled):
        return queue(plain, labels={"x": labelled})

    before = {"root.a": split(60, 30), "root.b": split(30, 60), "root.c": split(10, 10)}
    traded = {"root.a": split(30, 60), "root.b": split(60, 30)}
    applied, problems = settle(traded | {"root.c": split(99, 10)}, before)
    assert (applied, list(problems)) == (before | traded, ["root.c"])


@st.composite
def trees(draw):
    """Three siblings whose percentages sum to at most 100, in each of two partitions."""

    def percents():
        cuts = sorted(draw(st.lists(st.integers(0, 100), min_size=3, max_size=3)))
        return [high - low for low, high in pairwise([0, *cuts])]

    rows = zip("abc", percents(), percents(), strict=True)
    return {f"root.{name}": queue(plain, labels={"x": labelled}) for name, plain, labelled in rows}


@settings(derandomize=True, max_examples=150, deadline=None)
@given(trees(), trees(), st.permutations(["root.a", "root.b", "root.c"]))
def test_any_valid_tree_is_reached_from_any_other_through_valid_trees(before, after, order):
    steps = list(one_at_a_time(before, [(path, after[path]) for path in order]))
    assert all(settle(applied, {}) == (applied, {}) for applied, _ in steps)
    assert steps[-1] == (after, {})
