"""`application`, `top` and `why`, as the users of a queue and as strangers to it."""

import json

import pytest

from tests.cluster import plain
from tests.cluster.manifests import application, nodes, queue, task
from tests.cluster.observing import await_diagnostics, await_state, declare, status
from tests.commands.running import report, table
from tests.waiting import eventually

UNKNOWN = "application_1_0001"


@pytest.fixture(autouse=True)
def tree(cluster, kubectl):
    cluster.add_nodes(nodes(1))
    eng = {"submit": {"groups": ["eng"]}, "administer": {"users": ["lead"]}}
    declare(
        kubectl,
        queue("root.eng", 50, eng, maximumCapacity=50, userLimitFactor=2),
        queue("root.ops", 25, {"submit": {"users": ["lead"]}}),
        queue("root.open", 25),
    )


def submitted(kubectl, manifest, state="RUNNING"):
    kubectl.as_user("alice", "eng").apply(manifest)
    return await_state(kubectl, manifest["metadata"]["name"], state)["applicationId"]


def test_list_and_status(cluster, kubectl, yarn, user):
    tagged = application("etl", task(1, name="first", seconds=0), task(3, after=["first"]), queue="eng")
    tagged["metadata"]["labels"] = {"team": "red"}
    etl = submitted(kubectl, tagged)
    done = submitted(kubectl, application("done", task(seconds=0), queue="open"), "FINISHED")
    eventually(lambda: yarn.json("application", "-status", etl)["runningContainers"] == 3)
    bob = user("bob")

    printed = bob("application", "-list")
    total, header, _ = printed.splitlines()
    assert total == (
        "Total number of applications (application-types: [], states: [SUBMITTED, ACCEPTED, RUNNING] and tags: []):1"
    )
    assert header.startswith(f"{'Application-Id':>30}\t{'Application-Name':>20}\t")
    assert header.split()[2:] == [
        *("Application-Type", "User", "Queue", "State", "Final-State", "Progress", "Tracking-URL")
    ]
    assert table(printed) == [[etl, "etl", "YARNKUBE", "alice", "root.eng", "RUNNING", "UNDEFINED", "25%", "N/A"]]

    def listed(*filters):
        return [each["id"] for each in yarn.json("application", "-list", *filters)]

    assert listed("-appStates", "ALL") == [etl, done]
    assert listed("-appStates", "finished,killed") == [done]
    assert listed("-appStates", "ALL", "-appTags", "team=red", "-appTypes", "yarnkube") == [etl]
    assert listed("-appTypes", "SPARK") == listed("-n", "default") == []
    assert "state LATE is invalid" in yarn.fails(255, "application", "-list", "-appStates", "late")

    printed = bob("application", "-status", done)
    assert "\n\tState : FINISHED\n\tFinal-State : SUCCEEDED\n\tTracking-URL : N/A\n" in printed
    assert 0 < int(report(printed)["Start-Time"]) <= int(report(printed)["Finish-Time"])
    assert printed == bob("app", "-status", "done") == yarn("application", "-status", f"{kubectl.namespace}/done")
    assert f"Do you mean {kubectl.namespace}/done?" in yarn.fails(255, "application", "-status", "done")
    unknown = yarn.run("application", "-status", UNKNOWN)
    assert (unknown.exit_code, unknown.stdout) == (255, f"Application with id '{UNKNOWN}' doesn't exist in RM.\n")
    assert "forbidden" in bob.fails(1, "application", "-list", "-n", "default")

    as_plugin = cluster.run("kubectl", "yarn", "application", "-status", done, "-o", "json")
    assert json.loads(as_plugin) == yarn.json("application", "-status", done)


def test_kill_move_and_priority_obey_the_acls(kubectl, yarn, user, configure):
    configure(maxApplicationPriority=5)
    first, second = (submitted(kubectl, application(name, task(), queue="eng")) for name in ("first", "second"))
    alice, lead, colleague = user("alice", "eng"), user("lead"), user("colleague", "eng")

    assert "may not kill" in colleague.fails(1, "application", "-kill", first)
    assert "may not" in colleague.fails(1, "application", "-appId", first, "-updatePriority", 1)
    assert "may not" in yarn.fails(
        1, "application", "--as=colleague", "-movetoqueue", first, "-queue=open", "-n", kubectl.namespace
    )
    assert "root.ops" in alice.fails(1, "application", "-appId", first, "-changeQueue", "ops")
    assert "nowhere" in alice.fails(1, "application", "-appId", first, "-changeQueue", "nowhere")
    assert "doesn't exist" in alice.fails(1, "application", "-appId", UNKNOWN, "-updatePriority", 1)
    assert [status(kubectl, "first")[key] for key in ("state", "queue", "priority")] == ["RUNNING", "root.eng", 0]

    assert "Successfully updated" in alice("application", "-appId", first, "-updatePriority", 3)
    assert status(kubectl, "first")["priority"] == 3
    assert "to cluster max priority" in alice("application", "-appId", first, "-updatePriority", 9)
    assert status(kubectl, "first")["priority"] == 5
    assert "Successfully completed move." in lead("application", "-movetoqueue", first, "-queue", "ops")
    assert status(kubectl, "first")["queue"] == "root.ops"
    assert alice.json("application", "-appId", first, "-changeQueue", "open")["queue"] == "root.open"

    assert lead("application", "-kill", UNKNOWN, second).endswith(f"\nKilling application {second}\n")
    assert status(kubectl, "second")["state"] == "KILLED"
    assert alice("application", "-kill", second) == f"Application {second} has already finished \n"
    assert [each["finalStatus"] for each in alice.json("application", "-kill", first)] == ["KILLED"]
    alice.fails(255, "application", "-kill", UNKNOWN)


def test_top_and_why_show_a_queue_at_its_maximum(kubectl, yarn, user):
    big = submitted(kubectl, application("big", task(6, gb=2), queue="eng"))
    await_diagnostics(kubectl, "big", "maximumCapacity")
    pod = plain.pod("plain", {"yarnkube.dev/queue": "eng"}, schedulerName="yarnkube")
    kubectl.as_user("bob", "eng").apply(pod)
    eventually(lambda: yarn.json("top")["pendingContainers"] == 3)

    screen = yarn("top").splitlines()
    assert screen[1].startswith("NodeManager(s): 1 total, 1 active, 0 unhealthy")
    assert screen[3] == "Queue(s) Mem(GB): 8 available, 8 allocated"
    busiest = dict(zip(screen[7].split(), screen[8].split(), strict=True))
    assert [busiest[key] for key in ("APPLICATIONID", "USER", "#CONT", "MEM")] == [big, "alice", "4", "8G"]
    bob = user("bob")
    assert [each["applicationType"] for each in bob.json("top", "-users", "bob", "-queues", "eng")["apps"]] == ["PODS"]
    assert bob.json("top", "-queues", "ops")["apps"] == []
    assert 'in a queue "egn"' in bob.run("top", "-queues", "egn").stderr

    def figures():
        assert "root.eng uses (memory 8Gi, cpu 400m)" in yarn("why", big)

    eventually(figures)
    told = bob("why", "big")
    assert told.startswith(f"big ({big}) is RUNNING in root.eng: 4 running, 2 waiting.\n")
    assert all(part in told for part in ("8Gi", "maximumCapacity")), told
    assert bob.json("why", big)["reason"] == "QueueMaximum"
    eventually(lambda: "maximumCapacity" in bob("why", "pod/plain"))
    assert "Nor is there such a pod" in bob.fails(1, "why", "nothing")
