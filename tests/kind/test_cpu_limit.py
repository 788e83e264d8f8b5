"""The CPU limit, by the CPU seconds that busy containers use. Figures are percentages of the whole node."""

import pytest

from lab.kind.layout import POD_PIDS_LIMIT
from tests.kind.work import PATIENCE_SECONDS, slices
from tests.waiting import eventually
from yarnkube.api import names

# What is not held back takes all that is idle, but every node here has the same cores, and so has the test itself.
BEYOND_THE_LIMIT = 0.35


def test_containers_share_the_limit_and_other_pods_are_not_held_to_it(node, configure):
    configure(cpu={"percentageLimit": 25, "vcores": 2})
    node.await_condition("InSlice")
    node.submit("a")
    node.submit("b", limits={"memory": "32Mi"})
    node.expect_percentages(a=12.5, b=12.5)

    node.worker.run("systemctl daemon-reload")
    node.expect_percentages(a=12.5, b=12.5)

    def is_not_slowed(a, b, other):
        assert a + b == pytest.approx(0.25, rel=0.1)
        assert other > BEYOND_THE_LIMIT

    node.create_pod("other", node.pod_spec("100m"))
    node.expect(is_not_slowed, "a", "b", "other")
    assert "hadoop" not in node.cgroup("other")
    node.kubectl("delete", "pod", "other", "--wait=false")

    node.end("b")
    node.expect_percentages(a=25)

    configure(cpu={"percentageLimit": 25, "vcores": 2, "strict": True})
    node.expect_percentages(a=12.5)

    report = eventually(lambda: (report := node.report())["containers"] == 1 and report)
    assert report["quotaMillicores"] == 250 * node.worker.cores
    assert report["usedSeconds"] > 1 and report["throttledSeconds"] > 1


def test_shares_follow_vcores_through_live_changes(node, configure):
    def change(percentage, strict):
        configure(cpu={"percentageLimit": percentage, "vcores": 4, "strict": strict})

    change(25, strict=True)
    node.await_condition("InSlice")
    # One is Guaranteed, so no resize can lift its limit. The other is not ours to create, only to bind.
    node.submit("small", vcores=1, limits={"memory": "32Mi"})
    node.create_pod("large", node.pod_spec(3) | {"schedulerName": names.SCHEDULER})
    containers = [node.container_id("small"), node.container_id("large")]

    for percentage in (25, 10, 30):
        change(percentage, strict=True)
        node.expect_percentages(small=percentage / 4, large=percentage * 3 / 4)

    # The kernel divides a shared quota in whole ticks, which favours the smaller. The sum is exact.
    def is_about_one_to_three(small, large):
        assert small + large == pytest.approx(0.25, rel=0.1)
        assert large / small == pytest.approx(3, rel=0.25)

    change(25, strict=False)
    node.expect(is_about_one_to_three, "small", "large")
    for percentage in (10, 30):
        change(percentage, strict=False)
        node.expect_total(percentage, "small", "large")

    assert [node.container_id("small"), node.container_id("large")] == containers
    node.kubectl("delete", "pod", "large", "--wait=false")
    node.expect_percentages(small=30)


def test_a_limit_comes_and_goes_under_running_containers(node, configure):
    def is_free(*fractions):
        assert sum(fractions) > BEYOND_THE_LIMIT

    node.submit("earlier", vcores="500m")
    node.container_id("earlier")
    configure(cpu={"percentageLimit": 25})
    node.await_condition("InSlice")
    node.submit("later", vcores="500m")
    node.expect_percentages(earlier=12.5, later=12.5)
    assert "hadoop" in node.cgroup("later") and "hadoop" not in node.cgroup("earlier")

    configure()
    node.expect(is_free, "earlier", "later")

    node.end("later")
    eventually(lambda: not slices(node.worker.run), PATIENCE_SECONDS)


def test_memory_device_and_pid_limits_hold_in_the_slice(node, configure):
    configure(cpu={"percentageLimit": 50})
    node.await_condition("InSlice")
    may_mknod = {"capabilities": {"add": ["MKNOD"]}}
    node.submit("probe", vcores="500m", script="sleep 999", limits={"memory": "64Mi"}, securityContext=may_mknod)
    cgroup = node.cgroup("probe")
    assert "hadoop" in cgroup

    def inside(script):
        return node.kubectl("exec", node.pods("probe")[0]["metadata"]["name"], "--", "sh", "-c", script).strip()

    assert "not permitted" in inside("mknod /dev/spare b 7 200 && head -c1 /dev/spare 2>&1; true")
    node.worker.run("systemctl daemon-reload")
    assert node.worker.run(f"cat {cgroup.replace('/cpuacct/', '/pids/')}/pids.max").strip() == str(POD_PIDS_LIMIT)

    spec = node.pod_spec("500m", script="dd if=/dev/zero of=/dev/null bs=200M count=1", limits={"memory": "64Mi"})
    node.create_pod("hog", spec | {"schedulerName": names.SCHEDULER})
    ended = eventually(
        lambda: node.pods("hog")[0]["status"]["containerStatuses"][0]["state"]["terminated"], PATIENCE_SECONDS
    )
    assert ended["exitCode"] == 137
