"""What was submitted, and the terms on which it is accepted or moved."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from yarnkube.core import placement, submission
from yarnkube.core.acl import Identity
from yarnkube.core.applications import Blacklist
from yarnkube.core.books import Books
from yarnkube.core.config import Policy
from yarnkube.core.queues import Queue
from yarnkube.core.tasks import TaskPlan


@dataclass(frozen=True, slots=True)
class Plan:
    """What was submitted."""

    name: str
    tasks: tuple[TaskPlan, ...] = ()
    master: TaskPlan | None = None
    queue: str | None = None
    label: str | None = None
    priority: int | None = None
    blacklist: Blacklist = field(default_factory=Blacklist)
    gang: int = 0
    lifetime: float | None = None

    @property
    def parts(self) -> tuple[TaskPlan, ...]:
        return (self.master, *self.tasks) if self.master else self.tasks


@dataclass(frozen=True, slots=True)
class Terms:
    """What it was accepted on. These are stored, so that later changes of defaults do not reach it."""

    queue: Queue
    priority: int
    labels: Mapping[str, str]


def vet(books: Books, plan: Plan, caller: Identity, is_counted: bool = False) -> Terms:
    """Check a submission without making it. One that `is_counted` adds no application."""
    policy = books.policy
    queue = placement.place(books.tree, policy, caller, plan.name, plan.queue)
    submission.check_submit(queue, policy, caller)
    labels = {
        part.name: submission.label(queue, policy, part.label, plan.label, part is plan.master) for part in plan.parts
    }
    for label in dict.fromkeys([plan.label or "", *labels.values()]):
        submission.check_label(queue, books.topology, label)
    if not is_counted:
        submission.check_cluster_count(books.tree.root, policy)
        submission.check_counts(queue, policy, caller.user)
    return Terms(queue, submission.priority(queue, policy, caller, plan.priority), labels)


def vet_move(books: Books, terms: Terms, owner: Identity, target: str, caller: Identity | None) -> Queue:
    """Check a move without making it. The right to change the application at all is `check_administer`'s."""
    queue = placement.leaf(books.tree, target)
    if queue is not terms.queue:
        submission.check_submit(queue, *judged(books.policy, caller, owner))
        for label in terms.labels.values():
            submission.check_label(queue, books.topology, label)
        submission.check_counts(queue, books.policy, owner.user)
    return queue


def judged(policy: Policy, caller: Identity | None, owner: Identity) -> tuple[Policy, Identity]:
    """An edit with no caller has passed the ACLs already: only admission knows who made it."""
    return (policy, caller) if caller else (replace(policy, acl_enable=False), owner)
