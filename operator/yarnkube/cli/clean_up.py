"""`yarnkube clean-up`, as the chart runs it after an uninstall."""

import click


@click.command(context_settings={"show_default": True})
@click.option("--namespace", required=True, help="Where the chart was installed.")
@click.option("--name", default="yarnkube", help="The name of the chart's objects.")
def clean_up(namespace: str, name: str) -> None:
    """After an uninstall, take yarnkube's taints, annotations and conditions off the nodes."""
    # Imported here so that the other commands start quickly.
    import asyncio

    from kubernetes.aio.config import ConfigException

    from yarnkube.cluster.client import ApiError
    from yarnkube.controllers.clean_up import run

    try:
        click.echo(asyncio.run(run(namespace, name)))
    except ConfigException as error:
        raise click.ClickException(f"The kubeconfig cannot be used: {error}. Set KUBECONFIG.") from error
    except ApiError as error:
        raise click.ClickException(str(error)) from error
