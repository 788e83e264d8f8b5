"""The index of waiting work, from which a pass picks without looking at what cannot run.

Asks of one leaf, user and pool are in one lane, since room, maxima and user limits stop all of them or none.
An ask that turns down the room there is, for its locality or its blacklist, is parked: it leaves its lanes until
its delay runs out, or a pass reaches its leaf while a place that it wants is free.
"""

from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass, field
from operator import attrgetter

from yarnkube.core import ordering
from yarnkube.core.applications import Application, Ask, Locality, Want
from yarnkube.core.locality import Wishes
from yarnkube.core.neighbourhood import Neighbourhood
from yarnkube.core.nodes import Node
from yarnkube.core.partitions import Partition, Topology
from yarnkube.core.pools import Pool, Pools
from yarnkube.core.queues import Share, User

_RANK = attrgetter("rank")
_ANY_PLACE = ""
# Each new shape with rules is tried on every node, and each pod with a claim of its own is such a shape. A pass takes
# on only this many tries, so that a burst of them does not hold up all else.
MOST_TRIES = 10_000


@dataclass(slots=True, eq=False)
class Lane:
    share: Share
    pool: Pool
    user: User
    borrowing: bool
    asks: list[Ask] = field(default_factory=list)
    cursor: int = 0  # The asks before it have declined in this pass.

    def insert(self, ask: Ask) -> None:
        place = bisect_left(self.asks, ask.rank, key=_RANK)
        self.asks.insert(place, ask)
        self.cursor = min(self.cursor, place)

    def remove(self, ask: Ask) -> None:
        place = self.asks.index(ask, bisect_left(self.asks, ask.rank, key=_RANK))
        del self.asks[place]
        self.cursor -= place < self.cursor

    def head(self, in_pass: int) -> Ask | None:
        asks = self.asks
        while self.cursor < len(asks):
            if asks[self.cursor].declined_in != in_pass:
                return asks[self.cursor]
            self.cursor += 1
        return None


