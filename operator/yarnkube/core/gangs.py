"""Gangs: a minimum of containers that start together or not at all."""

from collections.abc import Iterable, Iterator
from itertools import chain

from yarnkube.core.applications import Application, Ask, Container, Locality, Reservation, Want
from yarnkube.core.books import Books
from yarnkube.core.locality import Choice
from yarnkube.core.nodes import Node

Place = tuple[Ask, Want, Node]


def missing(app: Application) -> int:
    """How many more containers must start at once."""
    if not app.gang:
        return 0
    running = sum(not container.stopping for ask in app.asks if not ask.is_master for container in ask.live.values())
    return max(0, app.gang - running)


def waits(ask: Ask) -> bool:
    """Whether the ask's containers can start only as part of a gang."""
    return bool(ask.app.gang and not ask.is_master and missing(ask.app))


def members(app: Application) -> list[Ask]:
    """The choosy and the large first, since the others fit more easily around them."""
    asks = [ask for ask in app.asks if ask.pools and not ask.is_master]
    return sorted(asks, key=lambda ask: (ask.relax_locality, -ask.pools[0].size.memory, -ask.pools[0].size.cpu))


def unit(ask: Ask) -> tuple[list[Ask], int]:
    """The least that is worth finding room for: the asks that it may come from, and its number of containers."""
    return (members(ask.app), missing(ask.app)) if waits(ask) else ([ask], 1)


def start(app: Application, books: Books, borrowing: bool, reserved: Iterable[Reservation] = ()) -> list[Container]:
    """Grant the whole gang, as near its data as there is room, or leave everything as it was.

    The `reserved` places are tried first: they are known to fit together, where a first fit may not.
    """
    needed, asks = missing(app), members(app)
    if sum(_at_most(ask, borrowing) for ask in asks) < needed:
        return []
    for first in chain([[(held.ask, held.want, held.node) for held in reserved]], _foundations(asks, books)):
        if granted := _attempt(asks, needed, books, borrowing, first):
            app.gang = 0
            return granted
    return []


def _attempt(asks: list[Ask], needed: int, books: Books, borrowing: bool, first: list[Place]) -> list[Container]:
    granted: dict[Container, Ask] = {}
    for ask, want, node in first:
        fits = len(granted) < needed and node.has_room(ask.pools[0].size)
        fits = fits and books.within_limits(ask, ask.app.queue.share(node.partition))
        if fits and books.demand.wishes(ask).admits(want, node):
            granted[books.grant(ask, want, node)] = ask
    before = -1
    while before < len(granted):  # One member's rules may need another to be placed.
        before = len(granted)
        for ask in asks:
            while len(granted) < needed and ask.waiting and (choice := best_place(ask, books, borrowing)):
                granted[books.grant(ask, *choice)] = ask
    if len(granted) == needed:
        return list(granted)
    for container, ask in granted.items():
        books.strike(container)
        books.demand.add(ask, container.want, container.index, container.index + 1)
        books.demand.sync(ask)
    return []


def _foundations(asks: list[Ask], books: Books) -> Iterator[list[Place]]:
    """A gang that must stay together, in one rack say, is tried in each."""
    for ask in asks:
        if (pool := ask.pools[0]).fit and pool.refresh() and (nodes := pool.fit.foundations(pool.roomy)):
            yield from ([(ask, want, node)] for node in nodes if (want := books.demand.wishes(ask).wanting(node)))
            return


def best_place(ask: Ask, books: Books, borrowing: bool = False) -> Choice | None:
    """Where a container can start now, with no delay for locality. It borrows only if it may, and must."""
    for pool in ask.pools if borrowing else ask.pools[:1]:
        if pool.refresh() and (
            pool is not ask.pools[0] or books.within_limits(ask, ask.app.queue.share(pool.partition))
        ):
            wishes = books.demand.wishes(ask)
            if choice := wishes.on_its_host(pool) or wishes.elsewhere(pool, Locality.OFF_SWITCH):
                return choice
    return None


def _at_most(ask: Ask, borrowing: bool) -> int:
    """A bound on how many of its containers could start, which spares most attempts."""
    own, *lent = ask.pools
    headroom = (
        (ceiling - share.used[name] - share.held[name]) // own.size[name]
        for share in ask.app.queue.share(own.partition).lineage
        for name, ceiling in share.ceiling.items()
        if own.size[name]
    )
    places = max(0, min([own.places(), *headroom])) + (sum(pool.places() for pool in lent) if borrowing else 0)
    return min(ask.waiting, places)
