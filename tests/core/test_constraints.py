"""Host ports, affinity, anti-affinity and spread: they hold, they say so, and what they block is woken."""

from collections import Counter

from tests.core.neighbours import HOST, INDEX, NAMESPACE, ZONE, being, outsider, ruled, term, zoned
from tests.core.world import World, containers, label, placed, queue, running, task
from yarnkube.core.applications import Action
from yarnkube.core.config import Preemption
from yarnkube.core.lifecycle import Outcome
from yarnkube.core.rules import Group, Term, Traits

PREEMPTION = Preemption(enable=True, max_wait_before_kill=5, total_preemption_per_round=1)


def zones(run):
    return dict(Counter(container.node.name[0] for container in containers(run)))


def test_a_host_port_serves_one_container_from_its_grant():
    world = World(zoned("a1 a2 a3"))
    outsider(world, "a3", ports=[80])
    run = world.submit(ruled(task(4), ports=[80]))
    assert placed(run) == {"a1": 1, "a2": 1}
    assert world.why(run).kind == "Constraint"
    assert "3 with the host port 80/TCP in use" in world.why(run).text

    outsider(world, "a3")
    assert running(run) == 3
    world.finish(run, 1)
    assert world.why(run) is None


def test_anti_affinity_holds_across_a_zone_until_the_other_pod_ends():
    world = World(zoned("a1 a2"))
    first = world.submit(ruled(task(hosts=["a1"]), "db"))
    second = world.submit(ruled(task(hosts=["a2"], relax_locality=False), apart=[term("db", ZONE)]))
    assert "podAntiAffinity avoids in their zone" in world.why(second).text

    world.finish(first)
    assert placed(second) == {"a2": 1}


def test_another_pods_anti_affinity_binds_work_that_already_waits():
    world = World(zoned("a1", gb=2))
    filler = world.submit(task(2))
    waiting = world.submit(ruled(task(), "web"))
    unrelated = world.submit(ruled(task(), "web", namespace="other"))
    outsider(world, "a1", apart=[term("web")])

    world.finish(filler)
    assert (running(waiting), running(unrelated)) == (0, 1)
    assert "a pod whose podAntiAffinity avoids it" in world.why(waiting).text
    outsider(world, "a1")
    assert running(waiting) == 1


def test_anti_affinity_binds_others_within_the_pass_that_grants_it():
    world = World(zoned("a1 a2"))
    with world.at_once():
        loner = world.submit(ruled(task(), apart=[term("web")]))
        crowd = world.submit(ruled(task(6), "web"))
    assert running(crowd) == 6
    assert placed(loner).keys().isdisjoint(placed(crowd))


def test_affinity_waits_for_its_pod_and_follows_it():
    world = World(zoned("a1 a2 b1 b2"))
    follower = world.submit(ruled(task(4), near=[term("db", ZONE)]))
    assert "no pod that its podAffinity asks for" in world.why(follower).text

    world.submit(ruled(task(hosts=["b1"]), "db"))
    assert zones(follower) == {"b": 4}


def test_the_first_of_a_group_that_stays_together_goes_anywhere():
    world = World(zoned("a1 b1 a2 b2"))
    assert list(zones(world.submit(ruled(task(6), "mpi", near=[term("mpi", ZONE)]))).values()) == [6]


def test_a_namespace_that_is_relabelled_is_selected_anew():
    world = World(zoned("a1"))
    outsider(world, "a1", "db", namespace="theirs")
    of_the_team = Term(Group(being("app", "db"), namespace_selector=being("team", "red")), HOST)
    run = world.submit(ruled(task(), near=[of_the_team]))
    assert running(run) == 0

    world.books.neighbourhood.set_namespace("theirs", {"team": "red"})
    world.settle()
    assert running(run) == 1


def test_a_selector_can_name_one_index():
    world = World(zoned("a1 a2 a3"))
    shards = world.submit(ruled(task(3), "db"))
    second = Term(Group(being("app", "db") + being(INDEX, "1"), frozenset([NAMESPACE])), HOST)
    assert placed(world.submit(ruled(task(2), near=[second]))) == {shards.app.asks[0].live[1].node.name: 2}


def test_a_spread_stops_at_its_skew_and_goes_on_when_the_lowest_zone_has_room():
    world = World([*zoned("a1 a2 a3"), *zoned("b1", gb=2)])
    run = world.submit(ruled(task(9), "web", spread=ZONE))
    assert zones(run) == {"a": 3, "b": 2}
    assert "3 where it would exceed the maxSkew of 1 over zone, 1 full" in world.why(run).text

    world.put(*zoned("b2"))
    assert sorted(zones(run).values()) == [4, 5]


def test_a_spread_leaves_out_other_partitions_and_pods_that_are_leaving():
    world = World([*zoned("a1 b1"), *zoned("c1", label="gpu")], labels=[label("gpu")])
    outsider(world, "a1", "web", leaving=True)
    assert zones(world.submit(ruled(task(6), "web", spread=ZONE))) == {"a": 3, "b": 3}


