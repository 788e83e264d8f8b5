"""Where containers run: hosts, racks, hard requests, blacklists and the names of hosts."""

import json

from tests.cluster.manifests import application, node, nodes, task
from tests.cluster.observing import await_diagnostics, await_live, await_state, end, events, pods, spread, status
from tests.waiting import consistently, eventually
from yarnkube.api import names


def places(some_pods):
    return [(pod["spec"]["nodeName"], pod["metadata"]["annotations"][names.LOCALITY]) for pod in some_pods]


def variables(pod):
    return {each["name"]: each.get("value") for each in pod["spec"]["containers"][0]["env"]}


def test_node_then_rack_then_anywhere(cluster, kubectl):
    cluster.add_nodes([node("host", rack="a"), node("neighbour", rack="a"), node("far", rack="b")])
    kubectl.apply(application("job", task(3, gb=16, hosts=["host"])))

    expected = [("host", "NODE_LOCAL"), ("neighbour", "RACK_LOCAL"), ("far", "OFF_SWITCH")]
    assert places(await_live(kubectl, "job", 3)) == expected
    eventually(lambda: status(kubectl, "job")["locality"] == {"nodeLocal": 1, "rackLocal": 1, "offSwitch": 1})


def test_the_delay_is_counted_in_offers_so_many_idle_nodes_end_it_soon(cluster, kubectl, configure):
    """At one offer a second, 40 would take longer than this test waits."""
    configure(maxLocalityWait="10m")
    cluster.add_nodes([*nodes(20, "a", rack="a", idle=True), *nodes(20, "b", rack="b", idle=True)])
    kubectl.apply(application("hog", task(gb=16, hosts=["a-1"])))
    await_live(kubectl, "hog", 1)

    kubectl.apply(application("job", task(hosts=["a-1"])))

    ((host, locality),) = places(eventually(lambda: pods(kubectl, "job"), seconds=25))
    assert (host[0], locality) == ("a", "RACK_LOCAL")


def test_hard_requests_wait_rather_than_move(cluster, kubectl, configure):
    configure(nodeLocalityDelay=0, rackLocalityAdditionalDelay=0)
    cluster.add_nodes([node("host", rack="a"), node("other", rack="b")])
    kubectl.apply(application("hog", task(gb=16, hosts=["host"])))
    hog = await_live(kubectl, "hog", 1)
    on_node = task(name="on-node", hosts=["host"], relaxLocality=False)
    kubectl.apply(application("job", on_node, task(name="on-rack", racks=["/a"], relaxLocality=False)))

    await_diagnostics(kubectl, "job", "host (full)", "rack /a")
    consistently(lambda: pods(kubectl, "job") == [], 1)
    end(kubectl, *hog)
    assert spread(await_live(kubectl, "job", 2)) == {"host": 2}


def test_a_blacklist_can_be_edited_while_it_runs(cluster, kubectl):
    cluster.add_nodes([node("first", rack="a"), node("second", rack="a"), node("third", rack="b")])
    kubectl.apply(application("job", task(3, gb=16), blacklist={"nodes": ["second"], "racks": ["b"]}))
    await_diagnostics(kubectl, "job", "2 waiting", "blacklist")

    kubectl.patch("yapp", "job", {"spec": {"blacklist": {"nodes": ["first", "second"], "racks": []}}})

    assert spread(await_live(kubectl, "job", 2)) == {"first": 1, "third": 1}


def test_hosts_resolve_by_alias_and_address_and_unknown_ones_are_reported(cluster, kubectl):
    cluster.add_nodes(
        [
            node("worker-3", annotations={names.HOST_ALIASES: "dn3.example.com, old-name"}),
            node("worker-4", addresses=[{"type": "InternalIP", "address": "192.0.2.4"}]),
            node("worker-5"),
        ]
    )
    hosts = ["DN3.example.com", "192.0.2.4:9866", "worker-5.example.com", "dn9.example.com"]
    kubectl.apply(application("job", task(seconds=0, splits=[{"hosts": [host]} for host in hosts])))

    assert await_state(kubectl, "job", "FINISHED")["unknownHosts"] == ["dn9.example.com"]
    assert places(pods(kubectl, "job"))[:3] == [(f"worker-{number}", "NODE_LOCAL") for number in (3, 4, 5)]
    eventually(lambda: "dn9.example.com" in events(kubectl, "job")["UnknownHosts"])


def test_each_container_is_told_its_split_as_plain_text(cluster, kubectl):
    cluster.add_nodes(nodes(1))
    kubectl.apply(application("job", task(splits=[{"input": "/data/part-0"}, {"input": "$(HOME)"}])))

    assert [variables(pod) for pod in await_live(kubectl, "job", 2)] == [
        {"YARNKUBE_INDEX": "0", "YARNKUBE_INPUT": "/data/part-0"},
        {"YARNKUBE_INDEX": "1", "YARNKUBE_INPUT": "$$(HOME)"},  # The kubelet's spelling of a plain $.
    ]


def test_splits_come_from_immutable_config_maps(cluster, kubectl):
    cluster.add_nodes(nodes(2))
    kubectl.apply(application("job", task(seconds=0, splitsFrom=["splits"])))
    await_diagnostics(kubectl, "job", '"splits" not found')
    data = {key: json.dumps([{"hosts": [host], "input": key}]) for key, host in (("b", "node-1"), ("a", "node-2"))}
    config_map = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "splits"}, "data": data}
    kubectl.apply(config_map)
    await_diagnostics(kubectl, "job", "immutable: true")

    kubectl.apply(config_map | {"immutable": True})

    await_state(kubectl, "job", "FINISHED")
    ran = [(pod["spec"]["nodeName"], variables(pod)["YARNKUBE_INPUT"]) for pod in pods(kubectl, "job")]
    assert ran == [("node-2", "a"), ("node-1", "b")]
