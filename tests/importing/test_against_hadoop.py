"""Hadoop with the original files, and the core with their import, give the same answers, unless the report says so."""

import pytest

from tests.hadoop import answers, to_hadoop, to_yarnkube
from tests.importing import inspection
from tests.importing.inspection import ESTATES, Case, cases, facts, recorded


@pytest.mark.parametrize("case", cases(ESTATES), ids=str)
def test_capacities_placement_and_rights_are_hadoops(case, tmp_path):
    found = list(facts(case, recorded(case), tmp_path))
    wrong = [fact for fact in found if not fact.agrees]
    if str(case) == "managed/as-given":
        assert "can also make a queue by naming it" in " ".join((tmp_path / "report.txt").read_text().split())
        wrong = [fact for fact in wrong if not fact.subject[1] == fact.ours == "root.people.new"]
    assert wrong == []
    assert {"guarantee", "maximum", "submit"} <= {fact.subject[0] for fact in found}


def test_the_comparison_notices_acls_that_differ(tmp_path, monkeypatch):
    case = Case(inspection.HERE / "estates" / "labelled", "as-given")
    answer = recorded(case)
    monkeypatch.setitem(inspection.SWITCHES, "as-given", {"yarn.acl.enable": "false"})
    assert {fact.subject[0] for fact in facts(case, answer, tmp_path) if not fact.agrees} == {"submit", "kill"}


@pytest.mark.parametrize("family", ["capacity", "fair"])
def test_random_trees_have_hadoops_memory_limits(run_import, family):
    """Every tenth of the scenarios that the core itself is held to, here by way of Hadoop's files."""
    for scenario in answers.scenarios(family)[::10]:
        original = to_hadoop.translate(scenario)
        allocations = {"fair-scheduler.xml": original["allocations"]} if family == "fair" else {}
        setup = run_import({"yarn-site.xml": original["properties"]} | allocations).setup()
        setup.nodes = to_yarnkube.nodes(scenario)
        setup.settings = setup.settings.model_copy(update={"accept_unknown_node_labels": True})
        books = setup.scheduler()[0].books
        for path, partitions in answers.hadoop_answer(family, scenario).limits.items():
            for label, (guarantee, maximum, *_) in partitions.items():
                share = books.tree.by_path[path].share(books.topology.partition(label))
                theirs = pytest.approx([guarantee.mb, maximum.mb], abs=1)
                assert [share.guarantee.memory, share.maximum.memory] == theirs, (scenario.name, path, label)
