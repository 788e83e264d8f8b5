"""Asks real Hadoop about a folder of configuration files, and compares its answers with those of their import.

`python -m tests.importing.inspection` records the answers for the folders in estates/.
With FOLDER arguments it compares those at once, and records nothing. Both need Java and Maven.

Hadoop parses the XML itself. Nothing here uses the importer's readers.
"""

import hashlib
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from tests.hadoop.record import DRIVER
from tests.importing.commands import capacity, imported
from yarnkube.core import plans, submission
from yarnkube.core.acl import Identity
from yarnkube.core.errors import Refusal
from yarnkube.core.nodes import NodeInfo
from yarnkube.core.resources import Resources
from yarnkube.core.tasks import TaskPlan

HERE = Path(__file__).parent
ESTATES = sorted((HERE / "estates").iterdir())
RECORDING = HERE / "recordings.jsonl"

SWITCHES = {"as-given": {}, "acls-on": {"yarn.acl.enable": "true", "yarn.admin.acl": "boss bosses"}}
NODES, MEMORY, VCORES = 10, 100 * 1024, 64  # In each partition.
SAME_NODES = {"yarn.nodemanager.resource.cpu-vcores": str(VCORES)}


class Case(NamedTuple):
    folder: Path
    switches: str

    @property
    def defined(self):
        return SWITCHES[self.switches] | SAME_NODES

    def __str__(self):
        return f"{self.folder.name}/{self.switches}"


def cases(folders):
    return [Case(folder, switches) for folder in folders for switches in SWITCHES]


def question(case):
    texts = [file.read_text() for file in sorted(case.folder.iterdir(), reverse=True)]  # yarn-site comes first.
    files = [text for text in texts if "<property" in text]
    allocations = next((text for text in texts if "<allocations" in text), None)
    properties = {}
    for text in texts:
        properties |= _flattened(text)
    everything = "\n".join(
        [*texts, *(f"<name>{key}</name><value>{value}</value>" for key, value in properties.items())]
    )
    if not allocations and "root.queues" not in everything:
        properties |= capacity({"root.queues": "default", "root.default.capacity": "100"})  # As Hadoop ships.
    labels = sorted(set(re.findall(r"accessible-node-labels\.([\w-]+)\.", everything)))
    users, queues = _users(everything), _queue_names(everything)
    return {
        "files": [text if "<configuration" in text else f"<configuration>{text}</configuration>" for text in files],
        "names": sorted({"default", "nowhere", "root.elsewhere.deeper", *queues}),
        "scenario": {
            "properties": properties | case.defined,
            "allocations": allocations,
            "labels": dict.fromkeys(labels, True),
            "nodes": [{"label": label, "size": {"memory-mb": MEMORY, "vcores": VCORES}} for label in ["", *labels]]
            * NODES,
            "users": users,
        },
    }


def _flattened(text):
    if not text.lstrip().startswith(("{", "[")):
        return dict(re.findall(r"^(yarn\.\S+?)=(.*)$", text, re.MULTILINE))
    if '"rules"' in text:
        return {
            "yarn.scheduler.capacity.mapping-rule-format": "json",
            "yarn.scheduler.capacity.mapping-rule-json": text,
        }
    return dict(re.findall(r'"(yarn\.[^"]+)"\s*(?::|,\s*"value"\s*:)\s*"([^"]+)"', text))


def _users(everything):
    """For each word in an ACL or a mapping: a user of that name, a member of that group, and a secondary member."""
    values = re.findall(r"(?:acl_\w+|admin\.acl|queue-mappings)</name>\s*<value>([^<]*)", everything)
    values += re.findall(r"<acl\w+>([^<]*)", everything) + re.findall(r'"matches"\s*:\s*"([^"]*)', everything)
    words = sorted({"boss", "bosses", *re.findall(r"(?<![\w%=-])[a-z][\w-]+(?![\w=])", " ".join(values))} - {"root"})
    users = {"stranger": ["others"], "first.last": ["others"]}
    for word in words:
        users |= {word: ["others"], f"in-{word}": [word], f"also-in-{word}": ["others", word]}
    return users


def _queue_names(everything):
    listed = re.findall(r"\.queues</name>\s*<value>([^<]*)", everything)
    return re.findall(r"[\w-]+", " ".join(listed + re.findall(r'<(?:queue|pool) name="([^"]*)', everything)))


def digest(asked):
    return hashlib.sha256(json.dumps(asked).encode()).hexdigest()[:12]


def ask_hadoop(questions):
    lines = "".join(json.dumps(asked) + "\n" for asked in questions)
    replies = subprocess.run([DRIVER, "Inspection"], input=lines, stdout=subprocess.PIPE, text=True, check=True)
    return [
        _compact(asked, json.loads(line)) for asked, line in zip(questions, replies.stdout.splitlines(), strict=True)
    ]


