"""How much of a leaf one user may hold."""

from tests.core.world import World, label, node, nodes, queue, running, size, task
from yarnkube.core.applications import Action

WHOLE_GB = {"minimum_allocation": size(1, 1)}


def flood(world, *users):
    with world.at_once():
        return [world.submit(task(200), queue="a", user=user) for user in users]


def test_by_default_one_user_can_fill_the_cluster():
    [run] = flood(World([node("n", 40)], {"a": queue(25)}), "alice")
    assert running(run) == 40


def test_a_factor_stops_a_user_one_container_past_that_multiple_of_the_guarantee():
    world = World([node("n", 40)], {"a": queue(25, user_limit_factor=2)}, **WHOLE_GB)
    [run] = flood(world, "alice")
    assert running(run) == 21
    assert world.why(run).text == (
        'user "alice" holds (memory 21Gi, cpu 21) in queue root.a, over the user limit of (memory 20Gi, cpu 32); '
        "raise its userLimitFactor"
    )


def test_the_limit_covers_all_of_a_users_applications_and_lets_later_users_pass():
    world = World([node("n", 40)], {"a": queue(25)}, user_limit_factor=1, **WHOLE_GB)
    assert [running(run) for run in flood(world, "alice", "alice", "bob")] == [11, 0, 11]


def test_the_factor_does_not_stop_a_queue_with_no_guarantee():
    [run] = flood(World([node("n", 40)], {"a": queue(0, 50, user_limit_factor=1)}, **WHOLE_GB), "alice")
    assert running(run) == 20


def test_users_share_a_leaf_equally_down_to_the_minimum_percent():
    world = World([node("n", 40)], {"a": queue(100, minimum_user_limit_percent=25)}, **WHOLE_GB)
    assert [running(run) for run in flood(world, "a", "b", "c", "d", "e")] == [11, 11, 11, 7, 0]


def test_room_that_a_user_over_the_limit_frees_goes_to_the_newcomer():
    world = World([node("n", 20)], {"a": queue(100, minimum_user_limit_percent=50)}, **WHOLE_GB)
    [first], [second] = flood(world, "alice"), flood(world, "bob")
    world.finish(first, 6)
    assert (running(first), running(second)) == (14, 6)
    assert world.why(first).text.endswith("raise its minimumUserLimitPercent")


def test_an_inherited_weight_multiplies_the_limit():
    queues = {"root": queue(user_weights={"bob": 2}), "a": queue(25, user_limit_factor=1)}
    runs = flood(World([node("n", 40)], queues, **WHOLE_GB), "alice", "bob")
    assert [running(run) for run in runs] == [11, 21]


def test_the_limit_rises_as_the_other_user_grows():
    """Mirrors Hadoop's TestLeafQueue#testUserLimits."""
    world = World(nodes(2), {"a": queue(8.5, minimum_user_limit_percent=50, user_limit_factor=2)}, **WHOLE_GB)
    with world.at_once():
        world.submit(task(2, gb=3), queue="a", user="alice")
        world.submit(task(2, gb=1), queue="a", user="bob")
    assert [container.ask.app.owner.user for container in world.told(Action.START)][:3] == ["alice", "bob", "alice"]


def test_the_limit_is_per_partition_and_leaves_borrowing_alone():
    cluster = [node("n", 20), node("x1", 20, label="x"), node("y1", 20, label="y")]
    queues = {"a": queue(25, labels={"x": 50}, user_limit_factor=1)}
    world = World(cluster, queues, [label("x"), label("y", exclusive=False)], **WHOLE_GB)
    world.submit(task(100), task(100, name="labelled", label="x"), queue="a")
    assert (world.used("a"), world.used("a", "x"), world.share("a", "y").borrowed.memory / 1024) == (6, 11, 20)


def test_raising_the_factor_takes_effect_at_once():
    world = World([node("n", 40)], {"a": queue(25, user_limit_factor=1)}, **WHOLE_GB)
    [run] = flood(world, "alice")
    world.configure({"a": queue(25, user_limit_factor=3)})
    assert running(run) == 31
