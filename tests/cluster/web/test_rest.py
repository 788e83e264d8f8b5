"""The REST API, against Hadoop's recorded replies and a client that was written for Hadoop."""

import json
import time
from pathlib import Path

from yarn_api_client import ResourceManager

from lab.simulated.nodes import node
from tests.cluster.manifests import application, node_label, nodes, queue, task, template
from tests.cluster.observing import await_live, await_state, declare, end, status
from tests.cluster.web.calling import REST
from tests.waiting import consistently, eventually

# A running Hadoop 3.5.0 gave these. It had one node, the queues root.a and root.b.c, and one application of alice's.
RECORDED = [json.loads(line) for line in Path(__file__).with_name("hadoop-3.5.0.jsonl").read_text().splitlines()]
RECORDED_ID = "application_1798911920728_0001"
# Hadoop's fields that are not given, by name. Any other difference fails.
LEFT_OUT = """
    utilizedMB utilizedVirtualCores utilizedMBPercent utilizedVirtualCoresPercent rmSchedulerBusyPercent
    containerAssignedPerSecond
    weight normalizedWeight queueCapacityVectorInfo isAbsoluteResource mode health maximumAllocation queueAcls
    orderingPolicyInfo hideReservationQueues autoCreateChildQueueEnabled autoCreationEligibility leafQueueTemplate
    autoQueueTemplateProperties autoQueueParentTemplateProperties autoQueueLeafTemplateProperties
    maxAMLimitPercentage configuredMinResource configuredMaxResource amUsed amLimit userAmLimit
    configuredMaxAMResourceLimit userAMResourceLimit intraQueuePreemptionDisabled maxApplicationLifetime
    defaultApplicationLifetime user.resources
    amRPCAddress preemptedMemorySeconds preemptedVcoreSeconds resourceInfo timeouts exportPorts
    memUtilization cpuUtilization resourceUtilization numRunningOpportContainers usedMemoryOpportGB
    usedVirtualCoresOpport numQueuedContainers allocationTags nodeAttributesInfo
"""


def shape(value, path=()):
    """Each field's path and type. The items of a list have its path, and a child queue has its parent's."""
    if path[-4:] == ("queues", "queue", "queues", "queue"):
        path = path[:-2]
    found = {(path, type(value))}
    for key, child in value.items() if isinstance(value, dict) else ():
        found |= shape(child, (*path, key))
    for item in value if isinstance(value, list) else ():
        found |= shape(item, path)
    return found


def is_left_out(path):
    return any(f".{name}." in f".{'.'.join(path)}." for name in LEFT_OUT.split())


def compare(caller, lines, application_id=RECORDED_ID):
    for recorded in (RECORDED[line] for line in lines):
        path = recorded["path"].replace(RECORDED_ID, application_id)
        body = recorded["request"] and json.loads(recorded["request"].replace("'", '"'))
        ours = caller.send(recorded["method"], REST + path, body)
        assert ours.status_code == recorded["status"], (path, ours.text)
        if ours.status_code == 403:
            assert ours.text == recorded["body"].replace(RECORDED_ID, application_id)
        elif ours.ok:
            theirs, mine = shape(json.loads(recorded["body"])), shape(ours.json())
            assert not {field for field in theirs - mine if not is_left_out(field[0])}, path
            assert not {(where[-1], kind) for where, kind in mine if where} - EVERY_FIELD, path
        else:
            assert ours.json() == json.loads(recorded["body"]), path
        assert ("Location" in ours.headers) == bool(recorded["location"])


EVERY_FIELD = {
    (path[-1], kind)
    for recorded in RECORDED
    if recorded["status"] < 300 and recorded["body"]
    for path, kind in shape(json.loads(recorded["body"]))
    if path
}


def test_names_types_and_errors_are_hadoops(cluster, kubectl, account, anonymous):
    alice = account("alice")
    eventually(lambda: compare(alice, [*range(11), *range(12, 16)]) is None)

    cluster.add_nodes([node("localhost")])
    declare(kubectl, queue("root.a", 50), queue("root.b", 50), queue("root.b.c", 100))
    kubectl.as_user(alice.user).apply(application("x", master={"template": template(cpu=1)}, queue="a"))
    application_id = alice.await_app("x", state="RUNNING")["id"]
    eventually(lambda: compare(alice, range(18, 32), application_id) is None)

    declare(kubectl, node_label("x"), node_label("z", exclusive=False, nodes=["localhost"]))
    eventually(lambda: compare(alice, range(36, 41), application_id) is None)
    compare(anonymous, [42], application_id)
    compare(alice, range(44, 47), application_id)
    alice.await_app("x", state="KILLED")
    compare(alice, [47, 48], application_id)