class Demand:
    def __init__(self, topology: Topology, neighbourhood: Neighbourhood) -> None:
        self.pools = Pools(neighbourhood.open)
        self._neighbourhood = neighbourhood
        self.asks: dict[Ask, None] = {}  # All that could be placed, parked or not.
        self.parked: set[Ask] = set()
        self._parked_for_racks: set[Ask] = set()
        self.roomier: set[Node] = set()  # Room has come free on these, and no pass has handed it out yet.
        self.overheld: dict[Ask, None] = {}  # May have reservations for containers that no longer wait.
        self.deferred: dict[Ask, None] = {}  # To be listed for a later pass.
        self._tries = 0
        self._topology = topology
        self._wanted: dict[str, set[Ask]] = {}  # By rack.

    def add(self, ask: Ask, want: Want, start: int, stop: int) -> None:
        """Let the containers from `start` up to `stop` wait. Call `sync` afterwards, as after `remove`."""
        before = len(want.indexes)
        want.indexes.add(start, stop)
        if not before and want.indexes:
            if ask.wishes:
                self._watch(ask, self.wishes(ask).add(want))
            ask.wants[want] = None
        self._count(ask, want, len(want.indexes) - before)
        self._unpark(ask)

    def remove(self, ask: Ask, want: Want, start: int, stop: int) -> None:
        before = len(want.indexes)
        want.indexes.remove(start, stop)
        self._count(ask, want, len(want.indexes) - before)

    def take(self, ask: Ask, want: Want) -> int:
        index = want.indexes.pop()
        self._count(ask, want, -1)
        if not ask.waiting:
            self.sync(ask)
        return index

    def sync(self, ask: Ask) -> None:
        """Bring the index up to date with the ask's state."""
        if not (ask.waiting and ask.shape and ask.app.active) or ask.paused or ask.app.is_losing_master:
            self.unlist(ask)
            return
        if ask not in self.asks:
            partitions = [self._topology.partition(ask.label)]
            if not ask.label and not ask.is_master:
                path = ask.app.queue.path
                partitions += [other for other in self._topology.partitions.values() if other.lends_to(path)]
            shape = self._neighbourhood.shape_of(ask, ask.shape, partitions)
            if shape.rules and (partitions[0], shape) not in self.pools.in_use:
                if self._tries >= MOST_TRIES and not (ask.app.gang or ask.reservations):
                    self.deferred[ask] = None
                    return
                self._tries += sum(len(partition.nodes) for partition in partitions)
            self.asks[ask] = None
            ask.pools = [self.pools.acquire(partition, shape) for partition in partitions]
        if not ask.lanes and ask not in self.parked:
            self._enter_lanes(ask)

    def list_deferred(self) -> None:
        self._tries = 0
        while self.deferred and self._tries < MOST_TRIES:
            del self.deferred[ask := next(iter(self.deferred))]
            self.sync(ask)

    def unlist(self, ask: Ask) -> None:
        self.deferred.pop(ask, None)
        if ask in self.asks:
            del self.asks[ask]
            self._unpark(ask)
            self._leave_lanes(ask)
            self._drop_wishes(ask)
            for pool in ask.pools:
                self.pools.release(pool)
            ask.pools, ask.delayed_since = [], None
            if ask.reservations:
                self.overheld[ask] = None

    def relist(self, asks: Iterable[Ask]) -> None:
        """After a change to anything that pools, lanes or wishes are made from."""
        asks = list(asks)
        for ask in asks:
            self.unlist(ask)
        for ask in asks:
            self.sync(ask)

    def follow_rules(self) -> None:
        """Between passes: another pod's anti-affinity may have put a rule on an ask since it was listed."""
        while self._neighbourhood.has_news:
            self.relist(self._neighbourhood.outdated(self.asks))

    def rerank(self, app: Application) -> None:
        rank = ordering.of_application(app, self._topology.total)
        if rank != app.rank:
            app.rank = rank
            for ask in app.asks:
                for lane in ask.lanes:
                    lane.remove(ask)
                ask.rank = (*rank, ask.order)
                for lane in ask.lanes:
                    lane.insert(ask)

    def wishes(self, ask: Ask) -> Wishes:
        """Indexed when first needed, and again after a node that matters to it has changed."""
        directory = self._topology.directory
        if ask.wishes and ask.wishes.version == directory.version:
            return ask.wishes
        for pool in ask.pools:
            pool.refresh()
        if not (ask.wishes and ask.wishes.catch_up()):
            self._drop_wishes(ask)
            ask.wishes = Wishes(ask, directory)
            for want in ask.wants:
                self._watch(ask, ask.wishes.add(want))
                ask.wishes.count(want, len(want.indexes))
            if ask.wishes.is_choosy:
                self._watch(ask, [_ANY_PLACE])
        return ask.wishes

    def park(self, ask: Ask, level: Locality) -> None:
        self.parked.add(ask)
        if self.wishes(ask).takes_racks(level):
            self._parked_for_racks.add(ask)
        self._leave_lanes(ask)

    def wake(self, asks: Iterable[Ask]) -> None:
        for ask in self.parked.intersection(asks):
            self._unpark(ask)
            self._enter_lanes(ask)

    def room_on(self, node: Node) -> None:
        self.roomier.add(node)

    def invited(self, nodes: Iterable[Node], partition: Partition, borrowing: bool) -> list[Ask]:
        """The parked asks that want one of the nodes. Waking them all would cost far more than one slot is worth."""
        if not (here := [node for node in nodes if node.partition is partition]):
            return []
        asks = self.parked.intersection(self._wanted.get(_ANY_PLACE, ()))
        for node in here:
            asks |= self.parked & node.wanted_by
        for rack in {node.rack for node in here}:
            asks |= self._parked_for_racks.intersection(self._wanted.get(rack, ()))
        return [ask for ask in asks if (ask.label != partition.name) == borrowing]

    def _unpark(self, ask: Ask) -> None:
        self.parked.discard(ask)
        self._parked_for_racks.discard(ask)

    def _count(self, ask: Ask, want: Want, change: int) -> None:
        ask.waiting += change
        ask.app.user.waiting += change
        ask.app.queue.stir()
        if ask.wishes:
            ask.wishes.count(want, change)
        if not want.indexes:
            ask.wants.pop(want, None)
        if want.held and want.held > len(want.indexes):
            self.overheld[ask] = None

    def _enter_lanes(self, ask: Ask) -> None:
        app = ask.app
        self.rerank(app)
        ask.rank = (*app.rank, ask.order)
        for pool in ask.pools:
            share, borrowing = app.queue.share(pool.partition), pool is not ask.pools[0]
            lanes, key = share.lanes[borrowing], (pool, app.user)
            if key not in lanes:
                lanes[key] = Lane(share, pool, app.user, borrowing)
                share.announce(borrowing)
            lanes[key].insert(ask)
            ask.lanes.append(lanes[key])

    def _leave_lanes(self, ask: Ask) -> None:
        for lane in ask.lanes:
            lane.remove(ask)
            if not lane.asks:
                lanes = lane.share.lanes[lane.borrowing]
                del lanes[lane.pool, lane.user]
                if not (lanes or lane.share.wanting[lane.borrowing]):
                    lane.share.withdraw(lane.borrowing)
        ask.lanes = []

    def _watch(self, ask: Ask, places: Iterable[str]) -> None:
        for place in places:
            self._wanted.setdefault(place, set()).add(ask)

    def _drop_wishes(self, ask: Ask) -> None:
        if ask.wishes:
            for node in ask.wishes.backlog:
                node.wanted_by.remove(ask)
            for place in (*ask.wishes.on_rack, _ANY_PLACE):
                if asks := self._wanted.get(place):
                    asks.discard(ask)
                    if not asks:
                        del self._wanted[place]
            ask.wishes = None
