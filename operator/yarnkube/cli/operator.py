"""`yarnkube operator`, as the chart's Deployment starts it."""

import click

PORT = click.IntRange(1, 65535)


@click.command(context_settings={"show_default": True})
@click.option("--namespace", default="yarnkube", help="Where the chart is installed.")
@click.option("--name", default="yarnkube", help="The name of the chart's objects.")
@click.option("--listen", default="127.0.0.1", help="The address of both servers.")
@click.option("--advertise", help="The address at which other replicas reach this one, if not that of --listen.")
@click.option("--webhook-port", type=PORT, default=9443, help="Serves admission.")
@click.option("--web-port", type=PORT, default=8088, help="Serves the page, the REST API, metrics and health.")
@click.option("--webhook-host", multiple=True, help="Another name by which the API server calls the webhooks.")
def operator(
    namespace: str,
    name: str,
    listen: str,
    advertise: str | None,
    webhook_port: int,
    web_port: int,
    webhook_host: tuple[str, ...],
) -> None:
    """Schedule YarnApplications, and serve admission."""
    # Imported here so that the other commands start quickly.
    import logging

    import uvloop
    from kubernetes.aio.config import ConfigException

    from yarnkube.cli.log_format import start_logging
    from yarnkube.cluster.lease import LeaseLost
    from yarnkube.cluster.recount import Drift
    from yarnkube.controllers import process
    from yarnkube.web import site

    start_logging()
    logging.getLogger("kopf").setLevel(logging.WARNING)
    options = process.Options(namespace, name, listen, advertise or listen, webhook_port, web_port, webhook_host)
    try:
        uvloop.run(process.run(options, site.routes))
    except* ConfigException as stopped:
        raise click.ClickException(f"The kubeconfig cannot be used: {stopped.exceptions[0]}. Set KUBECONFIG.") from None
    except* (LeaseLost, Drift, OSError) as stopped:
        raise click.ClickException(str(stopped.exceptions[0])) from stopped
