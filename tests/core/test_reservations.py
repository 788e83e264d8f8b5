"""Large containers and gangs are neither starved nor in the way."""

from tests.core.world import World, containers, label, master, node, nodes, placed, queue, running, task
from yarnkube.core.lifecycle import Outcome


def trickle(world, run, seconds):
    """One container of a stream of small ones ends each second."""
    for _ in range(seconds):
        world.finish(run, 1)
        world.advance(1)


def held(world):
    return [
        (reservation.node.name, reservation.size.memory // 1024) for reservation in world.scheduler.reservations.all()
    ]


def overtaken(world, *parts, **fields):
    """An application that a stream of small containers keeps passing, though it has the higher priority."""
    stream = world.submit(task(1000), label=fields.get("label"))
    run = world.submit(*parts, priority=1, **fields)
    trickle(world, stream, 11)
    return stream, run


class TestReservations:
    def test_small_containers_pass_a_large_one_for_a_while_and_then_wait_for_it(self):
        world = World(nodes(1))
        stream, large = world.submit(task(1000)), world.submit(task(gb=4), priority=1)
        trickle(world, stream, 10)
        assert (running(stream), held(world)) == (8, [])
        trickle(world, stream, 1)
        assert "room is reserved on n1" in world.why(large).text
        assert "held for containers that have waited longer" in world.why(stream).text
        trickle(world, stream, 3)
        assert (running(large), running(stream), held(world)) == (1, 4, [])

    def test_a_queue_with_large_containers_is_not_starved_by_another(self):
        world = World(nodes(1), {"small": queue(50), "large": queue(50)})
        stream, large = world.submit(task(1000), queue="small"), world.submit(task(gb=4), queue="large")
        trickle(world, stream, 15)
        assert running(large) == 1

    def test_headroom_under_a_maximum_is_held_too(self):
        world = World(nodes(4), {"default": queue(25, 25)})
        stream, large = overtaken(world, task(gb=4))
        assert "holds 4Gi for a waiting container" in world.why(stream).text
        trickle(world, stream, 3)
        assert (running(large), world.used("default")) == (1, 8)

    def test_a_hard_host_is_held(self):
        world = World(nodes(2))
        stream = world.submit(task(1000, hosts=["n1"], relax_locality=False))
        large = world.submit(task(gb=4, hosts=["n1"], relax_locality=False), priority=1)
        trickle(world, stream, 15)
        assert placed(large) == {"n1": 1}

    def test_work_that_needs_other_resources_goes_on_around_those_that_wait_for_gpus(self):
        world = World([node("n1", gb=16, gpu=4)])
        stream = world.submit(task(1000, gpu=1))
        large = [world.submit(task(gpu=4), priority=1) for _ in range(3)]
        trickle(world, stream, 11)
        assert held(world) and [running(world.submit(task(2))) for _ in range(2)] == [2, 2]
        trickle(world, stream, 3)
        for run in large:
            assert running(run) == 1
            world.finish(run)

    def test_a_reservation_is_given_up_for_a_node_of_the_partition_that_empties(self):
        world = World(nodes(2, label="x"), None, [label("x")])
        world.occupy("n2", 8)
        stream, large = overtaken(world, task(gb=6), label="x")
        assert held(world) == [("n1", 6)]
        world.occupy("n2", 0)
        assert (placed(large), held(world), placed(stream)) == ({"n2": 1}, [], {"n1": 8, "n2": 2})

    def test_a_reservation_goes_with_the_request(self):
        """TestContainerAllocation#testExcessReservationWillBeUnreserved"""
        world = World(nodes(1))
        stream, large = overtaken(world, task(gb=4), task(name="later", after=("work",), gb=9))
        assert world.share("default").held.memory == 4096
        world.resize(large, 0)
        assert (held(world), running(stream)) == ([], 8)

    def test_relabelling_its_node_drops_it(self):
        world = World(nodes(1), None, [label("x")])
        overtaken(world, task(gb=4))
        assert held(world)
        world.change("n1", own_label="x")
        assert not held(world)

    def test_it_lapses_on_a_node_whose_work_never_ends(self):
        world = World(nodes(1), reservation_timeout=100)
        world.submit(task(6))
        stream, _ = overtaken(world, task(gb=4))
        trickle(world, stream, 1)
        assert not running(stream)
        world.advance(100)
        assert running(stream) == 2

    def test_no_room_is_held_that_masters_would_never_leave(self):
        world = World(nodes(1))
        world.submit(master(gb=2))
        stream, _ = overtaken(world, task(gb=7))
        assert (held(world), running(stream)) == ([], 6)

    def test_requests_that_can_never_run_do_not_keep_others_unguarded(self):
        world = World(nodes(1))
        for number in range(20):
            world.submit(task(gb=100 + number), priority=2)
        overtaken(world, task(gb=4))
        assert held(world) == [("n1", 4)]


class TestGangs:
    def test_a_gang_starts_together_or_not_at_all(self):
        world = World(nodes(2, gb=2))
        other = world.submit(task())
        gang = world.submit(task(4), gang=4)
        assert not running(gang)
        assert world.why(gang).text.startswith("4 containers must start together")
        world.finish(other)
        assert running(gang) == 4

    def test_beyond_its_minimum_it_grows_one_by_one(self):
        assert running(World(nodes(1, gb=5)).submit(task(9), gang=3)) == 5

    def test_it_spans_tasks_and_leaves_out_the_master(self):
        world = World(nodes(1, gb=4))
        gang = world.submit(master(), task(name="server", gb=2), task(2), gang=3)
        assert (running(gang, "master"), running(gang)) == (1, 0)
        world.put(node("n2", gb=1))
        assert running(gang) == 3

    def test_the_queues_maximum_must_allow_all_of_it(self):
        world = World(nodes(1), {"default": queue(25, 25)})
        gang = world.submit(task(3), gang=3)
        assert (running(gang), running(world.submit(task(2)))) == (0, 2)

    def test_two_gangs_do_not_deadlock_on_half_the_room_each(self):
        world = World(nodes(2, gb=3), {"a": queue(50), "b": queue(50)})
        with world.at_once():
            gangs = [world.submit(task(4), gang=4, queue=name) for name in "ab"]
        assert [running(gang) for gang in gangs] == [4, 0]
        world.finish(gangs[0])
        assert running(gangs[1]) == 4

    def test_it_is_not_starved_by_single_containers(self):
        world = World(nodes(2, gb=4))
        stream, gang = overtaken(world, task(6), gang=6)
        assert len(held(world)) == 6
        trickle(world, stream, 7)
        assert running(gang) == 6

    def test_no_room_is_held_for_a_gang_that_the_user_limit_would_refuse(self):
        world = World(nodes(1), {"default": queue(25, user_limit_factor=1)})
        stream = world.submit(task(1000), user="bob")
        world.submit(task(6), gang=6, priority=1)
        trickle(world, stream, 15)
        assert not held(world)

    def test_one_lost_member_returns_alone_but_a_lost_gang_returns_whole(self):
        world = World(nodes(1, gb=3))
        gang = world.submit(task(3), gang=3)
        world.end(containers(gang)[0], outcome=Outcome.LOST)
        assert running(gang) == 3
        world.remove("n1")
        world.put(node("n2", gb=2))
        assert not running(gang)
        world.put(node("n3", gb=1))
        assert running(gang) == 3
