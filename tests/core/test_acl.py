"""Who may submit, administer and choose a priority."""

import pytest

from tests.core.world import World, nodes, queue, task
from yarnkube.core import submission
from yarnkube.core.acl import Acl, Identity, PriorityAcl
from yarnkube.core.errors import AccessDenied

NOBODY = Acl()


def acl(users="", groups=""):
    return Acl(frozenset(users.split()), frozenset(groups.split()))


def closed(capacity=None, **fields):
    return queue(capacity, **{"submit": NOBODY, **fields})


def allowed(action):
    try:
        action()
    except AccessDenied:
        return False
    return True


def may_submit(world, user, path):
    return allowed(lambda: world.submit(task(), queue=path, user=user))


def may_kill(world, user, run):
    app = run.app
    return allowed(lambda: submission.check_administer(app.queue, world.policy, Identity(user), app.owner.user, "kill"))


@pytest.mark.parametrize(
    ("entries", "expected"),
    [
        (acl("drwho", "humanoids"), [True, True, False]),
        (acl("drwho"), [True, False, False]),
        (acl(groups="humanoids"), [False, True, False]),
        (acl("*"), [True, True, True]),
        (acl(groups="*"), [True, True, True]),
        (acl("DrWho humanoids", "drwho"), [False, False, False]),
        (NOBODY, [False, False, False]),
    ],
)
def test_a_list_admits_by_name_or_by_any_group(entries, expected):
    """Mirrors Hadoop's TestAccessControlList#testIsUserAllowed."""
    callers = [Identity("drwho", ("timelords",)), Identity("susan", ("aliens", "humanoids")), Identity("ian")]
    assert [entries.admits(caller) for caller in callers] == expected


def test_root_admits_nobody_and_the_refusal_names_the_caller_and_the_settings():
    world = World(nodes(1), {"a": closed(100)})
    with pytest.raises(
        AccessDenied, match=r'"alice" \(groups: eng\) may not submit to queue root\.a: neither acl\.sub'
    ):
        world.submit(task(), queue="a", user=Identity("alice", ("eng",)))


def test_a_right_reaches_every_queue_below_and_a_child_cannot_narrow_it():
    queues = {"a": closed(50, submit=acl("alice")), "a.x": closed(50, submit=acl("bob")), "a.y": closed(50)}
    world = World(nodes(1), queues | {"b": closed(50)})
    assert [may_submit(world, "alice", path) for path in "xyb"] == [True, True, False]
    assert [may_submit(world, "bob", path) for path in "xyb"] == [True, False, False]


def test_the_owner_and_the_administrators_above_may_kill_and_a_siblings_may_not():
    """Mirrors Hadoop's QueueACLsTestBase#testApplicationACLs."""
    queues = {
        "root": closed(administer=acl("root-admin")),
        "a": closed(50, submit=acl("a-user a-colleague"), administer=acl("a-admin")),
        "b": closed(50, submit=acl("b-user"), administer=acl("b-admin")),
    }
    world = World(nodes(1), queues)
    run = world.submit(task(), queue="a", user="a-user")
    everyone = ["a-user", "a-admin", "root-admin", "a-colleague", "b-user", "b-admin"]
    assert [user for user in everyone if may_kill(world, user, run)] == ["a-user", "a-admin", "root-admin"]
    assert may_submit(world, "root-admin", "a")


def test_a_cluster_administrator_may_kill_anything_but_not_submit():
    world = World(nodes(1), {"a": closed(100, submit=acl("alice"))}, admins=acl("boss"))
    assert may_kill(world, "boss", world.submit(task(), queue="a"))
    assert not may_submit(world, "boss", "a")


def test_one_switch_turns_off_every_check():
    queues = {"a": closed(100, priority_acls=(PriorityAcl(acl("bob"), 1),))}
    world = World(nodes(1), queues, acl_enable=False)
    run = world.submit(task(), queue="a", priority=9)
    assert (run.app.priority, may_kill(world, "mallory", run)) == (9, True)
    world.configure(acl_enable=True)
    assert (may_submit(world, "alice", "a"), may_kill(world, "mallory", run)) == (False, False)


def test_a_priority_acl_gives_a_maximum_and_a_default():
    """Mirrors Hadoop's TestApplicationPriorityACLs#testApplicationACLs."""
    queues = {"a": queue(50, priority_acls=(PriorityAcl(acl("alice"), 5, 3),)), "b": queue(50)}
    world = World(nodes(1), queues, max_application_priority=10)
    assert world.submit(task(), queue="a", priority=5).app.priority == 5
    assert world.submit(task(), queue="a").app.priority == 3
    assert world.submit(task(), queue="b", priority=11).app.priority == 10
    with pytest.raises(AccessDenied, match=r"may not use priority 6 in queue root\.a.*at most 5"):
        world.submit(task(), queue="a", priority=6)
    with pytest.raises(AccessDenied, match="gives them none"):
        world.submit(task(), queue="a", user="bob")


def test_of_several_entries_the_highest_maximum_and_the_lowest_ones_default_hold():
    entries = PriorityAcl(acl(groups="oncall"), 8, 7), PriorityAcl(acl("*"), 2, 1)
    world = World(nodes(1), {"default": queue(100, priority_acls=entries)})
    caller = Identity("alice", ("oncall",))
    assert [world.submit(task(), user=caller, priority=asked).app.priority for asked in (8, None)] == [8, 1]


def test_a_priority_acl_is_not_inherited():
    queues = {
        "root": queue(priority_acls=(PriorityAcl(acl("*"), 1),)),
        "default": queue(default_application_priority=4),
    }
    assert World(nodes(1), queues).submit(task()).app.priority == 4