def _compact(asked, answer):
    """Lists in the order of the users, in which a user's own name is `%` and a refusal is empty."""
    users = asked["scenario"]["users"]
    for name, landed in answer.get("landings", {}).items():
        queues = [re.sub(rf"\.{re.escape(user)}$", ".%", landed.get(user, "")) for user in users]
        known = list(dict.fromkeys(queues))
        answer["landings"][name] = [known, "".join(chr(ord("a") + known.index(queue)) for queue in queues)]
    for kills in answer.get("kills", {}).values():
        kills["killers"] = "".join("01"[user in kills["killers"]] for user in users)
    return answer


def recorded(case):
    lines = map(json.loads, RECORDING.read_text().splitlines())
    answers = {(name, recorded_digest): answer for name, recorded_digest, answer in lines}
    if (key := (str(case), digest(question(case)))) not in answers:
        raise LookupError(f"{case} has changed since Hadoop's answer was recorded: run `make record-hadoop`")
    return answers[key]


class Fact(NamedTuple):
    subject: tuple
    hadoop: object
    ours: object
    agrees: bool


def facts(case, answer, out):
    """Each thing that Hadoop said, beside what the core says once it has the files that the import wrote."""
    scenario = question(case)["scenario"]
    setup = imported(case.folder, out=out, defined=case.defined).setup()
    setup.nodes = [
        NodeInfo(f"node-{number}", Resources(MEMORY, VCORES * 1000), own_label=node["label"])
        for number, node in enumerate(scenario["nodes"])
    ]
    scheduler, problems = setup.scheduler()
    assert not problems
    books = scheduler.books
    users = [Identity(user, (*groups, "system:authenticated")) for user, groups in scenario["users"].items()]
    yield Fact(("queues",), *(paths := (set(answer["limits"]), set(books.tree.by_path))), paths[0] == paths[1])
    yield from _limits(books, answer, is_fair=bool(scenario["allocations"]))
    yield from _landings(books, answer, users)
    yield from _kills(books, answer, users)


def _limits(books, answer, is_fair):
    """Hadoop's floats may come one under. Where it goes by memory alone, its vcores are a placeholder."""
    for path, partitions in answer["limits"].items():
        queue = books.tree.by_path[path]
        by_memory = any(above.ordering != "drf" for above in queue.lineage[1:]) if is_fair else False
        for label, limits in ((label, limits) for label, limits in partitions.items() if queue.can_access(label)):
            share = queue.share(books.topology.partition(label))
            for name, ours in (("guarantee", share.guarantee), ("maximum", share.maximum)):
                counted = 1 if by_memory or not (is_fair or books.policy.calculator.value == "dominant") else 2
                theirs, mine = limits[name][:counted], [ours.memory, ours.cpu // 1000][:counted]
                agrees = all(abs(a - b) <= 1 for a, b in zip(theirs, mine, strict=True))
                yield Fact((name, path, label), theirs, mine, agrees)
    for path, theirs in answer["applications"].items():
        mine = books.tree.by_path[path].config.maximum_applications
        mine = books.policy.maximum_applications if mine is None else mine
        yield Fact(("applications", path), theirs, mine, abs(theirs - mine) <= (theirs > 0 and mine > 0))


def _landings(books, answer, users):
    for name, (queues, letters) in answer["landings"].items():
        for user, letter in zip(users, letters, strict=True):
            theirs = queues[ord(letter) - ord("a")].replace("%", user.user)
            try:
                mine = plans.vet(books, plans.Plan("probe", (TaskPlan("work"),), queue=name), user).queue.path
            except Refusal:
                mine = ""
            yield Fact(("submit", name, user.user), theirs, mine, theirs == mine)


def _kills(books, answer, users):
    for path, kills in answer["kills"].items():
        for user, digit in zip(users, kills["killers"], strict=True):
            try:
                submission.check_administer(books.tree.by_path[path], books.policy, user, kills["owner"], "kill")
                mine = True
            except Refusal:
                mine = False
            yield Fact(("kill", path, user.user), digit == "1", mine, mine == (digit == "1"))


def record():
    questions = {str(case): question(case) for case in cases(ESTATES)}
    answers = ask_hadoop(questions.values())
    lines = ([name, digest(asked), answer] for (name, asked), answer in zip(questions.items(), answers, strict=True))
    RECORDING.write_text("".join(json.dumps(line, separators=(",", ":")) + "\n" for line in lines))
    print(f"imports: {len(answers)} configurations")


def compare(folders):
    batch, agreed = cases(folders), True
    for case, answer in zip(batch, ask_hadoop([question(case) for case in batch]), strict=True):
        if "refusal" in answer:
            print(f"{case}: Hadoop does not start: {answer['refusal']}")
            agreed = False
            continue
        with tempfile.TemporaryDirectory() as out:
            found = list(facts(case, answer, Path(out)))
        wrong = [fact for fact in found if not fact.agrees]
        print(f"{case}: {len(found) - len(wrong)} of {len(found)} answers agree")
        for fact in {fact.subject[:2]: fact for fact in wrong}.values():
            print(f"    {' '.join(fact.subject)}: Hadoop {fact.hadoop!r}, yarnkube {fact.ours!r}")
        agreed &= not wrong
    return agreed


if __name__ == "__main__":
    sys.exit(not compare(list(map(Path, sys.argv[1:]))) if sys.argv[1:] else record())
