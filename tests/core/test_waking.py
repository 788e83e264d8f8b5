"""Work that the scheduler has set aside is taken up again once it could start."""

from tests.core.world import World, label, node, placed, queue, running, task
from yarnkube.core.acl import Identity
from yarnkube.core.applications import Action
from yarnkube.core.config import Preemption


def only_on(host, count=1):
    return task(count, hosts=[host], relax_locality=False)


def test_a_delay_runs_out_again_after_a_reservation_on_a_host_is_redeemed():
    hosts = [node(f"n{number}", gb=1, rack=f"r{number}") for number in (1, 2, 3, 4)]
    world = World(hosts, {"a": queue(25), "b": queue(25), "c": queue(50)}, preemption=Preemption(enable=True))
    world.submit(task(splits=["n1", "n2"]), queue="a")
    world.submit(task(splits=["n4"]), queue="c")
    starved = world.submit(task(splits=["n1", "n2"]), queue="b")
    passer_by = world.submit(task(), queue="c")
    world.advance(4)
    world.end(*world.told(Action.WARN))
    assert placed(starved) == {"n2": 1}
    world.finish(passer_by)
    world.advance(11)
    assert placed(starved) == {"n2": 1, "n3": 1}


def test_room_that_is_given_up_at_the_end_of_a_pass_reaches_one_who_waits_for_it():
    hosts = [node("n1", gb=2), node("n2", gb=1), node("lent", gb=3, label="x")]
    world = World(hosts, {"a": queue(100, labels={"x": 100})}, [label("x", exclusive=False)])
    labelled = world.submit(task(gb=3), queue="a", label="x")
    first = world.submit(only_on("n1", 2), queue="a")
    large = world.submit(task(gb=2), queue="a")
    small = world.submit(only_on("n1", 5), queue="a")
    world.finish(first, 1)
    world.advance(40)
    world.finish(small, 1)
    assert [held.node.name for held in world.scheduler.reservations.all()] == ["n1"]
    world.kill(small)
    with world.at_once():
        world.finish(labelled)
        late = world.submit(only_on("n1"), queue="a")
    assert (placed(large), placed(late)) == ({"lent": 1}, {"n1": 1})


def test_a_former_leafs_user_limit_rises_with_what_its_children_use():
    limited = queue(10, minimum_user_limit_percent=50)
    world = World([node("n1", gb=40)], {"a": limited})
    world.submit(only_on("absent"), queue="a", user=Identity("bob"))
    run = world.submit(task(20), queue="a")
    before = running(run)
    assert world.why(run).kind == "UserLimit"
    world.configure({"a": limited, "a.child": queue(100)})
    world.submit(task(16), queue="a.child")
    assert running(run) > before
