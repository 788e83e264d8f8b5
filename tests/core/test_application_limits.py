"""How many applications there may be, how many may run, and for how long."""

import pytest

from tests.core.world import World, master, node, nodes, queue, task
from yarnkube.core.applications import Action
from yarnkube.core.errors import TooManyApplications
from yarnkube.core.lifecycle import State


def states(runs):
    return "".join(run.state[0] for run in runs)


def test_a_full_leaf_refuses_until_an_application_ends():
    world = World(nodes(1), {"a": queue(50, maximum_applications=1), "b": queue(50)})
    first = world.submit(task(), queue="a")
    with pytest.raises(TooManyApplications, match=r"root\.a has 1 applications, which is its maximumApplications"):
        world.submit(task(), queue="a")
    world.finish(first)
    assert states(world.submit(task(), queue=path) for path in "ab") == "RR"


def test_the_clusters_count_covers_all_queues():
    world = World(nodes(1), {"a": queue(50), "b": queue(50)}, maximum_applications=2)
    world.submit(task(), queue="a")
    world.submit(task(), queue="b")
    with pytest.raises(TooManyApplications, match="the cluster has 2 applications"):
        world.submit(task(), queue="b")


def test_a_user_has_a_part_of_the_leafs_count_even_within_one_batch():
    limits = {"maximum_applications": 8, "minimum_user_limit_percent": 25, "user_limit_factor": 1}
    world = World(nodes(1), {"default": queue(100, **limits)})
    with world.at_once():
        runs = [world.submit(task(), user=user) for user in ("alice", "alice", "bob")]
        with pytest.raises(TooManyApplications, match='user "alice" has 2 applications'):
            world.submit(task(), user="alice")
    assert states(runs) == "RRR"


def test_what_waits_for_a_parallel_limit_counts_for_the_leaf_but_not_for_its_user():
    limits = {"maximum_applications": 4, "minimum_user_limit_percent": 50, "user_limit_factor": 1}
    world = World(nodes(1), {"default": queue(100, max_parallel_apps=1, **limits)})
    assert states(world.submit(task()) for _ in range(4)) == "RAAA"
    with pytest.raises(TooManyApplications, match="which is its maximumApplications"):
        world.submit(task())


def test_applications_over_the_parallel_limit_wait():
    """Mirrors Hadoop's TestCapacitySchedulerMaxParallelApps#testMaxParallelAppsExceedsQueueSetting."""
    world = World([node("n", 64)], {"default": queue(100, max_parallel_apps=2)})
    runs = [world.submit(master()) for _ in range(4)]
    assert states(runs) == "RRAA"
    assert world.why(runs[2]).text == "queue root.default runs 2 applications, and its maxParallelApps is 2"


def test_a_parents_parallel_limit_lets_the_oldest_in_whatever_its_leaf_or_priority():
    world = World(nodes(1), {"a": queue(100, max_parallel_apps=1), "a.x": queue(50), "a.y": queue(50)})
    runs = [world.submit(task(), queue=path, priority=priority) for path, priority in (("x", 0), ("y", 0), ("x", 9))]
    world.finish(runs[0])
    assert states(runs) == "FRA"


def test_a_users_parallel_limit_spans_queues_and_blocks_nobody_else():
    world = World(nodes(1), {"a": queue(50), "b": queue(50)}, user_max_parallel_apps={"*": 1, "bob": 2})
    runs = [world.submit(task(), queue=path, user=user) for user in ("alice", "bob") for path in "aba"]
    assert states(runs) == "RAARRA"
    assert "userMaxParallelApps allows 1" in world.why(runs[1]).text


def test_a_changed_parallel_limit_starts_more_at_once_and_stops_none():
    world = World(nodes(1), {"default": queue(100, max_parallel_apps=0)})
    runs = [world.submit(task()) for _ in range(3)]
    assert states(runs) == "AAA"
    for limit in (2, 1):
        world.configure({"default": queue(100, max_parallel_apps=limit)})
        assert states(runs) == "RRA"


def test_an_application_that_waits_for_its_master_limit_keeps_its_parallel_place():
    world = World([node("n", 10)], {"default": queue(100, max_parallel_apps=2)})
    assert states(world.submit(part) for part in (master(), master(), task())) == "RAA"


def test_a_lifetime_runs_from_submission_even_if_nothing_ever_starts():
    world = World([node("n", 1)], {"default": queue(100)})
    blocker, late = world.submit(task()), world.submit(task(), lifetime=60)
    world.advance(59)
    assert late.state is State.ACCEPTED
    world.advance(1)
    assert (late.state, late.ending.kind) == (State.KILLED, "LifetimeExceeded")
    world.advance(240)
    world.finish(blocker)
    assert [container.ask.app for container in world.told(Action.START)] == [blocker.app]


@pytest.mark.parametrize(
    ("own", "asked", "expected"),
    [
        ({}, None, 100),
        ({}, 30, 30),
        ({}, 500, 100),
        ({"default_application_lifetime": 20}, None, 20),
        ({"default_application_lifetime": 20}, 50, 50),
        ({"maximum_application_lifetime": 300}, 500, 300),
        ({"maximum_application_lifetime": 0}, 500, 500),
    ],
)
def test_the_lifetime_is_the_one_asked_for_or_the_default_within_the_inherited_maximum(own, asked, expected):
    world = World(nodes(1), {"root": queue(maximum_application_lifetime=100), "default": queue(100, **own)})
    run = world.submit(task(), lifetime=asked)
    world.advance(expected - 1)
    assert run.state is State.RUNNING
    world.advance(1)
    assert (run.state, world.used("default")) == (State.KILLED, 0)
