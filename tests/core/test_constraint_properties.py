"""The random worlds again, with rules on their containers. Each decision is judged by a plain recount."""

import os
from collections import Counter
from dataclasses import replace

import pytest

from tests.core.checked_world import CheckedWorld
from tests.core.neighbours import HOST, ZONE, marks, ruled, term
from tests.core.random_worlds import NODES, Chaos
from yarnkube.core.domains import Domains
from yarnkube.core.neighbourhood import Neighbourhood
from yarnkube.core.rules import Marks, Rules, Traits
from yarnkube.core.selectors import NODE_NAME, selects

SEEDS = range(int(os.environ.get("SEEDS", 12)))
APPS = ["web", "db", "etl"]


class RuledWorld(CheckedWorld):
    def __init__(self, *args, **policy):
        self.outsiders = {}
        super().__init__(*args, **policy)

    def _check_starts(self, started):
        super()._check_starts(started)
        for number, container in enumerate(started):
            pods = self._pods(without=started[number:])
            assert self._keeps_rules(container.ask, container.node.name, pods), f"{container} breaks a rule"

    def _could_start(self, ask, want, name):
        held = [(each.node.name, each.ask.shape.traits) for each in self.scheduler.reservations.all()]
        return super()._could_start(ask, want, name) and all(
            self._keeps_rules(ask, name, pods) for pods in (self._pods(), self._pods() + held)
        )

    def _check_preemptions(self, decisions, preempted):
        super()._check_preemptions(decisions, preempted)
        staying = self._pods(without=[container for container in self.live() if container.stopping])
        for claim in {victim.doomed_for for victim in preempted}:
            rules = claim.ask.shape.rules
            self.reached["preempted for rules"] += bool(rules)
            if not (rules and rules.spreads):  # Those may count on other claims.
                assert self._keeps_rules(claim.ask, claim.node.name, staying), "a rule stops the claimant"

    def _pods(self, without=()):
        ours = ((each.node.name, each.ask.shape.traits) for each in self.live() if each not in without)
        return [*ours, *self.outsiders.items()]

    def _keeps_rules(self, ask, name, pods):
        rules, own = ask.shape.rules or Rules(), ask.shape.traits
        pods = [(self.infos[node].labels, each) for node, each in pods if each and node in self.infos]
        here = self.infos[name].labels

        def beside(key, labels):
            return key in here and here[key] == labels.get(key)

        def found(of):
            return [labels for labels, each in pods if selects(of.group.selector, each.labels) and of.key in labels]

        for labels, each in pods:
            theirs = each.marks or Marks()
            if beside(HOST, labels) and set(theirs.ports) & set(rules.marks.ports):
                return False
            if own and any(beside(t.key, labels) and selects(t.group.selector, own.labels) for t in theirs.apart):
                return False
        return (
            not any(beside(t.key, labels) for t in rules.marks.apart for labels in found(t))
            and all(
                t.key in here and (any(beside(t.key, labels) for labels in found(t)) or (rules.founds and not found(t)))
                for t in rules.near
            )
            and all(self._is_even(ask, here, each.term.key, found(each.term)) for each in rules.spreads)
        )

    def _is_even(self, ask, here, key, members):
        usable = {ask.label} | {
            label.name
            for label in self.labels
            if not (ask.label or label.exclusive)
            and (label.borrowers is None or any(queue.path in label.borrowers for queue in ask.app.queue.lineage))
        }
        counted = [
            info.labels
            for name, info in self.infos.items()
            if key in info.labels
            and (label.name if (label := self._label(name)) else "") in usable
            and not ask.shape.filter.objection({**info.labels, NODE_NAME: name}, ())
        ]
        counts = Counter(labels[key] for labels in members if labels in counted)
        return key in here and all(counts[here[key]] <= counts[labels[key]] for labels in counted)


class RuledChaos(Chaos):
    world_type = RuledWorld

    def __init__(self, *args, **options):
        super().__init__(*args, **options)
        self._events[self.place_outsider] = 3

    def place_outsider(self):
        name, world = self.random.choice(NODES), self.world
        traits = self._sometimes(0.6, Traits("ns", {"app": self.random.choice(APPS)}, marks(**self._marks())))
        world.outsiders[name] = traits
        world.books.neighbourhood.set_outsider(name, name, traits)
        world.occupy(name, 1 if traits else 0)

    def _node(self, name):
        info = super()._node(name)
        zone = self._sometimes(0.9, {ZONE: self.random.choice("ab")}) or {}
        return replace(info, labels={**info.labels, HOST: name, **zone})

    def _task(self, name):
        random, app = self.random, self.random.choice(APPS)
        near = self._sometimes(0.2, [self._term()]) or ()
        spread = self._sometimes(0.2, random.choice([HOST, ZONE]))
        leanings = self._sometimes(0.1, [(-1, self._term())]) or ()
        return ruled(super()._task(name), app, near, spread, leanings, **self._marks())

    def _marks(self):
        return {"ports": self._sometimes(0.15, [80]) or (), "apart": self._sometimes(0.2, [self._term()]) or ()}

    def _term(self):
        return term(self.random.choice(APPS), self.random.choice([HOST, HOST, ZONE]))


def play(seed):
    chaos = RuledChaos(seed, preemption=seed % 2 == 1)
    if seed % 2:
        chaos.contend()
        chaos.pass_time()
    chaos.play(30)
    world = chaos.world
    world.become_prompt()
    world.advance(60)
    for run in world.runs.values():
        world.kill(run)
    for name in NODES:
        world.books.neighbourhood.set_outsider(name, name, None)
    assert not world.books.neighbourhood.censuses and not world.books.neighbourhood.counted
    return world.reached


def test_rules_hold_and_block_nothing_that_could_run():
    reached = sum(map(play, SEEDS), Counter())
    assert {"Constraint", "preempted for rules", "gang", "reservation"} <= reached.keys()


FAULTS = {
    "a grant is not counted": (Neighbourhood, "enter", lambda *_: None, "breaks a rule"),
    "a domain's change is missed": (Domains, "turned", lambda _: iter(()), "breaks a rule|could run on"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_is_found(fault, monkeypatch):
    owner, name, replacement, complaint = FAULTS[fault]
    monkeypatch.setattr(owner, name, replacement)
    with pytest.raises(AssertionError, match=complaint):
        for seed in range(100):
            play(seed)
