"""`yarnkube operator`, as the chart's Deployment starts it."""

import click

PORT = click.IntRange(1, 65535)


@click.command(context_settings={"show_default": True})
@click.option("--namespace", default="yarnkube", help="Where the chart is installed.")
@click.option("--name", default="yarnkube", help="The name of the chart's objects.")
@click.option("--listen", default="127.0.0.1", help="The address of both servers.")
@click.option("--webhook-port", type=PORT, default=9443, help="Serves admission.")
@click.option("--web-port", type=PORT, default=8088, help="Serves /healthz and /readyz.")
@click.option("--webhook-host", multiple=True, help="Another name by which the API server calls the webhooks.")
def operator(
    namespace: str, name: str, listen: str, webhook_port: int, web_port: int, webhook_host: tuple[str, ...]
) -> None:
    """Schedule YarnApplications, and serve admission."""
    # Imported here so that the other commands start quickly.
    import logging

    import uvloop
    from kubernetes.aio.config import ConfigException

    from yarnkube.cluster.lease import LeaseLost
    from yarnkube.cluster.recount import Drift
    from yarnkube.controllers import process

    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("kopf").setLevel(logging.WARNING)
    # kopf logs each refused request as an error.
    logging.getLogger("kopf.objects").addFilter(lambda record: "failed permanently" not in record.getMessage())
    try:
        uvloop.run(process.run(process.Options(namespace, name, listen, webhook_port, web_port, webhook_host)))
    except* (LeaseLost, Drift, ConfigException, OSError) as stopped:
        raise click.ClickException(str(stopped.exceptions[0])) from stopped
