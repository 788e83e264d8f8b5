"""Room held in memory for containers that would otherwise starve, or that others were preempted for.

A reservation holds only what its container needs, so work that needs other resources goes on around it. All that
is held on a node, or under a maximum, fits there once the running tasks end, so holders cannot deadlock.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import chain

from yarnkube.core import gangs
from yarnkube.core.applications import Action, Application, Ask, Container, Decision, Reservation, Want
from yarnkube.core.books import Books
from yarnkube.core.nodes import Node
from yarnkube.core.queues import Share
from yarnkube.core.resources import NOTHING, Resources


class Reservations:
    def __init__(self, books: Books) -> None:
        self._books = books
        self._on: dict[Node, dict[Reservation, None]] = {}
        self._holders: dict[Ask, dict[Reservation, None]] = {}  # With those whose nodes may have room by now.

    def all(self) -> list[Reservation]:
        return [reservation for ask in self._holders for reservation in ask.reservations]

    def on(self, node: Node) -> list[Reservation]:
        return list(self._on.get(node, ()))

    def draft(self, ask: Ask, want: Want, node: Node, victims: list[Container] | None = None) -> Reservation:
        """Hold room while a set of reservations is tried out. `keep` or `discard` must follow."""
        share = ask.app.queue.share(node.partition)
        reservation = Reservation(ask, want, node, ask.pools[0].size, share, victims is not None, victims or [])
        self._books.hold(reservation)
        return reservation

    def discard(self, drafts: Iterable[Reservation]) -> None:
        for reservation in drafts:
            self._books.hold(reservation, -1)

    def keep(self, drafts: Iterable[Reservation]) -> None:
        books = self._books
        for reservation in drafts:
            ask = reservation.ask
            ask.reservations[reservation] = None
            self._on.setdefault(reservation.node, {})[reservation] = None
            self._holders.setdefault(ask, {})[reservation] = None
            books.changed[ask.app], books.unsettled = None, True
            grace = books.policy.preemption.max_wait_before_kill if reservation.preempts else 0
            books.timers.after(grace + books.policy.reservation_timeout, partial(self._expire, reservation))

    def drop(self, reservations: Iterable[Reservation]) -> None:
        """Victims that have only been warned are spared. A gang keeps all its reservations, or none."""
        for reservation in list(reservations):
            ask = reservation.ask
            if reservation.is_kept:
                for dropped in ask.app.reservations() if gangs.waits(ask) else [reservation]:
                    self._remove(dropped)

    @contextmanager
    def lifted(self, reservations: Sequence[Reservation]) -> Iterator[None]:
        """See the books as they would be without these."""
        for reservation in reservations:
            self._books.hold(reservation, -1)
        yield
        for reservation in reservations:
            self._books.hold(reservation)

    def drop_unwanted(self) -> None:
        """Those for containers that no longer wait, the newest first."""
        overheld = self._books.demand.overheld
        while overheld:
            ask, _ = overheld.popitem()
            for reservation in reversed(list(ask.reservations)):
                if not ask.pools or reservation.want.held > len(reservation.want.indexes):
                    self.drop([reservation])

    def overtaken(self, ask: Ask, node: Node) -> bool:
        """Note that later work is about to take room on `node` ahead of `ask`. Return whether it is now held."""
        now = self._books.timers.now
        if ask.overtaken_since is None:
            ask.overtaken_since = now
        if ask.app.holds_room or now - ask.overtaken_since < self._books.policy.reservation_delay:
            return False
        ask.overtaken_since = now  # Whether it fails, which is costly to find out, or is dropped, it waits again.
        return self._reserve(ask, node)

    def redeem(self) -> list[Container]:
        """Start the holders for which there is now room, where it is held or anywhere else in their partition."""
        self.drop_unwanted()
        freed = self._books.freed
        for reservation in chain.from_iterable(map(self.on, freed)):
            self._holders[reservation.ask][reservation] = None
        freed.clear()
        granted: list[Container] = []
        for ask in list(self._holders):
            if not (ask.reservations and ask.pools and (self._holders[ask] or _may_have_room(ask))):
                continue
            if gangs.waits(ask):
                granted += self.start_gang(ask.app, borrowing=False)
            else:
                granted += chain(self._redeem_in_place(ask), self._redeem_elsewhere(ask))
        return granted

    def start_gang(self, app: Application, borrowing: bool) -> list[Container]:
        reserved = app.reservations()
        with self.lifted(reserved):
            granted = gangs.start(app, self._books, borrowing, reserved)
        if granted:
            self.drop(reserved)
        return granted

    def _redeem_in_place(self, ask: Ask) -> Iterator[Container]:
        while hopeful := self._holders.get(ask):
            reservation = next(iter(hopeful))
            node, size, share = reservation.node, reservation.size, reservation.share
            # The room of its own victims is its own, whatever others still wait for.
            cleared = bool(reservation.victims) and not any(victim.is_charged for victim in reservation.victims)
            others = [] if cleared else [held for held in self._on[node] if held is not reservation]
            free = sum((held.size for held in others), NOTHING)
            if not size.within(node.free + node.held - free) or node.slots + len(self._on[node]) - len(others) < 1:
                del hopeful[reservation]
                continue
            if any(above.over_ceiling(size, above.held if cleared else size) for above in share.lineage):
                return
            if self._awaits_turn(reservation):
                del hopeful[reservation]
                self._books.freed[node] = None
                continue
            self.drop([reservation])
            # Preemption checked the user limit when it began. Its victims' return as demand may have lowered it.
            allowed = reservation.preempts or self._books.within_user_limit(ask.app, share)
            if allowed and self._books.demand.wishes(ask).admits(reservation.want, node):
                yield self._books.grant(ask, reservation.want, node)

    def _awaits_turn(self, reservation: Reservation) -> bool:
        """A spread may need another of the ask's containers to start first, whose victims are still there."""
        pool = reservation.ask.pools[0]
        if not pool.fit or not any(each.is_charged for held in reservation.ask.reservations for each in held.victims):
            return False
        with self.lifted([reservation]):
            return bool(pool.objection(reservation.node))

    def _redeem_elsewhere(self, ask: Ask) -> Iterator[Container]:
        while ask.reservations and ask.pools and _may_have_room(ask):
            newest = next(reversed(ask.reservations))
            with self.lifted([newest]):
                choice = gangs.best_place(ask, self._books)
            if choice is None:
                return
            want, node = choice
            own = (held for held in reversed(ask.reservations) if held.want is want)
            self.drop([next(own) if want.held else newest])
            yield self._books.grant(ask, want, node)

    def _reserve(self, ask: Ask, first_choice: Node) -> bool:
        """Hold room for one container, or for a whole gang, where nobody else holds any."""
        asks, needed = gangs.unit(ask)
        drafts: list[Reservation] = []
        for member in asks:
            pool, wishes = member.pools[0], self._books.demand.wishes(member)
            pool.refresh()
            share = ask.app.queue.share(pool.partition)
            mine = sum((draft.size for draft in drafts if draft.share is share), NOTHING)
            if any(above.ceiling and above.held != mine for above in share.lineage):
                continue
            for node in chain([first_choice], list(pool.roomy), pool.eligible):
                if len(drafts) == needed or not self._could_hold(member, share, mine):
                    break
                while len(drafts) < needed and node in pool.eligible and node not in self._on:
                    if not (_would_fit(node, pool.size) and self._could_hold(member, share, mine)):
                        break
                    if (want := wishes.wanting(node)) is None:
                        break
                    drafts.append(self.draft(member, want, node))
                    mine += pool.size
        (self.keep if len(drafts) == needed else self.discard)(drafts)
        return len(drafts) == needed

    def _could_hold(self, ask: Ask, share: Share, held: Resources) -> bool:
        """Whether the limits would allow one more container beside what is `held`, once all tasks have ended."""
        size = ask.pools[0].size
        for above in share.lineage:
            masters = above.masters - size if ask.is_master and ask.app.master_charge else above.masters
            if above.barred or above.over_ceiling(size, above.used - masters):
                return False
        return self._books.within_user_limit(ask.app, share, held)

    def _remove(self, reservation: Reservation) -> None:
        books, ask, node = self._books, reservation.ask, reservation.node
        del ask.reservations[reservation], self._on[node][reservation]
        self._holders[ask].pop(reservation, None)
        if not ask.reservations:
            del self._holders[ask]
        if not self._on[node]:
            del self._on[node]
        books.hold(reservation, -1)
        books.room_on(node)
        books.changed[ask.app] = None
        for victim in reservation.victims:
            victim.doomed_for = None
            if victim.is_running:
                books.decisions.append(Decision(Action.SPARE, victim))

    def _expire(self, reservation: Reservation) -> None:
        """Its node may be full of work that never ends. The next one will be on a node where work does."""
        if reservation.is_kept:
            reservation.ask.overtaken_since = None
            self.drop([reservation])


def _may_have_room(ask: Ask) -> bool:
    """One with rules can be kept off other nodes by its own reservation."""
    return ask.pools[0].refresh() or ask.pools[0].fit is not None


def _would_fit(node: Node, size: Resources) -> bool:
    """Once the node's tasks have ended. Masters may be waiting for the very room that is held, so they stay."""
    tasks = [container.size for container in node.containers if not container.ask.is_master]
    return node.slots + len(tasks) > 0 and size.within(sum(tasks, node.free))
