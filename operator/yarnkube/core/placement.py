"""Which queue an application goes to: the one that it names, or the one that a placement rule gives."""

import re
from difflib import get_close_matches

from yarnkube.core.acl import EVERYBODY, Identity
from yarnkube.core.config import ROOT, PlacementRule, Policy
from yarnkube.core.errors import InvalidQueue
from yarnkube.core.queues import Queue, QueueTree

DEFAULT = "default"
KUBERNETES_GROUPS = "system:"  # Everybody is in some of these, so they name nobody's queue.

_TARGETS = {
    "specified": "%specified",
    "defaultQueue": "%default",
    "user": "%user",
    "applicationName": "%application",
    "primaryGroup": "%primary_group",
    "primaryGroupUser": "%primary_group.%user",
    "secondaryGroup": "%secondary_group",
    "secondaryGroupUser": "%secondary_group.%user",
}
_VARIABLE = re.compile(r"%(specified|default|user|application|primary_group|secondary_group)")
_PATH = re.compile(r"root(\.[^.\s]+)+")


def place(tree: QueueTree, policy: Policy, caller: Identity, application: str, named: str | None) -> Queue:
    """The leaf, which is only a draft if it is yet to be made."""
    return decide(tree, policy, caller, application, named)[0]


def decide(
    tree: QueueTree, policy: Policy, caller: Identity, application: str, named: str | None
) -> tuple[Queue, int | None]:
    """The leaf, and the index of the rule that chose it, if one did. The first rule that places wins."""
    named = named or DEFAULT
    default = DEFAULT
    rules = policy.placement_rules if named == DEFAULT or policy.queue_mappings_override else ()
    for number, rule in enumerate(rules):
        if not _matches(rule, caller, application, named):
            continue
        if rule.policy == "setDefaultQueue":
            default = rule.value or DEFAULT
            continue
        refusal = f'placementRules[{number}] rejects the application "{application}" of {caller}'
        if rule.policy == "reject":
            raise InvalidQueue(f"{refusal}.")
        try:
            return leaf(tree, _target(rule, tree, caller, application, named, default), rule.create), number
        except InvalidQueue as cause:
            if rule.fallback_result == "reject" or _names_a_parent(rule, tree, named):
                raise InvalidQueue(f"{refusal}: {cause}") from None
            if rule.fallback_result == "placeDefault":
                return leaf(tree, default), number
    return leaf(tree, named), None


def leaf(tree: QueueTree, name: str, create: bool = True) -> Queue:
    queue = tree.find(name)
    if queue is None and (path := _full_path(tree, name)):
        queue = tree.find(path) or (_new_leaf(tree, path) if create else None)
    if queue is None:
        leaves = [path for path, known in tree.by_path.items() if known.is_leaf and not known.removed]
        similar = get_close_matches(name if name.startswith(ROOT) else f"{ROOT}.{name}", leaves, 1, 0.8)
        advice = "Name one from `kubectl get queues`, in spec.queue or a pod's annotation yarnkube.dev/queue."
        advice = f"Did you mean {similar[0]}?" if similar else advice
        raise InvalidQueue(f'the queue "{name}" does not exist, or is not Ready. {advice}')
    if not queue.is_leaf:
        raise InvalidQueue(f"queue {queue} is a parent, and applications run only in leaves. Name one below it.")
    return queue


def _full_path(tree: QueueTree, name: str) -> str | None:
    """A path may begin with the name of any queue, as `users.alice` does."""
    first, dot, rest = name.partition(".")
    top = tree.find(first) if dot else None
    return path if top and _PATH.fullmatch(path := f"{top.path}.{rest}") else None


def _new_leaf(tree: QueueTree, path: str) -> Queue | None:
    queue = tree.draft(path)
    if not queue.dynamic:
        return None
    maker = next(above for above in queue.lineage if not above.dynamic)
    if queue.parent and queue.parent.dynamic and queue.parent.applications:
        raise InvalidQueue(f"queue {queue.parent} runs applications, so {path} cannot be made below it.")
    if (rule := maker.config.auto_creation) and sum(below.dynamic for below in maker.walk()) >= rule.max_queues:
        raise InvalidQueue(
            f"queue {maker} has made {rule.max_queues} queues, which is its autoQueueCreation.maxQueues."
        )
    return queue


def _specified_path(rule: PlacementRule, named: str) -> str | None:
    """`specified` with a parentQueue is the Fair Scheduler's rule, which looks below that parent alone.

    Whatever its fallbackResult, it passes if no queue is named, and refuses the name of a parent.
    """
    if rule.policy != "specified" or not rule.parent_queue:
        return None
    return named if f"{named}.".startswith(f"{rule.parent_queue}.") else f"{rule.parent_queue}.{named}"


def _names_a_parent(rule: PlacementRule, tree: QueueTree, named: str) -> bool:
    queue = tree.find(path) if (path := _specified_path(rule, named)) else None
    return queue is not None and not queue.is_leaf


def _matches(rule: PlacementRule, caller: Identity, application: str, named: str) -> bool:
    if _specified_path(rule, named) and named == DEFAULT:
        return False
    values = {"user": (caller.user,), "group": caller.groups, "application": (application,)}[rule.type]
    return rule.matches == EVERYBODY or rule.matches in values


def _target(rule: PlacementRule, tree: QueueTree, caller: Identity, application: str, named: str, default: str) -> str:
    if path := _specified_path(rule, named):
        return path
    pattern = (rule.custom_placement or "") if rule.policy == "custom" else _TARGETS[rule.policy]
    if rule.policy == "defaultQueue" and rule.value:
        pattern = rule.value
    prefix = f"{rule.parent_queue}." if rule.parent_queue and rule.policy != "defaultQueue" else ""
    groups = [_part(group) for group in caller.groups if not group.startswith(KUBERNETES_GROUPS)]
    values = {
        "specified": None if named == DEFAULT else named,
        "default": default,
        "user": _part(caller.user),
        "application": _part(application),
        "primary_group": groups[0] if groups else None,
        "secondary_group": next((group for group in groups[1:] if tree.find(prefix + group)), None),
    }

    def substitute(variable: re.Match[str]) -> str:
        if (value := values[variable[1]]) is None:
            raise InvalidQueue(f"{caller} has no {variable[0]}.")
        return value

    return _VARIABLE.sub(substitute, prefix + pattern)


def _part(name: str) -> str:
    return name.replace(".", "_dot_")
