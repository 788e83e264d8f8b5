"""Each page's commands work, and print what it says. A test has its page's name."""

import re
import shlex
from datetime import UTC, datetime

import pytest

from lab.paths import ROOT
from lab.provider import NAMESPACE, Options
from lab.simulated.nodes import node
from tests.api.manual import PAGES, QUOTATIONS, whole
from tests.cluster.manifests import application, nodes, queue, task
from tests.cluster.manual.reader import Reader
from tests.cluster.observing import await_live, await_state, declare, end, name, spread, status
from tests.commands.hdfs import hdfs
from tests.waiting import eventually
from yarnkube.api import names
from yarnkube.api.cpu_reports import LEASE_PREFIX, CpuReport

__all__ = ["hdfs"]

# The cluster has its release already, and the other tests need it as it is.
HELM_TRIAL = """helm() { case $1 in
  install | upgrade) command helm "$@" --dry-run=server ;;
  test) command helm "$@" --help >/dev/null ;;
  *) command helm "$@" --set fullnameOverride=second ;;
esac; }
"""


@pytest.fixture
def reader(request, kubectl, tmp_path):
    return Reader(PAGES[request.node.originalname.removeprefix("test_")], kubectl, tmp_path)


def test_every_page_with_commands_or_output_has_a_test():
    def needs_one(page):
        return page.blocks(*QUOTATIONS) or any(command.for_a_cluster for command in page.commands)

    assert [str(page) for page in PAGES.values() if needs_one(page) and f"test_{page}" not in globals()] == []


def test_readme(cluster, kubectl, reader):
    cluster.add_nodes(nodes(4))
    reader.follow()
    (block,) = reader.page.yaml_blocks
    eventually(lambda: kubectl.apply(*block))
    first, second = (pod["spec"]["nodeName"] for pod in await_live(kubectl, "wordcount", 2))
    assert first in ("node-1", "node-4")
    assert second in ("node-2", "node-3")


def test_install(reader):
    """tests/kind builds the image, installs it and runs `helm test`; test_installed.py runs pip."""
    printed = reader.follow(
        HELM_TRIAL
        + """
        docker() { test -f Dockerfile; echo "docker $*"; }
        pip() { python -m pip "$@" --help >/dev/null; }
        kubectl() { case $1 in
          create) command kubectl "$@" --dry-run=client ;;
          apply) command kubectl "$@" --dry-run=server --force-conflicts ;;
          *) command kubectl "$@" --dry-run=server ;;
        esac; }
        """
    )
    (image,) = re.findall(r"docker build --tag (\S+) \.", printed)
    assert f"docker push {image}\n" in printed
    assert f'image: "{image}"' in printed
    assert "deployment.apps/second serverside-applied" in printed
    assert "maximumAmResourcePercent: 0.2\n" in printed


@pytest.fixture
def release(cluster):
    """The Helm release is put back as it was."""
    cluster.install(Options(sets=["scheduler.maximumApplications=100"]))  # Takes the settings back from `configure`.
    yield
    cluster.install(Options())


def test_migration(cluster, release, reader):
    cluster.add_nodes(nodes(4))
    assert "lands in root.adhoc" in reader.follow()
    query = status(cluster.kubectl.within("analytics"), "query")
    assert (query["user"], query["queue"], query["finalStatus"]) == ("alice", "root.adhoc", "SUCCEEDED")
    assert cluster.kubectl.get("node", "node-3")["metadata"]["labels"][names.RACK] == "dc1.rack2"


def test_check_and_simulate(reader):
    assert reader.follow()


def test_applications(cluster, kubectl, reader):
    """Its commands are in a table. No played container has a log."""
    cluster.add_nodes([node("node-1"), node("node-2", rack="rack-b")])
    declare(kubectl, queue("root.eng", 100))
    reader.follow()
    kubectl.apply(*reader.page.yaml_blocks[0])
    maps = await_live(kubectl, "wordcount", 2, "map")
    assert spread(maps) == {"node-1": 1, "node-2": 1}
    end(kubectl, *maps)
    end(kubectl, *await_live(kubectl, "wordcount", 2, "reduce"))
    lines = (each.line for each in reader.page.mentions("kubectl") if not each.line.startswith("kubectl logs"))
    assert "yarnapplication.yarnkube.dev/wordcount condition met" in reader.run("\n".join(lines))


