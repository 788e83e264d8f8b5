"""The forms in which people hold Hadoop's configuration, told apart by their content. JSON is in `replies`."""

import re
from collections.abc import Iterable
from pathlib import Path

from yarnkube.hadoop import replies
from yarnkube.hadoop.estate import Estate
from yarnkube.hadoop.markup import Element, Reader
from yarnkube.hadoop.properties import Definition, Source
from yarnkube.offline.sources import InputError, Place

AMBARI_RACKS = "[network_topology]"

_LABEL_LIST = re.compile(r"^Node Labels:(.*)$", re.MULTILINE)
_LISTED_LABEL = re.compile(r"<?([^:<>]+)(?::exclusivity=(true|false))?>?")
_PROPERTY = re.compile(r"\s*([^\s=]+)(?:\s+= ?|=)(.*)")
_HOST_AND_RACK = re.compile(r"\s*([\w.:-]+)[\s=,]+(\S+)\s*(#.*)?")

Lines = list[tuple[Place, str]]


def read(estate: Estate, path: Path, text: str, xml: Reader) -> bool:
    """Add what the file says, or tell that it is none of the forms."""
    place = Place(str(path))
    lines = [
        (place.at(number), line)
        for number, line in enumerate(text.split("\n"), 1)
        if line.strip() and not line.lstrip().startswith(("#", ";"))
    ]
    first = lines[0][1].strip() if lines else ""
    if first.startswith("<"):
        return _xml(estate, xml.read(path, text), Source.of_file(place.file))
    if first.startswith(("{", "[")) and first != AMBARI_RACKS:
        return replies.read(estate, text, place)
    if listed := _LABEL_LIST.search(text):
        _label_list(estate, listed[1], place.at(text.count("\n", 0, listed.start()) + 1))
    elif any(re.match(r"\s*yarn\.[^\s=]+\s*=", line) for _, line in lines):
        _key_values(estate, lines, Source.of_file(place.file))
    elif first == AMBARI_RACKS or (lines and re.fullmatch(r"[\w.:-]+(\s*,\s*/|\s+)[\w./-]+\s*(#.*)?", first)):
        _rack_table(estate, lines[first == AMBARI_RACKS :])
    else:
        return False
    return True


def _xml(estate: Estate, tops: list[Element], source: Source) -> bool:
    tags = {top.tag for top in tops}
    if tags & {"configuration", "property"}:
        _properties(estate, tops, source)
    elif tags == {"allocations"}:
        estate.allocations += tops
    elif tags & {"queue", "pool"}:
        estate.allocations.append(Element("allocations", {}, tops[0].place, children=tops))
    elif tags == {"topology"}:
        for node in (node for top in tops for node in top.all("node")):
            estate.hosts.rack(node.attributes.get("name", ""), node.attributes.get("rack", ""), node.place)
    else:
        return False
    return True


def _properties(estate: Estate, elements: Iterable[Element], source: Source) -> None:
    for element in elements:
        if element.tag == "configuration":
            _properties(estate, element.children, source)
        elif element.tag == "property":
            parts = element.attributes | {child.tag: child.text for child in element.children}
            if not parts.get("name", "").strip() or len(element.all("name")) > 1 or element.all("property"):
                raise InputError(element.place, "a <property> has one <name> and one <value>.")
            place = next(iter(element.all("name")), element).place
            final = parts.get("final") == "true"
            estate.properties.define(parts["name"], Definition(parts.get("value", ""), place, source, final))
        else:
            raise InputError(element.place, f"<{element.tag}> is not expected among properties.")


def _key_values(estate: Estate, lines: Lines, source: Source) -> None:
    """Ambari's text. A value is not trimmed, since a space in an ACL has a meaning."""
    for place, line in lines:
        if not (found := _PROPERTY.fullmatch(line)):
            raise InputError(place, "this line is not KEY=VALUE.")
        estate.properties.define(found[1], Definition(found[2], place, source))


def _rack_table(estate: Estate, lines: Lines) -> None:
    for place, line in lines:
        if not (found := _HOST_AND_RACK.fullmatch(line)):
            raise InputError(place, "this line is not HOST RACK.")
        estate.hosts.rack(found[1], found[2], place)


def _label_list(estate: Estate, listed: str, place: Place) -> None:
    """As `yarn cluster --list-node-labels` prints it."""
    for item in filter(None, map(str.strip, listed.split(","))):
        if not (found := _LISTED_LABEL.fullmatch(item)):
            raise InputError(place, f'"{item}" is not like <gpu:exclusivity=true>.')
        estate.hosts.declare(found[1], found[2] != "false", place)
