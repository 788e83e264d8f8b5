"""The `yarnkube` command."""

import click

from yarnkube.cli import daily
from yarnkube.cli.agent import agent
from yarnkube.cli.clean_up import clean_up
from yarnkube.cli.offline import check, import_, simulate
from yarnkube.cli.operator import operator
from yarnkube.cli.ui import ui
from yarnkube.cli.work import submit, why


@click.group(commands=[*daily.COMMANDS, submit, why, ui, operator, agent, import_, check, simulate, clean_up])
@click.version_option(package_name="yarnkube")
def main() -> None:
    """Hadoop YARN's scheduler as a Kubernetes operator."""
