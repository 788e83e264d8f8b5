"""The books: the one place where a container or a reservation is charged to its node, queues, user and application."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count

from yarnkube.core import user_limits
from yarnkube.core.applications import Action, Application, Ask, Container, Decision, Locality, Reservation, Want
from yarnkube.core.config import Policy
from yarnkube.core.demand import Demand
from yarnkube.core.neighbourhood import Neighbourhood
from yarnkube.core.nodes import Node
from yarnkube.core.partitions import Topology
from yarnkube.core.queues import QueueTree, Share
from yarnkube.core.resources import NOTHING, Resources, Tally
from yarnkube.core.timers import Timers


class Books:
    def __init__(self, now: float) -> None:
        self.policy = Policy()
        self.topology = Topology()
        self.tree = QueueTree()
        self.applications: dict[str, Application] = {}
        self.neighbourhood = Neighbourhood(self.topology, self.applications)
        self.demand = Demand(self.topology, self.neighbourhood)
        self.timers = Timers(now)
        self.decisions: list[Decision] = []
        self.changed: dict[Application, None] = {}  # Since the owner of their status last looked.
        self.unsettled = True  # Something has happened that could let a container start.
        self.freed: dict[Node, None] = {}  # Nodes with reservations, on which room has come free.
        self.passes = 0
        self._serials = count()

    def grant(self, ask: Ask, want: Want, node: Node) -> Container:
        """Turn one of a want's waiting containers into a charge on a node."""
        size, locality = ask.pools[0].size, want.locality(node)
        if locality is Locality.NODE_LOCAL:
            ask.delayed_since = None
            if ask in self.demand.parked:  # It has redeemed a reservation, and must begin to wait again.
                self.demand.wake([ask])
        has_rules = ask.home or ask.pools[0].fit
        container = self.enter(ask.home or ask, want, self.demand.take(ask, want), node, size, locality)
        container.granted_at = self.timers.now
        if has_rules and (traits := ask.traits_of(container.index)):
            self.neighbourhood.describe(container, traits)
        return container

    def enter(self, ask: Ask, want: Want, index: int, node: Node, size: Resources, locality: Locality) -> Container:
        share = ask.app.queue.share(node.partition)
        container = ask.live[index] = Container(ask, want, index, node, size, locality, next(self._serials), share)
        self.charge(container)
        return container

    def strike(self, container: Container) -> None:
        del container.ask.live[container.index]
        self.discharge(container)

    def charge(self, container: Container) -> None:
        """Usage belongs to the node's partition, whichever label was asked for."""
        ask, partition = container.ask, container.node.partition
        container.share = ask.app.queue.share(partition)
        container.borrowed = partition.is_lent and not ask.label and not ask.is_master
        container.node.containers[container] = None
        self._post(container, 1)
        if container.traits or self.neighbourhood.censuses:
            self.neighbourhood.enter(container)
        if ask.is_master and ask.app.active:
            self.charge_master(ask.app, (container.share, container.size))

    def discharge(self, container: Container) -> None:
        del container.node.containers[container]
        self._post(container, -1)
        self.neighbourhood.leave(container)

    @contextmanager
    def recharged(self, containers: list[Container]) -> Iterator[None]:
        """Take containers off the books while what they are charged to changes."""
        for container in containers:
            self.discharge(container)
        yield
        for container in containers:
            self.charge(container)

    def charge_master(self, app: Application, charge: tuple[Share, Resources] | None) -> None:
        """A master counts from its application's activation, before its container exists."""
        for sign, entry in ((-1, app.master_charge), (1, charge)):
            if entry:
                share, size = entry
                app.user.masters.setdefault(share.partition, Tally()).add(size, sign)
                for above in share.lineage:
                    above.masters.add(size, sign)
        app.master_charge = charge

    def hold(self, reservation: Reservation, sign: int = 1) -> None:
        reservation.want.held += sign
        reservation.node.held.add(reservation.size, sign)
        reservation.node.occupy(reservation.size, sign)
        self.neighbourhood.hold(reservation, sign)
        for share in reservation.share.lineage:
            share.held.add(reservation.size, sign)
        reservation.share.queue.stir()

    def stop(self, container: Container, action: Action, reason: str) -> None:
        container.stopping = True
        self.decisions.append(Decision(action, container, reason))
        if action is Action.PREEMPT:
            container.ask.app.meter.note_preemption(container.size, container.ask.is_master)
        if container.ask.is_master:
            self.demand.relist(container.ask.app.asks)

    def room_on(self, node: Node) -> None:
        self.unsettled = True
        self.demand.room_on(node)
        if node.held:
            self.freed[node] = None

    def rouse(self) -> None:
        """Have a pass follow if a rule may admit a node that it did not."""
        neighbourhood = self.neighbourhood
        if neighbourhood.stirred or neighbourhood.has_news:
            stirred, neighbourhood.stirred, self.unsettled = neighbourhood.stirred, set(), True
            self.demand.wake([ask for ask in self.demand.parked if any(pool.fit in stirred for pool in ask.pools)])

    def after_pass(self) -> None:
        """A grant can open nodes to others. What the pass only tried out and undid must not cause another."""
        self.unsettled |= bool(self.demand.deferred)
        self.demand.list_deferred()
        self.demand.follow_rules()
        self.unsettled |= bool(self.demand.deferred)
        if self.decisions or self.unsettled:
            self.rouse()
        self.neighbourhood.stirred.clear()

    def user_limit(self, share: Share) -> user_limits.UserLimit | None:
        return user_limits.present(share, self.policy)

    def within_limits(self, ask: Ask, share: Share) -> bool:
        """Whether the maxima and the user limit allow one more container of its own partition."""
        return share.blocker(ask.pools[0].size) is None and self.within_user_limit(ask.app, share)

    def within_user_limit(self, app: Application, share: Share, coming: Resources = NOTHING) -> bool:
        """Whether it would allow one more container once the user holds `coming` too, which raises the limit."""
        if not user_limits.applies(share.queue, self.policy):
            return True
        tallies = share.used, app.user.used.setdefault(share.partition, Tally())
        for tally in tallies:
            tally.add(coming)
        allowed = user_limits.UserLimit(share, self.policy).allows(app.user)
        for tally in tallies:
            tally.add(coming, -1)
        return allowed

    def _post(self, container: Container, sign: int) -> None:
        app, size, share = container.ask.app, container.size, container.share
        container.node.occupy(size, sign)
        app.used.add(size, sign)
        app.queue.stir()
        app.meter.post(size, sign, self.timers.now)
        if container.borrowed:
            for above in share.lineage:
                above.borrowed.add(size, sign)
        else:
            for above in share.lineage:
                above.used.add(size, sign)
                above.standing = None
                if above is not share and above.queue.applications:  # A former leaf's user limit counts all below it.
                    above.queue.stir()
            used = app.user.used
            if share.partition not in used:
                used[share.partition] = Tally()
            used[share.partition].add(size, sign)
        if app.queue.ordering.is_fair:
            self.demand.rerank(app)
