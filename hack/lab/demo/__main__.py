"""The command `hack/demo`."""

import click

from lab.cluster import PROVIDERS
from lab.demo.folders import new_folder, remove_abandoned
from lab.demo.real_nodes import REAL_SCENES
from lab.demo.scenes import NODES, SCENES
from lab.demo.stage import heading
from lab.kind.provider import KindCluster, obstacle
from lab.kubectl import Kubectl
from lab.provider import Options, unwind_on_sigterm
from lab.simulated.provider import SimulatedCluster

WHAT_RUNS = {
    KindCluster.provider: f"{NODES} real workers",
    SimulatedCluster.provider: f"a real control plane, and {NODES} played nodes on which no container runs",
}


def choose() -> tuple[str, str]:
    """A provider, and why."""
    if reason := obstacle():
        return SimulatedCluster.provider, f"kind cannot run here: {reason}"
    return KindCluster.provider, "it can run here (`hack/demo --provider simulated` starts in seconds)"


@click.command()
@click.option("--provider", type=click.Choice(list(PROVIDERS)), help="By default, kind wherever it can run.")
def main(provider: str | None) -> None:
    """Start a cluster, show examples/ at work on it, and remove it."""
    remove_abandoned()
    provider, reason = (provider, "you asked for it") if provider else choose()
    heading(f"Starting a {provider} cluster: {WHAT_RUNS[provider]}")
    click.echo(f"It is {provider} because {reason}.")
    cluster = PROVIDERS[provider](new_folder())
    with cluster.started(Options(NODES)):
        for scene in SCENES:
            scene(Kubectl(cluster))
        if isinstance(cluster, KindCluster):
            for real_scene in REAL_SCENES:
                real_scene(cluster)
    heading(f"The cluster is gone. For one to keep: hack/cluster up --provider {provider}")


unwind_on_sigterm()
main(prog_name="hack/demo")