def test_preferences_steer_a_container_and_never_hold_it_back():
    world = World(zoned("a1 a2 a3 a4", gb=2))
    outsider(world, "a3", "db")
    assert placed(world.submit(ruled(task(2), leanings=[(10, term("db"))]))) == {"a3": 2}
    assert running(world.submit(ruled(task(6), "web", leanings=[(-10, term("web"))]))) == 6


def test_matching_does_not_move_a_container_that_another_has_followed():
    world = World([*zoned("a1", gb=2), *zoned("b1", gb=2)])
    with world.at_once():
        anchor = world.submit(ruled(task(splits=["a1 b1"]), "db"))
        follower = world.submit(ruled(task(), near=[term("db")]))
        world.submit(task(splits=["a1"]))
    assert placed(anchor) == placed(follower) == {"a1": 1}


def test_a_gang_starts_whole_under_its_rules_or_not_at_all():
    world = World(zoned("a1 a2 b1"))
    assert zones(world.submit(ruled(task(6), "web", spread=ZONE), gang=6)) == {"a": 3, "b": 3}
    gang = world.submit(ruled(task(4), "db", apart=[term("db")]), gang=4)
    assert running(gang) == 0

    world.put(*zoned("b2"))
    assert running(gang) == 4


def test_a_gang_that_stays_together_finds_the_zone_that_can_hold_it():
    world = World(zoned("a1 b1 c1 c2 d1", gb=2))
    assert zones(world.submit(ruled(task(4), "mpi", near=[term("mpi", ZONE)]), gang=4)) == {"c": 4}


def contended(names, **fields):
    world = World(zoned(names, gb=4), {"rich": queue(0, **fields), "poor": queue(100)}, preemption=PREEMPTION)
    return world, world.submit(ruled(task(4 * len(names.split())), "filler"), queue="rich")


def test_preemption_makes_room_only_for_as_many_as_the_rules_allow():
    world, _ = contended("a1 a2 a3")
    outsider(world, "a3", ports=[80])
    run = world.submit(ruled(task(6), ports=[80]), queue="poor")
    world.advance(120)
    assert placed(run) == {"a1": 1, "a2": 1}
    assert len(world.told(Action.WARN)) == 2


def test_victims_are_spared_when_a_rule_comes_to_stop_their_claimant():
    world, _ = contended("a1")
    world.submit(ruled(task(), ports=[80]), queue="poor")
    world.advance(4)
    outsider(world, "a1", ports=[80])
    world.advance(120)
    assert (len(world.told(Action.SPARE)), world.told(Action.PREEMPT)) == (1, [])


def test_preemption_leaves_the_pod_that_its_claimant_wants_to_be_near():
    world, _ = contended("a1")
    world.submit(ruled(task(gb=4), near=[term("filler")]), queue="poor")
    world.advance(120)
    assert world.told(Action.WARN) == []


def test_room_that_preemption_frees_out_of_turn_is_kept_for_a_spread():
    world, _ = contended("a1 b1")
    world.prompt = False
    run = world.submit(ruled(task(4), "web", spread=ZONE), queue="poor")
    world.advance(10)
    for victim in sorted(world.told(Action.PREEMPT), key=lambda victim: victim.node.name):
        world.end(victim, outcome=Outcome.LOST)
    assert zones(run) == {"a": 2, "b": 2}
    assert len(world.told(Action.PREEMPT)) == 4


def test_staged_containers_wait_apart_when_their_rules_differ():
    world = World()
    run = world.submit(part := ruled(task(2)))
    work = run.tasks["work"]
    run.stage_first(work)
    run.proceed()
    for index, app in enumerate(["absent", "db"]):
        run.ask_as(work, index, ruled(part, near=[term(app)]).shape)
    world.put(*zoned("a1 a2"))
    outsider(world, "a2", "db")
    assert (placed(run), work.waiting) == ({"a2": 1}, 1)

    world.finish(run)
    world.resize(run, 0)
    assert run.app.asks == [work.ask]


def test_a_waiting_pods_own_labels_count():
    world = World()
    run = world.submit(ruled(task(), "plain"))
    with world.at_once():
        world.put(*zoned("a1"))
        outsider(world, "a1", apart=[term("web")])
        world.books.neighbourhood.describe_waiting(run.app.asks[0], 0, Traits(NAMESPACE, {"app": "web"}))
    assert running(run) == 0


def test_work_with_no_rules_shares_a_pool_and_is_counted_nowhere():
    world = World(zoned("a1", gb=2))
    done = world.submit(ruled(task(), "db", apart=[term("db")], spread=ZONE))
    world.finish(done)
    runs = [world.submit(ruled(task(3), app)) for app in ("web", "db")]
    (pool,) = {run.app.asks[0].pools[0] for run in runs}
    assert pool.fit is None
    assert not world.books.neighbourhood.counted
    assert not world.books.neighbourhood.censuses
