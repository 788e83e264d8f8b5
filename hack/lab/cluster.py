"""The command `hack/cluster`."""

import os
from pathlib import Path

import click

from lab.kind.provider import KindCluster
from lab.paths import ROOT
from lab.provider import PROVIDER_FILE, Cluster, LabError, Options, unwind_on_sigterm
from lab.simulated.provider import SimulatedCluster

PROVIDERS: dict[str, type[Cluster]] = {kind.provider: kind for kind in (SimulatedCluster, KindCluster)}


def directory() -> Path:
    return Path(os.environ.get("YARNKUBE_CLUSTER_DIR", ROOT / ".cluster"))


def cluster_in(folder: Path) -> Cluster | None:
    record = folder / PROVIDER_FILE
    return PROVIDERS[record.read_text()](folder) if record.exists() else None


def running() -> Cluster:
    if not (cluster := cluster_in(directory())):
        raise LabError(f"there is no cluster in {directory()}: start one with `hack/cluster up`")
    return cluster


@click.group()
def main() -> None:
    """A local cluster with yarnkube installed. Its state is in .cluster/, or in YARNKUBE_CLUSTER_DIR."""


@main.command()
@click.option("--provider", type=click.Choice(list(PROVIDERS)), default=SimulatedCluster.provider, show_default=True)
@click.option("--nodes", type=click.IntRange(min=0), help="How many nodes to give it for its work.")
@click.option(
    "--values",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False, resolve_path=True, path_type=Path),
    help="A file of Helm values.",
)
@click.option("--set", "sets", multiple=True, metavar="KEY=VALUE", help="One Helm value.")
def up(provider: str, nodes: int | None, values: tuple[Path, ...], sets: tuple[str, ...]) -> None:
    """Start a cluster, and wait until yarnkube is ready."""
    cluster = PROVIDERS[provider](directory())
    cluster.up(Options(cluster.default_nodes if nodes is None else nodes, values, sets))
    click.echo("The cluster is ready. Try: hack/cluster run -- kubectl get nodes")


@main.command(context_settings={"allow_interspersed_args": False})
@click.argument("command", nargs=-1, required=True)
def run(command: tuple[str, ...]) -> None:
    """Run COMMAND as the cluster's administrator, with kubectl, helm and yarnkube on PATH."""
    cluster = running()
    argv = cluster.command(command)
    try:
        os.execvpe(argv[0], argv, cluster.environment() | {"YARNKUBE_WEB_URL": cluster.web_url})
    except OSError as error:
        raise LabError(f"cannot run {argv[0]}: {error.strerror}") from error


@main.command()
def kill_operator() -> None:
    """Send SIGKILL to the leading operator, which comes back."""
    running().kill_operator()


@main.command()
def reload() -> None:
    """On kind, rebuild the image and upgrade the chart from the working tree."""
    if not isinstance(cluster := running(), KindCluster):
        raise LabError("a simulated cluster runs the working tree's code as it is: `kill-operator` restarts it")
    cluster.reload()


@main.command()
def down() -> None:
    """Stop the cluster and remove all that it left. Does nothing when there is none."""
    if cluster := cluster_in(directory()):
        cluster.down()


if __name__ == "__main__":
    unwind_on_sigterm()
    main(prog_name="hack/cluster")