def test_yarn_api_client_reads_the_cluster_and_kills(cluster, kubectl, account):
    cluster.add_nodes(nodes(2, rack="r1"))
    kubectl("cordon", "node-2")
    declare(kubectl, queue("root.a", 25, maximumCapacity=50), queue("root.b", 75))
    alice = account("alice")
    tagged = application("wide", task(6, gb=2, cpu=1), queue="a")
    tagged["metadata"]["labels"] = {"team": "Data"}
    kubectl.apply(application("done", task(seconds=0), queue="b"))
    alice.await_app("done", state="FINISHED", finalStatus="SUCCEEDED", progress=100)
    kubectl.as_user(alice.user).apply(tagged)
    wide = alice.await_app("wide", state="RUNNING", runningContainers=4, allocatedMB=8192, allocatedVCores=4)
    assert (wide["queueUsagePercentage"], wide["clusterUsagePercentage"]) == (200, 50)
    assert abs(wide["startedTime"] / 1000 - time.time()) < 600
    manager = ResourceManager([cluster.web_url], auth=alice)

    assert manager.cluster_information().data["clusterInfo"]["haState"] == "ACTIVE"
    expected = {"appsRunning": 1, "appsCompleted": 1, "allocatedMB": 8192, "availableMB": 8192, "pendingMB": 4096}
    expected |= {"containersAllocated": 4, "containersPending": 2, "activeNodes": 1, "decommissionedNodes": 1}
    eventually(lambda: expected.items() <= manager.cluster_metrics().data["clusterMetrics"].items())
    assert manager.cluster_scheduler().data["scheduler"]["schedulerInfo"]["type"] == "capacityScheduler"
    leaf = manager.cluster_scheduler_queue("a")
    assert [leaf[key] for key in ("capacity", "maxCapacity", "usedCapacity", "pendingContainers")] == [25, 50, 200, 2]
    [running] = manager.cluster_nodes(states=["RUNNING"]).data["nodes"]["node"]
    assert (running["rack"], running["usedMemoryMB"], running["availableVirtualCores"]) == ("/r1", 8192, 0)
    assert manager.cluster_node(running["id"]).data["node"] == running

    def found(**filters):
        return {app["name"] for app in manager.cluster_applications(**filters).data["apps"].get("app", ())}

    assert (
        found(queue="root") == found(application_types=["yarnkube"]) == found(started_time_begin=1) == {"wide", "done"}
    )
    assert found(states=["RUNNING"]) == found(user=alice.user) == found(application_tags=["team=data"]) == {"wide"}
    assert found(final_status="SUCCEEDED") == found(queue="b") == found(finished_time_begin=1) == {"done"}
    assert found(name="wid") == found(started_time_end=1) == found(application_types=["SPARK"]) == set()
    assert len(found(limit=1)) == 1
    [counted] = manager.cluster_application_statistics(states=["FINISHED"]).data["appStatInfo"]["statItem"]
    assert counted["count"] == 1

    assert manager.cluster_change_application_priority(wide["id"], 7).data == {"priority": 7}
    assert manager.cluster_change_application_queue(wide["id"], "b").data == {"queue": "root.b"}
    assert manager.cluster_application_kill(wide["id"]).data == {"state": "KILLING"}
    await_state(kubectl, "wide", "KILLED")
    assert manager.cluster_application_state(wide["id"]).data == {"state": "KILLED"}

    for query in ("limit=0", "limit=many", "startedTimeBegin=2&startedTimeEnd=1", "finalStatus=fine"):
        assert alice.send("GET", f"{REST}/apps?{query}").status_code == 400
    for part, body in [("priority", {"priority": "high"}), ("queue", {"queue": 3}), ("state", ["KILLED"])]:
        assert alice.send("PUT", f"{REST}/apps/{wide['id']}/{part}", body).status_code == 400


def test_usage_grows_without_writes_and_survives_a_restart(cluster, kubectl, reader):
    cluster.add_nodes(nodes(1))
    submitted = time.time()
    kubectl.apply(application("steady", task(2, gb=2, cpu=2)))
    await_state(kubectl, "steady", "RUNNING")
    pods = await_live(kubectl, "steady", 2)
    running = time.time()
    eventually(lambda: status(kubectl, "steady")["usage"]["held"] == {"memory": "4Gi", "cpu": "4"})
    written = status(kubectl, "steady")["usage"]

    def is_about(app, earliest_end, latest_end):
        least, most = earliest_end - running, latest_end - submitted
        assert 4096 * least - 1 <= app["memorySeconds"] <= 4096 * most
        assert 4 * least - 3 <= app["vcoreSeconds"] <= 4 * most
        return True

    consistently(lambda: status(kubectl, "steady")["usage"] == written)
    cluster.kill_operator()
    restarted = time.time()
    cluster.start_operator()
    midway = reader.await_app("steady")
    assert is_about(midway, restarted, time.time())

    ending = time.time()
    end(kubectl, *pods)
    final = reader.await_app("steady", state="FINISHED")
    assert is_about(final, ending, time.time())
    assert final["memorySeconds"] > midway["memorySeconds"]
    assert await_state(kubectl, "steady", "FINISHED")["usage"]["memorySeconds"] == final["memorySeconds"]
    assert reader.apps()["steady"]["memorySeconds"] == final["memorySeconds"]
