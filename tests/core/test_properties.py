"""What must hold in any cluster, whatever happens to it.

CheckedWorld judges each decision as it is made. Set SEEDS=1000 to try more worlds than every run does.
"""

import os
from functools import cache

import pytest

from tests.core.random_worlds import Chaos
from yarnkube.core import gangs
from yarnkube.core.applications import Action
from yarnkube.core.books import Books
from yarnkube.core.demand import Demand
from yarnkube.core.lifecycle import Run
from yarnkube.core.locality import Wishes
from yarnkube.core.nodes import Node
from yarnkube.core.queues import Share
from yarnkube.core.victims import Victims

SEEDS = range(int(os.environ.get("SEEDS", 24)))


def rules_hold(seed):
    chaos = Chaos(seed)
    chaos.play(50)
    return chaos.world.reached


def preemption_settles(seed):
    chaos = Chaos(seed, preemption=True)
    chaos.contend()
    chaos.play(8)
    world = chaos.world
    world.become_prompt()
    for _ in range(20):
        before = len(world.decisions)
        world.advance(30)
        if not any(decision.action is not Action.START for decision in world.decisions[before:]):
            return world.reached
    raise AssertionError(f"after ten minutes it still decides {world.decisions[before:]}")


def restart_changes_nothing(seed):
    chaos = Chaos(seed)
    world = chaos.world
    for _ in range(3):
        chaos.play(12)
        before = _snapshot(world)
        world.restart()
        assert _snapshot(world) == before, "the restart changed something"
        world.settle()
    return world.reached


def all_work_ends(seed):
    """Unless it could not run even on an empty cluster."""
    chaos = Chaos(seed)
    chaos.play(30)
    world = chaos.world
    world.become_prompt()
    idle = 0
    for _ in range(1000):
        tasks = [container for container in world.live() if not container.ask.is_master]
        idle = 0 if tasks else idle + 1
        with world.at_once():
            world.end(*chaos.random.sample(tasks, (len(tasks) + 1) // 2))
            for run in world.runs.values():
                if run.app.master and not any(ask.waiting or ask.live for ask in run.app.asks[1:]):
                    world.end(*run.app.master.live.values())
        world.advance(4)
        if idle == 10:
            break
    assert idle == 10, "the work goes on for ever"
    assert not world.scheduler.reservations.all(), "room is held for work that cannot use it"
    for run in world.runs.values():
        world.kill(run)
    assert not world.books.applications and not world.books.demand.asks and not world.books.demand.pools.in_use
    assert not any(queue.users or queue.removed or queue.application_count for queue in world.books.tree.root.walk())
    assert not any(share.masters for share in world.books.tree.root.shares.values())
    return world.reached


@cache
def reached_by(scenario, seed):
    return scenario(seed)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("scenario", [rules_hold, preemption_settles, restart_changes_nothing, all_work_ends])
def test_in_a_random_world(scenario, seed):
    reached_by(scenario, seed)


def test_the_random_worlds_reach_what_is_interesting():
    reached = {what for each in (rules_hold, preemption_settles) for seed in SEEDS for what in +reached_by(each, seed)}
    expected = {
        *("NODE_LOCAL", "RACK_LOCAL", "OFF_SWITCH", "hard locality", "borrowed", "gang", "reservation"),
        *("never started", "refusal", "spared", "preempted: borrower", "preempted: other queue", "preempted: own leaf"),
        *("preempted: master", "preempted: for headroom", "preempted: for a gang"),
        *("NoRoom", "NoUsableNode", "QueueMaximum", "UserLimit", "HardLocality", "LocalityDelay", "Blacklisted"),
        *("Gang", "NotActivated", "NoLabelCapacity", "InvalidNodeLabel"),
    }
    assert expected - reached == set()


FAULTS = {
    "full nodes look free": (Node, "has_room", lambda *_: True, rules_hold, "overfills"),
    "maxima are ignored": (Share, "blocker", lambda *_: None, rules_hold, ": maximum"),
    "blacklists are ignored": (Wishes, "allows", lambda *_: True, rules_hold, "may not run there"),
    "parked work sleeps on": (Demand, "room_on", lambda *_: None, rules_hold, "could run on"),
    "a resting leaf sleeps on": (Share, "rest", lambda share: share.withdraw(False), rules_hold, "could run on"),
    "usage is never given back": (Books, "discharge", lambda _, c: c.node.containers.pop(c), rules_hold, "booked"),
    "gangs start one by one": (gangs, "waits", lambda _: False, rules_hold, "of a gang"),
    "guarantees protect nobody": (Victims, "_affords", lambda *_: True, preemption_settles, "falls below"),
    "no victim is spared": (Victims, "without_needless", lambda _, chosen, __: chosen, preemption_settles, "needless"),
    "anybody outranks anybody": (Victims, "_outranks", lambda *_: True, preemption_settles, "after ten minutes"),
    "a restart forgets history": (Run, "_has_history", lambda _: False, restart_changes_nothing, "restart"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_is_found(fault, monkeypatch):
    owner, name, replacement, scenario, complaint = FAULTS[fault]
    monkeypatch.setattr(owner, name, replacement)
    assert any(complaint in _complaint(scenario, seed) for seed in range(100))


def _complaint(scenario, seed):
    try:
        scenario(seed)
    except AssertionError as error:
        return str(error)
    return ""


def _gang(app):
    """It is settled anew when the members that are stopping have gone."""
    return None if any(container.stopping for container in app.containers()) else gangs.missing(app)


def _snapshot(world):
    world.scheduler.apportion()
    books = world.books
    applications = {
        key: (
            (run.state, run.app.queue.path, run.app.priority, run.app.blacklist, _gang(run.app)),
            {(repr(container), container.borrowed, container.stopping) for container in run.app.containers()},
            [sorted(index for want in ask.wants for index in want.indexes) for ask in run.app.asks],
        )
        for key, run in world.runs.items()
        if not run.state.is_final
    }
    shares = {
        (path, label): (repr(share.used), repr(share.borrowed), share.guarantee)
        for path in world.queues
        for label in ("", *books.topology.labels)
        for share in [world.share(path, label)]
    }
    nodes = {name: node.free + node.held for name, node in books.topology.nodes.items() if node.present}
    return applications, shares, nodes
