"""Where one user's application lands and what they may do, each with the rule that decided."""

from dataclasses import dataclass

from yarnkube.core import placement, plans, submission
from yarnkube.core.acl import EVERYBODY, Acl, Identity
from yarnkube.core.books import Books
from yarnkube.core.errors import Refusal
from yarnkube.core.plans import Plan
from yarnkube.core.queues import Queue


@dataclass(frozen=True, slots=True)
class Landing:
    queue: str | None
    rule: str
    refusal: str = ""
    priority: int | None = None


@dataclass(frozen=True, slots=True)
class Right:
    allowed: bool
    because: str

    def __str__(self) -> str:
        return f"{'yes' if self.allowed else 'no'}: {self.because}"


@dataclass(frozen=True, slots=True)
class Standing:
    queue: str
    submit: Right
    administer: Right  # To kill, edit and delete the applications of others.


def landing(books: Books, caller: Identity, plan: Plan) -> Landing:
    try:
        queue, number = placement.decide(books.tree, books.policy, caller, plan.name, plan.queue)
    except Refusal as refusal:
        return Landing(None, "", str(refusal))
    if number is not None:
        deciding = books.policy.placement_rules[number]
        rule = f'placementRules[{number}]: {deciding.type} "{deciding.matches}", policy {deciding.policy}'
    else:
        rule = "it names that queue" if plan.queue else "it names no queue, and no placement rule places it"
    try:
        return Landing(queue.path, rule, priority=plans.vet(books, plan, caller).priority)
    except Refusal as refusal:
        return Landing(queue.path, rule, str(refusal))


def standings(books: Books, caller: Identity) -> list[Standing]:
    """In each leaf, and below each parent that makes queues."""
    return [
        Standing(queue.path, _submit(books, queue, caller), _administer(books, queue, caller))
        for queue in books.tree.root.walk()
        if queue.is_leaf or queue.config.auto_creation
    ]


def _submit(books: Books, queue: Queue, caller: Identity) -> Right:
    try:
        submission.check_submit(queue, books.policy, caller)
    except Refusal:
        stopped = queue.is_stopped and (queue.admits_submitter(caller) or not books.policy.acl_enable)
        return Right(False, "the queue is stopped" if stopped else "no ACL admits them")
    acls = {
        f"acl.{right} of {above}": acl
        for above in queue.lineage
        for right, acl in (("submit", above.config.submit), ("administer", above.config.administer))
    }
    return Right(True, _grant(books, acls, caller))


def _administer(books: Books, queue: Queue, caller: Identity) -> Right:
    try:
        submission.check_administer(queue, books.policy, caller, f"not {caller.user}", "kill")
    except Refusal:
        return Right(False, "no ACL admits them")
    acls = {f"acl.administer of {above}": above.config.administer for above in queue.lineage}
    return Right(True, _grant(books, acls | {"acl.admins": books.policy.admins}, caller))


def _grant(books: Books, acls: dict[str, Acl], caller: Identity) -> str:
    if not books.policy.acl_enable:
        return "acl.enable is false"
    name, acl = next((name, acl) for name, acl in acls.items() if acl.admits(caller))
    if caller.user in acl.users:
        return f"{name} names them"
    group = next((group for group in caller.groups if group in acl.groups), EVERYBODY)
    return f"{name} admits everybody" if group == EVERYBODY else f"{name} names the group {group}"
