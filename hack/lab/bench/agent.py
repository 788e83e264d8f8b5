"""What the agent adds to a container's start, on two nodes of a kind cluster: one limited, one with no agent."""

import tempfile
from datetime import datetime
from pathlib import Path

from lab.bench.contenders import manifest
from lab.bench.report import spread
from lab.kind.images import BUSYBOX
from lab.kind.provider import PATIENCE, KindCluster
from lab.provider import NAMESPACE, RELEASE, Options
from lab.tables import table
from yarnkube.api import names
from yarnkube.cluster.node_specs import HOST_NAME

CONTAINERS = 20


def study(rounds: int) -> str:
    with KindCluster(Path(tempfile.mkdtemp(prefix="yarnkube-bench-"))).started(Options(nodes=2)) as cluster:
        kubectl, (limited, bare) = cluster.kubectl, cluster.workers
        only_there = {"spec": {"template": {"spec": {"nodeSelector": {HOST_NAME: limited}}}}}
        kubectl.within(NAMESPACE).patch("daemonset", f"{RELEASE}-agent", only_there)
        kubectl.within(NAMESPACE)("rollout", "status", "daemonsets", PATIENCE)
        kubectl("annotate", "node", limited, f"{names.CPU_PERCENTAGE_LIMIT}=90")
        kubectl("wait", f"--for=condition={names.CPU_CONDITION}", f"node/{limited}", PATIENCE)
        results = [(_milliseconds(cluster, bare), _milliseconds(cluster, limited)) for _ in range(rounds)]
    rows = [
        ["No agent", spread([without for without, _ in results], ".0f"), "1"],
        [
            "In the slice",
            spread([with_agent for _, with_agent in results], ".0f"),
            spread([with_agent / without for without, with_agent in results], ".2f"),
        ],
    ]
    return table(["Median (least to most)", "ms a container", "Against no agent"], rows)


def _milliseconds(cluster: KindCluster, node: str) -> float:
    """The kubelet starts a pod's containers one after another, and the runtime stamps each one's first line."""
    container = {
        "image": BUSYBOX,
        "command": ["sh", "-c", "echo up; exec sleep 600"],
        "resources": {"requests": {"cpu": "50m", "memory": "16Mi"}},
    }
    spec = {
        "schedulerName": names.SCHEDULER,
        "nodeSelector": {HOST_NAME: node},
        "containers": [container | {"name": f"c{number}"} for number in range(CONTAINERS)],
    }
    cluster.kubectl.create(manifest("v1", "Pod", "timed", spec))
    cluster.kubectl("wait", "--for=condition=Ready", "pod/timed", PATIENCE)
    lines = cluster.kubectl("logs", "timed", "--all-containers", "--timestamps").splitlines()
    cluster.kubectl("delete", "pod", "timed", "--now", PATIENCE)
    times = [datetime.fromisoformat(line.split()[0]).timestamp() for line in lines]
    return 1000 * (max(times) - min(times)) / (len(times) - 1)
