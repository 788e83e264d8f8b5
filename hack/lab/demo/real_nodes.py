"""The scenes that need real nodes. They follow the others, whose queues they use."""

import re
import time
from collections import Counter

import click

from lab.demo.stage import PATIENCE, apply, expect, finished_pods, heading, show, show_table
from lab.kind.provider import KindCluster
from lab.kubectl import Kubectl
from lab.paths import ROOT
from lab.provider import wait_for
from yarnkube.api import names

HOLDERS = ("node-1", "node-3", "node-3", "node-1")
LIMITED_NODE = "node-1"
WINDOW_SECONDS = 5
# The clock, and the CPU seconds of every process in the container, which the kernel counts in hundredths.
READ_CLOCKS = "cut -d' ' -f1 /proc/uptime; cat /proc/[0-9]*/stat | awk '{t += $14 + $15} END {print t / 100}'"


def word_count(cluster: KindCluster) -> None:
    heading("Real work: a word count of this project's licence, whose parts are on different nodes' disks")
    kubectl, text = cluster.kubectl, (ROOT / "LICENSE").read_text()
    for index, node in enumerate(HOLDERS):
        part = "\n".join(text.splitlines()[index :: len(HOLDERS)])
        cluster.on_node(node, f"mkdir -p /var/data; cat > /var/data/part-{index}", stdin=part)
    apply(kubectl, "real-nodes/file-wordcount.yaml")

    counted: Counter[str] = Counter()
    rows = []
    for index, pod in enumerate(finished_pods(kubectl, "file-wordcount", "map")):
        lines = kubectl("logs", pod["metadata"]["name"]).splitlines()
        counts = Counter({word: int(count) for count, word in map(str.split, lines)})
        counted += counts
        rows.append([f"part-{index}", HOLDERS[index], pod["spec"]["nodeName"], str(counts.total())])
    show_table(["File", "It is only on", "It was read on", "Words"], rows)
    expect("the count", counted, Counter(re.findall("[A-Za-z]+", text)))
    commonest = ", ".join(f"{word} {count}" for word, count in counted.most_common(4))
    click.echo(f"{counted.total()} words, the same as a count of the whole file. The commonest: {commonest}.")


def cpu_limit(cluster: KindCluster) -> None:
    heading("YARN's containers are held to a share of a node's cores, which can change while they run")
    kubectl = cluster.kubectl
    cores = int(kubectl.get("node", LIMITED_NODE)["status"]["capacity"]["cpu"])
    _limit(kubectl, 25)
    kubectl("wait", f"--for=condition={names.CPU_CONDITION}", f"node/{LIMITED_NODE}", PATIENCE)
    apply(kubectl, "real-nodes/busy.yaml")
    selector = f"{names.APPLICATION}=busy"
    wait_for("two busy containers", lambda: len(kubectl.items("pods", selector)) == 2)
    kubectl("wait", "--for=condition=Ready", "pods", f"--selector={selector}", PATIENCE)
    pods = [pod["metadata"]["name"] for pod in kubectl.items("pods", selector)]

    _measure(kubectl, pods, cores, 25)
    _limit(kubectl, 10)
    _measure(kubectl, pods, cores, 10)


def _limit(kubectl: Kubectl, percentage: int) -> None:
    show(kubectl, "annotate", "--overwrite", "node", LIMITED_NODE, f"{names.CPU_PERCENTAGE_LIMIT}={percentage}")


def _measure(kubectl: Kubectl, pods: list[str], cores: int, percentage: int) -> None:
    """Every window is shown. One can miss, while the change is on its way or the machine is busy with other things."""

    def clocks(pod: str) -> list[float]:
        return [float(reading) for reading in kubectl("exec", pod, "--", "sh", "-c", READ_CLOCKS).split()]

    def is_at_the_limit() -> bool:
        starts = [clocks(pod) for pod in pods]
        time.sleep(WINDOW_SECONDS)
        ends = [clocks(pod) for pod in pods]
        used = [(end[1] - start[1]) / (end[0] - start[0]) for start, end in zip(starts, ends, strict=True)]
        share = 100 * sum(used) / cores
        each = " + ".join(f"{cores_used:.2f}" for cores_used in used)
        click.echo(f"Measured over {WINDOW_SECONDS} s: {each} cores, which is {share:.1f}% of the node's {cores}")
        return abs(share - percentage) <= percentage / 10

    wait_for(f"the containers to use {percentage}% of the node, within a tenth", is_at_the_limit, seconds=60)


REAL_SCENES = (word_count, cpu_limit)
