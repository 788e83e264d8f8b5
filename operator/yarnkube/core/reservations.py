"""Room held in memory for containers that would otherwise starve, or that others were preempted for.

A reservation holds only what its container needs, so work that needs other resources goes on around it. All that
is held on a node, or under a maximum, fits there once the running containers end, so holders cannot deadlock.
"""

from collections.abc import Iterable
from functools import partial
from itertools import chain

from yarnkube.core import gangs
from yarnkube.core.applications import Action, Application, Ask, Container, Decision, Reservation, Want
from yarnkube.core.books import Books
from yarnkube.core.nodes import Node


class Reservations:
    def __init__(self, books: Books) -> None:
        self._books = books
        self.holders: dict[Application, None] = {}

    def all(self) -> list[Reservation]:
        return [reservation for app in self.holders for reservation in app.reservations]

    def make(self, ask: Ask, want: Want, node: Node, victims: list[Container] | None = None) -> Reservation:
        app = ask.app
        share = app.queue.share(node.partition)
        reservation = Reservation(ask, want, node, ask.pools[0].size, share, victims is not None, victims or [])
        for victim in reservation.victims:
            victim.doomed_for = reservation
        app.reservations[reservation] = self.holders[app] = self._books.changed[app] = None
        self._books.hold(reservation)
        self._books.timers.after(self._books.policy.reservation_timeout, partial(self._expire, reservation))
        return reservation

    def drop(self, reservations: Iterable[Reservation]) -> None:
        """Victims that have only been warned are spared."""
        for reservation in list(reservations):
            app = reservation.ask.app
            del app.reservations[reservation]
            if not app.reservations:
                del self.holders[app]
            self._books.hold(reservation, -1)
            self._books.room_on(reservation.node)
            for victim in reservation.victims:
                victim.doomed_for = None
                if victim.is_running:
                    self._books.decisions.append(Decision(Action.SPARE, victim))

    def drop_unwanted(self) -> None:
        for reservation in self.all():
            ask, want = reservation.ask, reservation.want
            if not ask.pools or want.held > len(want.indexes):
                self.drop([reservation])

    def overtaken(self, ask: Ask, node: Node) -> bool:
        """Note that later work is about to take room on `node` ahead of `ask`. Return whether it is now held."""
        now = self._books.timers.now
        if ask.overtaken_since is None:
            ask.overtaken_since = now
        if ask.app.reservations or now - ask.overtaken_since < self._books.policy.reservation_delay:
            return False
        if self._reserve(ask, node):
            return True
        ask.overtaken_since = now  # It could not fit at all, and finding that out is costly.
        return False

    def redeem(self) -> list[Container]:
        """Start the holders for which there is now room, where it is held or anywhere else."""
        self.drop_unwanted()
        granted = []
        for app in list(self.holders):
            if gangs.missing(app) and not any(held.ask.is_master for held in app.reservations):
                granted += self._redeem_gang(app)
            else:
                granted += filter(None, map(self._redeem, list(app.reservations)))
        return granted

    def _redeem(self, reservation: Reservation) -> Container | None:
        books, ask, node = self._books, reservation.ask, reservation.node
        if not ask.pools or not reservation.want.indexes:
            return None
        still_short = any(node.free[name] < 0 for name, amount in reservation.size.items() if amount) or node.slots < 0
        if still_short and not any(pool.refresh() for pool in ask.pools):
            return None
        books.hold(reservation, -1)
        ready = not still_short and books.within_limits(ask, reservation.share)
        choice = (reservation.want, node) if ready else gangs.best_place(ask, books)
        books.hold(reservation)
        if choice is None:
            return None
        self.drop([reservation])
        ask.overtaken_since = None
        return books.grant(ask, *choice)

    def _redeem_gang(self, app: Application) -> list[Container]:
        for reservation in app.reservations:
            self._books.hold(reservation, -1)
        granted = gangs.start(app, self._books)
        for reservation in app.reservations:
            self._books.hold(reservation)
        if granted:
            self.drop(app.reservations)
        return granted

    def _reserve(self, ask: Ask, first_choice: Node) -> bool:
        """Hold room for one container, or for a whole gang, on nodes where nobody else holds any."""
        app = ask.app
        gang = 0 if ask.is_master else gangs.missing(app)
        needed = gang or 1
        mine: set[Node] = set()
        for member in gangs.members(app) if gang else [ask]:
            pool, wishes = member.pools[0], self._books.demand.wishes(member)
            pool.refresh()
            share = app.queue.share(pool.partition)
            for node in chain([first_choice], list(pool.roomy), pool.eligible):
                while (
                    len(app.reservations) < needed
                    and node in pool.eligible
                    and (node in mine or not node.held)
                    and (node.held + pool.size).within(node.usable)
                    and share.could_hold(pool.size)
                    and (want := wishes.wanting(node))
                ):
                    self.make(member, want, node)
                    mine.add(node)
                if len(app.reservations) == needed:
                    return True
        self.drop(app.reservations)
        return False

    def _expire(self, reservation: Reservation) -> None:
        """Its node may be full of work that never ends. The next one will be on a node where work does."""
        app = reservation.ask.app
        if reservation in app.reservations:
            self.drop(app.reservations if gangs.missing(app) else [reservation])
