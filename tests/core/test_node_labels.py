"""Partitions: who is in one, who may use it, who may borrow it, and what happens when that changes."""

import pytest

from tests.core.world import World, allotment, containers, label, master, node, nodes, placed, queue, running, task
from yarnkube.core import master_limits
from yarnkube.core.config import Ordering, Preemption
from yarnkube.core.errors import InvalidNodeLabel
from yarnkube.core.lifecycle import State
from yarnkube.core.queue_edits import settle
from yarnkube.core.selectors import NodeFilter, Requirement, Taint, Toleration

SSD = (Requirement("disk", "In", frozenset(["ssd"])),)


def three_partitions(queues=None, **policy):
    infos = [node("plain"), node("nx", label="x"), node("ny", label="y")]
    return World(infos, queues, [label("x"), label("y")], **policy)


def shared(queues=None, borrowers=None, **policy):
    """One node of 8 GB in the non-exclusive partition x, and one of 1 GB outside it."""
    return World(
        [node("plain", gb=1), node("nx", label="x")], queues, [label("x", False, borrowers=borrowers)], **policy
    )


def partition_of(world, name):
    return world.books.topology.nodes[name].partition.name


class TestMembership:
    def test_a_list_of_names_wins_over_the_nodes_own_label_and_that_over_a_selector(self):
        ssd = {"disk": "ssd"}
        infos = [
            node("a", label="own", labels=ssd),
            node("b", label="own", labels=ssd),
            node("c", labels=ssd),
            node("d"),
        ]
        world = World(infos, None, [label("picked", selector=SSD), label("own"), label("listed", nodes=frozenset("a"))])
        assert [partition_of(world, name) for name in "abcd"] == ["listed", "own", "picked", ""]

    @pytest.mark.parametrize("claim", [{"nodes": frozenset("a")}, {"selector": SSD}])
    def test_of_two_labels_that_claim_a_node_the_older_wins(self, claim):
        world = World([node("a", labels={"disk": "ssd"})], None, [label("older", **claim), label("newer", **claim)])
        assert partition_of(world, "a") == "older"

    def test_the_order_in_which_nodes_and_labels_are_seen_makes_no_difference(self):
        """YARN-4454"""
        infos, labels = [node("a", label="x"), node("b", label="x")], [label("x"), label("y", nodes=frozenset("b"))]
        nodes_first, labels_first = World(infos), World([], None, labels)
        nodes_first.configure(labels=labels)
        labels_first.put(*infos)
        for world in (nodes_first, labels_first):
            assert [partition_of(world, name) for name in "ab"] == ["x", "y"]

    def test_a_node_that_names_an_unknown_label_joins_it_once_it_exists(self):
        """YARN-4106"""
        world = World([node("n1", label="x")])
        assert partition_of(world, "n1") == ""
        world.configure(labels=[label("x")])
        assert placed(world.submit(task(), label="x")) == {"n1": 1}

    def test_unknown_labels_can_be_accepted_as_exclusive_partitions(self):
        world = World([node("n1", label="x")], accept_unknown_node_labels=True)
        assert (running(world.submit(task())), running(world.submit(task(), label="x"))) == (0, 1)

    def test_the_same_configuration_again_disturbs_nothing(self):
        world = shared(preemption=Preemption(True))
        world.submit(task(9))
        labelled = world.submit(task(), label="x")
        world.advance(10)
        world.configure(labels=list(world.labels))
        world.advance(8)
        assert running(labelled) == 1


