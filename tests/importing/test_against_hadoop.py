"""Hadoop with the original files, and the core with their import, give the same answers, unless the report says so."""

import pytest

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
