"""The scheduler's face: tell it what changed, call `schedule`, and carry out its decisions."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from functools import partial

from yarnkube.core import capacities, gangs, reasons
from yarnkube.core.activation import Activation
from yarnkube.core.allocation import Pass
from yarnkube.core.applications import Action, Application, Ask, Blacklist, Container, Decision, Locality, Want
from yarnkube.core.books import Books
from yarnkube.core.config import LabelConfig, Policy, QueueConfig
from yarnkube.core.fleet import Fleet
from yarnkube.core.holdouts import Holdouts
from yarnkube.core.pools import Shape
from yarnkube.core.preemption import Preemptor
from yarnkube.core.queues import Queue
from yarnkube.core.reservations import Reservations
from yarnkube.core.resources import Resources


class Scheduler:
    def __init__(self, now: float = 0) -> None:
        self.books = books = Books(now)
        self.activation = Activation(books)
        self.reservations = Reservations(books)
        self.preemptor = Preemptor(books, self.reservations)
        self.fleet = Fleet(books, self.reservations)
        self._holdouts = Holdouts(books)
        self._configuration: object = None

    def schedule(self, now: float, limit: int = sys.maxsize) -> list[Decision]:
        """Decide all that can be decided by `now`, but start little more than `limit` containers.

        Call it again while `books.unsettled`, and at `books.timers.next_deadline`.
        """
        books = self.books
        books.timers.advance(now)
        self.apportion()
        books.rouse()
        if books.unsettled and limit > 0:
            self.activation.run()
            books.demand.follow_rules()
            if Pass(books, self.reservations, self._holdouts).run(limit):
                self.preemptor.after_pass()
            else:
                books.unsettled = True
            books.after_pass()
        decisions, books.decisions = books.decisions, []
        return decisions

    def apportion(self) -> None:
        """Work out guarantees and maxima, if the nodes or the tree have changed."""
        books, stale = self.books, self.fleet.resized
        if books.tree.changed:
            books.tree.changed = False
            stale.update(books.topology.partitions.values())
        while stale:
            capacities.apportion(books.tree.root, stale.pop(), books.policy)
            books.unsettled = True

    def why(self, ask: Ask) -> reasons.Reason | None:
        """What keeps the ask's containers waiting, if the scheduler does."""
        self.apportion()
        if not ask.app.active:
            return reasons.Reason("NotActivated", self.activation.obstacle(ask.app) or "it is next")
        if ask.app.is_losing_master:
            return reasons.Reason("MasterStopping", "its master is being stopped, and the next must start first")
        return reasons.why(ask, self.books) if ask.pools else None

    # Configuration.

    def configure(self, policy: Policy, labels: Sequence[LabelConfig], queues: Mapping[str, QueueConfig]) -> None:
        """`labels` come oldest first, and `queues` are a valid tree."""
        books = self.books
        configuration = policy, list(labels), dict(queues)
        if configuration == self._configuration:
            return
        self._configuration = configuration
        listed = list(books.demand.asks)
        for ask in listed:
            books.demand.unlist(ask)
        self.reservations.drop(self.reservations.all())
        books.policy = policy
        books.tree.configure(queues)
        self.fleet.define(labels)
        books.demand.relist(listed)

    # Applications. The checks in `submission` come first.

    def add(self, app: Application) -> None:
        self.books.applications[app.key] = app
        self._join(app)
        self.activation.enqueue(app)

    def add_ask(self, app: Application, name: str, label: str, relax: bool = True, master: bool = False) -> Ask:
        ask = Ask(app, name, label, app.asks[-1].order + 1 if app.asks else 0, relax)
        app.asks.append(ask)
        if label not in self.books.topology.partitions:
            self.books.topology.partition(label)
            self.books.tree.changed = True
        if master:
            with self._replanned(app):
                app.master = ask
        return ask

    def remove_ask(self, ask: Ask) -> None:
        """One that neither waits for nor holds anything."""
        self.reservations.drop(ask.reservations)
        ask.app.asks.remove(ask)

    def set_shape(self, ask: Ask, shape: Shape) -> None:
        """Only a master's size bears on the rest of its application."""
        with self._replanned(ask.app) if ask.is_master else nullcontext():
            self.reservations.drop(ask.reservations)
            self.books.demand.unlist(ask)
            ask.shape = replace(shape, size=self.books.policy.normalize(shape.size))
        self.reconsider(ask)

    def amend(self, app: Application, priority: int, blacklist: Blacklist) -> None:
        if (priority, blacklist) != (app.priority, app.blacklist):
            with self._replanned(app):
                app.priority, app.blacklist = priority, blacklist

    def set_gang(self, app: Application, size: int) -> None:
        """Until this many of its containers run, the master aside, the rest of that number start only together."""
        before, app.gang = app.gang, size
        if not gangs.missing(app):
            app.gang = 0
        if app.gang != before:
            self.reservations.drop(app.reservations())
            self.books.demand.wake(app.asks)
            self.books.unsettled = True

    def move(self, app: Application, queue: Queue) -> None:
        """Usage moves with it, and no container restarts."""
        with self._replanned(app), self.books.recharged(app.containers()):
            self._leave(app)
            app.queue = queue
            self._join(app)

    def finish(self, app: Application, reason: str) -> None:
        """It asks for nothing more. Its containers are stopped, and stay charged until they are released."""
        app.finished = True
        self.reservations.drop(app.reservations())
        self.activation.withdraw(app)
        for ask in list(app.asks):
            for want in list(ask.wants):
                self.withdraw(ask, want)
        for container in app.containers():
            self.stop(container, reason)
        self._forget_if_done(app)

    @contextmanager
    def _replanned(self, app: Application) -> Iterator[None]:
        """Take an application out of every index while it changes."""
        was_active = app.active
        self.reservations.drop(app.reservations())
        self.activation.withdraw(app)
        for ask in app.asks:
            self.books.demand.unlist(ask)
        yield
        if was_active:
            self.activation.activate(app)
        elif not app.finished:
            self.activation.enqueue(app)

    def _join(self, app: Application) -> None:
        self.books.tree.attach(app.queue).applications[app] = None
        self._count(app, 1)

    def _leave(self, app: Application) -> None:
        queue, timers = app.queue, self.books.timers
        del queue.applications[app]
        self._count(app, -1)
        if not app.user.applications:
            del queue.users[app.owner.user]
        if queue.removed:
            self.books.tree.prune(queue)
        elif (
            queue.dynamic and not queue.applications and (rule := queue.inherited(lambda config: config.auto_creation))
        ):
            queue.idle_since = timers.now
            timers.after(rule.queue_expiration_time, partial(self._expire, queue, timers.now))

    def _count(self, app: Application, sign: int) -> None:
        app.user.applications += sign
        app.user.waiting += sign * sum(ask.waiting for ask in app.asks)
        for queue in app.queue.lineage:
            queue.application_count += sign

    def _expire(self, queue: Queue, idle_since: float) -> None:
        if queue.idle_since == idle_since:
            self.books.tree.prune(queue)

    def _forget_if_done(self, app: Application) -> None:
        if app.finished and not any(ask.live for ask in app.asks):
            del self.books.applications[app.key]
            self._leave(app)
            self.books.unsettled = True

    # Containers.

    def request(self, ask: Ask, want: Want, start: int, stop: int) -> None:
        self.books.demand.add(ask, want, start, stop)
        self.reconsider(ask)

    def withdraw(self, ask: Ask, want: Want, start: int = 0, stop: int = sys.maxsize) -> None:
        if stop == start + 1:
            self.drop_variant(ask, start)
        self.books.demand.remove(ask, want, start, stop)
        self.reconsider(ask)

    def request_variant(self, home: Ask, want: Want, index: int, shape: Shape) -> None:
        """Ask for one container with the size of its task, and a filter or rules of its own."""
        ask = home.variants.get(index)
        if not (ask and ask.shape == shape):
            self.withdraw(home, want, index, index + 1)
            ask = home.variants[index] = self.add_ask(home.app, home.name, home.label, home.relax_locality)
            ask.home, ask.shape, ask.paused = home, shape, home.paused
        if not ask.waiting:
            self.request(ask, Want(want.hosts, want.racks), index, index + 1)

    def drop_variant(self, home: Ask, index: int) -> None:
        if ask := home.variants.pop(index, None):
            for want in list(ask.wants):
                self.withdraw(ask, want)
            self.remove_ask(ask)

    def pause(self, ask: Ask, paused: bool) -> None:
        for each in (ask, *ask.variants.values()):
            each.paused = paused
            self.reconsider(each)

    def adopt(self, ask: Ask, want: Want, index: int, node: str, size: Resources, locality: Locality) -> Container:
        """Charge a container that already exists, whatever the limits say."""
        books, app = self.books, ask.app
        if app.key not in books.applications:  # It has ended, and this one turned up late.
            books.applications[app.key] = app
            app.queue = books.tree.draft(app.queue.path)
            self._join(app)
        self.withdraw(ask, want, index, index + 1)
        if not app.active and not app.finished:
            self.activation.activate(app)
        return books.enter(ask, want, index, books.topology.node(node), books.policy.normalize(size), locality)

    def correct(self, container: Container, node: str, size: Resources, locality: Locality) -> None:
        """Charge it as it really is, which after a resize or a late write is not as it was granted."""
        books, left = self.books, container.node
        if size != container.size:
            size = books.policy.normalize(size)
        if node != left.name or size != container.size:
            books.discharge(container)
            container.node, container.size, container.locality = books.topology.node(node), size, locality
            books.charge(container)
            books.room_on(left)
            self.fleet.forget_if_gone(left)

    def stop(self, container: Container, reason: str) -> None:
        if not container.stopping:
            self.books.stop(container, Action.STOP, reason)

    def release(self, container: Container) -> None:
        """It has ended, or never began."""
        self.drop_variant(container.ask, container.index)
        self.books.strike(container)
        self.books.room_on(container.node)
        self.fleet.forget_if_gone(container.node)
        self._forget_if_done(container.ask.app)

    def reconsider(self, ask: Ask) -> None:
        """After a change to what it waits for."""
        self.books.demand.sync(ask)
        self.books.unsettled = True
