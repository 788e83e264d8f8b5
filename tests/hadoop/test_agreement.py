"""Our core gives the answers that Hadoop's ResourceManager gave to the seeded scenarios."""

import pytest

from tests.hadoop.answers import GENERATED, Stage, hadoop_answer, scenarios
from tests.hadoop.comparison import disagreements
from tests.hadoop.excuses import EXCUSED, EXCUSES
from tests.hadoop.play import play


def cases(*families, where=lambda _: True):
    return [
        pytest.param(family, scenario, id=scenario.name)
        for family in families
        for scenario in scenarios(family)
        if where(scenario.name)
    ]


@pytest.mark.parametrize(("family", "scenario"), cases("capacity", "fair", where=lambda name: name not in EXCUSED))
def test_we_agree_with_hadoop(family, scenario):
    assert list(disagreements(scenario, hadoop_answer(family, scenario), play(scenario))) == []


@pytest.mark.parametrize(("family", "scenario"), cases("unreserved"))
def test_we_always_agree_with_a_fair_scheduler_that_reserves_nothing(family, scenario):
    assert list(disagreements(scenario, hadoop_answer(family, scenario), play(scenario))) == []


@pytest.mark.parametrize(("family", "scenario"), cases("capacity", "fair", where=EXCUSED.__contains__))
def test_an_excused_scenario_disagrees_for_the_reason_given(family, scenario):
    hadoop = hadoop_answer(family, scenario)
    assert any(disagreements(scenario, hadoop, play(scenario))), "it agrees now: take it off the list"
    assert EXCUSED[scenario.name].check(scenario, hadoop)


@pytest.mark.parametrize(
    "excuse", [excuse for excuse in EXCUSES if excuse.family == "capacity"], ids=lambda excuse: excuse.written
)
def test_no_excuse_covers_containers_that_have_gone_missing(excuse):
    scenario = scenarios(excuse.family)[excuse.numbers[0]]
    hadoop = hadoop_answer(excuse.family, scenario)
    first, *later = hadoop.states
    doctored = first._replace(containers={name: [n + 2 for n in counts] for name, counts in first.containers.items()})
    assert not excuse.check(scenario, hadoop._replace(states=[doctored, *later]))


def test_at_most_a_tenth_of_the_scenarios_are_excused():
    assert len(EXCUSED) <= (GENERATED["capacity"] + GENERATED["fair"]) / 10


def test_every_excuse_has_a_scenario_of_its_own():
    assert {excuse.written for excuse in EXCUSES} <= {scenario.name for scenario in scenarios("written")}


def test_the_comparison_notices_each_kind_of_disagreement():
    scenario = scenarios("capacity")[0]
    answer = hadoop_answer("capacity", scenario)
    *earlier, last = answer.states

    def topics(**changes):
        return {found.topic for found in disagreements(scenario, answer, answer._replace(**changes))}

    def with_more_containers(more):
        first, *rest = last.containers[""]
        return [*earlier, last._replace(containers=last.containers | {"": [first + more, *rest]})]

    def with_more_memory(more):
        root = {
            name: [size._replace(mb=size.mb + more) for size in sizes] for name, sizes in answer.limits["root"].items()
        }
        return answer.limits | {"root": root}

    assert topics() == set()
    assert topics(states=[*earlier, last._replace(stages=Stage.WAITING + last.stages[1:])]) == {"stage"}
    assert topics(states=with_more_containers(1)) == {"size"}
    assert topics(states=with_more_containers(2)) == {"size", "containers"}
    assert topics(priorities=[9] * len(answer.priorities)) == {"priority"}
    assert topics(limits=with_more_memory(1)) == set()
    assert topics(limits=with_more_memory(2)) == {"limit"}
