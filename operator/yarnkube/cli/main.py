"""The `yarnkube` command."""

import click

from yarnkube.cli.agent import agent
from yarnkube.cli.operator import operator


@click.group(commands=[operator, agent])
@click.version_option(package_name="yarnkube")
def main() -> None:
    """Hadoop YARN's scheduler as a Kubernetes operator."""
