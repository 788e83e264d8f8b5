"""The cgroupfs driver, on this machine's own cgroups, laid out as a kubelet would. tests/kind covers systemd."""

import os
from dataclasses import replace
from pathlib import Path
from uuid import uuid4

import pytest

from yarnkube.agent.cgroups import CgroupError, Group
from yarnkube.agent.shares import Pod
from yarnkube.agent.slice import Slice
from yarnkube.core.cpu import Allotment, CpuSize, PodCpu

CONTROLLERS = ("cpu", "cpuacct", "pids")
BURSTABLE = Group("kubepods/burstable")
AGENT = str(uuid4())


def percent(percentage, strict=False):
    return Allotment.of(2000, percentage, 2000, strict)


class Node:
    def __init__(self, root):
        self.root = root
        self.pods = {}
        self.make(BURSTABLE / f"pod{AGENT}")
        self.slice = self.restart_agent()

    def restart_agent(self):
        return Slice.beside(AGENT, self.root, self.root / "no-systemd")

    def make(self, group):
        for controller in CONTROLLERS:
            (self.root / controller / group).mkdir(parents=True, exist_ok=True)

    def start(self, vcores, limit=None, pids="max"):
        """Create a container's cgroup where the runtime would."""
        uid, container = str(uuid4()), os.urandom(32).hex()
        path = f"/{BURSTABLE}/pod{uid}/{container}"
        group = Group(self.slice.place(path) if self.slice.is_open else path).relative_to("/")
        self.make(BURSTABLE / f"pod{uid}")
        self.make(group)
        (self.root / "pids" / BURSTABLE / f"pod{uid}/pids.max").write_text(str(pids))
        cpu = PodCpu({"main": CpuSize(vcores, limit)}, {})
        self.pods[uid] = Pod(cpu, cpu, {container: "main"})
        return group

    def end(self, group):
        for directory in {path.resolve() for path in self.slice.cgroups.directories(group)}:
            directory.rmdir()

    def enforce(self, allotment):
        report = self.slice.enforce(allotment, self.pods, {})
        assert report.problem == ""
        return report

    def quotas(self, *groups):
        return [int((self.root / "cpu" / g / "cpu.cfs_quota_us").read_text()) for g in (self.slice.group, *groups)]


@pytest.fixture
def node(tmp_path):
    lines = (line.split(":") for line in Path("/proc/self/cgroup").read_text().splitlines())
    ours = {name: Path("/sys/fs/cgroup", name, path[1:]) for _, names, path in lines for name in names.split(",")}
    if not all(name in ours and os.access(ours[name], os.W_OK) for name in CONTROLLERS):
        pytest.skip("needs writable cgroups of version 1")
    name = f"yarnkube-test-{uuid4()}"
    for controller in CONTROLLERS:
        (ours[controller] / name).mkdir(exist_ok=True)
        (tmp_path / controller).symlink_to(ours[controller] / name)
    yield Node(tmp_path)
    for controller in CONTROLLERS:
        for directory, _, _ in os.walk(ours[controller] / name, topdown=False):
            Path(directory).rmdir()


def test_the_limit_moves_below_and_above_a_containers_own(node):
    node.enforce(percent(75))
    container = node.start(500, limit=1000)

    for percentage, quotas in [(75, [150_000, 100_000]), (10, [20_000, -1]), (75, [150_000, 100_000])]:
        node.enforce(percent(percentage))
        assert node.quotas(container) == quotas


def test_a_container_gets_its_weight_and_its_pods_pid_limit(node):
    node.enforce(percent(25))
    small, large = node.start(500, pids=64), node.start(1500)

    report = node.enforce(percent(25))

    cgroups = node.slice.cgroups
    assert [cgroups.weight(group) for group in (small, large, node.slice.group)] == [512, 1536, 2048]
    assert [cgroups.pids(small), cgroups.pids(large)] == [64, None]
    assert (report.containers, report.strays, report.quota_millicores) == (2, 0, 500)


def test_a_stray_is_throttled_in_place_and_set_free_by_a_later_agent(node):
    stray = node.start(1000)
    node.enforce(percent(50))
    member = node.start(1000)

    assert node.enforce(percent(50)).strays == 1
    assert node.quotas(stray, member) == [50_000, 50_000, -1]

    node.slice = node.restart_agent()
    node.enforce(None)
    assert node.quotas(stray, member) == [-1, -1, -1]


def test_the_slice_goes_with_its_last_container(node):
    node.enforce(percent(25))
    member = node.start(1000)
    node.enforce(None)
    assert node.slice.exists()
    assert not node.slice.is_open

    node.end(member)
    node.enforce(None)

    assert node.slice.cgroups.directories(node.slice.group) == []


def test_strictness_alone_limits_containers_where_they_are(node):
    allotment = replace(percent(100, strict=True), vcores=8000)
    node.enforce(allotment)
    container = node.start(1000)

    node.enforce(allotment)

    assert node.slice.group not in container.parents
    assert node.quotas(container) == [-1, 25_000]


def test_a_quota_that_the_kernel_refuses_is_reported(node):
    (node.root / "cpu" / BURSTABLE / "cpu.cfs_quota_us").write_text("10000")

    problem = node.slice.enforce(percent(50), {}, {}).problem

    assert "hadoop-yarn did not take cpu.cfs_quota_us=100000 (Invalid argument)" in problem
    assert not node.slice.is_open


def test_cgroups_that_are_not_the_nodes_are_refused(tmp_path):
    with pytest.raises(CgroupError, match="mount the node's /sys/fs/cgroup"):
        Slice.beside(AGENT, tmp_path, tmp_path)


@pytest.mark.parametrize(
    ("pod", "container", "placed"),
    [
        ("kubepods/pod{}", "/kubepods/podX/id", "/kubepods/burstable/hadoop-yarn/id"),
        (
            "kubelet/kubepods/besteffort/pod{}",
            "/kubelet/kubepods/podX/id",
            "/kubelet/kubepods/burstable/hadoop-yarn/id",
        ),
        (
            "kubepods.slice/kubepods-burstable.slice/kubepods-burstable-pod{}.slice",
            "kubepods-podX.slice:crio:id",
            "kubepods-burstable-hadoop_yarn.slice:crio:id",
        ),
    ],
)
def test_the_agents_own_cgroup_shows_the_driver_and_the_root(tmp_path, pod, container, placed):
    (tmp_path / "cgroup.controllers").touch()
    (tmp_path / pod.format(AGENT.replace("-", "_") if "slice" in pod else AGENT)).mkdir(parents=True)

    assert Slice.beside(AGENT, tmp_path, tmp_path).place(container) == placed
