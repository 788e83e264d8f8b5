"""Taking room back: when, from whom, how much, and with what notice."""

from collections import Counter

import pytest

from tests.core.world import World, allotment, containers, label, master, node, nodes, placed, queue, running, task
from yarnkube.core.applications import Action
from yarnkube.core.config import Ordering, Preemption
from yarnkube.core.lifecycle import Outcome
from yarnkube.core.resources import Calculator
from yarnkube.core.victims import Budget

ROUND, GRACE, LONG = 3, 15, 600
HALVES = {"a": queue(50), "b": queue(50)}


def preempting(infos, queues, labels=(), calculator=Calculator.MEMORY, **settings):
    preemption = Preemption(**{"enable": True, "total_preemption_per_round": 1, **settings})
    return World(infos, queues, labels, preemption=preemption, calculator=calculator, maximum_am_resource_percent=1)


def filled(world, **used):
    """Each queue gets an application that holds so many containers."""
    return [world.submit(task(number), queue=name) for name, number in used.items()]


def by_queue(world, action=Action.PREEMPT):
    return dict(Counter(container.ask.app.queue.name for container in world.told(action)))


class TestBetweenQueues:
    def test_it_is_off_by_default(self):
        world = World(nodes(1), HALVES)
        _, starved = filled(world, a=8, b=4)
        world.advance(LONG)
        assert not running(starved)

    def test_the_queue_furthest_over_its_guarantee_yields(self):
        """TestProportionalCapacityPreemptionPolicy#testProportionalPreemption"""
        world = preempting(nodes(10, gb=10), {"a": queue(10), "b": queue(40), "c": queue(20), "d": queue(30)})
        runs = filled(world, a=30, b=60, c=10)
        for run, wanted in zip(runs, (50, 65, 30), strict=True):
            world.resize(run, wanted)
        world.advance(LONG)
        assert by_queue(world) == {"a": 10}
        assert [running(run) for run in runs] == [20, 60, 20]

    def test_victims_are_warned_and_stopped_after_the_grace_period(self):
        """TestProportionalCapacityPreemptionPolicy#testExpireKill"""
        world = preempting(nodes(10, gb=10), {"a": queue(40), "b": queue(40), "c": queue(20)}, max_wait_before_kill=10)
        *_, starved = filled(world, b=60, c=40, a=10)
        world.advance(ROUND + 9.9)
        assert (by_queue(world, Action.WARN), by_queue(world)) == ({"c": 10}, {})
        assert "room is being freed by preemption" in world.why(starved).text
        world.advance(0.1)
        assert (by_queue(world), running(starved)) == ({"c": 10}, 10)

    def test_it_restores_guarantees_and_does_not_even_out_the_surplus(self):
        world = preempting(nodes(1, gb=100, cpu=100), {"a": queue(30), "b": queue(30), "c": queue(40)})
        b, a = filled(world, b=70, a=100)
        world.resize(b, 200)
        world.advance(LONG)
        assert not world.told(Action.WARN)
        for _ in range(25):
            world.finish(b, 1)
        assert (running(a), running(b)) == (50, 50)

    def test_a_queue_slightly_over_is_left_alone(self):
        world = preempting(nodes(1, gb=40), HALVES)
        filled(world, a=22, b=20)
        world.advance(LONG)
        assert not world.told(Action.WARN)

    def test_a_round_takes_only_its_part_of_the_cluster(self):
        world = preempting(nodes(1, gb=40), HALVES, total_preemption_per_round=0.1)
        filled(world, a=40, b=20)
        world.advance(2 * ROUND)
        assert len(world.told(Action.WARN)) == 8

    def test_a_container_whose_end_would_take_its_queue_below_its_guarantee_stays(self):
        world = preempting([node("n1", cpu=8)], {"q1": queue(37.5), "q2": queue(62.5)}, calculator=Calculator.DOMINANT)
        world.submit(task(cpu=4), queue="q1")
        world.submit(task(cpu=1), task(cpu=4, name="large"), queue="q2")
        world.advance(LONG)
        assert not world.told(Action.WARN)

    def test_the_victims_parent_keeps_its_guarantee_too(self):
        world = preempting(nodes(1, gb=12), {**HALVES, "a.x": queue(10), "b.x": queue(50), "b.y": queue(50)})
        for path, number in (("a.x", 6), ("b.x", 6), ("b.y", 3)):
            world.submit(task(number), queue=path)
        world.advance(LONG)
        assert [world.used(path) for path in ("a.x", "b.x", "b.y")] == [6, 3, 3]

    @pytest.mark.parametrize(("cpu", "victims"), [(3, {"n2": 3}), (5, {})])
    def test_victims_are_all_where_the_room_is_needed_and_none_if_it_could_not_fit(self, cpu, victims):
        world = preempting(nodes(2, cpu=4), {"a": queue(0), "b": queue(100)})
        filled(world, a=8)
        world.submit(task(cpu=cpu, hosts=["n2"], relax_locality=False), queue="b")
        world.advance(LONG)
        assert Counter(victim.node.name for victim in world.told(Action.PREEMPT)) == victims

    def test_only_containers_that_hold_the_missing_resource_are_taken(self):
        world = preempting([node("n1", gpu=1)], {"a": queue(0), "b": queue(100)})
        world.submit(task(gpu=1, name="gpu"), task(4), queue="a")
        world.submit(task(gpu=1), queue="b")
        world.advance(LONG)
        assert [victim.ask.name for victim in world.told(Action.PREEMPT)] == ["gpu"]

    def test_one_large_victim_serves_several_small_containers(self):
        world = preempting(nodes(1), HALVES)
        world.submit(task(2, gb=4), queue="a")
        (starved,) = filled(world, b=4)
        world.advance(ROUND + GRACE)
        assert (by_queue(world), running(starved)) == ({"a": 1}, 4)

    def test_headroom_is_taken_from_a_sibling_under_the_same_maximum(self):
        world = preempting(nodes(2), {"p": queue(50, 50), "p.a": queue(50), "p.b": queue(50)})
        runs = filled(world, a=8, b=8)
        world.advance(LONG)
        assert ([running(run) for run in runs], by_queue(world)) == ([4, 4], {"a": 4})

    def test_a_queue_can_opt_out_for_all_below_it(self):
        world = preempting(nodes(1), {"p": queue(50, disable_preemption=True), "p.a": queue(100), "b": queue(50)})
        filled(world, a=8, b=4)
        world.advance(LONG)
        assert not world.told(Action.WARN)

    def test_nothing_is_taken_for_a_user_at_the_limit(self):
        world = preempting(nodes(1), {"a": queue(0), "b": queue(100, user_limit_factor=0.25)})
        _, limited = filled(world, a=8, b=8)
        world.advance(LONG)
        assert (by_queue(world), running(limited)) == ({"a": 3}, 3)

    def test_nothing_is_taken_for_work_that_waits_for_its_host_beside_free_room(self):
        world = preempting(nodes(10), {"a": queue(0), "b": queue(100)}, monitoring_interval=0.1)
        world.submit(task(8, hosts=["n1"]), queue="a")
        delayed = world.submit(task(hosts=["n1"]), queue="b")
        world.advance(1)
        assert not running(delayed)
        world.advance(LONG)
        assert running(delayed) and not world.told(Action.WARN)

    def test_a_preempted_container_runs_again_without_using_an_attempt(self):
        world = preempting(nodes(1, gb=2), HALVES)
        victim, starved = world.submit(task(2, max_attempts=1), queue="a"), world.submit(task(), queue="b")
        world.advance(LONG)
        world.finish(starved)
        assert running(victim) == 2

    @pytest.mark.parametrize(("size", "victims"), [(4, {"a": 4}), (6, {})])
    def test_a_gang_gets_room_for_all_of_it_within_its_guarantee_or_none(self, size, victims):
        world = preempting(nodes(2, gb=4), HALVES)
        filled(world, a=8)
        gang = world.submit(task(size), gang=size, queue="b")
        world.advance(LONG)
        assert (by_queue(world, Action.WARN), running(gang)) == (victims, sum(victims.values()))


