"""Delay scheduling, hard locality, blacklists and host names."""

import pytest

from tests.core.world import World, containers, label, localities, master, node, nodes, placed, running, task
from yarnkube.api.settings import Settings
from yarnkube.core.config import Delays
from yarnkube.core.tasks import Split

MOMENT = 0.01


def racked(near, far, **policy):
    """The data's host is full. `near` nodes share its rack, and `far` do not."""
    world = World([node("host", rack="a"), *nodes(near, "near", rack="a"), *nodes(far, "far", rack="b")], **policy)
    world.occupy("host", 8)
    return world


def seconds_until_it_runs(world, run):
    start = world.now
    while not running(run):
        assert world.now - start < 30, world.why(run)
        world.advance(MOMENT)
    return pytest.approx(world.now - start, abs=2 * MOMENT)


class TestDelaysByTaskTimes:
    @staticmethod
    def taught(near, seconds, **settings):
        """Its queue has seen one node-local container, and eight now fill the host."""
        hosts = [node("host", rack="a"), *nodes(near, "near", gb=80, rack="a"), node("far", gb=80, rack="b")]
        world = World(hosts, delays=Settings.model_validate(settings).policy().delays)
        lesson = world.submit(task(hosts=["host"]))
        world.advance(seconds)
        world.finish(lesson)
        world.submit(task(8, hosts=["host"]))
        return world

    @pytest.mark.parametrize(("near", "worth"), [(1, 0.6), (0, 2)])
    def test_it_waits_until_the_past_and_the_expected_wait_cost_more_than_the_read(self, near, worth):
        world = self.taught(near, 4)
        assert seconds_until_it_runs(world, world.submit(task(hosts=["host"]))) == (worth - 1 / 8) * 4

    def test_a_long_line_leaves_at_once_until_the_rest_are_worth_their_wait(self):
        assert localities(self.taught(1, 4).submit(task(20, hosts=["host"]))) == {"RACK_LOCAL": 16}
        assert localities(self.taught(0, 4).submit(task(20, hosts=["host"]))) == {"OFF_SWITCH": 5}

    def test_the_least_wait_holds_back_even_a_long_line(self):
        world = self.taught(1, 4, minLocalityWait="3s")
        assert seconds_until_it_runs(world, world.submit(task(20, hosts=["host"]))) == 3

    def test_long_tasks_wait_no_longer_than_the_cap(self):
        world = self.taught(1, 3600)
        assert seconds_until_it_runs(world, world.submit(task(hosts=["host"]))) == 10

    def test_setting_yarns_delay_even_to_its_default_gives_yarns_rule(self):
        world = self.taught(1, 3600, nodeLocalityDelay=40)
        assert seconds_until_it_runs(world, world.submit(task(20, hosts=["host"]))) == 3 / 2

    def test_a_hard_request_never_leaves(self):
        world = self.taught(1, 4)
        run = world.submit(task(20, hosts=["host"], relax_locality=False))
        world.advance(60)
        assert not running(run)

    def test_a_freed_slot_goes_to_the_split_with_the_worst_alternatives(self):
        world = World(nodes(3, gb=1))
        filler = world.submit(task(splits=["n1", "n2", "n3"]))
        run = world.submit(task(splits=["n1 n2", "n1 n3", "n3", "n3"]))
        world.end(filler.tasks["work"].ask.live[0])
        assert [container.index for container in containers(run)] == [1]


