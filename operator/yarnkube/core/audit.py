"""A recount of the books from the containers and reservations themselves."""

from collections import defaultdict
from collections.abc import Iterator

from yarnkube.core.books import Books
from yarnkube.core.resources import NOTHING, Resources, Tally


def discrepancies(books: Books) -> list[str]:
    counted: dict[tuple[object, ...], Tally] = defaultdict(Tally)
    for app in books.applications.values():
        for container in app.containers():
            size, partition = container.size, container.node.partition
            counted[container.node, "taken"].add(size)
            counted[app.key, "used"].add(size)
            if not container.borrowed:
                counted[app.queue, app.owner.user, partition.name].add(size)
            for queue in app.queue.lineage:
                counted[queue, partition.name, "borrowed" if container.borrowed else "used"].add(size)
        for reservation in app.reservations():
            counted[reservation.node, "taken"].add(reservation.size)
            for queue in app.queue.lineage:
                counted[queue, reservation.node.partition.name, "held"].add(reservation.size)
    for node in books.topology.nodes.values():
        counted[node.partition.name, "total"].add(node.contribution)
    booked = dict(_entries(books))
    return [
        f"{key}: booked ({booked.get(key, NOTHING)}), counted ({counted[key]})"
        for key in {**booked, **counted}
        if booked.get(key, NOTHING) != counted[key]
    ]


def _entries(books: Books) -> Iterator[tuple[tuple[object, ...], Resources]]:
    for node in books.topology.nodes.values():
        yield (node, "taken"), node.info.capacity - node.outside - node.free
    for partition in books.topology.partitions.values():
        yield (partition.name, "total"), partition.total
    for app in books.applications.values():
        yield (app.key, "used"), app.used
    for queue in books.tree.root.walk():
        for partition, share in queue.shares.items():
            yield (queue, partition.name, "used"), share.used
            yield (queue, partition.name, "borrowed"), share.borrowed
            yield (queue, partition.name, "held"), share.held
        for user in queue.users.values():
            for partition, used in user.used.items():
                yield (queue, user.name, partition.name), used