class TestGrace:
    @pytest.fixture
    def world(self):
        """Queue a has been warned of four containers."""
        world = preempting(nodes(1), HALVES)
        world.hog, world.starved = filled(world, a=8, b=4)
        world.advance(ROUND)
        assert len(world.told(Action.WARN)) == 4
        return world

    def test_victims_are_spared_when_room_turns_up(self, world):
        world.put(node("n2", gb=3))
        assert len(world.told(Action.SPARE)) == 3

    def test_and_when_the_claimant_ends(self, world):
        world.kill(world.starved)
        world.advance(LONG)
        assert (len(world.told(Action.SPARE)), by_queue(world)) == (4, {})

    def test_and_when_preemption_is_turned_off(self, world):
        world.configure(preemption=Preemption())
        world.advance(LONG)
        assert (len(world.told(Action.SPARE)), by_queue(world)) == (4, {})

    def test_a_victim_that_ends_by_itself_gives_up_its_room_at_once(self, world):
        world.end(world.told(Action.WARN)[0])
        assert running(world.starved) == 1

    def test_the_room_is_held_while_victims_are_slow_to_end_and_no_more_are_taken(self, world):
        world.prompt = False
        world.advance(300)
        assert len(world.told(Action.WARN)) == len(world.told(Action.PREEMPT)) == 4
        for victim in world.told(Action.PREEMPT):
            world.end(victim, outcome=Outcome.LOST)
        assert (running(world.hog), running(world.starved)) == (4, 4)

    def test_room_that_another_scheduler_takes_is_claimed_again(self):
        world = preempting(nodes(2, gb=4), {"a": queue(0), "b": queue(100)})
        filled(world, a=8)
        starved = world.submit(task(gb=4), queue="b")
        world.prompt = False
        world.advance(ROUND + GRACE)
        victims = world.told(Action.PREEMPT)
        world.prompt = True
        with world.at_once():
            world.end(*victims, outcome=Outcome.LOST)
            world.occupy(victims[0].node.name, 4)
        world.advance(30)
        assert running(starved) == 1