class TestDelays:
    def test_a_free_host_is_taken_at_once(self):
        world = World(nodes(5))
        run = world.submit(task(splits=["n4", "n2", "n2"]))
        assert placed(run) == {"n4": 1, "n2": 2}
        assert localities(run) == {"NODE_LOCAL": 3}

    def test_work_with_no_preference_neither_waits_nor_is_throttled(self):
        """TestContainerAllocation#testAssignMultipleOffswitchContainers, where YARN grants one a heartbeat."""
        assert running(World([node("n1", gb=80)]).submit(task(5))) == 5

    def test_work_with_no_preference_is_spread(self):
        assert placed(World(nodes(3)).submit(task(6))) == {"n1": 2, "n2": 2, "n3": 2}

    def test_the_rack_opens_after_its_number_of_missed_offers(self):
        """TestLeafQueue#testRackLocalityDelayScheduling. Four nodes with room are four offers a second."""
        world = racked(1, 3, delays=Delays((2, 1)))
        run = world.submit(task(hosts=["host"]))
        assert world.why(run).kind == "LocalityDelay"
        assert seconds_until_it_runs(world, run) == 2 / 4
        assert localities(run) == {"RACK_LOCAL": 1}

    @pytest.mark.parametrize(("additional", "offers"), [(1, 3), (10, 5)])
    def test_anywhere_opens_after_the_additional_offers_but_no_more_than_there_are_nodes(self, additional, offers):
        """TestLeafQueue#testRackLocalityDelayScheduling"""
        world = racked(0, 4, delays=Delays((2, additional)))
        run = world.submit(task(hosts=["host"]))
        assert seconds_until_it_runs(world, run) == offers / 4
        assert localities(run) == {"OFF_SWITCH": 1}

    def test_the_default_delay_is_about_a_second_on_an_idle_cluster(self):
        world = racked(19, 20)
        run = world.submit(task(hosts=["host"]))
        assert seconds_until_it_runs(world, run) == 40 / 39
        assert localities(run) == {"RACK_LOCAL": 1}

    @pytest.mark.parametrize(("near", "offers"), [(1, 5), (0, 11)])
    def test_delays_as_fractions_of_the_nodes(self, near, offers):
        """TestFSAppAttempt#testDelayScheduling"""
        world = racked(near, 9 - near, delays=Delays(fractions=(0.5, 0.6)))
        assert seconds_until_it_runs(world, world.submit(task(hosts=["host"]))) == offers / 9

    @pytest.mark.parametrize(("near", "seconds"), [(1, 2), (0, 5)])
    def test_delays_in_seconds(self, near, seconds):
        world = racked(near, 2, delays=Delays(seconds=(2, 3)))
        assert seconds_until_it_runs(world, world.submit(task(hosts=["host"]))) == seconds

    def test_with_no_delay_the_rack_still_comes_before_the_rest(self):
        run = racked(1, 5, delays=Delays((0, 0))).submit(task(10, hosts=["host"]))
        assert localities(run) == {"RACK_LOCAL": 8, "OFF_SWITCH": 2}

    def test_the_whole_wait_is_capped_when_few_nodes_have_room(self):
        world = racked(0, 30, delays=Delays(longest=4))
        for number in range(2, 31):
            world.occupy(f"far{number}", 8)
        assert seconds_until_it_runs(world, world.submit(task(hosts=["host"]))) == 4

    def test_waiting_on_a_full_cluster_uses_up_no_delay(self):
        world = racked(0, 1, delays=Delays(seconds=(1, 1)))
        world.occupy("far1", 8)
        run = world.submit(task(hosts=["host"]))
        world.advance(60)
        world.occupy("far1", 0)
        assert seconds_until_it_runs(world, run) == 2

    def test_a_host_that_comes_free_during_the_delay_is_taken(self):
        world = racked(1, 1)
        run = world.submit(task(hosts=["host"]))
        world.advance(0.5)
        world.occupy("host", 0)
        assert placed(run) == {"host": 1}

    def test_a_node_local_grant_starts_the_delay_again(self):
        """TestLeafQueue#testLocalityScheduling"""
        world = racked(0, 1, delays=Delays(seconds=(1, 1)))
        run = world.submit(task(2, hosts=["host"]))
        world.advance(1.5)
        world.occupy("host", 7)
        world.advance(1.9)
        assert placed(run) == {"host": 1}
        world.advance(0.2)
        assert placed(run) == {"host": 1, "far1": 1}

    def test_a_remote_grant_does_not(self):
        """TestLeafQueue#testLocalityScheduling"""
        world = racked(0, 1)
        run = world.submit(task(9, hosts=["host"]))
        world.advance(3)
        world.finish(run, 1)
        assert running(run) == 8

    def test_later_work_takes_the_room_that_a_delayed_task_turns_down(self):
        world = racked(0, 1)
        first, second = world.submit(task(hosts=["host"])), world.submit(task(8))
        assert (running(first), running(second)) == (0, 8)

    def test_a_rack_preference_waits_only_before_going_anywhere(self):
        world = racked(1, 1)
        run = world.submit(task(9, racks=["/a"]))
        assert placed(run) == {"near1": 8}
        world.advance(4)
        assert localities(run) == {"RACK_LOCAL": 8, "OFF_SWITCH": 1}

    @pytest.mark.parametrize("unusable", [{"closed": "cordoned"}, {"own_label": "x"}])
    def test_it_does_not_wait_for_a_host_that_could_never_take_it(self, unusable):
        world = racked(1, 1, labels=[label("x")])
        world.change("host", **unusable)
        assert placed(world.submit(task(hosts=["host"]))) == {"near1": 1}

    def test_it_stops_waiting_when_its_host_leaves(self):
        world = racked(0, 1)
        run = world.submit(task(hosts=["host"]))
        world.remove("host")
        assert placed(run) == {"far1": 1}

    def test_splits_are_matched_to_hosts_where_a_first_fit_would_leave_one_out(self):
        world = World(nodes(4, gb=1))
        run = world.submit(task(splits=["n1 n2", "n2 n3", "n3 n4", "n1"]))
        assert {c.index: c.node.name for c in containers(run)} == {0: "n2", 1: "n3", 2: "n4", 3: "n1"}

    def test_matching_reaches_across_applications_but_respects_their_blacklists(self):
        world = World(nodes(3, gb=1))
        with world.at_once():
            first, second = world.submit(task(hosts=["n1", "n2", "n3"])), world.submit(task(hosts=["n1"]))
            world.blacklist(first, ["n2"])
        assert (placed(first), placed(second)) == ({"n3": 1}, {"n1": 1})