class TestRequests:
    def test_labelled_and_unlabelled_work_keep_to_their_partitions(self):
        world = three_partitions()
        assert placed(world.submit(task(20), label="x")) == {"nx": 8}
        assert placed(world.submit(task(20))) == {"plain": 8}

    @pytest.mark.parametrize("ordering", [Ordering.UTILIZATION, Ordering.FAIR])
    @pytest.mark.parametrize(
        ("own", "application", "host"), [(None, None, "nx"), (None, "y", "ny"), ("x", "y", "nx"), ("", "y", "plain")]
    )
    def test_a_tasks_label_wins_over_the_applications_and_that_over_the_queues(self, own, application, host, ordering):
        """MAPREDUCE-6304"""
        leaf = queue(100, labels={"x": 100, "y": 100}, default_node_label="x")
        world = three_partitions({"root": queue(ordering_policy=ordering), "default": leaf})
        assert placed(world.submit(task(label=own), label=application)) == {host: 1}

    def test_a_master_has_its_own_label_and_a_default_for_it(self):
        world = three_partitions(am_default_node_label="y")
        by_default, own = world.submit(master(), task(), label="x"), world.submit(master(label="x"), task())
        assert (placed(by_default, "master"), placed(by_default)) == ({"ny": 1}, {"nx": 1})
        assert (placed(own, "master"), placed(own)) == ({"nx": 1}, {"plain": 1})

    @pytest.mark.parametrize(("asked", "complaint"), [("z", '"z" does not exist'), ("y", "root.default cannot access")])
    def test_a_label_error_is_a_refusal_of_its_own(self, asked, complaint):
        """YARN-4582"""
        world = three_partitions({"default": queue(100, accessible_node_labels=frozenset("x"))})
        with pytest.raises(InvalidNodeLabel, match=complaint):
            world.submit(task(label=asked))
        assert not world.books.applications

    def test_access_without_capacity_waits_and_names_the_setting(self):
        world = three_partitions({"default": queue(100)})
        run = world.submit(task(), label="x")
        assert world.why(run).kind == "NoLabelCapacity"
        assert "nodeLabelCapacities.x" in world.why(run).text
        world.configure({"default": queue(100, labels={"x": 0})})
        assert running(run) == 1

    def test_each_partition_has_its_own_shares_and_maxima(self):
        world = three_partitions({"a": queue(75, labels={"x": allotment(25, 50)}), "b": queue(25, labels={"x": 75})})
        run = world.submit(task(20, name="labelled", label="x"), task(20), queue="a")
        assert placed(run) == {"nx": 4, "plain": 8}
        assert "nodeLabelCapacities.x.maximumCapacity" in world.why(run, "labelled").text

    def test_fair_queues_share_each_partition_by_weight(self):
        world = three_partitions({"root": queue(ordering_policy=Ordering.FAIR), "a": queue("3w"), "b": queue("1w")})
        with world.at_once():
            runs = [world.submit(task(20), queue=name, label="x") for name in "ab"]
        assert [placed(run) for run in runs] == [{"nx": 6}, {"nx": 2}]

    def test_capacities_for_a_label_that_does_not_exist_are_idle(self):
        """YARN-4652"""
        world = World(nodes(1), {"default": queue(100, labels={"gone": 100})})
        assert running(world.submit(task(8))) == 8

    def test_capacities_over_a_hundred_percent_of_a_label_are_refused_from_the_start(self):
        """YARN-3894"""
        tree, problems = settle({f"root.{name}": queue(50, labels={"x": 60}) for name in "ab"}, {})
        assert list(tree) == ["root.a"]
        assert 'on the label "x"' in problems["root.b"]

    def test_attributes_narrow_a_partition_without_dividing_its_capacity(self):
        """YARN-3409"""
        world = World([node("a", label="x"), node("b", label="x", labels={"disk": "ssd"})], None, [label("x")])
        assert placed(world.submit(task(20, filter=NodeFilter(SSD)), label="x")) == {"b": 8}
        assert world.share("default", "x").guarantee.memory == 16 * 1024

    def test_a_tainted_node_takes_only_what_tolerates_it(self):
        world = World([node("a", taints=(Taint("special"),))])
        assert "1 tainted with special" in world.why(world.submit(task())).text
        assert running(world.submit(task(filter=NodeFilter(tolerations=(Toleration("special"),))))) == 1


