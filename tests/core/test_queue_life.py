"""Queues that are stopped, deleted or reshaped under running work."""

import pytest

from tests.core.world import World, label, node, nodes, queue, running, task
from yarnkube.core.applications import Action
from yarnkube.core.errors import InvalidQueue
from yarnkube.core.lifecycle import State


def state(world, path):
    return world.books.tree.by_path[f"root.{path}"].state


def test_stopping_a_parent_drains_all_below_it():
    world = World([node("n", 2)], {"a": queue(100), "a.x": queue(50), "a.y": queue(50)})
    run = world.submit(task(4), queue="x")
    world.configure({"a": queue(100, stopped=True), "a.x": queue(50), "a.y": queue(50)})
    assert [state(world, path) for path in ("a", "a.x", "a.y")] == ["DRAINING", "DRAINING", "STOPPED"]
    with pytest.raises(InvalidQueue, match=r"root\.a\.x is DRAINING"):
        world.submit(task(), queue="x")
    world.finish(run)
    world.finish(run)
    assert (run.state, state(world, "a")) == (State.FINISHED, "STOPPED")


def test_a_stopped_queue_can_be_started_again():
    world = World(nodes(1), {"a": queue(100, stopped=True)})
    world.configure({"a": queue(100)})
    assert running(world.submit(task(), queue="a")) == 1


def test_a_deleted_queue_gives_up_its_guarantee_and_goes_once_its_work_is_done():
    world = World([node("n", 4)], {"a": queue("1w"), "b": queue("1w")})
    run = world.submit(task(6), queue="a")
    world.configure({"b": queue("1w")})
    assert (state(world, "a"), running(run), world.share("b").guarantee.memory) == ("DRAINING", 4, 4 * 1024)
    world.finish(run)
    world.finish(run)
    assert run.state is State.FINISHED
    assert list(world.books.tree.by_path) == ["root", "root.b"]
    assert not world.told(Action.STOP)


def test_a_deleted_branch_keeps_its_labelled_work_going():
    queues = {"a": queue(100, labels={"x": 100}), "a.x": queue(100, labels={"x": 100})}
    world = World([node("x1", 1, label="x")], queues, [label("x")])
    run = world.submit(task(2), queue="root.a.x", label="x")
    world.configure({"b": queue(100)})
    world.finish(run)
    assert running(run) == 1
    world.finish(run)
    assert list(world.books.tree.by_path) == ["root", "root.b"]


def test_a_queue_that_is_made_again_while_it_drains_carries_on():
    world = World([node("n", 4)], {"a": queue(100)})
    world.submit(task(3), queue="a")
    world.configure({"b": queue(100)})
    world.configure({"a": queue(100)})
    assert running(world.submit(task(3), queue="a")) == 1


def test_the_implicit_queue_drains_when_the_first_queue_is_made():
    world = World([node("n", 4)])
    run = world.submit(task(2))
    world.configure({"a": queue(100)})
    assert (state(world, "default"), running(run)) == ("DRAINING", 2)
    with pytest.raises(InvalidQueue):
        world.submit(task())


def test_a_leaf_that_gets_a_child_finishes_its_own_work():
    world = World([node("n", 2)], {"a": queue(100)})
    run = world.submit(task(3), queue="a")
    world.configure({"a": queue(100), "a.x": queue(100)})
    with pytest.raises(InvalidQueue, match="is a parent"):
        world.submit(task(), queue="root.a")
    later = world.submit(task(), queue="x")
    world.finish(run)
    assert (running(run), running(later)) == (1, 1)


def test_a_lowered_maximum_stops_nothing_and_starts_nothing():
    world = World([node("n", 10)], {"a": queue(50)})
    run = world.submit(task(20), queue="a")
    world.configure({"a": queue(50, 60)})
    assert running(run) == 10
    world.finish(run, 5)
    assert running(run) == 6
