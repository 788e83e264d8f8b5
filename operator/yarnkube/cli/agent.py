"""`yarnkube agent`, as the chart's DaemonSet starts it."""

from pathlib import Path

import click

PATH = click.Path(path_type=Path)


@click.command(context_settings={"show_default": True})
@click.option("--node", required=True, help="The node that it runs on.")
@click.option("--namespace", required=True, help="yarnkube's namespace, where it reports.")
@click.option("--daemon-set", required=True, help="Its DaemonSet. Once that is gone, it lifts the limit as it stops.")
@click.option("--pod-name", required=True, help="Its own pod.")
@click.option("--pod-uid", required=True, help="Its own pod's UID.")
@click.option("--cgroup-root", type=PATH, default="/sys/fs/cgroup", help="Where the node's cgroups are mounted.")
@click.option("--nri-socket", type=PATH, default="/run/nri/nri.sock", help="The container runtime's NRI socket.")
@click.option("--systemd-socket", type=PATH, default="/run/systemd/private", help="For the systemd cgroup driver.")
@click.option("--report-seconds", type=click.IntRange(min=1), default=10, help="The time between reports.")
@click.option("--health-port", type=click.IntRange(1, 65535), default=8042, help="Serves /healthz.")
def agent(
    node: str,
    namespace: str,
    daemon_set: str,
    pod_name: str,
    pod_uid: str,
    cgroup_root: Path,
    nri_socket: Path,
    systemd_socket: Path,
    report_seconds: int,
    health_port: int,
) -> None:
    """Hold YARN's containers on one node to its CPU limit."""
    # Imported here so that the other commands start quickly.
    import asyncio

    from yarnkube.agent import process
    from yarnkube.agent.cgroups import CgroupError
    from yarnkube.agent.reporting import Identity
    from yarnkube.cli.log_format import start_logging

    start_logging()
    identity = Identity(node, namespace, daemon_set, pod_name, pod_uid)
    options = process.Options(identity, cgroup_root, nri_socket, systemd_socket, report_seconds, health_port)
    try:
        asyncio.run(process.run(options))
    except CgroupError as error:
        raise click.ClickException(str(error)) from error
