"""`yarnkube why`."""

from functools import partial

import click

from yarnkube.cli.session import Session, in_session


@click.command()
@click.argument("name")
@in_session
def why(session: Session, name: str) -> None:
    """Say what an application or a pod waits for, or why it ended.

    NAME is an application's ID or name, or a pod's name, with NAMESPACE/ before it if need be.
    """
    from yarnkube.remote.why import explain

    session.run(partial(explain, target=name), not_found=1)
