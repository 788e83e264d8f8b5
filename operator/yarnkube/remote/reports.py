"""What a command has to say."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Report:
    data: object  # For `-o json`.
    lines: Sequence[str]
    notes: Sequence[str] = ()  # For standard error, in either format.
    failed: bool = False
