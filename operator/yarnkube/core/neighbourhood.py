"""The pods on the nodes, as far as a rule asks about them: containers from their grant, reservations, and the pods
outside the queues.

A group is counted only while a waiting container has a rule about it. So a container with no marks costs nothing
unless one does, and then a look-up for each of its labels.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain

from yarnkube.core.applications import Application, Ask, Container, Reservation
from yarnkube.core.catalogues import Catalogue
from yarnkube.core.domains import Census, Resident
from yarnkube.core.fits import Fit
from yarnkube.core.nodes import Node
from yarnkube.core.partitions import Partition, Topology
from yarnkube.core.pools import Shape
from yarnkube.core.rules import Group, Port, Rules, Term, Traits
from yarnkube.core.selectors import NodeFilter, selects
from yarnkube.core.storage import Storage
from yarnkube.core.volumes import EVERYWHERE, Places, includes

Question = tuple[tuple[Group, ...], bool]  # The pods that are in all the groups, and whether those that are leaving.


class Neighbourhood:
    def __init__(self, topology: Topology, applications: dict[str, Application]) -> None:
        self.topology = topology
        self.storage = Storage(self)
        self.censuses: dict[Question, Census] = {}
        self.counted: dict[Resident, tuple[str, list[Census]]] = {}  # All with marks or in a census, and their nodes.
        self.stirred: set[Fit] = set()  # They may admit a node that they did not.
        self.divided: set[Ask] = (
            set()
        )  # Not all of their containers are shunned alike. Until split, all keep every rule.
        self._applications = applications
        self._questions: Catalogue[Question] = Catalogue()
        self._holders: dict[Term, Census] = {}  # Of each term of anti-affinity.
        self._terms: Catalogue[Term] = Catalogue()
        self._subjects: dict[Census, Question | Term] = {}
        self._ports: dict[str, dict[Resident, tuple[Port, ...]]] = {}
        self._mounting: dict[str, set[Fit]] = {}  # By claim.
        self._outside: dict[str, tuple[str, Traits]] = {}
        self._held: dict[Reservation, Traits] = {}
        self._namespaces: dict[str, dict[str, str]] = {}
        # What can make a listed ask's rules out of date.
        self._new_terms: set[Term] = set()
        self._redescribed: set[Ask] = set()
        self._relabelled = False

    # Who is where.

    def enter(self, container: Container) -> None:
        self._enter(container, container.node, container.traits or container.ask.traits_of(container.index))

    def hold(self, reservation: Reservation, sign: int) -> None:
        if sign < 0:
            self._held.pop(reservation, None)
            self.leave(reservation)
        elif traits := reservation.ask.traits_of(next(iter(reservation.want.indexes), 0)):
            self._held[reservation] = traits
            self._enter(reservation, reservation.node, traits)

    def leave(self, resident: Resident) -> None:
        if resident not in self.counted:
            return
        node, censuses = self.counted.pop(resident)
        for census in censuses:
            census.remove(resident)
            self._tidy(census)
        if self._ports.get(node, {}).pop(resident, None) and not self._ports[node]:
            del self._ports[node]
        self.storage.leave(resident)

    def describe(self, container: Container, traits: Traits) -> None:
        """As its pod really is."""
        before, container.traits = container.traits, traits
        if (self.censuses or traits.marks) and before != traits:
            self.leave(container)
            self.enter(container)
            container.node.partition.touch(container.node)

    def describe_waiting(self, ask: Ask, index: int, traits: Traits | None) -> None:
        """A container whose pod exists, and has labels of its own. None when it waits no more."""
        rules = ask.pools[0].shape.rules if ask.pools else None
        known = rules.shunned_by if rules else frozenset()
        if traits:
            ask.traits[index] = traits
            if self._holders and known != self.shunning(traits):
                self._redescribed.add(ask)
        elif ask.traits.pop(index, None) and known:
            self._redescribed.add(ask)

    def set_outsider(self, key: str, node: str, traits: Traits | None) -> None:
        if self._outside.get(key) == (node, traits):
            return
        self._outside.pop(key, None)
        self.leave(key)
        if traits:
            self._outside[key] = node, traits
            self._count(key, node, traits)

    def set_namespace(self, name: str, labels: dict[str, str] | None) -> None:
        before = self._namespaces.pop(name, None)
        if labels is not None:
            self._namespaces[name] = labels
        groups = chain((term.group for term in self._holders), *(groups for groups, _ in self.censuses))
        if before == labels or not any(group.namespace_selector for group in groups):
            return
        self._relabelled = True
        for question, census in self.censuses.items():
            if any(group.namespace_selector for group in question[0]):
                self._empty(census)
                self._take(question, census)

    @contextmanager
    def without(self, containers: list[Container]) -> Iterator[None]:
        """See the counts as they will be once these have ended."""
        places = [(census, each) for each in containers if each in self.counted for census in self.counted[each][1]]
        for census, container in places:
            census.remove(container)
        yield
        for census, container in places:
            census.add(container, container.node.name, held=False)

    def ports_on(self, node: Node) -> Iterable[Port]:
        return chain.from_iterable(self._ports.get(node.name, {}).values())

    # Who asks.

    def shape_of(self, ask: Ask, shape: Shape, partitions: list[Partition]) -> Shape:
        """With the rules that other pods put on it."""
        if not (shape.rules or self._holders):
            return shape
        rules = shape.rules or Rules()
        everyone = self._waiting(ask)
        kinds = set(map(self.shunning, everyone))
        if len(kinds) > 1:
            self.divided.add(ask)
        shunned_by = frozenset[Term]().union(*kinds)
        if not (shape.rules or shunned_by):
            return shape
        founds = rules.founds and all(self._spans(t.group, each.namespace) for t in rules.near for each in everyone[:1])
        names = frozenset(partition.name for partition in partitions if rules.spreads)
        return replace(shape, rules=replace(rules, founds=founds, shunned_by=shunned_by, partitions=names))

    def shunning(self, traits: Traits) -> frozenset[Term]:
        """The terms of anti-affinity that a pod matches: of placed pods, of waiting ones, and its own."""
        known = self._terms.candidates(traits.labels, traits.index_label) if self._holders else ()
        terms = chain(known, traits.marks.apart if traits.marks else ())
        return frozenset(term for term in terms if self._is_in(term.group, traits))

    @property
    def has_news(self) -> bool:
        return bool(self._new_terms or self._redescribed or self._relabelled)

    def outdated(self, listed: Iterable[Ask]) -> list[Ask]:
        """Those that belong in other pools by now."""
        groups = [term.group for term in self._new_terms]

        def is_outdated(ask: Ask) -> bool:
            concerned = self._relabelled or ask in self._redescribed
            if not (concerned or any(self._is_in(group, each) for group in groups for each in self._waiting(ask))):
                return False
            partitions = [pool.partition for pool in ask.pools]
            return ask.shape is not None and self.shape_of(ask, ask.shape, partitions) != ask.pools[0].shape

        found = list(filter(is_outdated, listed))
        self._new_terms, self._redescribed, self._relabelled = set(), set(), False
        return found

    def open(self, rules: Rules, node_filter: NodeFilter) -> Fit:
        fit = Fit(self, rules, node_filter)
        for mount in fit.mounts:
            self._mounting.setdefault(mount.claim, set()).add(fit)
        return fit

    def close(self, fit: Fit) -> None:
        self.stirred.discard(fit)
        for domains in fit.readings:
            del domains.census.readers[domains]
            self._tidy(domains.census)
        for claim in {mount.claim for mount in fit.mounts}:
            self._mounting[claim].remove(fit)
            if not self._mounting[claim]:
                del self._mounting[claim]

    def census(self, groups: tuple[Group, ...], with_leaving: bool = True) -> Census:
        question = groups, with_leaving
        if question not in self.censuses:
            census = self.censuses[question] = Census()
            self._subjects[census] = question
            self._questions.add(question, [groups[0].selector])
            self._take(question, census)
        return self.censuses[question]

    def holders(self, term: Term) -> Census:
        if term not in self._holders:
            census = self._holders[term] = Census()
            self._subjects[census] = term
            self._terms.add(term, [term.group.selector])
            self._new_terms.add(term)
        return self._holders[term]

    # What the storage tells.

    def doubt_claim(self, claim: str) -> None:
        for fit in self._mounting.get(claim, ()):
            fit.doubt()

    def doubt_node(self, name: str) -> None:
        if self._mounting and name in self.topology.nodes:
            self._doubt_nodes([self.topology.nodes[name]])

    def doubt_places(self, places: Places) -> None:
        if places == EVERYWHERE:
            for claim in self._mounting:
                self.doubt_claim(claim)
        elif self._mounting:
            self._doubt_nodes(node for node in self.topology.nodes.values() if includes(places, node.info.labels))

    def _doubt_nodes(self, nodes: Iterable[Node]) -> None:
        for node in nodes:
            node.partition.touch(node)
        self.stirred.update(*self._mounting.values())

    # Counting.

    def _enter(self, resident: Resident, node: Node, traits: Traits | None) -> None:
        if traits:
            self._count(resident, node.name, traits)
            if traits.marks and traits.marks.mounts:
                self.storage.bind(traits.marks.mounts, node)

    def _count(self, resident: Resident, node: str, traits: Traits) -> None:
        questions = self._questions.candidates(traits.labels) if self.censuses else ()
        censuses = [self.censuses[question] for question in questions if self._answers(question, traits)]
        if marks := traits.marks:
            censuses += map(self.holders, set(marks.apart))
            if marks.ports:
                self._ports.setdefault(node, {})[resident] = marks.ports
            if marks.mounts:
                self.storage.enter(resident, node, marks.mounts)
        if censuses or marks:
            self.counted[resident] = node, censuses
        for census in censuses:
            census.add(resident, node, isinstance(resident, Reservation))

    def _take(self, question: Question, census: Census) -> None:
        for resident, node, traits in self._residents(question[0][0]):
            if self._answers(question, traits):
                census.add(resident, node, isinstance(resident, Reservation))
                self.counted.setdefault(resident, (node, []))[1].append(census)

    def _residents(self, group: Group) -> Iterator[tuple[Resident, str, Traits]]:
        """All that may be in the group."""
        yield from ((key, node, traits) for key, (node, traits) in self._outside.items())
        yield from ((held, held.node.name, traits) for held, traits in self._held.items())
        for ask in (ask for app in self._applications.values() for ask in app.asks):
            if ask.shape and ask.shape.traits and not self._spans(group, ask.shape.traits.namespace):
                continue
            for index, container in ask.live.items():
                if found := container.traits or ask.traits_of(index):
                    yield container, container.node.name, found

    def _tidy(self, census: Census) -> None:
        if census.readers:
            return
        subject = self._subjects[census]
        if not isinstance(subject, Term):
            self._empty(census)
            self._questions.discard(subject)
            del self.censuses[subject], self._subjects[census]
        elif not census.members:
            self._terms.discard(subject)
            self._new_terms.discard(subject)
            del self._holders[subject], self._subjects[census]

    def _empty(self, census: Census) -> None:
        for resident in list(census.members):
            census.remove(resident)
            self.counted[resident][1].remove(census)

    # Matching.

    def _answers(self, question: Question, traits: Traits) -> bool:
        groups, with_leaving = question
        return (with_leaving or not traits.leaving) and all(self._is_in(group, traits) for group in groups)

    def _is_in(self, group: Group, traits: Traits) -> bool:
        """For a template: whether one of its containers could be."""
        if not self._spans(group, traits.namespace):
            return False
        labels, open_key = traits.labels, traits.index_label or None
        return all(each.key == open_key or each.holds(labels.get(each.key)) for each in group.selector)

    def _spans(self, group: Group, namespace: str) -> bool:
        selector = group.namespace_selector
        return namespace in group.namespaces or (
            selector is not None and selects(selector, self._namespaces.get(namespace, {}))
        )

    @staticmethod
    def _waiting(ask: Ask) -> list[Traits]:
        own = [traits for index, traits in ask.traits.items() if index not in ask.live]
        return own or ([ask.shape.traits] if ask.shape and ask.shape.traits else [])
