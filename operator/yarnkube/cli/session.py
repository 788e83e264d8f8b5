"""What the commands that talk to a cluster share: kubectl's flags, the output, and the exit codes."""

import sys
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import wraps
from typing import TYPE_CHECKING, Any, TypeVar

import click

from yarnkube.remote.errors import Failure, NotFound
from yarnkube.remote.reports import Report
from yarnkube.remote.text import as_json, printable

if TYPE_CHECKING:
    from yarnkube.remote.caller import Caller

T = TypeVar("T")

MINUS_ONE = 255  # What `yarn` returns for a mistake that it foresees. For an exception it returns 1.


@dataclass(frozen=True, slots=True)
class Session:
    kubeconfig: str | None
    context: str | None
    namespace: str | None
    as_user: str | None
    as_groups: tuple[str, ...]
    output: str

    def call(self, action: Callable[["Caller"], Awaitable[T]], exit_code: int = 1, not_found: int = MINUS_ONE) -> T:
        # Imported here so that `--help` starts quickly.
        import asyncio

        from yarnkube.controllers import collecting
        from yarnkube.remote.login import Login, connect

        if self.as_groups and not self.as_user:
            raise click.UsageError("--as-group needs --as.")

        collecting.tolerate_bursts()  # Such as a list of 100,000 pods.

        async def connected() -> T:
            login = Login(self.kubeconfig, self.context, self.namespace, self.as_user, self.as_groups)
            async with connect(login) as caller:
                return await action(caller)

        with reporting(exit_code):
            try:
                return asyncio.run(connected())
            except NotFound as error:
                # `yarn` says this on standard output, where scripts look for it.
                click.echo(printable(error, multiline=True), err=self.output == "json")
                if error.advice:
                    click.echo(error.advice, err=True)
                sys.exit(not_found)

    def run(
        self, action: Callable[["Caller"], Awaitable[Report]], exit_code: int = 1, not_found: int = MINUS_ONE
    ) -> None:
        self.show(report := self.call(action, exit_code, not_found))
        if report.failed:
            sys.exit(exit_code)

    def show(self, report: Report) -> None:
        if self.output == "json":
            click.echo(as_json(report.data))
        elif report.lines:
            click.echo("\n".join(report.lines))
        for note in report.notes:
            click.echo(printable(note), err=True)


def in_session(command: Callable[..., None]) -> Callable[..., None]:
    """Adds kubectl's flags, and passes them as the first argument."""

    @click.option("-o", "--output", type=click.Choice(["text", "json"]), default="text")
    @click.option(
        "-n", "--namespace", callback=_namespace, help="Only this namespace. Names are otherwise in the context's."
    )
    @click.option("--kubeconfig", metavar="FILE", help="As in kubectl, like the next three.")
    @click.option("--context", metavar="NAME")
    @click.option("--as", "as_user", metavar="USER")
    @click.option("--as-group", "as_groups", metavar="GROUP", multiple=True)
    @wraps(command)
    def wrapper(**given: Any) -> None:
        command(Session(*map(given.pop, Session.__slots__)), **given)

    return wrapper


@contextmanager
def reporting(exit_code: int = 1) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise  # click ends quietly, as after `| head`.
    except (Failure, OSError) as error:
        click.echo(f"Error: {printable(error, multiline=True)}", err=True)
        sys.exit(exit_code)


def _namespace(_: click.Context, __: click.Parameter, value: str | None) -> str | None:
    if value is not None and not (value.isascii() and value.replace("-", "").isalnum()):
        raise click.BadParameter(f"{value!r} is not the name of a namespace.")
    return value
