"""The scenarios are worth comparing on: they are contended, and the recordings belong to them."""

from collections import Counter

import pytest

from tests.hadoop.answers import GENERATED, Stage, hadoop_answer, scenarios


def unmet(scenario, answer):
    """How many containers Hadoop's running applications still want at the end."""
    stages, containers = answer.states[-1]
    return sum(
        1 + sum(ask.count for ask in application.asks) - sum(counts[index] for counts in containers.values())
        for index, application in enumerate(scenario.applications)
        if stages[index] == Stage.RUNNING
    )


@pytest.mark.parametrize(("family", "least"), [("capacity", 300), ("fair", 100), ("mixed", 100)])
def test_hadoop_leaves_demand_unmet(family, least):
    contended = [unmet(scenario, hadoop_answer(family, scenario)) > 0 for scenario in scenarios(family)]
    assert sum(contended) >= least


@pytest.mark.parametrize("family", GENERATED)
def test_applications_run_wait_and_are_refused(family):
    stages = Counter("".join(hadoop_answer(family, scenario).states[-1].stages for scenario in scenarios(family)))
    assert stages[Stage.RUNNING] >= 0.25 * stages.total()
    assert stages[Stage.WAITING] >= 0.1 * stages.total()
    assert 0.05 * stages.total() <= stages[Stage.REFUSED] <= 0.35 * stages.total()


def test_a_recording_notices_that_its_scenario_has_changed():
    scenario = scenarios("capacity")[0]
    with pytest.raises(LookupError, match="make record-hadoop"):
        hadoop_answer("capacity", scenario.model_copy(update={"nodes": scenario.nodes[1:]}))
