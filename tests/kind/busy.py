"""Containers that burn CPU on one node, and how much of it they get."""

import json

import pytest

from lab.kind.images import BUSYBOX
from lab.provider import NAMESPACE
from tests.kind import work
from tests.kind.work import PATIENCE_SECONDS
from tests.waiting import eventually
from yarnkube.api import names

WINDOW_SECONDS = 2


class BusyNode:
    def __init__(self, kubectl, worker):
        self.kubectl = kubectl
        self.worker = worker
        # A weight counts only among threads on one CPU, so each container pins one to every CPU.
        loops = (f"busybox taskset {1 << cpu:x} sh -c 'while :; do :; done' &" for cpu in range(worker.cores))
        self._spin = f"{' '.join(loops)} wait"

    def pod_spec(self, vcores, script=None, limits=None, **container):
        resources = {"requests": {"cpu": vcores, "memory": "32Mi"}, "limits": limits or {}}
        command = ["sh", "-c", script or self._spin]
        return {
            "nodeSelector": {"kubernetes.io/hostname": self.worker.name},
            "restartPolicy": "Never",
            "terminationGracePeriodSeconds": 1,
            "containers": [{"name": "main", "image": BUSYBOX, "command": command, "resources": resources, **container}],
        }

    def submit(self, name, vcores=1, **container):
        """An application of one container."""
        task = {"name": "work", "count": 1, "template": {"spec": self.pod_spec(vcores, **container)}}
        self._create(names.API_VERSION, "YarnApplication", {"name": name}, {"tasks": [task]})

    def create_pod(self, name, spec):
        self._create("v1", "Pod", {"name": name, "labels": {"plain": name}}, spec)

    def end(self, name):
        self.kubectl("delete", "yarnapplication", name)

    def pods(self, name):
        return work.pods(self.kubectl, name) or self.kubectl.items("pods", f"plain={name}")

    def container_id(self, name):
        """Once it runs."""

        def running():
            (status,) = self.pods(name)[0]["status"]["containerStatuses"]
            assert "running" in status["state"], status
            return status["containerID"].rpartition("/")[2]

        return eventually(running, PATIENCE_SECONDS)

    def cgroup(self, name):
        root = "/sys/fs/cgroup/" if self.worker.cgroup_version == 2 else "/sys/fs/cgroup/cpuacct/"
        return self.worker.run(f"find {root} -type d -name '*{self.container_id(name)}*' 2>/dev/null || :").strip()

    def expect(self, check, *containers):
        """Pass `check` the fraction of the node that each container used, from the kernel's count of CPU seconds.

        A setting takes a moment to arrive, and a busy machine can take time away, so it looks at one window after
        another. One might pass by chance, so two in a row must.
        """
        file, unit = ("cpu.stat", 1e6) if self.worker.cgroup_version == 2 else ("cpuacct.usage", 1e9)
        counters = " ".join(f"{self.cgroup(name)}/{file}" for name in containers)
        sample = f"head -qn1 /proc/uptime {counters}"

        def measure():
            lines = self.worker.run(f"{sample}; sleep {WINDOW_SECONDS}; {sample}").splitlines()
            before, after = lines[: len(containers) + 1], lines[len(containers) + 1 :]
            seconds = float(after[0].split()[0]) - float(before[0].split()[0])
            used = [int(new.split()[-1]) - int(old.split()[-1]) for old, new in zip(before[1:], after[1:], strict=True)]
            fractions = [each / unit / seconds / self.worker.cores for each in used]
            print(dict(zip(containers, (f"{each:.1%}" for each in fractions), strict=True)))
            check(*fractions)

        def twice():
            measure()
            measure()

        eventually(twice, PATIENCE_SECONDS)

    def expect_percentages(self, **percentages):
        """Each within a tenth."""

        def check(*fractions):
            assert [100 * each for each in fractions] == pytest.approx(list(percentages.values()), rel=0.1)

        self.expect(check, *percentages)

    def expect_total(self, percentage, *containers):
        def check(*fractions):
            assert 100 * sum(fractions) == pytest.approx(percentage, rel=0.1)

        self.expect(check, *containers)

    def condition(self):
        conditions = self.kubectl.get("node", self.worker.name)["status"]["conditions"]
        return next((each for each in conditions if each["type"] == names.CPU_CONDITION), {})

    def await_condition(self, reason):
        eventually(lambda: self.condition().get("reason") == reason, PATIENCE_SECONDS)

    def report(self):
        lease = self.kubectl.within(NAMESPACE).get("lease", f"cpu.{self.worker.name}")
        return json.loads(lease["metadata"]["annotations"][names.CPU_REPORT])

    def signal_agent(self, signal):
        selector = "app.kubernetes.io/component=agent"
        pods = self.kubectl.within(NAMESPACE).items("pods", selector)
        (pod,) = (each for each in pods if each["spec"]["nodeName"] == self.worker.name)
        container = pod["status"]["containerStatuses"][0]["containerID"].rpartition("/")[2]
        self.worker.run(f"ctr --namespace k8s.io tasks kill --signal {signal} {container}")

    def _create(self, version, kind, metadata, spec):
        self.kubectl.create({"apiVersion": version, "kind": kind, "metadata": metadata, "spec": spec})