class TestOrderOfVictims:
    def test_the_last_application_and_its_newest_container_go_first(self):
        world = preempting(nodes(1), HALVES)
        world.submit(task(4), queue="a", name="old")
        world.submit(task(2), queue="a", name="new")
        world.submit(task(2), queue="a", name="urgent", priority=1)
        filled(world, b=3)
        world.advance(LONG)
        assert [(c.ask.app.name, c.index) for c in world.told(Action.PREEMPT)] == [("new", 1), ("new", 0), ("old", 3)]

    def test_borrowers_go_before_queues_that_are_over_even_if_their_queue_opts_out(self):
        queues = {"a": queue(50, labels={"x": 0}), "b": queue(50, labels={"x": 100}, disable_preemption=True)}
        world = preempting([node("nx", label="x")], queues, [label("x", exclusive=False)])
        borrower, over = world.submit(task(2), queue="b"), world.submit(task(6), queue="a", label="x")
        world.submit(task(3), queue="b", label="x")
        world.advance(LONG)
        assert (running(borrower), running(over)) == (0, 5)

    def test_masters_go_last(self):
        world = preempting(nodes(1, gb=6), {"a": queue(0), "b": queue(100)})
        world.submit(task(3), queue="a")
        world.submit(master(), task(2), queue="a")
        (starved,) = filled(world, b=6)
        world.advance(LONG)
        assert [victim.ask.is_master for victim in world.told(Action.PREEMPT)] == [False] * 5 + [True]
        assert running(starved) == 6

    def test_no_task_starts_under_a_master_that_is_being_stopped(self):
        world = preempting(nodes(1, gb=1), {"a": queue(0), "b": queue(100)})
        world.prompt = False
        victim = world.submit(master(), task(), queue="a")
        filled(world, b=1)
        world.advance(ROUND + GRACE)
        world.put(node("n2"))
        assert (running(victim), world.why(victim).kind) == (0, "MasterStopping")
        world.end(*containers(victim, "master"), outcome=Outcome.LOST)
        assert running(victim) == 1

    def test_a_master_stays_while_its_tasks_run_elsewhere(self):
        world = preempting([node("n1", gb=2), node("n2")], HALVES)
        world.submit(master(gb=2, hosts=["n1"]), task(8), queue="a")
        world.submit(task(hosts=["n1"], relax_locality=False), queue="b")
        world.advance(LONG)
        assert not world.told(Action.WARN)

    @pytest.mark.parametrize(("wanted", "left"), [(3, [2, 3]), (6, [0, 2])])
    def test_a_disruption_budget_is_kept_where_other_victims_will_do(self, wanted, left):
        world = preempting(nodes(2, gb=4), {"a": queue(0), "b": queue(100)})
        plain, guarded = world.submit(task(4), queue="a"), world.submit(task(4), queue="a")
        world.scheduler.preemptor.budgets = lambda c: [Budget("web", 1)] if c.ask.app is guarded.app else []
        filled(world, b=wanted)
        world.advance(LONG)
        assert [running(plain), running(guarded)] == left


