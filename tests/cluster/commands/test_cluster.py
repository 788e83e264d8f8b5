"""`queue`, `node`, `cluster` and `rmadmin`."""

from lab.simulated.nodes import node
from tests.cluster.manifests import application, nodes, queue, task
from tests.cluster.observing import await_live, declare, ready, spread
from tests.commands.running import report, table
from tests.waiting import eventually
from yarnkube.api import names


def test_queues(cluster, kubectl, yarn, user):
    assert report(yarn("queue", "-status", "default"))["Capacity"] == "100.00%"
    cluster.add_nodes(nodes(1))
    declare(kubectl, queue("root.eng", 50, maximumCapacity=80), queue("root.eng.etl", 100), queue("root.ops", 50))
    kubectl.apply(application("work", task(2), queue="etl"))

    def in_use():
        seen = report(yarn("queue", "-status", "eng"))
        assert [seen[key] for key in ("State", "Capacity", "Current Capacity", "Maximum Capacity", "Preemption")] == [
            *("RUNNING", "50.00%", "25.00%", "80.00%", "disabled")
        ]

    eventually(in_use)
    assert yarn.json("queue", "-status", "root")["usedCapacity"] == 12.5
    assert [each["queuePath"] for each in yarn.json("queue", "-list", "root")] == ["root.eng", "root.ops"]
    assert "3 queues were found" in yarn("queue", "-list", "all")
    assert "Cannot get queue from RM by queueName = sales" in yarn.fails(255, "queue", "-status", "sales")
    assert "forbidden" in user("bob").fails(1, "queue", "-status", "eng")

    assert yarn("rmadmin", "-refreshQueues") == ""
    kubectl.apply(queue("root.lost.child", 100))
    assert ready(kubectl, "queue", "root.lost.child")["status"] == "False"
    assert "root.lost.child is not Ready" in yarn.fails(255, "rmadmin", "-refreshQueues")


def test_nodes(cluster, kubectl, yarn):
    cluster.add_nodes([node("a", rack="r1", addresses=[{"type": "InternalIP", "address": "192.0.2.1"}]), node("b")])
    kubectl("cordon", "b")
    kubectl.apply(application("work", task(2, cpu="500m", hosts=["a"], relaxLocality=False)))
    await_live(kubectl, "work", 2)

    printed = yarn("node", "-list")
    assert printed.split()[:6] == [
        *("Total", "Nodes:1", "Node-Id", "Node-State", "Node-Http-Address", "Number-of-Running-Containers")
    ]
    assert table(printed) == [["a", "RUNNING", "N/A", "2"]]
    assert [row[:2] for row in table(yarn("node", "-list", "-all"))] == [["a", "RUNNING"], ["b", "DECOMMISSIONED"]]
    assert [each["id"] for each in yarn.json("node", "-list", "-states", "decommissioned")] == ["b"]
    assert report(yarn("node", "-list", "-showDetails"))["Allocated Resources"] == "<memory:2048, vCores:1>"
    yarn.fails(255, "node", "-list", "-states", "asleep")

    result = yarn.run("node", "-status", "192.0.2.1:8041")
    seen = report(result.stdout)
    assert [seen[key] for key in ("Node-Id", "Rack", "Memory-Used", "Memory-Capacity", "CPU-Capacity")] == [
        *("a", "/r1", "2048MB", "16384MB", "4 vcores")
    ]
    assert seen["Last-Health-Update"] == "N/A"  # A played node sends no heartbeat.
    assert result.stderr == ""
    assert "Could not find the node report" in yarn("node", "-status", "c")

    kubectl("cordon", "a")
    kubectl("uncordon", "b")

    def only_the_open_node_has_room():
        screen = yarn("top").splitlines()
        assert "1 active, 0 unhealthy, 1 decommissioning" in screen[1]
        assert screen[3] == "Queue(s) Mem(GB): 16 available, 2 allocated"

    eventually(only_the_open_node_has_room)


def test_labels_are_added_assigned_and_removed(cluster, kubectl, yarn, user):
    cluster.add_nodes([*nodes(3), node("own", labels={names.NODE_LABEL: "ssd"})])

    def partitions():
        return {each["id"]: each["nodeLabels"] for each in yarn.json("node", "-list") if each["nodeLabels"]}

    assert "forbidden" in user("bob").fails(255, "rmadmin", "-addToClusterNodeLabels", "GPU")
    assert "is not like" in yarn.fails(255, "rmadmin", "-addToClusterNodeLabels", "GPU,ssd(shared)")
    assert yarn("cluster", "--list-node-labels") == "Node Labels: \n"
    for _ in range(2):
        assert yarn("rmadmin", "-addToClusterNodeLabels", "GPU,ssd(exclusive=false)") == ""
    assert yarn("cluster", "-lnl") == "Node Labels: <GPU:exclusivity=true>,<ssd:exclusivity=false>\n"
    assert "other exclusivity" in yarn.fails(255, "rmadmin", "-addToClusterNodeLabels", "ssd")

    yarn("rmadmin", "-replaceLabelsOnNode", "node-1=ssd node-2:8041=GPU node-3=GPU")
    yarn("rmadmin", "-replaceLabelsOnNode", "node-1=GPU node-2=ssd node-3")
    for refused, cause in (
        (["node-3=GPU node-2=tape"], 'no node label "tape"'),
        (["node-3=GPU later=GPU", "-failOnUnknownNodes"], "no node is known as later"),
        (["node-3=GPU own"], names.NODE_LABEL),
    ):
        assert cause in yarn.fails(255, "rmadmin", "-replaceLabelsOnNode", *refused)
    assert partitions() == {"node-1": ["GPU"], "node-2": ["ssd"], "own": ["ssd"]}

    declare(
        kubectl, queue("root.ml", 100, accessibleNodeLabels=["GPU"], nodeLabelCapacities={"GPU": {"capacity": 100}})
    )
    kubectl.apply(application("train", task(2), queue="ml", nodeLabel="GPU"))
    assert spread(await_live(kubectl, "train", 2)) == {"node-1": 2}

    assert "root.ml" in yarn.fails(255, "rmadmin", "-removeFromClusterNodeLabels", "ssd,GPU")
    assert [each["name"] for each in yarn.json("cluster", "-lnl")] == ["GPU", "ssd"]
    yarn("rmadmin", "-removeFromClusterNodeLabels", "ssd")
    assert partitions() == {"node-1": ["GPU"]}
