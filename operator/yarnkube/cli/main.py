"""The `yarnkube` command."""

import click

from yarnkube.cli import daily
from yarnkube.cli.agent import agent
from yarnkube.cli.clean_up import clean_up
from yarnkube.cli.offline import check, import_, simulate
from yarnkube.cli.operator import operator
from yarnkube.cli.submit import submit
from yarnkube.cli.ui import ui
from yarnkube.cli.why import why

# What to do in place of the commands of `yarn` that are absent.
INSTEAD = {
    "jar": "Hadoop's RPC is not served. Use `yarnkube submit`, a YarnApplication, or Spark's Kubernetes mode.",
    "container": "Containers are pods: `kubectl get pods -l yarnkube.dev/application=NAME`.",
    "applicationattempt": "Attempts are the master's pods: `kubectl get pods -l yarnkube.dev/application=NAME`.",
    "schedulerconf": "Queues are objects: `kubectl edit queues.yarnkube.dev NAME`.",
    "version": "Use --version.",
}


class Commands(click.Group):
    """Answers the habits of `yarn` and of kubectl."""

    def parse_args(self, context: click.Context, words: list[str]) -> list[str]:
        first = words[0] if words else ""
        if first in INSTEAD:
            raise click.UsageError(f"No such command '{first}'. {INSTEAD[first]}", context)
        if first.startswith("-") and first not in ("--", "--version", *context.help_option_names):
            raise click.UsageError(f"The command comes before {first}, as in `application -list -n NAME`.", context)
        return super().parse_args(context, words)


@click.group(
    cls=Commands,
    commands=[*daily.COMMANDS, submit, why, ui, operator, agent, import_, check, simulate, clean_up],
    context_settings={"help_option_names": ["--help", "-help", "-h"]},
)
@click.version_option(package_name="yarnkube")
def main() -> None:
    """Hadoop YARN's scheduler as a Kubernetes operator."""
