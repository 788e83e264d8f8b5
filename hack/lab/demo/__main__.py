"""The command `hack/demo`."""

import tempfile
from pathlib import Path

import click

from lab.demo.scenes import NODES, SCENES
from lab.demo.stage import heading
from lab.kubectl import Kubectl
from lab.provider import Options, unwind_on_sigterm
from lab.simulated.provider import SimulatedCluster


@click.command()
def main() -> None:
    """Start a cluster, show examples/ at work on it, and remove it."""
    cluster = SimulatedCluster(Path(tempfile.mkdtemp(prefix="yarnkube-demo-")))
    heading(f"Starting a real Kubernetes control plane with {NODES} played nodes, and installing yarnkube")
    with cluster.started(Options(NODES)):
        for scene in SCENES:
            scene(Kubectl(cluster))
    heading("The cluster is gone. For one to keep: hack/cluster up")


unwind_on_sigterm()
main(prog_name="hack/demo")
