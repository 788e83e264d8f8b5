"""The Capacity Scheduler's mapping rules, in the legacy format and in JSON."""

import json
from collections.abc import Iterator
from pathlib import PurePosixPath

from pydantic import ValidationError

from yarnkube.api.fields import explain
from yarnkube.api.settings import PlacementRule
from yarnkube.api.templates import Object
from yarnkube.core import placement
from yarnkube.core.acl import EVERYBODY
from yarnkube.core.config import ROOT
from yarnkube.hadoop import replies
from yarnkube.hadoop.capacity_queues import PREFIX
from yarnkube.hadoop.drafts import Draft
from yarnkube.hadoop.estate import Estate
from yarnkube.hadoop.properties import Scope
from yarnkube.hadoop.settings import Setting, Verdict

BY_APPLICATION = "yarn.scheduler.queue-placement-rules.app-name"
DEFAULT_QUEUE = f"{ROOT}.{placement.DEFAULT}"

_POLICIES = {
    "%primary_group.%user": "primaryGroupUser",
    "%secondary_group.%user": "secondaryGroupUser",
    "%user": "user",
    "%primary_group": "primaryGroup",
    "%secondary_group": "secondaryGroup",
    "%application": "applicationName",
}


def convert(estate: Estate, draft: Draft) -> Object:
    top = Scope(estate.properties, PREFIX)
    chosen = top.get("mapping-rule-format")
    has_legacy = f"{PREFIX}queue-mappings" in estate.properties
    is_json = chosen.choice("legacy", "json") == "json" if chosen else bool(estate.rule_files) and not has_legacy
    rules = _from_json(estate, top, chosen) if is_json else list(_from_legacy(estate, top))
    for unread in estate.rule_files:
        estate.report.add(
            Setting(unread.key, "", unread.place, Verdict.DEAD, "These mapping rules are not the live ones.")
        )
    # To YARN's rules, `default` is root.default even if another leaf has that name.
    if rules and any(path.endswith(f".{placement.DEFAULT}") and path != DEFAULT_QUEUE for path in draft.queues):
        rules.insert(0, {"policy": "setDefaultQueue", "value": DEFAULT_QUEUE})
    return {
        "placementRules": rules or None,
        "queueMappingsOverride": top.flag("queue-mappings-override.enable") or None,
    }


def placing(target: str) -> Object:
    """A path with variables, as the plainest rule that says it."""
    for tail, policy in _POLICIES.items():
        parent = target.removesuffix(tail)
        if target == tail:
            return {"policy": policy}
        if parent != target and parent.endswith(".") and "%" not in parent:
            return {"policy": policy, "parentQueue": parent[:-1]}
    return {"policy": "custom", "customPlacement": target}


def _matching(kind: str, name: str) -> Object:
    return {} if name == f"%{kind}" or (kind, name) == ("user", EVERYBODY) else {"type": kind, "matches": name}


def _from_legacy(estate: Estate, top: Scope) -> Iterator[Object]:
    for name in ("mapping-rule-json", "mapping-rule-json-file"):
        top.dismiss(name, Verdict.DEAD, "mapping-rule-format is not json.")
    kinds = {"u": "user", "g": "group", "a": "application"}
    for setting, start in ((top.get("queue-mappings"), ""), (estate.properties.get(BY_APPLICATION), "a:")):
        for item in setting.items() if setting else ():
            assert setting
            parts = [part.strip() for part in (start + item).split(":")]
            if len(parts) != 3 or not all(parts) or parts[0] not in kinds:
                raise setting.error(
                    f'"{item}" is not like {"NAME:QUEUE" if start else "u:USER:QUEUE or g:GROUP:QUEUE"}.'
                )
            if parts[1] == EVERYBODY:
                setting.warnings.append("A mapping for * matched nobody in YARN, and is left out.")
            else:
                yield _matching(kinds[parts[0]], parts[1]) | placing(parts[2]) | {"fallbackResult": "placeDefault"}


def _from_json(estate: Estate, top: Scope, chosen: Setting | None) -> list[Object]:
    for key in (f"{PREFIX}queue-mappings", BY_APPLICATION):
        estate.properties.dismiss(key, Verdict.DEAD, "mapping-rule-format is json.")
    if not (source := top.get("mapping-rule-json") or _rule_file(estate, top)):
        return []
    top.dismiss("mapping-rule-json-file", Verdict.DEAD, "mapping-rule-json wins.")
    if not chosen:
        estate.report.warnings.append(f"{source.key} is taken to be live, though no file sets mapping-rule-format.")
    data = replies.parse(source.untrimmed, source.place)
    if not (isinstance(data, dict) and isinstance(data.get("rules"), list)):
        raise source.error('this is not like {"rules": [...]}.')
    rules, lines = [], _rule_lines(source.value)
    for number, written in enumerate(data["rules"]):
        place = source.place.at(max(source.place.line, 1) + next(lines, 0))
        setting = estate.report.add(Setting(f"rules[{number}]", json.dumps(written, sort_keys=True), place))
        if rule := _json_rule(setting, written):
            rules.append(rule)
    return rules


def _rule_lines(text: str) -> Iterator[int]:
    """A rule holds no object, so each brace after the first begins one."""
    lines = [number for number, line in enumerate(text.split("\n")) for _ in range(line.count("{"))]
    return iter(lines[1:])


def _rule_file(estate: Estate, top: Scope) -> Setting | None:
    """Its path is on the ResourceManager's machine, so it is looked for among the files that were given."""
    named, files = top.get("mapping-rule-json-file"), estate.rule_files
    fitting = [each for each in files if named and each.key == PurePosixPath(named.text).name] or files
    if named and not fitting:
        raise named.error("give that file to the import too.")
    if len(fitting) > 1:
        raise fitting[0].error(f"{fitting[1].place} also holds mapping rules. Leave one out.")
    return files.pop(files.index(fitting[0])) if fitting else None


def _json_rule(setting: Setting, written: object) -> Object | None:
    try:
        rule = PlacementRule.model_validate(written, by_name=False)
    except ValidationError as error:
        raise setting.error(f"{explain(error)}.") from error
    if rule.matches == EVERYBODY and rule.type != "user":
        setting.judge(Verdict.DEAD, "In YARN * matches every user, but no group or application.")
        return None
    # Each policy reads only its own field. With us, some would heed the others.
    field = {"custom": "custom_placement", "setDefaultQueue": "value"}.get(rule.policy, "parent_queue")
    unread = {"specified", "defaultQueue", "reject"}
    kept = {"create", "fallback_result"} | (set() if rule.policy in unread else {field})
    return (
        _matching(rule.type, rule.matches)
        | {"policy": rule.policy}
        | rule.model_dump(include=kept, exclude_defaults=True)
    )
