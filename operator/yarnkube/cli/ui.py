"""`yarnkube ui`: the scheduler page, from a desk outside the cluster."""

import os
import re
import shutil
import subprocess

import click

WEB_PORT = 8088
TOKEN_LIFETIME = "8h"


@click.command(context_settings={"show_default": True})
@click.option("--namespace", "-n", default="yarnkube-system", help="Where the chart is installed.")
@click.option("--name", default="yarnkube", help="The name of the chart's objects.")
@click.option("--port", type=click.IntRange(0, 65535), default=WEB_PORT, help="On this machine; 0 is any that is free.")
@click.option("--kubeconfig", metavar="FILE", help="As in kubectl, like the next.")
@click.option("--context", metavar="NAME")
def ui(namespace: str, name: str, port: int, **login: str | None) -> None:
    """Forward a port to the scheduler page, and print a link that signs in as its read-only account.

    It runs kubectl. If YARNKUBE_WEB_URL says where the page is, it only prints the link.
    """
    if not shutil.which("kubectl"):
        raise click.ClickException("kubectl is not on PATH. Install it: this command runs it.")
    kubectl = ["kubectl", f"--namespace={namespace}", *(f"--{flag}={value}" for flag, value in login.items() if value)]
    issued = subprocess.run(
        [*kubectl, "create", "token", f"{name}-reader", f"--duration={TOKEN_LIFETIME}"], capture_output=True, text=True
    )
    if issued.returncode:
        raise click.ClickException(_no_token(issued.stderr.strip(), namespace, name))
    page = f"/cluster#token={issued.stdout.strip()}"
    if url := os.environ.get("YARNKUBE_WEB_URL"):
        click.echo(url.rstrip("/") + page)
        return
    command = [*kubectl, "port-forward", "--address=127.0.0.1", f"service/{name}", f"{port or ''}:{WEB_PORT}"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as forwarder:
        # The link comes only once the port is ours, so that the token goes to no other program.
        for line in forwarder.stdout or ():
            if listening := re.match(r"Forwarding from (\S+)", line):
                click.echo(f"http://{listening[1]}{page}")
                click.echo("Open that link. Ctrl-C ends the forwarding.", err=True)
    if forwarder.returncode:
        raise click.ClickException(
            "kubectl port-forward has ended. It needs a running pod of the operator, and a --port that is free."
        )


def _no_token(complaint: str, namespace: str, name: str) -> str:
    lines = [f"There is no token for the ServiceAccount {namespace}/{name}-reader: {complaint}"]
    if "not found" in complaint:
        lines.append("Give --namespace and --name as the chart was installed. `helm list --all-namespaces` shows it.")
    elif "forbidden" in complaint:
        forward = f"kubectl port-forward -n {namespace} service/{name} {WEB_PORT}"
        lines.append(f"Ask for that right, or run `{forward}` and sign in with a token of your own.")
    return "\n".join(lines)
