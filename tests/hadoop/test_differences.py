"""Each deliberate difference by itself: what Hadoop made of a scenario in written/, and what we make of it."""

import pytest

from tests.hadoop.answers import hadoop_answer, scenarios
from tests.hadoop.play import Cluster, play

WRITTEN = {scenario.name: scenario for scenario in scenarios("written")}

# The stage of each application at the end (running, active, waiting, killed, x for refused): Hadoop's, then ours.
STAGES = {
    "root-acl-unset": ("r", "x"),
    "fair-acls-off": ("x", "r"),
    "sizes-unset": ("rx", "rr"),
    "application-count-unset": ("rxx", "rrr"),
    "master-limit-snapshot": ("rra", "rrw"),
    "master-limit-user-weight": ("rrr", "rwr"),
    "fair-reservation": ("krrw", "krwr"),
}
# The containers of each application at the end: Hadoop's, then ours.
CONTAINERS = {
    "user-limit-factor-unset": ([6], [20]),
    "short-of-cores": ([8], [4]),
    "maximum-of-cores": ([8], [4]),
    "maximum-of-nothing": ([5], [1]),
    "over-the-headroom": ([2, 10], [2, 13]),
    "capacity-reservation": ([7, 6], [7, 7]),
    "forgotten-user": ([0, 4, 0], [0, 8, 0]),
}


def both(name):
    return hadoop_answer("written", WRITTEN[name]), play(WRITTEN[name])


@pytest.mark.parametrize("name", STAGES)
def test_other_applications_are_let_in(name):
    assert tuple(answer.states[-1].stages for answer in both(name)) == STAGES[name]


@pytest.mark.parametrize("name", CONTAINERS)
def test_other_numbers_of_containers_run(name):
    assert tuple(answer.states[-1].containers[""] for answer in both(name)) == CONTAINERS[name]


def test_a_size_is_not_rounded_up_unless_that_is_set():
    assert [answer.used[""]["root.a"].mb for answer in both("sizes-unset")] == [1024, 100]


def test_a_priority_is_not_clamped_unless_that_is_set():
    assert [answer.priorities for answer in both("maximum-priority-unset")] == [[0], [7]]


def test_a_label_without_capacity_runs_nothing_under_either_but_we_say_why():
    cluster = Cluster(WRITTEN["label-without-capacity"])
    assert cluster.answer().states == hadoop_answer("written", cluster.scenario).states
    assert "nodeLabelCapacities.x" in cluster.scheduler.why(cluster.runs[0].app.master).text
