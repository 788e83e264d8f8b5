"""All that the files say, before it is interpreted."""

from dataclasses import dataclass, field

from yarnkube.hadoop.hosts import Hosts
from yarnkube.hadoop.markup import Element
from yarnkube.hadoop.properties import Properties
from yarnkube.hadoop.report import Report
from yarnkube.hadoop.settings import Setting


@dataclass(slots=True)
class Estate:
    report: Report
    properties: Properties
    allocations: list[Element] = field(default_factory=list)
    rule_files: list[Setting] = field(default_factory=list)  # Each holds the text of JSON mapping rules.
    hosts: Hosts = field(default_factory=Hosts)
