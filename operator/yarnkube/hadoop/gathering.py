"""Which files are read. A conf folder holds much that the ResourceManager never loads, such as backups."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from yarnkube.hadoop import forms, markup
from yarnkube.hadoop.estate import Estate
from yarnkube.hadoop.properties import CAPACITY_FILE, COMMAND_LINE, LOADED, Definition, Properties, Source
from yarnkube.hadoop.report import Report
from yarnkube.offline.sources import InputError, Place

STRUCTURED = (".xml", ".json", ".map")  # One of these that cannot be read stops the import.
PLAIN = (".txt", ".data", ".table", ".csv", ".tsv", ".properties", ".conf", "")

_UNRELATED = re.compile(r"\.|(hdfs|mapred|ssl|kms|httpfs|hive|hbase|tez|ranger|log4j|hadoop-(policy|metrics))")


def gather(paths: Sequence[Path], defined: Mapping[str, str]) -> Estate:
    estate = _empty()
    xml = markup.Reader()
    for file in {file.resolve(): file for path in paths for file in _files(path, estate.report)}.values():
        if not forms.read(estate, file, text := markup.text_of(file), xml):
            what = f"what begins with {text.split()[0][:30]!r}" if text.strip() else "an empty file"
            raise InputError(Place(str(file), 1), f"{what} is none of the forms that `yarnkube import --help` lists.")
        estate.report.read.append(str(file))
    source = Source(COMMAND_LINE)
    for key, value in defined.items():
        estate.properties.define(key, Definition(value, Place(COMMAND_LINE), source))
    return estate


def _empty() -> Estate:
    report = Report()
    return Estate(report, Properties(report))


def _files(path: Path, report: Report) -> list[Path]:
    if not path.is_dir():
        return [path]
    files = sorted(file for file in path.iterdir() if file.is_file())
    loaded = [file for file in files if file.suffix == ".xml" and file.stem in LOADED]
    # With the ResourceManager's own files here, other properties are not live.
    is_live = any(file.stem in ("yarn-site", CAPACITY_FILE) for file in loaded)
    xml = markup.Reader()
    for file in loaded:
        if "include" in (text := markup.text_of(file)):
            xml.read(file, text)
    chosen = [file for file in files if file in loaded or _is_wanted(file, xml, is_live)]
    chosen = [file for file in chosen if file.resolve() not in xml.included]
    report.skipped += [file.name for file in files if file not in chosen and file.resolve() not in xml.included]
    if not chosen:
        raise InputError(Place(str(path)), "this folder holds nothing of Hadoop's. Folders within it are not read.")
    return chosen


def _is_wanted(file: Path, xml: markup.Reader, is_live: bool) -> bool:
    if _UNRELATED.match(file.name) or file.suffix not in STRUCTURED + PLAIN:
        return False
    trial = _empty()
    try:
        text = markup.text_of(file)
    except InputError:
        if file.suffix in STRUCTURED:
            raise
        return False
    if file.suffix in PLAIN and not re.search(r"^\s*(yarn\.|Node Labels:)|^[\w.:-]+[\s=,]+/", text, re.MULTILINE):
        return False
    return forms.read(trial, file, text, xml) and not (is_live and any(trial.properties))
