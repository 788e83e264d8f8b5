"""Which queue an application goes to, and queues that are made for it."""

import pytest

from tests.core.world import World, node, nodes, queue, running, task
from yarnkube.core.acl import Acl, Identity
from yarnkube.core.config import AutoCreation
from yarnkube.core.config import PlacementRule as Rule
from yarnkube.core.errors import AccessDenied, InvalidQueue
from yarnkube.core.placement import decide

ALICE = Identity("alice", ("system:authenticated", "eng", "absent", "ops"))
TREE = [
    "default",
    "alice",
    "report",
    "eng",
    "eng.alice",
    "eng.etl",
    "ops",
    "ops.alice",
    "ops.etl",
    "teams",
    "teams.eng",
]


def place(*rules, named=None, user=ALICE, **policy):
    world = World(nodes(1), {path: queue() for path in TREE}, placement_rules=rules, **policy)
    return world.submit(task(), name="report", queue=named, user=user).app.queue.path


def making(template=None, **fields):
    return queue(100, submit=Acl(), auto_creation=AutoCreation(template or queue("1w"), **fields))


def paths(world):
    return [path for path in world.books.tree.by_path if path.startswith("root.users.")]


@pytest.mark.parametrize(
    ("named", "expected"),
    [(None, "root.default"), ("report", "root.report"), ("eng.etl", "root.eng.etl"), ("root.ops.etl", "root.ops.etl")],
)
def test_a_queue_is_found_by_its_path_or_a_unique_name(named, expected):
    assert place(named=named) == expected


@pytest.mark.parametrize(
    ("named", "message"),
    [
        ("etl", "ambiguous: it fits root.eng.etl and root.ops.etl"),
        ("root.eng", "is a parent"),
        ("root.repotr", "Did you mean root.report?"),
        ("root..x", "does not exist"),
    ],
)
def test_a_bad_name_is_refused_with_the_cause(named, message):
    with pytest.raises(InvalidQueue, match=message):
        place(named=named)


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        (Rule("user", parent_queue="root"), "root.alice"),
        (Rule("applicationName"), "root.report"),
        (Rule("primaryGroup", parent_queue="teams"), "root.teams.eng"),
        (Rule("primaryGroupUser"), "root.eng.alice"),
        (Rule("secondaryGroupUser"), "root.ops.alice"),
        (Rule("defaultQueue", value="root.report"), "root.report"),
        (Rule("custom", custom_placement="root.%secondary_group.etl"), "root.ops.etl"),
        (Rule("applicationName", "group", "ops"), "root.report"),
        (Rule("applicationName", "application", "report"), "root.report"),
        (Rule("applicationName", "user", "bob"), "root.default"),
        (Rule("specified"), "root.default"),
    ],
)
def test_a_rule_places_those_whom_it_matches(rule, expected):
    assert place(rule) == expected


def test_a_secondary_group_is_the_first_that_has_a_queue():
    assert place(Rule("secondaryGroup"), user=Identity("bob", ("eng", "absent", "report"))) == "root.report"


def test_rules_leave_a_named_queue_alone_unless_they_override():
    rule = Rule("applicationName")
    assert place(rule, named="eng.etl") == "root.eng.etl"
    assert place(rule, named="default") == "root.report"
    assert place(rule, named="eng.etl", queue_mappings_override=True) == "root.report"
    assert place(Rule("specified"), rule, named="eng.etl", queue_mappings_override=True) == "root.eng.etl"


def test_a_rule_that_cannot_place_skips_places_by_default_or_rejects():
    def after_a_miss(fallback):
        miss = Rule("user", parent_queue="root.teams", fallback_result=fallback)
        return place(Rule("setDefaultQueue", value="root.ops.etl"), miss, Rule("applicationName"))

    assert after_a_miss("skip") == "root.report"
    assert after_a_miss("placeDefault") == "root.ops.etl"
    with pytest.raises(InvalidQueue, match=r'placementRules\[1\] rejects the application "report"'):
        after_a_miss("reject")


def test_a_named_queue_can_be_looked_for_below_one_parent_alone():
    rules = Rule("specified", parent_queue="root.eng", fallback_result="reject"), Rule("applicationName")

    def given(named):
        return place(*rules, named=named, queue_mappings_override=True)

    assert [given(named) for named in ("etl", "root.eng.etl", None)] == ["root.eng.etl", "root.eng.etl", "root.report"]
    with pytest.raises(InvalidQueue, match="rejects"):
        given("report")