def test_commands(cluster, kubectl, reader, hdfs):
    """`submit` reads the recording of HDFS, and stops short of the cluster."""
    cluster.add_nodes(nodes(2))
    kubectl.apply(application("wordcount", task(cpu="0", gb=0, seconds=0)), application("doomed", task(cpu=5)))
    await_state(kubectl, "wordcount", "FINISHED")
    kubectl.apply(application("big", task(9, name="run", cpu=3)))
    doomed = await_state(kubectl, "doomed", "ACCEPTED")["applicationId"]
    listing = hdfs.fsck("/data/logs", "-files", "-blocks", "-locations")
    printed = reader.follow(
        f"""
        export HADOOP_USER_NAME=alice
        hdfs() {{ test "$*" = "fsck /data/logs -files -blocks -locations"; printf %s {shlex.quote(listing)}; }}
        """,
        {"namenode:9870": hdfs.address, "application_1798900000000_0001": doomed, " submit ": " submit --dry-run "},
        quoted_from="yarnkube why big | grep -v ' uses '",
    )
    assert status(kubectl, "doomed")["state"] == "KILLED"
    assert printed.count("input: /data/logs/a.txt:1024+1024") == 2


def test_plain_pods(cluster, kubectl, reader):
    """`make test-spark` runs the real spark-submit."""
    cluster.add_nodes(nodes(1))
    declare(kubectl, queue("root.eng", 50), queue("root.ops", 50))
    kubectl.apply(*reader.page.yaml_blocks[0])
    (record,) = eventually(lambda: [each for each in kubectl.items("yapp") if each["status"]["queue"] == "root.eng"])
    printed = reader.follow(
        f"""
        NAMESPACE={kubectl.namespace} API_SERVER=server
        spark-submit() {{ printf '%s\\n' "$@"; }}
        """,
        {"namespace analytics": f"namespace {kubectl.namespace}", "yapp NAME": f"yapp {name(record)}"},
    )
    assert f"spark.kubernetes.scheduler.name={names.SCHEDULER}\n" in printed
    assert f"spark.kubernetes.driver.annotation.{names.QUEUE}=eng\n" in printed
    assert kubectl.as_user(f"system:serviceaccount:{kubectl.namespace}:spark")("auth", "can-i", "create", "pods")
    assert await_state(kubectl, name(record), "KILLED")["queue"] == "root.ops"
    assert kubectl("run", "any", "--image=busybox", "--output=jsonpath={.spec.schedulerName}") == names.SCHEDULER


@pytest.fixture
def reporting_worker(cluster):
    """A played node, with the Lease that its agent would write."""
    system, lease = cluster.kubectl.within(NAMESPACE), f"{LEASE_PREFIX}worker-1"
    report = {names.CPU_REPORT: CpuReport(quota_millicores=1000).model_dump_json()}
    metadata = {"name": lease, "labels": {names.CPU_REPORT: "true"}, "annotations": report}
    spec = {"renewTime": datetime.now(UTC).isoformat(timespec="microseconds"), "leaseDurationSeconds": 600}
    cluster.add_nodes([node("worker-1")])
    system.apply({"apiVersion": "coordination.k8s.io/v1", "kind": "Lease", "metadata": metadata, "spec": spec})
    yield
    system("delete", "lease", lease)


def test_cpu_limit(reporting_worker, reader):
    printed = reader.follow()
    assert "node/worker-1 condition met" in printed
    assert names.CPU_REPORT in printed


def test_monitoring(cluster, reader):
    assert reader.follow(f"export YARNKUBE_WEB_URL={cluster.web_url}").startswith(f"{cluster.web_url}/cluster#token=")


def test_constraints(cluster, kubectl, reader):
    cluster.add_nodes([*nodes(2), node("small", resources={"cpu": "1"})])
    kubectl.apply(application("filler", task(cpu=1, hosts=["small"], relaxLocality=False)))
    await_live(kubectl, "filler", 1)
    web = task(3, name="web")
    web["template"]["spec"]["containers"][0]["ports"] = [{"containerPort": 80, "hostPort": 80}]
    kubectl.apply(application("web", web))
    reader.follow(quoted_from="kubectl get yapp web -o wide")

    ((fragment,),) = reader.page.yaml_blocks
    kubectl.apply(whole(fragment))
    assert spread(await_live(kubectl, "fragment", 2)) == {"node-1": 1, "node-2": 1}


def test_locality(cluster, kubectl, reader):
    cluster.add_nodes([node("node-3")])
    kubectl.apply(application("hard", task(2, cpu=3, hosts=["node-3", "dn9"], relaxLocality=False)))
    reader.follow(quoted_from="kubectl get yapp hard -o wide")


def test_development(cluster, kubectl, reader):
    cluster.add_nodes(nodes(4))
    # On a busy machine, an application could reach admission before the Queue that was applied with it.
    reader.run("kubectl apply -f examples/1-* -f examples/2-*; kubectl wait --for=condition=Ready queues --all")
    assert "acl:\n      enable: false\n" in reader.follow(HELM_TRIAL)
    for example in ("wordcount", "scrub", "training"):
        await_state(kubectl, example, "FINISHED")


def test_architecture():
    """Its one block is a diagram."""
    (diagram,) = PAGES["architecture"].blocks()
    packages = re.findall(r"([a-z]+)/", diagram)
    assert packages
    assert [each for each in packages if not (ROOT / "operator" / "yarnkube" / each).is_dir()] == []
