"""What a node offers, and what the scheduler says when that is not enough."""

import pytest

from tests.core.world import World, master, node, nodes, placed, queue, running, task
from yarnkube.core.selectors import NodeFilter, Requirement, Taint, Toleration


def guarantee(world):
    return world.share("default").guarantee.memory / 1024


@pytest.mark.parametrize("limit", [{"gb": 3}, {"cpu": 3}, {"gpu": 3}, {"max_containers": 3}])
def test_every_resource_must_fit_the_node(limit):
    assert running(World([node("n1", **{"gpu": 8, **limit})]).submit(task(8, gpu=1))) == 3


def test_a_closed_node_adds_no_capacity_and_keeps_its_containers():
    world = World(nodes(2))
    run = world.submit(task(2))
    world.change("n1", closed="cordoned")
    world.resize(run, 20)
    assert (placed(run), guarantee(world)) == ({"n1": 1, "n2": 8}, 8)


def test_other_schedulers_pods_count_against_their_node_even_if_seen_before_it():
    world = World()
    world.occupy("n1", 5)
    world.put(node("n1"))
    run = world.submit(task(8))
    assert (running(run), guarantee(world)) == (3, 3)
    world.occupy("n1", 0)
    assert (running(run), guarantee(world)) == (8, 8)


def test_shares_follow_a_slight_change_in_those_pods_within_a_second():
    world = World(nodes(100))
    world.occupy("n1", 1)
    assert guarantee(world) == 800
    world.advance(1)
    assert guarantee(world) == 799


def test_preferred_nodes_fill_first_and_softly_tainted_ones_last():
    world = World([node("shunned", taints=(Taint("old", effect="PreferNoSchedule"),)), node("any"), node("liked")])
    liking = NodeFilter(preferences=((1, (Requirement("metadata.name", "In", frozenset(["liked"])),)),))
    assert placed(world.submit(task(10, filter=liking))) == {"liked": 8, "any": 2}


@pytest.mark.parametrize(
    ("toleration", "admitted"),
    [
        (Toleration(), 1),
        (Toleration("for", "db", "NoExecute"), 1),
        (Toleration("against", "db", "NoExecute"), 0),
        (Toleration("for", "web", "NoExecute"), 0),
        (Toleration("for", "db", "NoSchedule"), 0),
    ],
)
def test_a_toleration_must_match_the_taint_in_all_that_it_names(toleration, admitted):
    world = World([node("n1", taints=(Taint("for", "db", "NoExecute"),))])
    assert running(world.submit(task(filter=NodeFilter(tolerations=(toleration,))))) == admitted


def test_a_limit_on_one_call_leaves_the_rest_to_the_next():
    world = World(nodes(2))
    with world.at_once():
        world.submit(task(10))
        assert [len(world.scheduler.schedule(0, limit=4)) for _ in range(4)] == [4, 4, 2, 0]


def test_no_usable_node_counts_what_is_wrong_with_each():
    world = World([*nodes(2, gb=1), node("large", closed="not ready")])
    assert world.why(world.submit(task(gb=2))).text == (
        "there is no usable node in the default partition: 2 too small for memory 2Gi, 1 not ready"
    )


def test_no_room_gives_the_size():
    world = World(nodes(2))
    assert world.why(world.submit(task(3, gb=6))).text == (
        "none of the 2 usable nodes in the default partition has room for (memory 6Gi, cpu 1)"
    )


def test_a_maximum_names_the_queue_that_binds_and_its_figures():
    world = World(nodes(2), {"parent": queue(25, 25), "parent.leaf": queue(100)})
    assert world.why(world.submit(task(2, gb=3), queue="leaf")).text == (
        "a container needs memory 3Gi, and queue root.parent uses 3Gi of its maximum of 4Gi in the default partition; "
        "raise its maximumCapacity"
    )


def test_a_user_limit_names_the_user_and_the_setting():
    world = World(nodes(1), {"default": queue(25, user_limit_factor=1)})
    reason = world.why(world.submit(task(8)))
    assert reason.kind == "UserLimit" and '"alice"' in reason.text and "userLimitFactor" in reason.text


def test_an_application_that_is_not_activated_says_why():
    world = World(nodes(1))
    world.submit(master())
    assert "maximumAmResourcePercent" in world.why(world.submit(master())).text
