"""Nodes as they come, go, change and move between partitions, and what that does to the books."""

from collections.abc import Sequence
from functools import partial

from yarnkube.core.books import Books
from yarnkube.core.config import LabelConfig
from yarnkube.core.nodes import Node, NodeInfo
from yarnkube.core.partitions import Partition
from yarnkube.core.reservations import Reservations
from yarnkube.core.resources import Resources

# Other schedulers' pods change a partition's size all the time. Shares follow at once if it has drifted by this
# part, and otherwise within these seconds.
DRIFT = 0.01
DRIFT_SECONDS = 1.0


class Fleet:
    def __init__(self, books: Books, reservations: Reservations) -> None:
        self.resized: set[Partition] = set()  # Their shares are to be worked out again.
        self._books = books
        self._reservations = reservations
        self._drifting: set[Partition] = set()

    def put(self, info: NodeInfo) -> None:
        node = self._books.topology.node(info.name)
        if info != node.info or not node.present:
            self._describe(node, info, present=True)

    def remove(self, name: str) -> None:
        """Its containers stay charged until they are released."""
        if node := self._books.topology.nodes.get(name):
            self._describe(
                node, NodeInfo(name, labels=node.info.labels, own_label=node.info.own_label, closed="gone"), False
            )

    def set_outside(self, name: str, taken: Resources, count: int) -> None:
        """What other schedulers' pods take of a node, and how many they are."""
        books, node = self._books, self._books.topology.node(name)
        if count < node.outside_count or not node.outside.within(taken):
            books.room_on(node)
        books.topology.count(node, -1)
        node.set_outside(taken, count)
        books.topology.count(node, 1)
        node.partition.touch(node)
        self._follow_drift(node.partition)
        self.forget_if_gone(node)

    def define(self, labels: Sequence[LabelConfig]) -> None:
        """`labels` come oldest first."""
        topology = self._books.topology
        was_lent = {partition for partition in topology.partitions.values() if partition.is_lent}
        topology.define(labels)
        for node in list(topology.nodes.values()):
            if self._partition_of(node.info) is not node.partition:
                self._describe(node, node.info, node.present)
            elif node.partition.is_lent != (node.partition in was_lent):
                for container in list(node.containers):
                    self._books.discharge(container)
                    self._books.charge(container)

    def forget_if_gone(self, node: Node) -> None:
        if not (node.present or node.containers or node.outside_count):
            self._leave_partition(node)
            self._books.demand.roomier.discard(node)
            del self._books.topology.nodes[node.name]

    def _follow_drift(self, partition: Partition) -> None:
        apportioned = self._books.tree.root.share(partition).guarantee
        if any(abs(amount - apportioned[name]) > DRIFT * amount for name, amount in partition.total.items()):
            self.resized.add(partition)
        elif partition not in self._drifting:
            self._drifting.add(partition)
            self._books.timers.after(DRIFT_SECONDS, partial(self._catch_up, partition))

    def _catch_up(self, partition: Partition) -> None:
        self._drifting.remove(partition)
        self.resized.add(partition)

    def _partition_of(self, info: NodeInfo) -> Partition:
        topology = self._books.topology
        return topology.partition(topology.label_of(info, self._books.policy.accept_unknown_node_labels))

    def _describe(self, node: Node, info: NodeInfo, present: bool) -> None:
        """Usage follows a node into its new partition; nothing is killed."""
        books, topology = self._books, self._books.topology
        partition = self._partition_of(info)
        self._reservations.drop(self._reservations.on(node))
        topology.count(node, -1)
        if node.present:
            topology.directory.remove(node)
        if partition is not node.partition:
            with books.recharged(list(node.containers)):
                self._leave_partition(node)
                node.partition = partition
        topology.size += present - node.present
        node.describe(info)
        node.present = present
        partition.touch(node)
        node.described = partition.tick
        if present:
            topology.directory.add(node)
        topology.count(node, 1)
        books.tree.changed = True
        books.demand.wake(books.demand.parked)
        self.forget_if_gone(node)

    def _leave_partition(self, node: Node) -> None:
        node.partition.nodes.pop(node, None)
        self._books.demand.pools.forget(node)
