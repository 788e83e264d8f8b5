"""Our own parsers on damaged input: each succeeds or says what is wrong, and none crashes.

The damage is seeded. MUTATIONS=5000 tries more of it.
"""

import os
import re
import shutil
from contextlib import suppress
from pathlib import Path
from random import Random

import pytest

from lab.paths import EXAMPLES
from tests.commands.hdfs import large_listing
from tests.importing.commands import yarnkube
from yarnkube.api import quantities
from yarnkube.cluster.claims import Membership
from yarnkube.cluster.pods import Charge

MUTATIONS = range(int(os.environ.get("MUTATIONS", 40)))
ESTATES = sorted((Path(__file__).parent / "importing" / "estates").iterdir())
ODDITIES = [
    *("", " ", "\n", "-1", "0", "1e999", "nan", "9" * 30, "9" * 5000, "0.0000001", "²", "\0", "é", "root", "*", "."),
    *("[", "]", "{}", "[]", "null", "true", "<", "&", "%", "w", ",", "=", ":", "/", '"', "${", "%user", "~", "!!x "),
]


def damaged(text, draws):
    """A few of its words or marks are replaced, by an oddity or by another of them."""
    parts = re.findall(r"[\w.]+|\W", text)
    numbers = [place for place, part in enumerate(parts) if part[0].isdigit()]
    for _ in range(draws.choice([1, 1, 2, 4])):
        place = draws.choice(numbers if numbers and draws.random() < 0.5 else range(len(parts)))
        parts[place] = draws.choice(draws.choice([ODDITIES, ODDITIES, parts]))
    return "".join(parts)


def damaged_copies(original, tmp_path):
    for seed in MUTATIONS:
        print(f"seed {seed}")
        draws, folder = Random(seed), shutil.copytree(original, tmp_path / str(seed))
        file = draws.choice(sorted(each for each in folder.iterdir() if each.is_file()))
        file.write_text(damaged(file.read_text(), draws))
        yield folder
        shutil.rmtree(folder)


def is_answered(result):
    return result.exit_code == 0 or result.output.strip()


@pytest.mark.parametrize("estate", ESTATES, ids=lambda estate: estate.name)
def test_import(estate, tmp_path):
    for folder in damaged_copies(estate, tmp_path):
        result = yarnkube("import", folder, "--out", folder / "out")
        assert is_answered(result)
        assert (folder / "out").exists() == (result.exit_code == 0)


def test_check(tmp_path):
    for folder in damaged_copies(EXAMPLES, tmp_path):
        assert is_answered(yarnkube("check", *sorted(folder.glob("*.yaml"))))


def test_fsck(tmp_path):
    for seed in MUTATIONS:
        (tmp_path / "fsck").write_text(damaged(large_listing(3), Random(seed)))
        assert is_answered(yarnkube("submit", "--image=any", "--dry-run", "--fsck", tmp_path / "fsck", "true")), seed


def test_what_is_read_from_pods():
    for seed in MUTATIONS:
        charge = Charge.parse(damaged("uid/map/12/0", Random(seed)))
        assert charge is None or Charge.parse(str(charge)) == charge
        membership = Membership.parse(damaged("record/Job/name/master", Random(seed)))
        assert membership is None or Membership.parse(str(membership)) == membership
        with suppress(ValueError):
            assert 0 <= quantities.amount("memory", damaged("1.5 e 3 Gi", Random(seed)).replace(" ", "")) < 2**63
