"""The checks on submitting, moving and changing an application. Admission and the scheduler run the same ones."""

from math import inf

from yarnkube.core import user_limits
from yarnkube.core.acl import Identity
from yarnkube.core.config import Policy
from yarnkube.core.errors import (
    AccessDenied,
    InvalidNodeLabel,
    InvalidQueue,
    InvalidResourceRequest,
    TooManyApplications,
)
from yarnkube.core.partitions import Topology
from yarnkube.core.queues import Queue
from yarnkube.core.resources import Resources, describe, quantity


def check_submit(queue: Queue, policy: Policy, caller: Identity) -> None:
    """As in YARN, being a cluster administrator does not help here."""
    if queue.removed:
        raise InvalidQueue(f"queue {queue} is DRAINING since its Queue was deleted, and accepts no applications.")
    if policy.acl_enable and not queue.admits_submitter(caller):
        raise AccessDenied(
            f"{caller} may not submit to queue {queue}: "
            "neither acl.submit nor acl.administer admits them, there or on a queue above it. "
            "Add them to its acl.submit."
        )
    if queue.is_stopped:
        raise InvalidQueue(f"queue {queue} is {queue.state}, and accepts no applications.")


def check_administer(queue: Queue, policy: Policy, caller: Identity, owner: str, verb: str) -> None:
    if (
        policy.acl_enable
        and caller.user != owner
        and not policy.admins.admits(caller)
        and not queue.admits_administrator(caller)
    ):
        raise AccessDenied(
            f'{caller} may not {verb} an application of user "{owner}" in queue {queue}: '
            "neither its acl.administer, nor that of a queue above it, nor the setting acl.admins admits them."
        )


def check_label(queue: Queue, topology: Topology, label: str) -> None:
    if not topology.exists(label):
        known = ", ".join(sorted(topology.labels)) or "none"
        raise InvalidNodeLabel(f'the node label "{label}" does not exist (the NodeLabels are: {known}).')
    if not queue.can_access(label):
        raise InvalidNodeLabel(f'queue {queue} cannot access the node label "{label}": see its accessibleNodeLabels.')


def check_size(queue: Queue, policy: Policy, task: str, size: Resources) -> None:
    for name, most in queue.maximum_allocation(policy).items():
        if size[name] > most:
            raise InvalidResourceRequest(
                f'"{task}" asks for {describe(name, size[name])}, '
                f"and the maximumAllocation in queue {queue} is {quantity(name, most)}."
            )


def check_counts(queue: Queue, policy: Policy, user: str) -> None:
    """For an application that is not yet counted in the queue."""
    limit = (
        policy.maximum_applications if queue.config.maximum_applications is None else queue.config.maximum_applications
    )
    if queue.application_count >= limit:
        raise TooManyApplications(f"queue {queue} has {limit} applications, which is its maximumApplications.")
    if (factor := user_limits.factor(queue, policy)) != user_limits.NO_FACTOR:
        limit = int(limit * user_limits.minimum_percent(queue, policy) / 100 * factor)
        known = queue.users.get(user)
        if (known.applications - known.deferred if known else 0) >= limit:
            raise TooManyApplications(
                f'user "{user}" has {limit} applications in queue {queue}, which is the most that its '
                "maximumApplications, minimumUserLimitPercent and userLimitFactor allow."
            )


def check_cluster_count(root: Queue, policy: Policy) -> None:
    if root.application_count >= policy.maximum_applications:
        raise TooManyApplications(
            f"the cluster has {root.application_count} applications, which is the setting maximumApplications."
        )


def priority(queue: Queue, policy: Policy, caller: Identity, asked: int | None) -> int:
    """The priority to run at: the one asked for, else the caller's default, else the queue's."""
    entries = queue.config.priority_acls if policy.acl_enable else ()
    most = inf if policy.max_application_priority is None else policy.max_application_priority
    # The default is that of the entry with the lowest maximum and, of equals, the last.
    mine = [entry for entry in reversed(entries) if entry.who.admits(caller)]
    mine.sort(key=lambda entry: min(entry.maximum, most))
    if asked is None:
        asked = mine[0].default if mine and mine[0].default is not None else queue.config.default_application_priority
    if policy.max_application_priority is not None:
        asked = min(asked, policy.max_application_priority)
    if entries and not (mine and asked <= mine[-1].maximum):
        allowed = f"at most {mine[-1].maximum}" if mine else "none"
        raise AccessDenied(
            f"{caller} may not use priority {asked} in queue {queue}: "
            f"its acl.applicationMaxPriority gives them {allowed}."
        )
    return asked


def label(queue: Queue, policy: Policy, own: str | None, of_application: str | None, is_master: bool) -> str:
    """A task's own label wins over the application's, and that over the queue's default. An empty one is a choice."""
    choices = (own or None, policy.am_default_node_label, of_application) if is_master else (own, of_application)
    return next((choice for choice in choices if choice is not None), queue.default_label)


def lifetime(queue: Queue, asked: float | None) -> float | None:
    """Seconds from submission until it is killed. A setting of 0 is no limit."""
    maximum = queue.inherited(lambda config: config.maximum_application_lifetime)
    default = queue.inherited(lambda config: config.default_application_lifetime)
    return min(filter(None, (asked or default, maximum)), default=None)
