"""What the scenes have in common: running kubectl in plain sight, and checking what they claim."""

import shlex
from collections.abc import Sequence

import click

from lab.kubectl import Kubectl
from lab.paths import EXAMPLES, ROOT
from lab.provider import LabError
from lab.tables import table
from yarnkube.api import names
from yarnkube.cluster.client import Json

PATIENCE = "--timeout=120s"


def heading(text: str) -> None:
    click.secho(f"\n{text}", bold=True)


def show(kubectl: Kubectl, *arguments: str) -> None:
    """Run a command as a user would type it at the top of the checkout."""
    typed = shlex.join(["kubectl", *kubectl.identity, *(each.removeprefix(f"{ROOT}/") for each in arguments)])
    click.secho(f"$ {typed}", fg="cyan")
    click.echo(kubectl(*arguments), nl=False)


def apply(kubectl: Kubectl, example: str) -> None:
    show(kubectl, "apply", "-f", str(EXAMPLES / example))


def finished_pods(kubectl: Kubectl, application: str, task: str) -> list[Json]:
    """Wait for the application to succeed, and return the task's pods by index."""
    kubectl("wait", "--for=condition=Complete", f"yarnapplication/{application}", PATIENCE)
    pods = kubectl.items("pods", f"{names.APPLICATION}={application},{names.TASK}={task}")
    return sorted(pods, key=lambda pod: int(pod["metadata"]["labels"][names.INDEX]))


def show_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    click.echo(f"\n{table(header, rows)}")


def expect(what: str, found: object, wanted: object) -> None:
    if found != wanted:
        raise LabError(f"the demo expected {what} to be {wanted}, but found {found}")
