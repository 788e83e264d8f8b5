"""Small workloads whose outcome can be worked out by hand."""

import os
import pty
import subprocess

import pytest

from lab.paths import EXAMPLES, PYTHON_BIN
from tests.importing.commands import yarnkube
from tests.offline.builders import OPEN, answer, manifest, queue, values, work, workload

HALVES = [queue("root", acl=OPEN), queue("root.a", capacity=50), queue("root.b", capacity=50)]
CROWDED = workload(work("hog", 10, 100, queue="a"), work("late", 5, 10, queue="b", at=10))
PREEMPTION = values(preemption={"enable": True, "maxWaitBeforeKill": 5, "totalPreemptionPerRound": 1})


def simulated(*arguments):
    """For each tree, its summary with the queues and shares by path."""
    return [
        tree | {part: {each["queue"]: each for each in tree[part]} for part in ("queues", "shares")}
        for tree in answer("simulate", *arguments)["trees"]
    ]


def test_waits_and_shares(file):
    (tree,) = simulated(file(*HALVES, CROWDED))
    assert tree["seconds"] == 110
    assert tree["queues"]["root.b"].items() >= {"finished": 1, "waitMax": 90, "turnaroundMedian": 100}.items()
    shares = tree["shares"]["root.b"]
    assert (shares["guarantee"], shares["peak"], shares["mean"]) == (0.5, 0.5, pytest.approx(0.5 * 10 / 110))
    assert (shares["overTime"][0], shares["overTime"][-1]) == (0, pytest.approx(0.5))


def test_two_trees_get_the_same_work(file):
    patient, preempting = simulated(file(*HALVES, CROWDED), "--against", file(PREEMPTION))
    assert (patient["queues"]["root.b"]["waitMax"], patient["queues"]["root"]["preempted"]) == (90, 0)
    wait = preempting["queues"]["root.b"]["waitMax"]
    assert 5 <= wait <= 5 + 3  # The notice, after at most one monitoring interval.
    assert preempting["queues"]["root.a"].items() >= {"preempted": 5, "lostSeconds": 5 * (10 + wait)}.items()


def test_the_text_shows_what_differs_and_draws_shares(file):
    capped = file(*HALVES[::2], queue("root.a", capacity=50, maximumCapacity=50))
    text = yarnkube("simulate", file(*HALVES, CROWDED), "--against", capped, "--draw").stdout
    assert "It ended after 1m50s -> 3m20s." in text
    assert "1m30s -> 0s" in text
    chart = text.partition("root.a in the second tree\n")[2].splitlines()
    assert [row.count("█") for row in chart[:4]] == [0, 0, 60, 60]


def test_delay_scheduling_shows_in_the_locality(file):
    scattered = workload(work("scan", 200, 5, {"replicas": 1, "spread": 0.5}), count=20, cpu=1, memory="1Gi", racks=2)
    hasty = file(values(nodeLocalityDelay=0, rackLocalityAdditionalDelay=0))
    patient, eager = (tree["queues"]["root"] for tree in simulated(file(scattered), "--against", hasty))
    assert patient["nodeLocal"] + patient["rackLocal"] + patient["offSwitch"] == 200
    assert patient["nodeLocal"] > eager["nodeLocal"]


def test_the_seed_alone_decides_the_draws(file):
    varied = file(workload(work("job", 30, 60, {"spread": 0.5}, times=3, every=20)))
    assert simulated(varied) == simulated(varied) != simulated(varied, "--seed=1")


def test_a_master_starts_first_and_ends_with_its_tasks(file):
    job = work("job", 9, 10, master={})
    job["tasks"].append({"name": "reduce", "count": 10, "duration": 1, "after": ["work"]})
    (tree,) = simulated(file(workload(job)))
    assert (tree["seconds"], tree["queues"]["root"]["finished"]) == (12, 1)


def test_what_does_not_finish_is_explained(file):
    jobs = workload(
        work("lost", 1, 1, queue="c", times=2),
        work("huge", 1, 1, {"memory": "1Ti"}, queue="a"),
        work("slow", 1, 99, queue="b"),
    )
    short_lived = queue("root.b", capacity=50, maximumApplicationLifetime=20)
    (tree,) = simulated(file(*HALVES[:2], short_lived, jobs, PREEMPTION))
    found = {each["application"]: (each["times"], each["what"].partition(":")[0]) for each in tree["troubles"]}
    assert found == {"lost": (2, "refused"), "huge": (1, "still waiting"), "slow": (1, "killed")}
    assert tree["queues"]["root"]["finished"] == 0


def test_until_cuts_it_short(file):
    (tree,) = simulated(file(*HALVES, CROWDED), "--until=50")
    assert (tree["seconds"], tree["queues"]["root.b"]["waitMax"], tree["shares"]["root.a"]["mean"]) == (50, 40, 1)


def test_manifests_come_at_their_creation_times_and_as_their_owners(file):
    def application(name, created, user):
        template = {
            "metadata": {"annotations": {"yarnkube.dev/simulated-seconds": "60"}},
            "spec": {"containers": [{"name": "c", "resources": {"requests": {"memory": "10Gi"}}}]},
        }
        made = manifest("YarnApplication", name, {"queue": "a", "tasks": [{"name": "t", "template": template}]})
        made["metadata"] |= {
            "creationTimestamp": f"2026-01-01T00:00:{created}Z",
            "annotations": {"yarnkube.dev/user": user},
        }
        return made

    applications = [application("second", 30, "ann"), application("first", 10, "ann"), application("other", 20, "eve")]
    (tree,) = simulated(file(queue("root.a", acl={"submit": {"users": ["ann"]}}), workload(), *applications))
    assert (tree["seconds"], tree["queues"]["root.a"]["waitMax"]) == (120, 40)
    assert [each["application"] for each in tree["troubles"]] == ["other"]


def test_the_examples_run_to_their_end():
    (tree,) = simulated(EXAMPLES, "--nodes=4")
    assert (tree["queues"]["root"]["finished"], tree["troubles"]) == (3, [])


@pytest.mark.parametrize(
    ("documents", "cause"),
    [
        (HALVES, "no work to simulate"),
        ([CROWDED | {"nodes": []}], "no nodes"),
        ([*HALVES, queue("root.c", capacity=1), CROWDED], "would sum to 101%"),
        ([workload(work("job", 1, "soon"))], "applications[0].tasks[0].duration"),
        ([workload(work("job", 1, 1, {"after": ["map"]}))], "no such task"),
    ],
)
def test_what_cannot_be_simulated(file, documents, cause):
    result = yarnkube("simulate", file(*documents))
    assert result.exit_code == 1
    assert cause in result.stderr


def test_a_terminal_gets_a_progress_bar_and_a_pipe_does_not(file):
    path = file(*HALVES, CROWDED)
    ours, theirs = pty.openpty()
    with os.fdopen(ours, "rb", buffering=0) as terminal:
        subprocess.run(
            [PYTHON_BIN / "yarnkube", "simulate", path], stdout=subprocess.DEVNULL, stderr=theirs, check=True
        )
        assert b"100%" in terminal.read(10_000)
        os.close(theirs)
    assert "%" not in yarnkube("simulate", path).stderr
