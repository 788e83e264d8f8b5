"""Runs scenarios on Hadoop and records its answers: `python -m tests.hadoop.record [FAMILY]...`."""

import json
import subprocess
import sys

from tests.hadoop import to_hadoop
from tests.hadoop.answers import FAMILIES, HERE, LIMITS, Answer, Stage, State, digest, recording_path, scenarios
from tests.hadoop.scenario import DEFAULT

DRIVER = HERE.parents[1] / "hack" / "hadoop" / "run"


def ask_hadoop(batch):
    lines = "".join(json.dumps(to_hadoop.translate(scenario)) + "\n" for scenario in batch)
    driver = subprocess.run([DRIVER], input=lines, stdout=subprocess.PIPE, text=True, check=False)
    replies = driver.stdout.splitlines()
    if driver.returncode:
        sys.exit(f"Hadoop failed at {batch[len(replies)].name}; its error is above")
    return [_answer(scenario, json.loads(reply)) for scenario, reply in zip(batch, replies, strict=True)]


def _answer(scenario, reply):
    last = reply["states"][-1]["applications"]
    used = {}
    for application, seen in zip(scenario.applications, last, strict=True):
        for partition, (_, *size) in seen["held"].items():
            before = used.setdefault(partition, {}).get(application.queue, [0] * len(size))
            used[partition][application.queue] = [sum(pair) for pair in zip(before, size, strict=True)]
    return Answer(
        limits={
            queue: {partition: [by[name] for name in LIMITS if name in by] for partition, by in partitions.items()}
            for queue, partitions in reply["limits"].items()
        },
        states=[_state(scenario, state["applications"]) for state in reply["states"]],
        priorities=[seen["priority"] for seen in last],
        used=used,
    )


def _state(scenario, applications):
    return State(
        stages="".join(Stage[seen["stage"]] for seen in applications),
        containers={
            partition: [seen["held"].get(partition, [0])[0] for seen in applications]
            for partition in [DEFAULT, *scenario.labels]
        },
    )


def record(family):
    batch = scenarios(family)
    lines = [
        json.dumps([scenario.name, digest(scenario), answer], separators=(",", ":")) + "\n"
        for scenario, answer in zip(batch, ask_hadoop(batch), strict=True)
    ]
    recording_path(family).write_text("".join(lines))
    print(f"{family}: {len(lines)} scenarios")


if __name__ == "__main__":
    for name in sys.argv[1:] or FAMILIES:
        record(name)
