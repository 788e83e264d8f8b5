"""`yarn`'s way with options."""

import sys
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from difflib import get_close_matches
from typing import Any

import click

from yarnkube.cli.session import MINUS_ONE


class ListOption(click.Option):
    """Takes values up to the next option, separated by spaces or commas."""

    def __init__(self, spellings: Sequence[str], **settings: Any) -> None:
        super().__init__(spellings, multiple=True, **settings)


class YarnCommand(click.Command):
    """Words after one dash or two, as `-list`. click alone would read a misspelt one as a row of letters."""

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


def one_action(**given: object) -> None:
    """The keywords are the options, without their dash."""
    if sum(value not in (None, ()) and value is not False for value in given.values()) != 1:
        raise click.UsageError(f"Give one of {', '.join(f'-{name}' for name in given)}.")


def capitals(values: Sequence[str]) -> list[str]:
    return [value.upper() for value in values]


@contextmanager
def _misuse() -> Iterator[None]:
    try:
        yield
    except click.UsageError as error:
        error.show()
        sys.exit(MINUS_ONE)
