"""Real Spark, by the commands in docs/plain-pods.md. Only `make test-spark` collects this."""

import re
import subprocess
from contextlib import ExitStack

import pytest

from lab.paths import ROOT
from lab.spark import distribution
from tests.cluster.manifests import queue
from tests.cluster.observing import declare, name, refusal
from tests.kind import users, work
from tests.kind.busy import BusyNode
from tests.waiting import eventually
from yarnkube.api import names

MANUAL = (ROOT / "docs/plain-pods.md").read_text()
PREPARE, SUBMIT = re.findall(r"```sh\n(.*?)```", MANUAL.partition("## Spark\n")[2].partition("\n## ")[0], re.DOTALL)
PRIMES_BELOW_FIVE_MILLION = 348_513
PATIENCE_SECONDS = 600
# Less than one executor would use, on any machine.
CORES = 0.8


class SparkNode(BusyNode):
    def pods(self, name):
        return [self.kubectl.get("pod", name)]


@pytest.fixture(scope="module", autouse=True)
def image(session_cluster, worker):
    distribution.install()
    distribution.load_image(session_cluster, worker.name)


@pytest.fixture
def submit(cluster, kubectl, worker, tmp_path):
    """Starts spark-submit as a user. At one vcore a pod, the queue holds a driver and two executors."""
    declare(kubectl, queue("root.eng", 100, {"submit": {"groups": ["eng"]}}, maximumCapacityByResource={"cpu": 3}))
    (tmp_path / "spark-defaults.conf").write_text(
        f"spark.kubernetes.node.selector.kubernetes.io/hostname {worker.name}"
    )
    environment = distribution.environment(cluster) | {
        "NAMESPACE": kubectl.namespace,
        "API_SERVER": kubectl("config", "view", "--minify", "--output=jsonpath={..server}"),
        "SPARK_CONF_DIR": str(tmp_path),
    }
    subprocess.run(["sh", "-ec", PREPARE], env=environment, check=True)

    with ExitStack() as stack:

        def submit(user, group):
            credentials = {"KUBECONFIG": str(users.kubeconfig(kubectl, tmp_path, user, group))}
            process = stack.enter_context(
                subprocess.Popen(["sh", "-c", f"exec {SUBMIT}"], env=environment | credentials)
            )
            stack.callback(process.kill)
            return process

        yield submit
    print(kubectl("logs", "--selector=spark-role", "--tail=50", "--prefix", "--ignore-errors"))


def await_pods(kubectl, submission):
    """The driver, the two executors that run, and the one that does not."""

    def started():
        if submission.poll() is not None:
            pytest.fail("spark-submit has ended early")
        (driver,) = kubectl.items("pods", "spark-role=driver") or [None]
        executors = sorted(kubectl.items("pods", "spark-role=executor"), key=lambda pod: pod["status"]["phase"])
        assert [pod["status"]["phase"] for pod in executors] == ["Pending", "Running", "Running"]
        return driver, executors[1:], executors[0]

    return eventually(started, PATIENCE_SECONDS)


def test_spark_runs_as_its_submitter_within_the_queues_maximum_and_the_cpu_limit(kubectl, node, configure, submit):
    percentage = max(1, round(100 * CORES / node.worker.cores))
    configure(cpu={"percentageLimit": percentage, "vcores": 8})
    node.await_condition("InSlice")
    account = f"system:serviceaccount:{kubectl.namespace}:spark"
    alone = ("run", "alone", "--image=busybox", '--overrides={"spec": {"schedulerName": "yarnkube"}}')
    assert "may not submit" in refusal(kubectl.as_user(account), *alone, f"--annotations={names.QUEUE}=eng")

    submission = submit("alice", "eng")

    driver, running, waiting = await_pods(kubectl, submission)
    (record,) = kubectl.items("yapp")
    assert (record["status"]["user"], record["status"]["queue"]) == ("alice", "root.eng")
    for pod in (driver, *running, waiting):
        annotations = pod["metadata"]["annotations"]
        assert (annotations[names.USER], annotations[names.CHARGED_TO].partition("/")[0]) == ("alice", name(record))
    eventually(lambda: used(kubectl)["cpu"] == "3")
    eventually(lambda: kubectl.get("pod", name(waiting))["status"]["conditions"][0]["reason"] == "QueueMaximum")

    def together_use_the_limit(*fractions):
        assert 100 * sum(fractions) == pytest.approx(percentage, rel=0.1)

    SparkNode(kubectl, node.worker).expect(together_use_the_limit, *map(name, (driver, *running)))

    assert submission.wait(PATIENCE_SECONDS) == 0
    assert f"\n{PRIMES_BELOW_FIVE_MILLION} primes, found by 2 executors\n" in kubectl("logs", name(driver))
    work.succeeded(kubectl, name(record))
    eventually(lambda: list(map(name, kubectl.items("pods"))) == [name(driver)])
    eventually(lambda: used(kubectl)["cpu"] == "0")


def test_spark_submit_tells_an_outsider_why_they_are_refused(kubectl, submit, capfd):
    assert submit("bob", "sales").wait(PATIENCE_SECONDS) != 0
    assert re.search(r'user \\?"bob.* may not submit', capfd.readouterr().err)
    assert not kubectl.items("pods,yapp")


def used(kubectl):
    return kubectl.get("queue", "root.eng")["status"]["partitions"][0]["used"]
