"""The JSON forms: what Ambari, EMR and the ResourceManager give out, and mapping rules."""

import json
import re
from pathlib import PurePath
from typing import Any

from yarnkube.hadoop.estate import Estate
from yarnkube.hadoop.properties import LOADED, Definition, Source
from yarnkube.hadoop.settings import TEMPLATE, UNRENDERED, Setting
from yarnkube.offline.sources import InputError, Place

_STRING = re.compile(r'"((?:[^"\\]|\\.)*)"')
_PROPERTY_KEY = re.compile(r"\s*(yarn|hadoop|net)\.")
_SECTION = re.compile(r"[a-z0-9-]+-(site|env|defaults|log4j2?|policy|scheduler|types|resources|properties)")


def parse(text: str, place: Place) -> Any:
    """The text begins at `place`."""
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        is_template = TEMPLATE.search(text.split("\n")[error.lineno - 1])
        cause = UNRENDERED if is_template else f"this is not valid JSON: {error.msg}."
        raise InputError(place.at(max(place.line, 1) + error.lineno - 1), cause) from error
    except (RecursionError, ValueError) as error:
        raise InputError(place, "this JSON is nested too deeply, or holds too long a number.") from error


def read(estate: Estate, text: str, place: Place) -> bool:
    data = parse(text, place)
    if isinstance(data, dict) and "rules" in data:
        estate.rule_files.append(Setting(PurePath(place.file).name, text, place))
        return True
    reply = _Reply(estate, text, place)
    try:
        return reply.hosts(data) or reply.properties(data, None)
    except (LookupError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(place.at(1), f"this is not shaped like the reply that it resembles: {error!r}.") from error


class _Reply:
    def __init__(self, estate: Estate, text: str, place: Place) -> None:
        self._estate = estate
        self._place = place
        self._unnamed = Source.of_file(place.file)
        self._lines = {
            string: number for number, line in enumerate(text.split("\n"), 1) for string in _STRING.findall(line)
        }

    def _at(self, string: str) -> Place:
        return self._place.at(self._lines.get(string, 1))

    def properties(self, data: Any, source: Source | None) -> bool:
        """Each tool wraps them differently, so they are looked for at any depth. Tells whether there were any."""
        if isinstance(data, list):
            return sum(self.properties(item, source) for item in data) > 0
        if not isinstance(data, dict):
            return False
        if section := next((data[key] for key in ("type", "Classification", "classification") if key in data), None):
            if section not in LOADED:
                return False
            source = Source(section)
        name = data.get("name", data.get("key"))
        if isinstance(name, str) and "value" in data:
            data = {name: data["value"]}
        elif not any(_PROPERTY_KEY.match(key) for key in data):
            # `properties_attributes` repeats the keys, to say which are final.
            wanted = (
                key for key in data if key in LOADED or not (_SECTION.fullmatch(key) or key.endswith("attributes"))
            )
            return sum(self.properties(data[key], Source(key) if key in LOADED else source) for key in wanted) > 0
        for key, value in data.items():
            text = value if isinstance(value, str) else "" if value is None else json.dumps(value)
            self._estate.properties.define(key, Definition(text, self._at(key), source or self._unnamed))
        return True

    def hosts(self, data: Any) -> bool:
        """The ResourceManager's /get-node-labels, /get-node-to-labels, /label-mappings and /nodes."""
        if not isinstance(data, dict):
            return False
        hosts = self._estate.hosts
        self._labels(data.get("nodeLabelsInfo") or data)
        for entry in _within(data, "nodeToLabels", "entry"):
            for label in self._labels(entry["value"]):
                hosts.label(entry["key"], label, self._at(entry["key"]))
        for entry in _within(data, "labelsToNodes", "entry"):
            for label in self._labels({"nodeLabelInfo": entry["key"]}):
                for host in _within(entry, "value", "nodes"):
                    hosts.label(host, label, self._at(host))
        for node in _within(data, "nodes", "node"):
            host = node["nodeHostName"]
            hosts.rack(host, node["rack"], self._at(host))
            for label in _within(node, "nodeLabels"):
                hosts.label(host, label, self._at(host))
        return not data or bool(
            data.keys() & {"nodeLabelInfo", "nodeLabelsInfo", "nodeToLabels", "labelsToNodes", "nodes"}
        )

    def _labels(self, holder: Any) -> list[str]:
        infos = [info for info in _within(holder, "nodeLabelInfo") if info["name"]]
        for info in infos:
            exclusive = info.get("exclusivity") not in (False, "false")
            self._estate.hosts.declare(info["name"], exclusive, self._at(info["name"]))
        return [info["name"] for info in infos]


def _within(data: Any, *keys: str) -> list[Any]:
    """Before Hadoop 3.5, a list of one is given as its item, and an empty one as null."""
    for key in keys:
        data = (data or {}).get(key)
    return data if isinstance(data, list) else [data] if data else []
