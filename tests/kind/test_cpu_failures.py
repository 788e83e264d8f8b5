"""The limit holds, and nothing is killed, when the agent or NRI fails."""

import json

import pytest

from lab.provider import NAMESPACE, CommandError
from tests.kind.work import PATIENCE_SECONDS, slices
from tests.waiting import eventually

NRI_SOCKET = "/run/nri/nri.sock"


def test_the_agent_hangs_and_is_killed_while_more_work_waits(node, configure):
    configure(cpu={"percentageLimit": 25, "vcores": 2})
    node.await_condition("InSlice")
    node.submit("first")
    node.submit("second")
    first, _ = node.container_id("first"), node.container_id("second")
    node.submit("waiting")

    node.signal_agent("STOP")
    try:
        node.end("second")
        stray = node.container_id("waiting")
        assert "hadoop" not in node.cgroup("waiting")
        node.await_condition("AgentNotReporting")
        node.expect_percentages(first=12.5, waiting=12.5)
    finally:
        node.signal_agent("KILL")

    node.await_condition("InSlice")
    assert node.report()["strays"] == 1
    node.expect_percentages(first=12.5, waiting=12.5)
    assert [node.container_id("first"), node.container_id("waiting")] == [first, stray]

    node.end("first")
    node.expect_percentages(waiting=25)


def test_without_nri_containers_get_their_strict_shares_and_the_node_says_why(node, configure):
    eventually(lambda: not slices(node.worker.run), PATIENCE_SECONDS)
    node.worker.run(f"mv {NRI_SOCKET} {NRI_SOCKET}.aside")
    try:
        configure(cpu={"percentageLimit": 25, "vcores": 2})
        eventually(lambda: "NRI socket" in node.condition()["message"])
        assert node.condition()["status"] == "False"
        node.submit("alone")
        node.expect_percentages(alone=12.5)
    finally:
        node.worker.run(f"mv {NRI_SOCKET}.aside {NRI_SOCKET}")

    node.await_condition("InSlice")
    node.expect_percentages(alone=25)


def test_an_agent_can_write_nothing_but_its_own_report(cluster):
    kubectl = cluster.kubectl.within(NAMESPACE)
    pod = next(
        p for p in kubectl.items("pods", "app.kubernetes.io/component=agent") if p["spec"]["nodeName"] == "node-1"
    )
    bound = ("--bound-object-kind=Pod", f"--bound-object-name={pod['metadata']['name']}")
    token = kubectl("create", "token", pod["spec"]["serviceAccountName"], *bound).strip()
    server = json.loads(kubectl("config", "view", "--output=json"))["clusters"][0]["cluster"]["server"]

    def as_agent(*arguments, stdin=""):
        login = ("--kubeconfig=/dev/null", f"--server={server}", "--insecure-skip-tls-verify", f"--token={token}")
        return kubectl(*login, *arguments, "--dry-run=server", stdin=stdin)

    def write_lease(name):
        lease = {"apiVersion": "coordination.k8s.io/v1", "kind": "Lease", "metadata": {"name": name}}
        return as_agent("apply", "--server-side", "--filename=-", stdin=json.dumps(lease))

    write_lease("cpu.node-1")
    for name in ("cpu.node-2", "yarnkube"):
        with pytest.raises(CommandError, match="only the Lease of the node that it runs on"):
            write_lease(name)
    with pytest.raises(CommandError, match="forbidden"):
        as_agent("annotate", "nodes", "--all", "a=b")
