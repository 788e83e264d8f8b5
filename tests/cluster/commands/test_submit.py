"""`submit`, from fsck's listing to pods beside their blocks."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from lab.simulated.nodes import node
from tests.cluster.manifests import queue
from tests.cluster.observing import await_live, declare, end, status
from tests.commands.hdfs import large_listing
from tests.waiting import eventually
from yarnkube.remote.submitting import MOST_INLINE

ADDRESSES = {"a": "192.0.2.1", "b": "192.0.2.2"}
SUBMIT = ("submit", "--image=busybox", "--name=count", "--queue=eng")


@pytest.fixture
def alice(cluster, kubectl, user):
    cluster.add_nodes([node(name, addresses=[{"type": "InternalIP", "address": ip}]) for name, ip in ADDRESSES.items()])
    declare(kubectl, queue("root.eng", 100, {"submit": {"users": ["alice"]}}))
    return user("alice")


def placed(pods):
    def given(pod):
        return next(each["value"] for each in pod["spec"]["containers"][0]["env"] if each["name"] == "YARNKUBE_INPUT")

    return {given(pod): pod["spec"]["nodeName"] for pod in pods}


def test_it_waits_and_its_exit_code_is_the_outcome(kubectl, alice):
    with ThreadPoolExecutor() as background:
        listing = large_listing(3, list(ADDRESSES.values()))
        waiting = background.submit(alice.run, *SUBMIT, "--fsck=-", "--wait", "--timeout=90", "wc", stdin=listing)
        pods = await_live(kubectl, "count", 3)
        end(kubectl, *pods)
        result = waiting.result()
        assert placed(pods) == {"/big:0+1": "a", "/big:1+1": "b", "/big:2+1": "a"}
        assert result.exit_code == 0, result.output
        assert result.stdout.startswith(f"{status(kubectl, 'count')['applicationId']} SUCCEEDED.")
        assert result.stdout.endswith("\nLocality: 3 node-local, 0 rack-local, 0 off-switch.\n")
        assert result.stderr.endswith("FINISHED: 3 of 3 done\n")
        assert "already exists" in alice.fails(1, *SUBMIT)

        waiting = background.submit(alice.fails, 1, *SUBMIT, "--name=doomed", "--wait", "--timeout=90")
        await_live(kubectl, "doomed", 1)
        kubectl.patch("yapp", "doomed", {"spec": {"kill": True}})
        assert " KILLED." in waiting.result()

    assert "goes on" in alice.fails(1, *SUBMIT, "--name=slow", "--wait", "--timeout=0")
    await_live(kubectl, "slow", 1)


def test_many_splits_go_in_config_maps_that_the_application_owns(kubectl, alice, user):
    blocks = MOST_INLINE + 1
    listing, arguments = large_listing(blocks, list(ADDRESSES.values())), (*SUBMIT[1:], "--cpu=4", "--fsck=-")

    def stores():
        return [each for each in kubectl.items("configmaps") if "splits" in each["metadata"]["name"]]

    assert "acl.submit" in user("mallory").fails(1, "submit", *arguments, stdin=listing)
    assert stores() == []

    assert alice.json("submit", *arguments, "--local-only", stdin=listing)["user"] == "alice"
    eventually(lambda: status(kubectl, "count")["progress"] == f"0/{blocks}")
    assert placed(await_live(kubectl, "count", 2)).items() >= {"/big:0+1": "a", "/big:1+1": "b"}.items()
    (store,) = stores()
    owner = kubectl.get("yapp", "count")["metadata"]["uid"]
    assert [each["uid"] for each in store["metadata"]["ownerReferences"]] == [owner]
