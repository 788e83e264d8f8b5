"""The promises hold under seeded faults, and the simulation notices when they would not."""

import logging
from collections import Counter

import pytest

from tests.faults import world
from tests.faults.connection import Connection
from yarnkube.cluster.client import Client
from yarnkube.cluster.starting import Starter

SEEDS = range(200)


@pytest.fixture(autouse=True)
def quiet():
    logging.disable()
    yield
    logging.disable(logging.NOTSET)


def history(seed):
    log = world.run(seed).store.log["pods"]
    return [(change.version, change.after and change.after["spec"].get("nodeName")) for change in log]


def test_the_promises_hold_through_every_kind_of_fault():
    mishaps = Counter()
    for seed in SEEDS:
        print(f"seed {seed}")
        mishaps += world.run(seed).mishaps
    kinds = {"crash", "cut off", "lost lease", "refused request", "unseen success", "broken watch", "repeated event"}
    assert kinds <= mishaps.keys()


def test_a_seed_always_plays_out_the_same():
    assert [history(seed) for seed in range(5)] == [history(seed) for seed in range(5)]


async def never(*_):
    pass


async def delete_by_name(client, path, uid=None, at_once=False):
    await Client.delete(client, path, None, at_once)


@pytest.mark.parametrize(
    ("fault", "broken"),
    [
        pytest.param((Starter, "_verify", never), "the faults have stopped", id="no undo of a failed write"),
        pytest.param((Connection, "delete", delete_by_name), "no cause to", id="no UID precondition"),
    ],
)
def test_broken_code_breaks_a_promise(monkeypatch, fault, broken):
    monkeypatch.setattr(*fault)
    with pytest.raises(AssertionError, match=broken):
        for seed in range(2000):
            world.run(seed)
