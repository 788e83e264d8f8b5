"""What the commands that talk to a cluster share: `yarn`'s way with options, kubectl's flags, and the exit codes."""

import sys
from collections import deque
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from difflib import get_close_matches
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


class ListOption(click.Option):
    """Takes values up to the next option, separated by spaces or commas."""

    def __init__(self, spellings: Sequence[str], **settings: Any) -> None:
        super().__init__(spellings, multiple=True, **settings)


class YarnCommand(click.Command):
    """Words after one dash or two, as `-list`. click alone would read a misspelt one as a row of letters."""

    def get_help_option_names(self, context: click.Context) -> list[str]:
        return ["-help", "--help", "-h"]

    def parse_args(self, context: click.Context, words: list[str]) -> list[str]:
        with _misuse():
            return super().parse_args(context, list(self._spelt_for_click(context, deque(words))))

    def invoke(self, context: click.Context) -> Any:
        with _misuse():
            return super().invoke(context)

    def _spelt_for_click(self, context: click.Context, words: deque[str]) -> Iterator[str]:
        options = {
            name: each for each in self.get_params(context) if isinstance(each, click.Option) for name in each.opts
        }
        by_word = {name.lstrip("-"): name for name in options}
        while words:
            if not (word := words.popleft()).startswith("-"):
                yield word
                continue
            written, equals, value = word.partition("=")
            if not (name := by_word.get(written.lstrip("-")) or (word in ("-ojson", "-otext") and "-o")):
                raise click.NoSuchOption(written, possibilities=get_close_matches(written, options), ctx=context)
            option = options[name]
            values = [value] if equals else [word[2:]] if name == "-o" and written.lstrip("-") != "o" else []
            if not option.is_flag and not values and words:
                values.append(words.popleft())
            if isinstance(option, ListOption):
                while words and not words[0].startswith("-"):
                    values.append(words.popleft())
                values = [item for each in values for item in each.replace(",", " ").split()]
            if option.is_flag == bool(values):
                raise click.UsageError(f"{name} {'takes no' if values else 'needs a'} value.", context)
            yield from [part for each in values for part in (name, each)] or [name]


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

        from yarnkube.remote.caller import Login, connect

        if self.as_groups and not self.as_user:
            raise click.UsageError("--as-group needs --as.")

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


def one_action(**given: object) -> None:
    """The keywords are the options, without their dash."""
    if sum(value not in (None, ()) and value is not False for value in given.values()) != 1:
        raise click.UsageError(f"Give one of {', '.join(f'-{name}' for name in given)}.")


def capitals(values: Sequence[str]) -> list[str]:
    return [value.upper() for value in values]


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


@contextmanager
def _misuse() -> Iterator[None]:
    try:
        yield
    except click.UsageError as error:
        error.show()
        sys.exit(MINUS_ONE)
