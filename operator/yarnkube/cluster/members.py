"""Plain pods, settled against the books as the containers of the workloads that they belong to."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from yarnkube.api import names
from yarnkube.cluster import roles
from yarnkube.cluster.accounts import Account
from yarnkube.cluster.claims import OWNERLESS, Claim, Membership
from yarnkube.cluster.inventory import Inventory
from yarnkube.cluster.pods import Pod
from yarnkube.cluster.stopping import Stopper
from yarnkube.core.applications import Container
from yarnkube.core.errors import AccessDenied, Refusal
from yarnkube.core.lifecycle import State
from yarnkube.core.reasons import Reason
from yarnkube.core.scheduler import Scheduler
from yarnkube.core.workloads import Seat, Workload

Key = tuple[str, str]  # The namespace and the name of a workload's record.


class Ended(Refusal):
    """The pod's application was killed, or has ended for good."""


@dataclass(slots=True, eq=False)
class Member:
    pod: Pod
    claim: Claim
    group: "Group | None" = None
    seat: Seat | None = None
    hold: Reason | None = None  # Why it has no seat.


@dataclass(slots=True, eq=False)
class Group(Account):
    """A workload's account. Until its record exists, its reference has no UID."""

    run: Workload
    members: dict[Member, None] = field(default_factory=dict)
    seated: dict[int, Member] = field(default_factory=dict)

    def pod(self, container: Container) -> Pod | None:
        return member.pod if (member := self.seated.get(container.index)) else None


class Members:
    def __init__(self, scheduler: Scheduler, inventory: Inventory, stopper: Stopper) -> None:
        self.groups: dict[Key, Group] = {}  # Those that have not ended.
        self.waiting: dict[Member, None] = {}  # Not bound yet.
        self.open: Callable[[Pod, Claim, Membership], Group] | None = None  # Set on the leader.
        self._scheduler = scheduler
        self._neighbourhood = scheduler.books.neighbourhood
        self._inventory = inventory
        self._stopper = stopper
        self._members: dict[str, Member] = {}
        self.held: dict[Member, None] = {}  # With no seat.

    def settle(self, pod: Pod, claim: Claim, preempted: dict[Container, str]) -> None:
        if pod.ending or (pod.deleting and not pod.node):
            self._leave(pod, claim)
            return
        member = self._members.setdefault(pod.uid, Member(pod, claim))
        member.pod, member.claim = pod, claim
        if pod.node:
            self.waiting.pop(member, None)
        else:
            self.waiting[member] = None
        if not (member.seat and (pod.node or member.seat.container)):
            self._place(member)
        if not (seat := member.seat) or not member.group:
            return
        run = member.group.run
        container = seat.container or (run.take(seat, pod.node, pod.locality) if pod.node else None)
        if container and pod.node:
            self._scheduler.correct(container, pod.node, pod.size, pod.locality)
            self._neighbourhood.describe(container, pod.traits)
        self._neighbourhood.describe_waiting(seat.task.ask, seat.index, None if pod.node else pod.traits)
        if run.state.is_final or (container and container.stopping):
            self._stopper.stop(pod, preempted.get(container, "") if container else "")
        elif container and pod.running:
            run.started(container)
        elif not container and not pod.gated:
            run.ask_for(seat.task, seat.index)
        run.proceed()

    def reconsider(self) -> None:
        """The held pods, which a change of the queues or the labels may have freed."""
        for member in list(self.held):
            self.settle(member.pod, member.claim, {})

    def regroup(self) -> None:
        """The waiting pods of a task, when anti-affinity has come to be against only some of them."""
        divided, self._neighbourhood.divided = self._neighbourhood.divided, set()
        for member in list(self.waiting) if divided else ():
            if member.seat and member.seat.task.ask in divided:
                self.settle(member.pod, member.claim, {})

    def close(self, group: Group) -> None:
        """Its application has ended, and takes its pods with it."""
        key = group.reference.namespace, group.reference.name
        if self.groups.get(key) is group:
            del self.groups[key]
            for member in group.members:
                self._stopper.stop(member.pod)

    def _place(self, member: Member) -> None:
        """Until it is granted, what it asks for can still change."""
        pod, claim = member.pod, member.claim
        try:
            group = member.group or self._enrol(member)
            if group.run.state.is_final:
                raise Ended(f"its application {group.reference.name} has ended.")
            role, place = roles.of(pod, claim, self._inventory.settings.rack_label)
            if not (pod.node or role.is_master) and (terms := self._neighbourhood.shunning(pod.traits)):
                role = replace(role, shunned_by=terms)
            if not member.seat or (role, place) != (member.seat.role, member.seat.place):
                gang = 0 if pod.node or role.is_master else roles.gang_size(claim.annotations)
                self._seat(member, group, group.run.join(role, place, is_running=bool(pod.node)))
                group.hosts.update(dict.fromkeys(place.hosts))
                # A Job's last pods may be fewer than its gang.
                if gang and (not group.run.succeeded or (claim.membership and claim.membership.kind == OWNERLESS)):
                    group.run.form_gang(gang)
            member.hold = None
            self.held.pop(member, None)
            self._inventory.vacate(pod.uid)
        except Refusal as refusal:
            if member.group:
                self._seat(member, member.group, None)
            member.hold, self.held[member] = Reason(refusal.reason, str(refusal)), None
            self._inventory.occupy(pod.uid, pod.node, pod.size, pod.traits)
            if isinstance(refusal, Ended):
                self._stopper.stop(pod)

    def _enrol(self, member: Member) -> Group:
        pod, claim = member.pod, member.claim
        if not claim.membership or not self.open:
            raise AccessDenied("it does not say whose it is, so it was made while yarnkube's webhooks were missing.")
        group = self.groups.get((pod.namespace, claim.membership.record))
        if group and group.run.state is State.KILLED:
            raise Ended(f"its application {group.reference.name} was killed.")
        if not group or group.run.state.is_final:
            group = self.open(pod, claim, claim.membership)
        if group.run.app.owner.user != claim.annotations.get(names.USER):
            raise AccessDenied(f"the application {group.reference.name} is another user's.")
        member.group = group
        group.members[member] = None
        group.run.held_back += 1
        return group

    def _seat(self, member: Member, group: Group, seat: Seat | None) -> None:
        before, member.seat = member.seat, seat
        group.run.held_back += (seat is None) - (before is None)
        if seat:
            group.seated[seat.index] = member
        if before:
            del group.seated[before.index]
            self._neighbourhood.describe_waiting(before.task.ask, before.index, None)
            ending = member.pod.ending
            group.run.leave(before, *(ending.outcome, f"pod {member.pod.name}: {ending.detail}") if ending else ())

    def _leave(self, pod: Pod, claim: Claim) -> None:
        self._inventory.vacate(pod.uid)
        member = self._members.pop(pod.uid, None) or Member(pod, claim)
        self.waiting.pop(member, None)
        self.held.pop(member, None)
        member.pod, was_seated = pod, member.seat is not None
        if group := member.group:
            self._seat(member, group, None)
            del group.members[member]
            group.run.held_back -= 1
            group.run.proceed()
        # A master may have ended while no operator watched.
        master = claim.membership if claim.membership and claim.membership.is_master and not was_seated else None
        if master and pod.ending and (group := self.groups.get((pod.namespace, master.record))):
            group.run.note_end(True, pod.ending.outcome, f"pod {pod.name}: {pod.ending.detail}")
