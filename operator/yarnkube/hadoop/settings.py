"""One setting as it was written: how its value is read, and the verdict on it."""

import json
import re
from dataclasses import dataclass, field
from decimal import Decimal
from enum import Enum

from yarnkube.offline.sources import InputError, Place

LARGEST_INT = 2**31 - 1
LONGEST_VALUE = 100
TEMPLATE = re.compile(r"\{\{|\{%|<%")
UNRENDERED = "this is an unrendered template. Import the file as it is deployed."

_NUMBER = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]{1,3})?")


class Verdict(Enum):
    UNSUPPORTED = "Unsupported"
    APPROXIMATED = "Approximated"
    DEAD = "Dead in YARN too"
    UNNEEDED = "Not needed here"
    KEPT = "Kept"


@dataclass(slots=True, eq=False)
class Setting:
    """A property, or an element of an allocation file. It is kept unless whoever reads it says otherwise."""

    key: str
    value: str
    place: Place
    verdict: Verdict = Verdict.KEPT
    note: str = ""
    warnings: list[str] = field(default_factory=list)

    def judge(self, verdict: Verdict, note: str) -> None:
        self.verdict, self.note = verdict, note

    def error(self, cause: str) -> InputError:
        return InputError(self.place, f"{self}: {cause}")

    @property
    def untrimmed(self) -> str:
        if problem := blemish(self.value):
            raise self.error(problem)
        return self.value

    @property
    def text(self) -> str:
        return self.untrimmed.strip()

    def items(self) -> list[str]:
        return [item for part in self.text.split(",") if (item := part.strip())]

    def boolean(self) -> bool:
        return self.choice("true", "false") == "true"

    def choice(self, *words: str) -> str:
        """In any case."""
        if found := [word for word in words if word.lower() == self.text.lower()]:
            return found[0]
        raise self.error(f"this must be {', '.join(words[:-1])} or {words[-1]}.")

    def number(self, low: float = 0, high: float = LARGEST_INT, part: str | None = None) -> float:
        """The value, or a `part` of it. A whole number is an int, so that it is written as one."""
        text = self.text if part is None else part.strip()
        if not (_NUMBER.fullmatch(text) and low <= (number := float(text)) <= high):
            bounds = f"from {low:g} to {high:g}" if high < LARGEST_INT else f"of at least {low:g}"
            raise self.error(f"{'this' if part is None else repr(text)} must be a number {bounds}.")
        return int(number) if number.is_integer() else number

    def integer(self, low: float = 0, high: float = LARGEST_INT, part: str | None = None) -> int:
        if not isinstance(number := self.number(low, high, part), int):
            raise self.error(f"{number} must be a whole number.")
        return number

    def __str__(self) -> str:
        shown = self.value if len(self.value) <= LONGEST_VALUE else f"{self.value[:LONGEST_VALUE]}..."
        return f"{self.key} = {json.dumps(shown, ensure_ascii=False)}"


def blemish(text: str) -> str:
    """What shows that a key or a value is not as its author meant it, or nothing."""
    if TEMPLATE.search(text):
        return UNRENDERED
    if text.isprintable() or not (hidden := [each for each in text if not each.isprintable() and each not in "\t\r\n"]):
        return ""
    return f"this holds the invisible character U+{ord(hidden[0]):04X}, which to YARN is no space. Retype it."


def digits(number: float) -> str:
    """With no exponent, and none of a float's noise."""
    return f"{Decimal(f'{number:.12g}'):f}"