class TestInsideALeaf:
    def one_leaf(self, intra_queue=True, priority_first=False, **leaf):
        queues = {"default": queue(100, **leaf)}
        return preempting(nodes(1), queues, intra_queue=intra_queue, priority_first=priority_first)

    @pytest.mark.parametrize(
        ("settings", "taken"), [({}, 3), ({"intra_queue": False}, 0), ({"disable_intra_queue_preemption": True}, 0)]
    )
    def test_a_users_application_yields_to_their_higher_priority(self, settings, taken):
        world = self.one_leaf(**settings)
        world.submit(task(8))
        equal, higher = world.submit(task(3)), world.submit(task(3), priority=1)
        world.advance(LONG)
        assert (running(equal), running(higher)) == (0, taken)

    @pytest.mark.parametrize(("priority_first", "taken"), [(False, 0), (True, 3)])
    def test_another_users_only_if_priority_comes_first(self, priority_first, taken):
        world = self.one_leaf(priority_first=priority_first)
        world.submit(task(8))
        higher = world.submit(task(3), user="bob", priority=1)
        world.advance(LONG)
        assert running(higher) == taken

    def test_a_user_over_the_limit_yields_but_stays_above_it(self):
        world = self.one_leaf(minimum_user_limit_percent=50)
        first, second = world.submit(task(8)), world.submit(task(8), user="bob")
        world.advance(LONG)
        assert (running(first), running(second)) == (5, 3)

    def test_a_fair_leaf_evens_out(self):
        world = self.one_leaf(ordering_policy=Ordering.FAIR)
        first, second = world.submit(task(8)), world.submit(task(8))
        world.advance(LONG)
        assert (running(first), running(second), len(world.told(Action.PREEMPT))) == (4, 4, 4)

    def test_masters_are_never_taken(self):
        world = self.one_leaf()
        low = world.submit(master(), task(7))
        high = world.submit(task(8), priority=1)
        world.advance(LONG)
        assert (len(containers(low, "master")), running(high)) == (1, 7)


class TestFairQueues:
    def contended(self, minimum=None, **settings):
        queues = {
            "root": queue(ordering_policy=Ordering.FAIR, **settings),
            "a": queue("1w"),
            "b": queue("1w", None, minimum),
        }
        world = preempting(nodes(2), queues, max_wait_before_kill=0)
        return world, filled(world, a=16, b=16)[1]

    def test_without_a_time_out_nothing_is_taken(self):
        world, starved = self.contended(minimum=25)
        world.advance(LONG)
        assert not running(starved)

    def test_the_minimum_is_restored_after_its_time_out_and_the_fair_share_after_its_own(self):
        world, starved = self.contended(minimum=12.5, min_share_preemption_timeout=30, fair_share_preemption_timeout=90)
        timeline = []
        for _ in range(5):
            world.advance(20)
            timeline.append(running(starved))
        assert timeline == [0, 2, 2, 2, 4]

    @pytest.mark.parametrize(("threshold", "restored"), [(0, 0), (1, 8)])
    def test_the_threshold_is_the_part_of_the_fair_share_that_is_restored(self, threshold, restored):
        world, starved = self.contended(fair_share_preemption_timeout=0, fair_share_preemption_threshold=threshold)
        world.advance(LONG)
        assert running(starved) == restored

    def test_victims_come_only_from_the_partition_of_the_starved_request(self):
        root = queue(ordering_policy=Ordering.FAIR, fair_share_preemption_timeout=0, fair_share_preemption_threshold=1)
        queues = {"root": root, "a": queue("1w"), "b": queue("1w", labels={"x": allotment("3w")})}
        world = preempting([node("plain"), node("nx", label="x")], queues, [label("x")])
        hog = world.submit(task(8), task(8, name="labelled", label="x"), queue="a")
        world.submit(task(8), queue="b", label="x")
        world.advance(LONG)
        assert placed(hog) == {"plain": 8, "nx": 2}
