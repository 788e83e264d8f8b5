"""The manual's manifests are valid, and its links lead somewhere."""

import re

import pytest
import yaml

from lab.generate import RESOURCES
from lab.paths import ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
SPECS = {resource.kind: resource.spec for resource in RESOURCES}


def manifests():
    for page in PAGES:
        for block in re.findall(r"^```yaml\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL):
            for manifest in yaml.safe_load_all(block):
                if isinstance(manifest, dict) and manifest.get("kind") in SPECS and "apiVersion" in manifest:
                    yield pytest.param(manifest, id=f"{page.name}-{manifest['metadata']['name']}")


@pytest.mark.parametrize("manifest", list(manifests()))
def test_a_manifest_is_valid(manifest):
    assert SPECS[manifest["kind"]].model_validate(manifest["spec"]).model_fields_set


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_leads_to_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in PAGES if page.parent.name == "docs" and f"docs/{page.name}" not in readme] == []