def test_that_rule_refuses_the_name_of_a_parent_even_if_it_skips_unknown_names():
    rules = Rule("specified", parent_queue="root"), Rule("applicationName")
    assert place(*rules, named="unknown", queue_mappings_override=True) == "root.report"
    with pytest.raises(InvalidQueue, match=r"rejects .*: queue root\.eng is a parent"):
        place(*rules, named="eng", queue_mappings_override=True)


def test_the_decision_names_the_rule_that_made_it():
    world = World(nodes(1), {path: queue() for path in TREE}, placement_rules=(Rule("specified"), Rule("user")))
    decisions = [decide(world.books.tree, world.policy, Identity(user), "app", None) for user in ("report", "bob")]
    assert [(leaf.path, rule) for leaf, rule in decisions] == [("root.report", 1), ("root.default", None)]


def test_a_rule_can_reject():
    with pytest.raises(InvalidQueue, match=r"placementRules\[0\] rejects"):
        place(Rule("reject", "group", "ops"))


@pytest.mark.parametrize("parent", ["root.users", "users"])
def test_a_rule_makes_a_queue_for_each_user_and_they_share_by_weight(parent):
    world = World([node("n", 10)], {"users": making()}, placement_rules=(Rule("user", parent_queue=parent),))
    with world.at_once():
        runs = [world.submit(task(20), user=user) for user in ("alice", "bob@example.com")]
    assert paths(world) == ["root.users.alice", "root.users.bob@example_dot_com"]
    assert [running(run) for run in runs] == [5, 5]


def test_a_rule_that_may_not_create_uses_only_what_exists():
    rules = (Rule("user", parent_queue="root.users", create=False),)
    world = World(nodes(1), {"users": making(), "default": queue()}, placement_rules=rules)
    assert world.submit(task()).app.queue.path == "root.default"
    world.submit(task(), queue="root.users.alice")
    assert world.submit(task()).app.queue.path == "root.users.alice"


def test_a_refused_submission_makes_no_queue():
    world = World(nodes(1), {"users": making(queue("1w", submit=Acl(frozenset(["bob"]))))})
    with pytest.raises(AccessDenied):
        world.submit(task(), queue="root.users.alice")
    assert paths(world) == []


def test_made_queues_are_limited_in_depth_and_number():
    world = World(nodes(1), {"users": making(max_queues=3)})
    world.submit(task(), queue="root.users.eng.alice")
    world.submit(task(), queue="root.users.bob")
    for path, message in [("a.b.c", "does not exist"), ("bob.x", "runs applications"), ("carol", "maxQueues")]:
        with pytest.raises(InvalidQueue, match=message):
            world.submit(task(), queue=f"root.users.{path}")


def test_a_made_queue_expires_with_its_made_parent_once_it_has_been_empty_for_long_enough():
    world = World(nodes(1), {"users": making(queue_expiration_time=300)})
    for _ in range(2):
        world.finish(world.submit(task(), queue="root.users.eng.alice"))
        world.advance(299)
        assert paths(world) == ["root.users.eng", "root.users.eng.alice"]
    world.advance(1)
    assert paths(world) == []


def test_a_made_queue_does_not_expire_while_it_is_busy():
    world = World(nodes(1), {"users": making()})
    world.finish(world.submit(task(), queue="root.users.alice"))
    world.submit(task(), queue="root.users.alice")
    world.advance(1000)
    assert paths(world) == ["root.users.alice"]


def test_made_queues_follow_the_template_and_drain_without_it():
    world = World([node("n", 10)], {"users": making(queue("1w", 20))})
    run = world.submit(task(5), queue="root.users.alice")
    world.configure({"users": making(queue("1w", 50))})
    assert running(run) == 5
    world.configure({"users": queue(100)})
    assert run.app.queue.state == "DRAINING"
    world.finish(run)
    assert paths(world) == []


def test_a_queue_that_is_written_down_outlives_the_expiry_and_goes_when_deleted():
    world = World(nodes(1), {"users": making()})
    world.finish(world.submit(task(), queue="root.users.alice"))
    world.configure({"users": making(), "users.alice": queue("5w")})
    world.advance(1000)
    assert paths(world) == ["root.users.alice"]
    world.configure({"users": making()})
    assert paths(world) == []
