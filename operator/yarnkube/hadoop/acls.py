"""Hadoop's ACLs, which are never trimmed: the first space ends the users and begins the groups."""

import re

from yarnkube.api.templates import Object
from yarnkube.core.acl import EVERYBODY
from yarnkube.hadoop.settings import LARGEST_INT, Setting, Verdict


def everybody() -> Object:
    return {"users": [EVERYBODY]}


def principals(setting: Setting, written: str | None = None) -> Object:
    """Of its value, or of what is `written` within it. Nobody is the empty object."""
    users, _, groups = (setting.untrimmed if written is None else written).partition(" ")
    if EVERYBODY in (users.strip(), groups.strip()):
        return everybody()
    if groups.strip() and (users.endswith(",") or "\n" in users):
        setting.warnings.append("In YARN the first space ends the users, so every name after it is a group's.")
    lists = {"users": _names(setting, users), "groups": _names(setting, groups)}
    if proxies := [name for name in lists["users"] if name.startswith("~")]:
        setting.judge(Verdict.APPROXIMATED, "~NAME is left out, so those for whom NAME is a proxy lose this right.")
        lists["users"] = [name for name in lists["users"] if name not in proxies]
    return {kind: names for kind, names in lists.items() if names}


def of_queue(submit: Setting | None, administer: Setting | None, is_root: bool) -> Object:
    """Unset, YARN's root admits everybody and ours nobody."""
    rights = {
        right: principals(setting) if setting else everybody() if is_root else {}
        for right, setting in (("submit", submit), ("administer", administer))
    }
    return {right: who for right, who in rights.items() if who}


def priority_rules(setting: Setting) -> list[Object]:
    """From the likes of `[user=a,b group=g max_priority=5 default_priority=3]`."""
    rules = []
    for entry in filter(str.strip, re.findall(r"\[([^\]]+)", setting.text)):
        pairs = [(key.lower(), value) for key, value in re.findall(r"([^\s=]+)=(\S+)", entry)]
        fields, lists = dict(pairs), [(key, value) for key, value in pairs if key in ("user", "group")]
        if not lists or fields.keys() - {"user", "group", "default_priority"} != {"max_priority"}:
            raise setting.error("an entry is like [user=alice group=eng max_priority=5 default_priority=3].")
        if lists[0][0] == "group":
            setting.warnings.append(
                "YARN reads the first list as users and the second as groups, whatever it is called."
            )
        rule = principals(setting, " ".join(value for _, value in lists[:2]))
        rule["maxPriority"] = setting.integer(-LARGEST_INT, part=fields["max_priority"])
        if "default_priority" in fields:
            rule["defaultPriority"] = max(0, setting.integer(-LARGEST_INT, part=fields["default_priority"]))
        rules.append(rule)
    return rules


def _names(setting: Setting, listed: str) -> list[str]:
    names = {name for part in listed.split(",") if (name := part.strip())}
    if EVERYBODY in names:
        setting.warnings.append(
            "Among other names, * admitted nobody in YARN. It would admit all here, and is left out."
        )
    if any(name.startswith("%") or len(name.split()) > 1 for name in names):
        setting.warnings.append("A name with a % or a space is taken letter for letter, here as in YARN.")
    return sorted(names - {EVERYBODY})
