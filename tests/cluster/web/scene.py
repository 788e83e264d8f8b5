"""A small cluster on which there is something of everything to see."""

from datetime import UTC, datetime, timedelta

from lab.provider import NAMESPACE
from tests.cluster.manifests import application, node_label, nodes, queue, task
from tests.cluster.observing import await_diagnostics, declare
from yarnkube.api import names
from yarnkube.api.cpu_reports import LEASE_PREFIX, CpuReport


def stage(cluster, kubectl, request):
    cluster.add_nodes([*nodes(2, "east", rack="east"), *nodes(2, "west", rack="west"), *nodes(1, "hbase", rack="east")])
    labelled = {"accessibleNodeLabels": ["hbase"], "nodeLabelCapacities": {"hbase": {"capacity": 100}}}
    declare(
        kubectl,
        node_label("hbase", nodes=["hbase-1"], cpu={"percentageLimit": 50}),
        queue("root.eng", 60, **labelled),
        queue("root.eng.batch", 70, **labelled),
        queue("root.eng.streaming", 30, maximumCapacity=50),
        queue("root.research", 40, maximumCapacity=60),
    )
    request.addfinalizer(lambda: cluster.kubectl.within(NAMESPACE)("delete", "lease", f"{LEASE_PREFIX}hbase-1"))
    now = datetime.now(UTC)
    for ago, used_seconds in ((10, 100), (0, 115)):
        _report(cluster, now - timedelta(seconds=ago), used_seconds)
    splits = [{"hosts": [host]} for host in ("east-1", "east-2", "west-1")]
    kubectl.as_user("alice").apply(
        application("wordcount", task(gb=4, splits=splits), queue="batch"),
        application("compaction", task(3, gb=4), queue="batch", nodeLabel="hbase"),
        application("clicks", task(2, gb=2), queue="streaming"),
    )
    kubectl.as_user("bob").apply(application("training", task(12, gb=4), queue="research"))
    await_diagnostics(kubectl, "training", "3 waiting")


def _report(cluster, time, used_seconds):
    """As the agent of hbase-1 would."""
    text = CpuReport(quota_millicores=2000, used_seconds=used_seconds).model_dump_json()
    metadata = {"labels": {names.CPU_REPORT: "true"}, "annotations": {names.CPU_REPORT: text}}
    renewal = {"renewTime": time.isoformat(timespec="microseconds"), "leaseDurationSeconds": 600}
    lease = {"metadata": {"name": f"{LEASE_PREFIX}hbase-1", **metadata}, "spec": renewal}
    cluster.kubectl.within(NAMESPACE).apply({"apiVersion": "coordination.k8s.io/v1", "kind": "Lease", **lease})
