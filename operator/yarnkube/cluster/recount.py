"""An audit of the books against the pods that the watch has shown."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from yarnkube.cluster.inventory import Inventory
from yarnkube.cluster.ledger import Ledger
from yarnkube.core import audit
from yarnkube.core.books import Books
from yarnkube.core.reasons import some
from yarnkube.core.resources import Tally


class Drift(Exception):
    """The mend is to start again: a new leader builds its books from the cluster, and no container notices."""


def check(books: Books, inventory: Inventory, ledger: Ledger) -> None:
    if found := some(
        [*audit.discrepancies(books), *_of_pods(books, inventory, ledger), *_of_outside(books, inventory)]
    ):
        raise Drift(f"the books differ from a recount, so they will be rebuilt. Please report this: {found}")


def _of_pods(books: Books, inventory: Inventory, ledger: Ledger) -> Iterator[str]:
    """Each pod that takes room is counted once, on its node."""
    charged = set()
    for node in books.topology.nodes.values():
        for container in node.containers:
            if pod := ledger.pod_of(container):
                charged.add(pod.uid)
                if pod.ending or pod.node not in ("", node.name):
                    yield f"{container} is charged, but its pod is not running there"
    for uid, pod in ledger.pods.items():
        if pod.node and not pod.ending and (uid in charged) == (uid in inventory.occupants):
            yield f"pod {pod.namespace}/{pod.name} is counted {'twice' if uid in charged else 'nowhere'}"


def _of_outside(books: Books, inventory: Inventory) -> Iterator[str]:
    taken: dict[str, Tally] = defaultdict(Tally)
    for name, size in inventory.occupants.values():
        taken[name].add(size)
    counts = Counter(name for name, _ in inventory.occupants.values())
    for name, node in books.topology.nodes.items():
        booked = node.outside.memory, inventory.cpu.taken[name], node.outside.other, node.outside_count
        if booked != (taken[name].memory, taken[name].cpu, taken[name].other, counts[name]):
            yield f"node {name}: {counts[name]} pods outside the queues take ({taken[name]}), not ({node.outside})"
