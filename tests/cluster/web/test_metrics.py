"""The metrics, what the chart builds on them, and the log."""

import json
import re

import pytest
import yaml

from lab.paths import CHART
from tests.cluster.manifests import application, node_label, nodes, queue, task
from tests.cluster.observing import await_live, declare
from tests.cluster.web import prometheus, scene
from tests.waiting import consistently, eventually

GIB = 2**30


@pytest.fixture
def rendered(cluster):
    switches = ",".join(f"monitoring.{part}.enabled=true" for part in ("serviceMonitor", "alerts", "dashboard"))
    text = cluster.run("helm", "template", "yarnkube", str(CHART), "--kube-version=1.34.0", f"--set={switches}")
    return {(each["kind"], each["metadata"]["name"]): each for each in yaml.safe_load_all(text) if each}


@pytest.fixture
def rules(rendered):
    return rendered["PrometheusRule", "yarnkube"]["spec"]["groups"][0]["rules"]


@pytest.fixture
def server(cluster, rules, tmp_path):
    with prometheus.scraping(cluster.web_url, rules, tmp_path) as server:
        yield server


def logged(cluster):
    return [json.loads(line) for line in cluster.operator.log.read_text().splitlines()]


def test_the_alerts_fire_on_trouble_alone(cluster, kubectl, configure, server):
    def await_firing(*names):
        eventually(lambda: server.firing() == {f"Yarnkube{name}" for name in names})

    cluster.kill_operator()  # So that it has logged no warning.
    cluster.start_operator()
    cluster.add_nodes(nodes(1))
    declare(kubectl, queue("root.a", 50), queue("root.b", 50))
    kubectl.apply(application("borrower", task(5, gb=4), queue="a"))
    await_live(kubectl, "borrower", 4)
    eventually(lambda: server.query("yarnkube_queue_waiting_containers > 0"))
    await_firing()
    consistently(lambda: not server.firing())

    declare(kubectl, node_label("limited", nodes=["limited-1"], cpu={"percentageLimit": 50}))
    cluster.add_nodes(nodes(1, "limited"))
    kubectl.apply(application("owner", task(gb=4), queue="b"), queue("root.c", 50))
    configure(nodeLocalityDelay="soon")
    await_firing("QueueStarved", "QueueNotApplied", "CpuSliceMissing", "LoggingErrors")

    cluster.operator.stop()
    eventually(lambda: "YarnkubeNoLeader" in server.firing())


def test_the_metrics_are_right_and_are_those_that_the_chart_uses(
    cluster, kubectl, anonymous, rendered, rules, server, request
):
    scene.stage(cluster, kubectl, request)
    metric = anonymous.metric

    eventually(lambda: metric("queue_running_containers", queue="root") == 17)
    assert metric("queue_memory_bytes", queue="root.eng", partition="", kind="used") == 16 * GIB
    assert metric("queue_memory_bytes", queue="root.eng", partition="hbase", kind="guarantee") == 16 * GIB
    assert metric("queue_memory_bytes", queue="root.research", kind="pending") == 12 * GIB
    assert metric("queue_waiting_containers", queue="root.research") == 3
    assert metric("queue_waiting_applications", queue="root.research") == 1
    assert metric("containers_granted_total", queue="root.eng.batch", locality="NODE_LOCAL") >= 3
    assert (metric("cpu_limit_cores"), metric("cpu_used_cores")) == (2, pytest.approx(1.5, abs=0.01))
    assert metric("nodes", state="RUNNING") == 5

    service, monitor = rendered["Service", "yarnkube"], rendered["ServiceMonitor", "yarnkube"]["spec"]
    assert monitor["selector"]["matchLabels"].items() <= service["metadata"]["labels"].items()
    assert monitor["endpoints"][0]["port"] in [port["name"] for port in service["spec"]["ports"]]
    panels = json.loads(rendered["ConfigMap", "yarnkube-dashboard"]["data"]["yarnkube.json"])["panels"]
    for target in (target for panel in panels for target in panel["targets"]):
        eventually(lambda target=target: server.query(target["expr"].replace("$queue", ".*")))
    for name in re.findall(r"yarnkube_\w+", " ".join(rule["expr"] for rule in rules)):
        assert server.query(name)


def test_preemption_is_counted_and_users_queues_add_no_labels(cluster, kubectl, configure, reader):
    quick = {"monitoringInterval": "200ms", "maxWaitBeforeKill": 0, "totalPreemptionPerRound": 1}
    configure(preemption={"enable": True, **quick})
    cluster.add_nodes(nodes(1))
    declare(kubectl, queue("root.a", 50), queue("root.users", 50, autoQueueCreation={}))
    kubectl.apply(application("borrower", task(4, gb=4), queue="root.users.carol"))
    await_live(kubectl, "borrower", 4)
    kubectl.apply(application("owner", task(gb=4), queue="a"))

    reader.await_app("borrower", numNonAMContainerPreempted=1, preemptedResourceMB=4096, runningContainers=3)
    eventually(lambda: reader.metric("containers_preempted_total", queue="root.users") == 1)
    assert "carol" not in reader.send("GET", "/metrics").text
    assert {entry["level"] for entry in logged(cluster)} <= {"info"}

    configure(nodeLocalityDelay="soon")
    eventually(lambda: any("nodeLocalityDelay" in entry["message"] for entry in logged(cluster)))
    eventually(lambda: reader.metric("log_messages_total", level="error") > 0)
