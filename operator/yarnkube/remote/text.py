"""The layouts of `yarn`'s output. Every value passes through `printable`, since much of it is other people's text."""

import re
from collections.abc import Iterable, Mapping, Sequence

import orjson

NOT_AVAILABLE = "N/A"

# What a terminal would obey, what would reorder or break a line, and what cannot be encoded.
_UNSAFE = r"\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff"
_IN_JSON = re.compile(f"[{_UNSAFE}]")
_IN_A_LINE = re.compile(rf"[\x00-\x1f{_UNSAFE}]")
_IN_LINES = re.compile(rf"[\x00-\x08\x0b-\x1f{_UNSAFE}]")


def printable(value: object, multiline: bool = False) -> str:
    """Control characters are spelt out, as `\\x1b`."""
    pattern = _IN_LINES if multiline else _IN_A_LINE
    return pattern.sub(lambda found: found[0].encode("unicode_escape").decode(), str(value))


def as_json(value: object) -> str:
    text = orjson.dumps(value, option=orjson.OPT_INDENT_2).decode()
    return _IN_JSON.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def row(widths: Sequence[int], cells: Iterable[object]) -> str:
    return "\t".join(printable(cell).rjust(width) for width, cell in zip(widths, cells, strict=True))


def entries(pairs: Mapping[str, object], indent: str = "\t") -> list[str]:
    return [f"{indent}{key} : {NOT_AVAILABLE if value is None else printable(value)}" for key, value in pairs.items()]


def boxed(title: str, header: Sequence[str], rows: Iterable[Iterable[object]]) -> list[str]:
    body = [[NOT_AVAILABLE if cell is None else printable(cell) for cell in each] for each in rows]
    widths = [max(map(len, column)) + 2 for column in zip(header, *body, strict=True)]
    inside = sum(widths) + len(widths) - 1
    rule = f"+{'+'.join('-' * width for width in widths)}+"

    def line(cells: Sequence[str]) -> str:
        return f"|{'|'.join(f'{cell:^{width}}' for cell, width in zip(cells, widths, strict=True))}|"

    return [
        f"+{'-' * inside}+",
        f"|{title:^{inside}}|",
        rule,
        line(header),
        rule,
        *map(line, body),
        *[rule][: len(body)],
    ]
