"""The scenes, in order. They take three nodes: node-1 and node-2 in one rack, and node-3 in another."""

import click

from lab.demo.stage import PATIENCE, apply, expect, finished_pods, heading, show, show_table
from lab.kubectl import Kubectl
from lab.provider import CommandError, LabError, wait_for
from yarnkube.api import names

NODES = 3
ALICE = ("alice", "eng")


def queues(kubectl: Kubectl) -> None:
    heading("An administrator sets up a partition and two queues")
    apply(kubectl, "1-node-label.yaml")
    apply(kubectl, "2-queues.yaml")
    kubectl("wait", "--for=condition=Ready", "queues,nodelabels", "--all", PATIENCE)
    show(kubectl, "get", "nodes", f"--label-columns={names.RACK}")
    show(kubectl, "get", "queues")
    # Kubernetes lets everybody submit here, so that what follows is the queues' doing.
    kubectl("create", "rolebinding", "everybody", "--clusterrole=edit", "--group=system:authenticated")


def locality(kubectl: Kubectl) -> None:
    heading("Work goes to its data: the node, else the rack, else anywhere")
    apply(kubectl.as_user(*ALICE), "3-wordcount.yaml")
    pods = finished_pods(kubectl, "wordcount", "map")
    splits = kubectl.get("yarnapplication", "wordcount")["spec"]["tasks"][0]["splits"]
    localities = [pod["metadata"]["annotations"][names.LOCALITY] for pod in pods]
    show_table(
        ["Split", "Its data is on", "It ran on", "Locality"],
        [
            [str(index), ", ".join(split["hosts"]), pod["spec"]["nodeName"], locality]
            for index, (split, pod, locality) in enumerate(zip(splits, pods, localities, strict=True))
        ],
    )
    click.echo("node-2 is kept for the partition gpu, and dn9.example.com is not in the cluster.")
    expect("the splits' locality", localities, [*["NODE_LOCAL"] * 3, "RACK_LOCAL", "OFF_SWITCH"])


def hard_request(kubectl: Kubectl) -> None:
    heading("A hard request waits for its node, and says why")
    show(kubectl, "cordon", "node-3")
    apply(kubectl.as_user(*ALICE), "4-hard-request.yaml")

    def reason() -> str:
        return str(kubectl.get("yarnapplication", "scrub").get("status", {}).get("diagnostics", ""))

    wait_for("the hard request's diagnostics to name node-3", lambda: "node-3" in reason(), seconds=30)
    show(kubectl, "get", "yapp", "scrub", "-o", r'jsonpath={.status.state}: {.status.diagnostics}{"\n"}')
    expect("its pods while it waits", kubectl.items("pods", f"{names.APPLICATION}=scrub"), [])
    show(kubectl, "uncordon", "node-3")
    expect("its node", [pod["spec"]["nodeName"] for pod in finished_pods(kubectl, "scrub", "scrub")], ["node-3"])
    click.echo("Then it ran on node-3.")


def labelled_work(kubectl: Kubectl) -> None:
    heading("Labelled work runs on its partition")
    apply(kubectl.as_user("bob"), "5-labelled-work.yaml")
    pods = finished_pods(kubectl, "training", "worker")
    show(kubectl, "get", "nodelabels")
    show_table(["Pod", "It ran on"], [[pod["metadata"]["name"], pod["spec"]["nodeName"]] for pod in pods])
    expect("the workers' nodes", [pod["spec"]["nodeName"] for pod in pods], ["node-2"] * 2)


def outsider(kubectl: Kubectl) -> None:
    heading("An outsider is refused")
    show(kubectl, "get", "yapp")
    kubectl("delete", "yarnapplication", "wordcount")
    try:
        apply(kubectl.as_user("mallory"), "3-wordcount.yaml")
    except CommandError as refusal:
        click.secho(refusal.output, fg="red")
        expect("the refusal to name the queue", "root.eng" in refusal.output, True)
    else:
        raise LabError("the demo expected mallory to be refused, but the application was admitted")


SCENES = (queues, locality, hard_request, labelled_work, outsider)
