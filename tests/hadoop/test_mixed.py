"""With mixed sizes and borrowing no exact answer exists, so we must do no worse than Hadoop on average."""

import pytest

from tests.hadoop.answers import hadoop_answer, scenarios
from tests.hadoop.outcomes import mean, outcome
from tests.hadoop.play import play


@pytest.fixture(scope="module")
def means():
    pairs = []
    for scenario in scenarios("mixed"):
        hadoop = hadoop_answer("mixed", scenario)
        pairs.append([outcome(scenario, answer, hadoop.limits) for answer in (hadoop, play(scenario))])
    hadoop, ours = map(mean, zip(*pairs, strict=True))
    print(f"Hadoop: {hadoop}\nyarnkube: {ours}")
    return hadoop, ours


def test_no_more_of_the_cluster_is_left_idle(means):
    hadoop, ours = means
    assert ours.idle <= hadoop.idle


def test_queues_are_no_further_below_their_guarantees(means):
    hadoop, ours = means
    assert ours.shortfall <= hadoop.shortfall
