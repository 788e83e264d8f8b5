"""The agent and the API server: what it reports, and what it leaves as it stops. Its cgroups are ordinary files."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Event

import pytest

from tests.agent.cgroup_files import SLICE, lay_out
from tests.cluster.manifests import node, template
from tests.cluster.plain import pod
from tests.waiting import eventually
from yarnkube.agent.cgroups import Cgroups, Group
from yarnkube.agent.process import Agent, Options
from yarnkube.agent.reporting import Identity
from yarnkube.api import names
from yarnkube.api.cpu_reports import LEASE_PREFIX, CpuReport
from yarnkube.cluster.client import Client

HOUR = 3600


@pytest.fixture
def options(cluster, kubectl, configure, tmp_path):
    """For the agent of a node that gives YARN one of its four cores."""
    cluster.add_nodes([node("a")])
    configure(cpu={"percentageLimit": 25})
    labels = {"app": "agent"}
    on_no_node = template(nodeSelector=labels) | {"metadata": {"labels": labels}}
    spec = {"selector": {"matchLabels": labels}, "template": on_no_node}
    kubectl.create(
        pod("agent"), {"apiVersion": "apps/v1", "kind": "DaemonSet", "metadata": {"name": "agents"}, "spec": spec}
    )
    lay_out(tmp_path, uid := kubectl.get("pod", "agent")["metadata"]["uid"])
    identity = Identity("a", kubectl.namespace, "agents", "agent", uid)
    return Options(identity, tmp_path, tmp_path / "no-nri", tmp_path / "no-systemd", report_seconds=HOUR, health_port=0)


@contextmanager
def reporting_agent(kubectl, options):
    done = Event()

    async def run():
        async with Client.connect(str(kubectl.cluster.kubeconfig)) as client:
            agent = Agent(client, options)
            running = asyncio.create_task(agent.run())
            await asyncio.to_thread(done.wait)
            agent.stop()
            await running

    with ThreadPoolExecutor() as pool:
        ended = pool.submit(asyncio.run, run())
        try:
            eventually(lambda: report(kubectl).quota_millicores == 1000)
            yield
        finally:
            done.set()
            ended.result()


def report(kubectl):
    lease = kubectl.get("lease", f"{LEASE_PREFIX}a")
    return CpuReport.model_validate_json(lease["metadata"]["annotations"][names.CPU_REPORT])


def quota(options):
    return Cgroups(options.cgroup_root).quota(Group(SLICE))


def test_a_new_limit_is_reported_at_once_and_stays_when_the_agent_stops(kubectl, options, configure):
    with reporting_agent(kubectl, options):
        eventually(lambda: "agent.nriSocket" in report(kubectl).problem)
        configure(cpu={"percentageLimit": 50})
        eventually(lambda: report(kubectl).quota_millicores == 2000)

    assert (quota(options), kubectl.items("leases")) == (2000, [])


def test_an_agent_that_stops_lifts_the_limit_only_if_it_is_sure_of_an_uninstall(cluster, kubectl, options):
    with reporting_agent(kubectl, options):
        kubectl("delete", "daemonset", "agents")
    assert quota(options) is None

    with reporting_agent(kubectl, options):
        cluster.control_plane.api_server.stop()
    cluster.control_plane.start_api_server()  # The settings are put back through it.
    assert quota(options) == 1000
