"""How much of a leaf masters may hold."""

from tests.core.world import World, allotment, containers, label, master, node, queue, size, task
from yarnkube.core import master_limits
from yarnkube.core.activation import MANY_LINES
from yarnkube.core.lifecycle import State

NEVER_PLACED = task(hosts=["elsewhere"], relax_locality=False)  # Its user goes on wanting more.


def started(*runs):
    return [run.state is State.RUNNING for run in runs]


def test_a_master_over_the_limit_waits_with_the_figures_and_starts_when_another_ends():
    world = World([node("n", 110)], {"default": queue(100)})
    first, *_ = (world.submit(master(2.5)) for _ in range(4))
    fifth = world.submit(master(2.5))
    assert world.why(fifth).text == (
        "its master needs (memory 2560Mi, cpu 1), and the masters of queue root.default hold (memory 10Gi, cpu 4) "
        "of a limit of (memory 11Gi, cpu 6400m); raise maximumAmResourcePercent"
    )
    world.end(*containers(first, "master"))
    assert fifth.state is State.RUNNING


def test_one_master_can_start_however_large_but_not_a_second():
    world = World([node("n", 20)], {"default": queue(100)})
    first, second = world.submit(master(4)), world.submit(master(4))
    assert started(first, second) == [True, False]
    world.kill(first)
    assert second.state is State.RUNNING


def test_a_master_that_does_not_fit_blocks_neither_a_smaller_one_nor_work_without_one():
    world = World([node("n", 40)], {"default": queue(100)})
    runs = [world.submit(part) for part in (master(2), master(3), master(2), task())]
    assert started(*runs) == [True, False, True, True]


def test_waiting_masters_start_by_priority_then_age():
    world = World([node("n", 10)], {"default": queue(100)})
    first, *waiting = (world.submit(master(), priority=priority) for priority in (0, 0, 5, 5))
    world.kill(first)
    assert started(*waiting) == [False, True, False]


def test_each_user_has_a_part_of_the_limit():
    """Mirrors Hadoop's TestApplicationLimits#testAMResourceLimit."""
    queues = {"default": queue(10, minimum_user_limit_percent=50, user_limit_factor=5)}
    world = World([node("n", 80)], queues, minimum_allocation=size(1, 1))
    runs = [world.submit(master(2), NEVER_PLACED, user=user) for user in ("alice", "alice", "bob", "bob")]
    assert master_limits.of_queue(world.share("default"), world.policy).memory == 8 * 1024
    assert started(*runs) == [True, True, True, False]
    assert 'user "bob" in queue root.default hold (memory 2Gi, cpu 1) of a limit of (memory 2Gi' in (
        world.why(runs[-1]).text
    )


def test_the_limit_follows_what_the_queue_could_have_now():
    world = World([node("n", 20)], {"a": queue(20, maximum_am_resource_percent=0.25), "b": queue(80)})
    world.submit(master(), queue="a")
    rival = world.submit(task(100), queue="b")
    second = world.submit(master(), queue="a", user="bob")
    assert world.why(second).kind == "NotActivated"
    world.kill(rival)
    assert second.state is State.RUNNING


def test_with_a_long_backlog_a_risen_limit_is_noticed_within_a_second_and_an_ended_master_at_once():
    world = World([node("n", 20)], {"default": queue(100)})
    runs = [world.submit(master(), user=f"user{number}") for number in range(2 * MANY_LINES)]
    world.put(node("more", 10))
    world.advance(1)
    assert sum(started(*runs)) == 3
    world.kill(runs[0])
    assert sum(started(*runs)) == 3
    world.advance(5)
    assert world.books.timers.next_deadline is None


def test_on_a_label_the_limit_is_of_the_guarantee_and_grows_with_the_partition():
    queues = {"default": queue(100, labels={"x": allotment(50, maximum_am_resource_percent=0.25)})}
    world = World([node("n", 100), node("x1", 16, label="x")], queues, [label("x")])
    runs = [world.submit(master(), label="x") for _ in range(3)]
    assert started(*runs) == [True, True, False]
    world.put(node("x2", 8, label="x"))
    assert started(*runs) == [True, True, True]
