"""Claims hold a container to the nodes that can give it its volumes, and a grant's choices bind the next."""

import pytest

from tests.core.neighbours import HOST, ZONE, being, outsider, ruled, zoned
from tests.core.world import World, placed, running, task
from yarnkube.core import demand
from yarnkube.core.volumes import Attachment, Disk, Space, StorageClass, Volume, VolumeClaim


class Stored(World):
    """The class `made` has a provisioner, and `local` has none."""

    def __init__(self, names):
        super().__init__(zoned(names))
        self.storage = self.books.neighbourhood.storage
        self.storage.set_class("made", StorageClass("made", "driver"))
        self.storage.set_class("local", StorageClass("local"))

    def claim(self, name, storage_class="made", size=1, **fields):
        self.storage.set_claim(name, VolumeClaim(name, name, storage_class, size, **fields))
        self.settle()

    def volume(self, name, host=None, size=1, **fields):
        places = {"places": (being(HOST, host),)} if host else {}
        self.storage.set_volume(name, Volume(name, "local", size, **places, **fields))
        self.settle()

    def bound(self, name, host=None, **fields):
        self.volume(name, host, claim=name, disk=Disk("driver", name))
        self.claim(name, volume=name, bound=True, **fields)

    def use(self, *claims, count=1):
        return self.submit(ruled(task(count), claims=claims))


@pytest.fixture
def world():
    return Stored("a1 a2 b1")


def test_a_container_waits_for_its_claim_to_exist_and_to_be_bound(world):
    run = world.use("data")
    assert (world.why(run).kind, world.why(run).text) == ("Volume", "the claim data does not exist")
    world.claim("data", "immediate")
    assert "is not bound" in world.why(run).text

    world.bound("data", "a2")
    assert placed(run) == {"a2": 1}


def test_a_claim_for_one_pod_serves_one_container_at_a_time(world):
    world.bound("data", exclusive=True)
    run = world.use("data", count=2)
    assert running(run) == 1
    assert "ReadWriteOncePod" in world.why(run).text
    world.finish(run)
    assert running(run) == 1


def test_the_first_consumer_chooses_the_node_until_the_volume_is_made(world):
    world.storage.set_class("made", StorageClass("made", "driver", places=(being(ZONE, "a"),)))
    world.claim("data")
    run = world.use("data", count=10)
    assert placed(run) == {world.storage.bindings["data"].node: 8}

    world.storage.set_volume("new", Volume("new", places=(being(ZONE, "a"),), claim="data"))
    world.claim("data", volume="new", bound=True)
    assert placed(run).keys() == {"a1", "a2"}
    assert not world.storage.bindings


def test_a_free_volume_goes_to_one_claim_and_the_smallest_that_fits_goes_first(world):
    for name, size in (("large", 9), ("small", 2), ("tiny", 1)):
        world.volume(name, "b1", size)
    for name in "xyz":
        world.claim(name, "local", 2)
    with world.at_once():
        first, _, third = (world.use(name) for name in "xyz")
    assert {name: each.volume for name, each in world.storage.bindings.items()} == {"x": "small", "y": "large"}
    assert "3 with no free volume for the claim z" in world.why(third).text

    world.kill(first)
    assert world.storage.bindings["z"].volume == "small"


def test_a_burst_of_claims_is_taken_on_over_several_passes_in_order(world, monkeypatch):
    monkeypatch.setattr(demand, "MOST_TRIES", 6)
    for name in "vwxyz":
        world.bound(name)
    with world.at_once():
        runs = [world.use(name) for name in "vwxyz"]
        assert len(world.scheduler.schedule(world.now)) == 2
    assert [decision.container.ask.app for decision in world.decisions] == [run.app for run in runs[2:]]


def test_a_new_volume_or_more_space_wakes_the_container(world):
    world.storage.set_driver("driver", True)
    world.claim("x", "local")
    world.claim("y", size=5)
    local, made = world.use("x"), world.use("y")
    assert "too little storage" in world.why(made).text

    world.storage.set_space("space", Space("space", "made", 5, (being(ZONE, "b"),)))
    world.volume("disk", "a2")
    assert (placed(local), placed(made)) == ({"a2": 1}, {"b1": 1})


def test_the_attach_limit_counts_other_pods_stale_attachments_and_volumes_to_be_made():
    world = Stored("a1")
    world.storage.set_limits("a1", {"driver": 3})
    for name in ("theirs", "stale"):
        world.bound(name)
    outsider(world, "a1", claims=["theirs"])
    world.storage.set_attachment("left", Attachment("left", "a1", "driver", "stale"))
    for name in "xy":
        world.claim(name)
    first, second, sharing = world.use("x"), world.use("y"), world.use("theirs")
    assert [running(run) for run in (first, second, sharing)] == [1, 0, 1]
    assert "at their limit of volumes of driver" in world.why(second).text

    world.storage.set_attachment("left", None)
    world.settle()
    assert running(second) == 1
