"""Where something was written, and what is said when it cannot be used."""

from json import detect_encoding
from pathlib import Path
from typing import NamedTuple

LARGEST_MIB = 256


class Place(NamedTuple):
    file: str = ""
    line: int = 0

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file

    def at(self, line: int) -> "Place":
        return Place(self.file, line)

    def says(self, text: str) -> str:
        return f"{self}: {text}" if self.file else text


class InputError(Exception):
    def __init__(self, place: Place, cause: str) -> None:
        super().__init__(place.says(cause))
        self.cause = cause


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(LARGEST_MIB * 2**20 + 1)
    except OSError as error:
        raise InputError(Place(str(path)), f"it cannot be read: {error.strerror}") from error
    if len(data) > LARGEST_MIB * 2**20:
        raise InputError(Place(str(path)), f"it is larger than {LARGEST_MIB} MiB")
    return data


def decode(data: bytes, place: Place, encoding: str | None = None) -> str:
    """As text with Unix line ends. Unless `encoding` says otherwise, it is in one of the UTFs."""
    encoding = encoding or detect_encoding(data)
    try:
        return data.decode(encoding).replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(place.at(line), f"this is not {encoding} text: save the file as UTF-8") from error
    except LookupError as error:
        raise InputError(place.at(1), f'the encoding "{encoding}" is unknown: save the file as UTF-8') from error
