"""Why an ask waits: the limit that binds, its numbers and the setting to change.

These call the predicates that a pass decides by, in words instead of as a verdict.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain

from yarnkube.core import gangs, master_limits
from yarnkube.core.applications import Ask, Container
from yarnkube.core.books import Books
from yarnkube.core.pools import Pool
from yarnkube.core.queues import Share
from yarnkube.core.resources import NOTHING, describe, quantity

NAMED = 5
FULL = "full"


@dataclass(frozen=True, slots=True)
class Reason:
    kind: str  # One word, for a condition.
    text: str


def why(ask: Ask, books: Books) -> Reason:
    """For an ask that is listed as demand."""
    pool = ask.pools[0]
    share = ask.app.queue.share(pool.partition)
    pool.refresh()
    return (
        _label(ask, share, books)
        or _volume(ask, pool)
        or _no_node(pool)
        or _fair_master_limit(ask)
        or _maximum(share, pool)
        or _user_limit(ask, share, books)
        or _rules(ask, pool)
        or _gang(ask)
        or _place(ask, pool, books)
        or _no_room(ask, share, pool, books)
    )


def provisioning(container: Container, books: Books) -> Reason | None:
    """Why one that has been granted is not on its node yet."""
    if not (container.mounts and (unbound := books.neighbourhood.storage.unbound(container.mounts))):
        return None
    return Reason("Provisioning", f"node {container.node} is held while the claim {unbound[0].name} gets its volume")


def some(names: Iterable[str]) -> str:
    """A list for a message, without repeats and cut short."""
    first: dict[str, None] = {}
    for name in names:
        if len(first) == NAMED and name not in first:
            return f"{', '.join(first)} and more"
        first[name] = None
    return ", ".join(first)


def _label(ask: Ask, share: Share, books: Books) -> Reason | None:
    label = ask.label
    if not books.topology.exists(label):
        return Reason("InvalidNodeLabel", f'the node label "{label}" does not exist; create its NodeLabel')
    if not share.queue.can_access(label):
        return Reason("InvalidNodeLabel", f'queue {share.queue} cannot access "{label}"; see its accessibleNodeLabels')
    if barred := next((above for above in share.lineage if above.barred), None):
        return Reason(
            "NoLabelCapacity",
            f'queue {barred.queue} has no capacity on the node label "{label}"; set its nodeLabelCapacities.{label}',
        )
    return None


def _volume(ask: Ask, pool: Pool) -> Reason | None:
    obstacle = pool.fit.obstacle() if pool.fit and not ask.reservations else ""
    return Reason("Volume", obstacle) if obstacle else None


def _no_node(pool: Pool) -> Reason | None:
    if pool.eligible:
        return None
    objections = Counter(pool.shape.objection(node) for node in pool.partition.nodes if node.present)
    detail = ", ".join(f"{count} {objection}" for objection, count in objections.most_common(NAMED))
    return Reason("NoUsableNode", f"there is no usable node in {pool.partition}: {detail or 'it has no nodes'}")


def _fair_master_limit(ask: Ask) -> Reason | None:
    obstacle = master_limits.FairLimits().obstacle(ask)
    return Reason("NotActivated", obstacle) if obstacle else None


def _maximum(share: Share, pool: Pool) -> Reason | None:
    blocker = share.blocker(pool.size)
    if blocker is None or (name := blocker.over_ceiling(pool.size)) is None:
        return None
    label = share.partition.name
    held = f", holds {quantity(name, blocker.held[name])} for a waiting container" if blocker.held else ""
    return Reason(
        "QueueMaximum",
        f"a container needs {describe(name, pool.size[name])}, and queue {blocker.queue} uses "
        f"{quantity(name, blocker.used[name])}{held} of its maximum of {quantity(name, blocker.ceiling[name])} in "
        f"{share.partition}; raise its {f'nodeLabelCapacities.{label}.' if label else ''}maximumCapacity",
    )


def _user_limit(ask: Ask, share: Share, books: Books) -> Reason | None:
    limit, user = books.user_limit(share), ask.app.user
    if limit is None or limit.allows(user):
        return None
    return Reason(
        "UserLimit",
        f'user "{user.name}" holds ({user.used.get(share.partition, NOTHING)}) in queue {share.queue}, over the '
        f"user limit of ({limit.of(user)}); raise its {limit.setting}",
    )


def _rules(ask: Ask, pool: Pool) -> Reason | None:
    if not pool.fit or pool.roomy or ask.reservations:
        return None
    objections = Counter(pool.objection(node) or FULL for node in pool.eligible)
    if list(objections) == [FULL]:
        return None
    detail = ", ".join(f"{count} {objection}" for objection, count in objections.most_common(NAMED))
    return Reason("Constraint", f"no usable node in {pool.partition} can take it now: {detail}")


def _gang(ask: Ask) -> Reason | None:
    if not gangs.waits(ask):
        return None
    text = f"{gangs.missing(ask.app)} containers must start together, and the nodes or the queue's limits allow fewer"
    return Reason("Gang", text + _held_for(ask))


def _place(ask: Ask, pool: Pool, books: Books) -> Reason | None:
    if not ask.relax_locality:
        hosts = (f"{host} ({_host_state(host, ask, books)})" for want in ask.wants for host in want.hosts)
        racks = (f"rack {rack}" for want in ask.wants for rack in want.racks)
        if places := some(chain(hosts, racks)):
            return Reason("HardLocality", f"relaxLocality is false, so it waits for room on {places}")
    if ask.app.blacklist and not any(map(books.demand.wishes(ask).allows, pool.roomy or pool.eligible)):
        return Reason("Blacklisted", f"every node of {pool.partition} that could take it now is on its blacklist")
    if not pool.roomy:
        return None
    if ask.alarm_set:
        return Reason("LocalityDelay", "it waits briefly for room near its data; see the setting maxLocalityWait")
    return Reason("Starting", "its containers are being started")


def _host_state(host: str, ask: Ask, books: Books) -> str:
    pool, node = ask.pools[0], books.topology.directory.find(host)
    if node is None:
        return "not in the cluster"
    if not books.demand.wishes(ask).allows(node):
        return "on the blacklist"
    if all(node.partition is not usable.partition for usable in ask.pools):
        return f"in {node.partition}"
    return pool.shape.objection(node) or pool.objection(node) or ("free" if node.has_room(pool.size) else FULL)


def _no_room(ask: Ask, share: Share, pool: Pool, books: Books) -> Reason:
    text = f"none of the {len(pool.eligible)} usable nodes in {pool.partition} has room for ({pool.size})"
    root = share.lineage[-1]
    if ask.reservations:
        text += _held_for(ask)
    elif root.borrowed and (borrowers := _borrowers(pool)):
        text += f"; unlabelled work borrows it: {borrowers}"
        text += "" if books.policy.preemption.enable else ". The setting preemption.enable reclaims such room"
    elif root.held:
        text += f"; ({root.held}) is held for containers that have waited longer"
    return Reason("NoRoom", text)


def _held_for(ask: Ask) -> str:
    if not ask.reservations:
        return ""
    how = "is being freed by preemption" if next(iter(ask.reservations)).preempts else "is reserved"
    return f"; room {how} on {some(reservation.node.name for reservation in ask.reservations)}"


def _borrowers(pool: Pool) -> str:
    return some(
        f"{container.ask.app.name} ({container.share.queue})"
        for node in pool.eligible
        for container in node.containers
        if container.borrowed
    )
