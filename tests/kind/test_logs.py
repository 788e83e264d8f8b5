"""`yarnkube logs` gives what real containers printed."""

from lab.kind.images import BUSYBOX
from tests.commands.running import Yarn
from tests.kind import work
from tests.waiting import eventually


def test_the_logs_of_a_submitted_command(cluster, kubectl, tmp_path):
    yarn = Yarn(cluster.kubeconfig, "--namespace", kubectl.namespace)
    script = 'echo "part $YARNKUBE_INDEX of $(echo two)" >&2'
    submit = ("submit", f"--image={BUSYBOX}", "--name=talk", "--count=2", "--cpu=100m", "--memory=32Mi")
    eventually(lambda: yarn(*submit, "sh", "-c", script), work.PATIENCE_SECONDS)
    whole = ("-applicationId", work.succeeded(kubectl, "talk")["applicationId"])

    logs = yarn.json("logs", *whole)
    assert sorted(log["contents"] for log in logs) == ["part 0 of two\n", "part 1 of two\n"]
    pod, node, contents = (logs[0][key] for key in ("container", "node", "contents"))
    printed = yarn("logs", "-containerId", pod, "-log_files", "stderr")
    assert printed.startswith(f"Container: {pod} on {node}\n")
    assert f"LogLength:14\nLogContents:\n{contents}\nEnd of LogType:stdout\n" in printed
    assert [log["contents"] for log in yarn.json("logs", *whole, "-size", -4)] == ["two\n", "two\n"]
    yarn("logs", *whole, "-out", tmp_path)
    assert (tmp_path / node / pod).read_text() == printed
    assert "Can not find any log file" in yarn.fails(255, "logs", *whole, "-log_files", "syslog")
