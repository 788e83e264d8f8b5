"""Gangs: a minimum of containers that start together or not at all."""

from yarnkube.core.applications import Application, Ask, Container, Locality
from yarnkube.core.books import Books
from yarnkube.core.locality import Choice


def missing(app: Application) -> int:
    """How many more containers must start at once."""
    if not app.gang:
        return 0
    running = sum(not container.stopping for ask in app.asks if not ask.is_master for container in ask.live.values())
    return max(0, app.gang - running)


def members(app: Application) -> list[Ask]:
    """The largest first, since the small fit more easily around them."""
    asks = [ask for ask in app.asks if ask.pools and not ask.is_master]
    return sorted(asks, key=lambda ask: (ask.relax_locality, -ask.pools[0].size.memory, -ask.pools[0].size.cpu))


def start(app: Application, books: Books) -> list[Container]:
    """Grant the whole gang, as near its data as there is room, or leave everything as it was."""
    needed, asks = missing(app), members(app)
    if sum(ask.waiting for ask in asks) < needed:
        return []
    granted: list[Container] = []
    for ask in asks:
        while len(granted) < needed and ask.waiting and (choice := best_place(ask, books)):
            granted.append(books.grant(ask, *choice))
    if len(granted) == needed:
        app.gang = 0
        return granted
    for container in granted:
        books.strike(container)
        books.demand.add(container.ask, container.want, container.index, container.index + 1)
        books.demand.sync(container.ask)
    return []


def best_place(ask: Ask, books: Books) -> Choice | None:
    """Where a container can start now, with no delay for locality. It borrows only if it must."""
    wishes = books.demand.wishes(ask)
    for pool in ask.pools:
        if pool is ask.pools[0] and not books.within_limits(ask, ask.app.queue.share(pool.partition)):
            continue
        if pool.refresh() and (choice := wishes.on_its_host(pool) or wishes.elsewhere(pool, Locality.OFF_SWITCH)):
            return choice
    return None
