"""The Fair Scheduler's placement policy.

There a rule may make a queue anywhere. With us a parent must allow it, so the rules also decide which parents do.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from yarnkube.api.queues import DEEPEST
from yarnkube.api.templates import Object
from yarnkube.core.config import ROOT
from yarnkube.hadoop import mappings
from yarnkube.hadoop.markup import Element
from yarnkube.hadoop.properties import Scope
from yarnkube.hadoop.settings import Setting, Verdict
from yarnkube.offline.sources import InputError, Place

SPECIFIED = "%specified"
# Hadoop's rule for secondary groups looks at the primary one first.
_NAMES = {
    "user": ["%user"],
    "nestedUserQueue": ["%user"],
    "primaryGroup": ["%primary_group"],
    "secondaryGroupExistingQueue": ["%primary_group", "%secondary_group"],
}


@dataclass(frozen=True, slots=True)
class Target:
    path: str
    new_levels: int  # How many of its last parts may be made.


def convert(scope: Scope, policies: list[Element], tree: Mapping[str, bool]) -> tuple[list[Object], dict[str, int]]:
    """The rules, and how deep each parent may make queues. `tree` tells of each path whether it is a parent."""
    report = scope.properties.report
    if policies:
        for name in ("allow-undeclared-pools", "user-as-default-queue"):
            scope.dismiss(name, Verdict.DEAD, "The allocation file's queuePlacementPolicy wins.")
    rules: list[Object] = []
    makers: dict[str, int] = {}
    for element in policies[-1].all("rule") if policies else _implied(scope):
        setting = Setting("<rule>", _described(element), element.place)
        if policies:
            report.add(setting)
        if element.attributes.get("name") == "reject":
            rules.append({"policy": "reject"})
            continue
        targets = list(_targets(element, tree))
        if not targets:
            setting.judge(Verdict.DEAD, "Its queue is not declared as it needs to be, so the rule never places.")
        for target in targets:
            rules.append(_rule(target))
            for maker, depth in _makers(target, tree):
                makers[maker] = max(depth, makers.get(maker, 0))
    if any(rule["policy"] not in ("specified", "reject") for rule in rules[:-1]) and sum(tree.values()) > 1:
        report.warnings.append(
            "If the queue that a placement rule gives a user or a group is a parent, the next rule is tried. "
            "YARN refused the application."
        )
    # Without this, the name that was submitted would stand.
    if rules and rules[-1]["policy"] not in ("reject", "specified"):
        rules[-1]["fallbackResult"] = "reject"
    elif not rules or rules[-1]["policy"] != "reject":
        rules.append({"policy": "reject"})
    return rules, makers


def _implied(scope: Scope) -> list[Element]:
    creates, by_user = (
        scope.properties.flag(scope.prefixes[0] + name, default=True)
        for name in ("allow-undeclared-pools", "user-as-default-queue")
    )
    names = ["specified", *["user"] * by_user]
    rules = [Element("rule", {"name": name, "create": str(creates)}, Place()) for name in names]
    return rules if creates and by_user else [*rules, Element("rule", {"name": "default"}, Place())]


def _described(element: Element) -> str:
    attributes = element.attributes
    words = [
        attributes.get("name", ""),
        *(f"{key}={attributes[key]}" for key in ("queue", "create") if key in attributes),
    ]
    return " ".join([*words, *(f"under ({_described(parent)})" for parent in element.all("rule"))])


def _targets(element: Element, tree: Mapping[str, bool]) -> Iterator[Target]:
    name, nested = element.attributes.get("name", ""), element.all("rule")
    creates = element.attributes.get("create", "true").lower() in ("true", "") and name != "secondaryGroupExistingQueue"
    if name == "specified":
        yield Target(SPECIFIED, DEEPEST * creates)
    elif name == "default":
        queue = element.attributes.get("queue", "").strip() or mappings.DEFAULT_QUEUE
        path = queue if f"{queue}.".startswith(f"{ROOT}.") else f"{ROOT}.{queue}"
        if creates or path in tree:
            yield Target(path, 0 if path in tree else DEEPEST)
    elif name not in _NAMES:
        raise InputError(element.place, f'there is no placement rule "{name}".')
    elif name == "nestedUserQueue" and not nested:
        raise InputError(element.place, "nestedUserQueue needs a rule within it, to give the parent.")
    else:
        for parent in _targets(nested[-1], tree) if nested else [Target(ROOT, 0)]:
            if tree.get(parent.path, True):
                yield from (Target(f"{parent.path}.{last}", creates * (parent.new_levels + 1)) for last in _NAMES[name])


def _rule(target: Target) -> Object:
    if target.path == SPECIFIED:
        rule: Object = {"policy": "specified", "parentQueue": ROOT}
        return rule | ({"fallbackResult": "reject"} if target.new_levels else {"create": False})
    is_fixed = "%" not in target.path
    return mappings.placing(target.path) | ({} if target.new_levels or is_fixed else {"create": False})


def _makers(target: Target, tree: Mapping[str, bool]) -> Iterator[tuple[str, int]]:
    """Each declared parent that a path of this form may lie below, near enough for the rest to be made."""
    parts = target.path.split(".")
    for path in (path for path, is_parent in tree.items() if is_parent and target.new_levels):
        known = path.split(".")
        if parts[0] == SPECIFIED:
            yield path, min(target.new_levels, DEEPEST)
        elif 0 < (depth := len(parts) - len(known)) <= target.new_levels and all(
            part.startswith("%") or part == name for part, name in zip(parts, known, strict=False)
        ):
            following = ".".join(parts[: len(known) + 1])
            if following not in tree:
                yield path, depth
