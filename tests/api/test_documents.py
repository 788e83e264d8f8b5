"""The manual's links lead somewhere, and no block of it escapes the tests in tests/cluster/manual."""

import re

import pytest

from tests.api.manual import LANGUAGES, PAGES, Page, whole

each_page = pytest.mark.parametrize("page", PAGES.values(), ids=str)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.prose, re.MULTILINE)
    return {re.sub(r"[^-\w ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_every_block_is_of_a_kind_that_is_tested(page):
    assert page.blocks() == page.blocks(*LANGUAGES)
    assert "```" not in page.prose
    assert all(whole(document) for block in page.yaml_blocks for document in block)


@each_page
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.prose):
        target = page.path.parent / file if file else page.path
        assert target.exists()
        assert not anchor or anchor in anchors(Page(target))


def test_the_readme_leads_to_every_page():
    paths = [f"docs/{page.path.name}" for page in PAGES.values() if page.path.parent.name == "docs"]
    assert [path for path in paths if path not in PAGES["readme"].text] == []
