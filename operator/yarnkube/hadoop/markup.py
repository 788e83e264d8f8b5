"""XML elements that know their lines. Includes are local files, and no entity is ever expanded."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit
from xml.parsers import expat

from yarnkube.hadoop.settings import TEMPLATE, UNRENDERED
from yarnkube.offline.sources import InputError, Place, decode, read_bytes

DEEPEST = 100
MOST_INCLUDES = 1000

_DECLARED_ENCODING = re.compile(r"\s*<\?xml[^>]*encoding\s*=\s*[\"']([\w.-]+)")
_EBCDIC = "<?xml".encode("cp037")
_DECLARATION = re.compile(r"<\?xml\s[^>]*\?>")
_FIRST_ELEMENT = re.compile(r"<!--.*?-->|(<[A-Za-z_])", re.DOTALL)


@dataclass(slots=True)
class Element:
    tag: str
    attributes: dict[str, str]
    place: Place
    text: str = ""
    children: list["Element"] = field(default_factory=list)

    def all(self, *tags: str) -> list["Element"]:
        return [child for child in self.children if child.tag in tags]


def text_of(path: Path) -> str:
    """Of any file: one that is not XML declares no encoding."""
    data = read_bytes(path)
    declared = _DECLARED_ENCODING.match(data.decode("cp037" if data.startswith(_EBCDIC) else "latin-1"))
    # A declaration that can be read byte by byte is not in UTF-16, whatever it says.
    encoding = declared[1] if declared and not declared[1].upper().startswith(("UTF-16", "UTF-32")) else None
    return decode(data, Place(str(path)), encoding)


class Reader:
    def __init__(self) -> None:
        self.included: set[Path] = set()
        self._open: list[Path] = []
        self._includes = 0

    def read(self, path: Path, text: str) -> list[Element]:
        """The top elements: one, or several if this is a fragment."""
        self._open.append(path.resolve())
        try:
            return list(self._expanded(_parse(text, Place(str(path))), path))
        finally:
            self._open.pop()

    def _expanded(self, parent: Element, path: Path) -> Iterator[Element]:
        if parent.children and TEMPLATE.search(parent.text):
            raise InputError(parent.place, UNRENDERED)
        for element in parent.children:
            if element.tag.rpartition(":")[2] == "include":
                yield from self._include(element, path)
            else:
                if element.children:
                    element.children = list(self._expanded(element, path))
                yield element

    def _include(self, element: Element, including: Path) -> Iterator[Element]:
        href = element.attributes.get("href", "")
        if not href or re.match(r"(?!file:)[A-Za-z][\w+.-]*:|(file:)?//[^/]", href):
            raise InputError(
                element.place, f'the include "{href}" is not a local file. Copy it here, and name the copy.'
            )
        path = including.parent / (urlsplit(href).path if href.startswith("file:") else href)
        fallbacks = [child for child in element.children if child.tag.rpartition(":")[2] == "fallback"]
        if not path.is_file() and fallbacks:
            yield from self._expanded(fallbacks[0], including)
        elif not path.is_file():
            raise InputError(element.place, f"the included file {path} does not exist.")
        elif path.resolve() in self._open:
            raise InputError(element.place, f"the includes go in a circle, back to {path}.")
        elif self._includes == MOST_INCLUDES or len(self._open) > DEEPEST:
            raise InputError(element.place, f"there are over {MOST_INCLUDES:,} includes, or they go {DEEPEST} deep.")
        else:
            self._includes += 1
            self.included.add(path.resolve())
            yield from self.read(path, text_of(path))


def _parse(text: str, place: Place) -> Element:
    """All is parsed inside one more element, so that a fragment is as good as a document."""
    text = _DECLARATION.sub(lambda found: "\n" * found[0].count("\n"), text)
    start = next((found.start() for found in _FIRST_ELEMENT.finditer(text) if found[1]), len(text))
    parser = expat.ParserCreate()
    stack = [Element("", {}, place)]

    def here() -> Place:
        return place.at(parser.CurrentLineNumber)

    def opened(tag: str, attributes: dict[str, str]) -> None:
        if len(stack) > DEEPEST:
            raise InputError(here(), f"elements are nested more than {DEEPEST} deep.")
        stack[-1].children.append(element := Element(tag, attributes, here()))
        stack.append(element)

    def characters(data: str) -> None:
        stack[-1].text += data

    def entity(name: str, *_: object) -> None:
        raise InputError(here(), f'the entity "{name}" is not expanded. Write its text in its place.')

    parser.StartElementHandler = opened
    parser.EndElementHandler = lambda _: stack.pop()
    parser.CharacterDataHandler = characters
    parser.EntityDeclHandler = parser.SkippedEntityHandler = entity
    try:
        parser.Parse(f"{text[:start]}<file>{text[start:]}</file>", True)
    except expat.ExpatError as error:
        raise InputError(place.at(error.lineno), _cause(error, text, stack)) from error
    return stack[0].children[0]


def _cause(error: expat.ExpatError, text: str, stack: list[Element]) -> str:
    if TEMPLATE.search(text.split("\n")[error.lineno - 1]):
        return UNRENDERED
    problem = expat.ErrorString(error.code)
    if problem == expat.errors.XML_ERROR_TAG_MISMATCH and len(stack) > 2:
        problem = f"<{stack[-1].tag}> of line {stack[-1].place.line} is not closed"
    return f"this is not well-formed XML: {problem}."
