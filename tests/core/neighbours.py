"""Builders for containers with rules. A group is named by its pods' label `app`."""

from dataclasses import replace

from tests.core.world import node, size
from yarnkube.core.rules import Group, Marks, Mount, Port, Rules, Spread, Term, Traits
from yarnkube.core.selectors import Requirement

HOST, ZONE, INDEX = "host", "zone", "index"
NAMESPACE = "ns"


def zoned(zones, **fields):
    """Nodes from a text such as "a1 a2 b1". Each is in the zone of its first letter."""
    return [node(name, labels={HOST: name, ZONE: name[0]}, **fields) for name in zones.split()]


def being(key, *values):
    return (Requirement(key, "In", frozenset(values)),)


def term(app, key=HOST):
    return Term(Group(being("app", app), frozenset([NAMESPACE])), key)


def marks(apart=(), ports=(), claims=()):
    return Marks(tuple(map(Port, ports)), tuple(map(Mount, claims)), tuple(apart))


def ruled(part, app="", near=(), spread=None, leanings=(), namespace=NAMESPACE, **marked):
    """`spread` is the key over which the pods of `app` are to be even."""
    spreads = (Spread(term(app, spread)),) if spread else ()
    founds = bool(near) and all(each.group == term(app).group for each in near)
    rules = Rules(marks(**marked), tuple(near), founds, spreads, tuple(leanings))
    traits = Traits(namespace, {"app": app}, rules.marks if rules.marks != Marks() else None, index_label=INDEX)
    return replace(part, shape=replace(part.shape, rules=None if rules == Rules() else rules, traits=traits))


def outsider(world, name, app="", namespace=NAMESPACE, leaving=False, **marked):
    """Another scheduler's pod comes to the node, or with no `app` and no marks, goes."""
    traits = Traits(namespace, {"app": app}, marks(**marked) if marked else None, leaving) if app or marked else None
    world.books.neighbourhood.set_outsider(name, name, traits)
    world.scheduler.fleet.set_outside(name, size(0, 0), int(bool(traits)))
    world.settle()
