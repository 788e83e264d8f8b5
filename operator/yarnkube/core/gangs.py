"""Gangs: a minimum of containers that start together or not at all."""

from collections.abc import Iterable

from yarnkube.core.applications import Application, Ask, Container, Locality, Reservation
from yarnkube.core.books import Books
from yarnkube.core.locality import Choice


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
    granted: list[Container] = []
    for held in reserved:
        fits = len(granted) < needed and held.node.has_room(held.size) and books.within_limits(held.ask, held.share)
        if fits and books.demand.wishes(held.ask).admits(held.want, held.node):
            granted.append(books.grant(held.ask, held.want, held.node))
    for ask in asks:
        while len(granted) < needed and ask.waiting and (choice := best_place(ask, books, borrowing)):
            granted.append(books.grant(ask, *choice))
    if len(granted) == needed:
        app.gang = 0
        return granted
    for container in granted:
        books.strike(container)
        books.demand.add(container.ask, container.want, container.index, container.index + 1)
        books.demand.sync(container.ask)
    return []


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