class TestBorrowing:
    def test_labelled_work_goes_before_earlier_unlabelled_work(self):
        """TestNodeLabelContainerAllocation#testPreferenceOfNeedyAppsTowardsNodePartitions"""
        world = shared()
        with world.at_once():
            unlabelled, labelled = world.submit(task(8)), world.submit(task(8), label="x")
        assert (placed(unlabelled), placed(labelled)) == ({"plain": 1}, {"nx": 8})

    def test_nor_does_a_gang_borrow_ahead_of_labelled_work(self):
        world = shared()
        with world.at_once():
            gang, labelled = world.submit(task(4), gang=4), world.submit(task(8), label="x")
        assert (running(gang), running(labelled)) == (0, 8)
        world.finish(labelled)
        assert running(gang) == 4

    def test_a_borrower_needs_no_access_and_passes_its_maximum(self):
        """TestNodeLabelContainerAllocation#testQueueMaxCapacitiesWillNotBeHonoredWhenNotRespectingExclusivity"""
        for leaf in (queue(100, labels={"x": allotment(50, 50)}), queue(100, accessible_node_labels=frozenset())):
            world = shared({"default": leaf})
            assert placed(world.submit(task(9))) == {"plain": 1, "nx": 8}
            assert (world.used("default", "x"), world.share("default", "x").borrowed.memory) == (0, 8 * 1024)

    def test_its_own_partition_is_used_first(self):
        assert placed(shared().submit(task())) == {"plain": 1}

    def test_a_master_never_borrows(self):
        """TestNodeLabelContainerAllocation#testAMContainerAllocationWillAlwaysBeExclusive"""
        world = shared()
        run = world.submit(master(gb=2))
        world.advance(50)
        assert not running(run, "master")

    def test_a_label_can_name_the_queues_that_may_borrow_it(self):
        world = shared({"eng": queue(50), "eng.ci": queue(100), "engine": queue(50)}, borrowers=("root.eng",))
        assert placed(world.submit(task(4), queue="engine")) == {"plain": 1}
        assert placed(world.submit(task(4), queue="ci")) == {"nx": 4}

    def test_without_preemption_the_reason_names_the_borrowers(self):
        world = shared()
        world.submit(task(9), name="squatter")
        reason = world.why(world.submit(task(), label="x"))
        assert "borrows it: squatter (root.default)" in reason.text and "preemption.enable" in reason.text

    def test_a_leafs_labelled_work_reclaims_what_its_unlabelled_work_borrowed(self):
        world = shared(preemption=Preemption(True, total_preemption_per_round=1))
        unlabelled, labelled = world.submit(task(9)), world.submit(task(3), label="x")
        world.advance(20)
        assert (placed(unlabelled), placed(labelled)) == ({"plain": 1, "nx": 5}, {"nx": 3})

    def test_a_label_made_exclusive_keeps_its_borrowers_but_takes_no_more(self):
        world = shared()
        run = world.submit(task(20))
        world.configure(labels=[label("x")])
        assert world.used("default", "x") == 8
        world.finish(run)
        assert placed(run) == {"plain": 1}


class TestChanges:
    def test_usage_follows_a_relabelled_node_and_nothing_is_killed(self):
        """TestCapacitySchedulerNodeLabelUpdate#testResourceUsageWhenNodeUpdatesPartition"""
        leaf = queue(100, labels={"x": 100}, accessible_node_labels=frozenset("x"))
        world = World([node("n1", label="x")], {"default": leaf}, [label("x"), label("y"), label("z")])
        run = world.submit(task(), label="x")
        before = containers(run)
        for name in "zy":
            world.change("n1", own_label=name)
            assert {each: world.used("default", each) for each in "xyz"} == {each: each == name for each in "xyz"}
        assert containers(run) == before

    def test_the_master_limit_follows_it_too(self):
        """TestCapacitySchedulerNodeLabelUpdate#testAMResourceLimitNodeUpdatePartition"""
        world = World([node("n1", gb=6.25)], None, [label("x"), label("y")])
        for name in ("", "x", "y"):
            world.change("n1", own_label=name)
            limits = {
                each: master_limits.of_queue(world.share("default", each), world.policy) for each in ("", "x", "y")
            }
            assert {each: limit.memory for each, limit in limits.items() if limit.memory} == {name: 640}

    def test_relabelling_activates_the_applications_that_the_master_limit_held(self):
        """YARN-5788"""
        world = World([node("n1", gb=10, label="x"), node("n2", gb=10)], None, [label("x")])
        runs = [world.submit(master(), label="x") for _ in range(2)]
        assert [run.state for run in runs] == [State.RUNNING, State.ACCEPTED]
        world.change("n2", own_label="x")
        assert runs[1].state is State.RUNNING

    def test_a_removed_labels_nodes_and_usage_fall_to_the_default_partition(self):
        world = three_partitions()
        run = world.submit(task(9), label="x")
        world.configure(labels=[label("y")])
        assert (running(run), world.used("default")) == (8, 8)
        assert world.why(run).text == 'the node label "x" does not exist; create its NodeLabel'
        world.finish(run)
        assert not running(run)
        world.configure(labels=[label("x")])
        assert placed(run) == {"nx": 1}

    def test_an_accepted_application_that_loses_access_says_so(self):
        world = three_partitions()
        run = world.submit(task(9), label="x")
        world.configure({"default": queue(100, accessible_node_labels=frozenset())})
        world.finish(run)
        assert not running(run)
        assert world.why(run).kind == "InvalidNodeLabel"

    def test_an_empty_partition_says_so_and_a_new_node_is_enough(self):
        world = World(nodes(1), None, [label("x")])
        run = world.submit(task(), label="x")
        assert world.why(run).text == 'there is no usable node in partition "x": it has no nodes'
        world.put(node("nx", label="x"))
        assert running(run) == 1