class TestHardLocality:
    def test_a_hard_host_is_waited_for_and_holds_no_other_node(self):
        """TestFairScheduler#testStrictLocality"""
        world = racked(1, 1)
        run = world.submit(task(hosts=["host"], relax_locality=False))
        world.advance(3600)
        assert not running(run) and not run.app.holds_room
        assert world.why(run).text == "relaxLocality is false, so it waits for room on host (full)"
        world.occupy("host", 0)
        assert localities(run) == {"NODE_LOCAL": 1}

    def test_a_hard_rack_runs_once_the_rack_has_room(self):
        world = racked(0, 2)
        run = world.submit(task(racks=["a"], relax_locality=False))
        world.advance(3600)
        assert "rack a" in world.why(run).text
        world.put(node("new", rack="a"))
        assert placed(run) == {"new": 1}

    def test_a_named_rack_is_the_fallback_of_a_hard_host(self):
        world = racked(1, 1)
        run = world.submit(task(9, hosts=["host"], racks=["a"], relax_locality=False))
        assert not running(run)
        world.advance(60)
        assert placed(run) == {"near1": 8}

    def test_a_hard_host_that_joins_later_is_used(self):
        world = World(nodes(1))
        run = world.submit(task(hosts=["late"], relax_locality=False))
        assert "late (not in the cluster)" in world.why(run).text
        world.put(node("late"))
        assert placed(run) == {"late": 1}

    def test_it_notices_its_host_among_many_that_join_at_once(self):
        world = World(nodes(1))
        run = world.submit(task(hosts=["late"], relax_locality=False))
        world.put(node("late"), *nodes(300, "other"))
        assert placed(run) == {"late": 1}

    def test_the_reason_tells_what_is_wrong_with_each_host(self):
        world = World(
            [node("a", closed="cordoned"), node("b", label="x"), node("c", gb=1), node("d")], None, [label("x")]
        )
        run = world.submit(task(gb=2, hosts=["a", "b", "c"], relax_locality=False))
        assert 'a (cordoned), b (in partition "x"), c (too small for memory 2Gi)' in world.why(run).text


class TestBlacklists:
    @pytest.mark.parametrize("blacklist", [{"hosts": ["n1"]}, {"racks": ["/a"]}])
    def test_a_blacklist_overrides_hard_locality(self, blacklist):
        """TestLeafQueue#testLocalityConstraints"""
        world = World([node("n1", rack="a"), node("n2", rack="b")])
        with world.at_once():
            run = world.submit(task(hosts=["n1"], relax_locality=False))
            world.blacklist(run, **blacklist)
        world.advance(60)
        assert "n1 (on the blacklist)" in world.why(run).text
        world.blacklist(run)
        assert placed(run) == {"n1": 1}

    def test_an_edit_leaves_running_containers_and_binds_new_ones(self):
        world = World(nodes(2, gb=2))
        run = world.submit(master(), task(5))
        before = containers(run)
        world.blacklist(run, ["n1", "n2"])
        assert containers(run) == before
        world.finish(run)
        assert world.why(run).kind == "Blacklisted"
        world.put(node("n3"))
        assert placed(run) == {"n3": 2}

    def test_a_blacklisted_host_is_not_waited_for(self):
        world = World(nodes(2))
        with world.at_once():
            run = world.submit(task(hosts=["n1"]))
            world.blacklist(run, ["n1"])
        assert placed(run) == {"n2": 1}

    def test_room_on_an_allowed_node_wakes_an_application_that_turned_down_the_rest(self):
        world = World(nodes(2))
        world.occupy("n2", 8)
        with world.at_once():
            run = world.submit(task())
            world.blacklist(run, ["n1"])
        world.advance(60)
        world.occupy("n2", 0)
        assert placed(run) == {"n2": 1}


class TestHostNames:
    @pytest.mark.parametrize(
        "host", ["worker-3", "dn3.example.com", "DN3.Example.com.", "dn3", "10.0.0.3", "10.0.0.3:9866", "worker-3.lan"]
    )
    def test_names_aliases_and_addresses_lead_to_the_node(self, host):
        world = World([node("worker-2"), node("worker-3", aliases=("dn3.example.com", "10.0.0.3"))])
        assert placed(world.submit(task(hosts=[host], relax_locality=False))) == {"worker-3": 1}

    @pytest.mark.parametrize("host", ["dn3", "dn3.south", "10.9.9.9"])
    def test_a_name_that_fits_no_node_or_several_leads_nowhere(self, host):
        world = World([node("n1", aliases=("dn3.east", "10.0.0.1")), node("n2", aliases=("dn3.west",))])
        assert world.books.topology.directory.find(host) is None
        assert localities(world.submit(task(hosts=[host]))) == {"OFF_SWITCH": 1}

    def test_a_waiting_container_follows_an_alias_to_another_node(self):
        world = World([node("n1", aliases=("dn",)), node("n2")])
        world.occupy("n1", 8)
        run = world.submit(task(hosts=["dn"], relax_locality=False))
        world.put(node("n1"), node("n2", aliases=("dn",)))
        assert placed(run) == {"n2": 1}

    def test_a_nested_rack_is_spelt_with_dots_on_the_node(self):
        world = World([node("n1"), node("n2", rack="dc1.rack2")])
        assert placed(world.submit(task(splits=[Split(racks=("/dc1/rack2",))], relax_locality=False))) == {"n2": 1}
