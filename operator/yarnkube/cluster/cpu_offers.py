"""The CPU that each node gives YARN: the cluster's setting, overridden by its NodeLabel's, and that by its own."""

from collections import Counter
from dataclasses import dataclass, replace
from math import floor
from typing import Self

from yarnkube.api import names, quantities
from yarnkube.api.node_labels import Cpu
from yarnkube.cluster.client import Json
from yarnkube.cluster.cpu_agents import Agents
from yarnkube.core.cpu import Allotment
from yarnkube.core.nodes import NodeInfo
from yarnkube.core.resources import CPU, VCORE, Resources


@dataclass(frozen=True, slots=True)
class Offer:
    allotment: Allotment
    allocatable: int
    complaint: str = ""  # What is wrong with the node's annotation.

    @classmethod
    def plain(cls, allocatable: int) -> Self:
        """A vcore is a core, and nothing is limited."""
        return cls(Allotment.of(allocatable, 100, allocatable, strict=False), allocatable)

    @property
    def needs_agent(self) -> bool:
        return self.allotment.is_limited or self.allotment.strict


class Offers:
    def __init__(self) -> None:
        self.by_node: dict[str, Offer] = {}  # Only those that are not plain.
        self.taken: Counter[str] = Counter()  # The cores of each node that pods outside the queues request.
        self.paused: dict[str, str] = {}  # Why each of these nodes takes no containers for now.
        self.agents = Agents()

    def describe(self, node: Json, info: NodeInfo, *settings: Cpu) -> NodeInfo:
        """Note the node's offer, and return `info` with vcores for its cores. Later settings override earlier ones."""
        offer = _offer(node, info.capacity.cpu, settings)
        if offer is None:
            self.forget(info.name)
            return info
        self.by_node[info.name] = offer
        capacity = Resources(info.capacity.memory, offer.allotment.vcores, info.capacity.other)
        return replace(info, capacity=capacity, paused=self.paused.get(info.name, ""))

    def forget(self, node: str) -> None:
        self.by_node.pop(node, None)
        self.paused.pop(node, None)

    def count_outside(self, node: str, cores: int) -> int:
        """Add to what pods outside the queues request of it, and return the vcores that they now take."""
        offer, taken = self.by_node.get(node), self.taken.pop(node, 0) + cores
        if taken:
            self.taken[node] = taken
        return offer.allotment.unavailable(offer.allocatable - taken) if offer else taken

    def has_slice(self, node: str) -> bool:
        """Whether its agent vouches that new containers are held to the limit together."""
        report = self.agents.report(node)
        return report is not None and not report.problem and report.quota_millicores is not None

    def is_unguarded(self, node: str) -> bool:
        """Whether it has a limit that nothing holds but the pods' own."""
        return (offer := self.by_node.get(node)) is not None and offer.allotment.is_limited and not self.has_slice(node)

    def in_force(self, node: str, offer: Offer) -> Allotment:
        """What sizes its pods. Strict limits sum to YARN's cores at most, so they need no slice."""
        return replace(offer.allotment, strict=True) if self.is_unguarded(node) else offer.allotment


def _offer(node: Json, allocatable: int, settings: tuple[Cpu, ...]) -> Offer | None:
    chosen = {key: value for each in settings for key, value in each if value is not None}
    complaint = ""
    if (text := node["metadata"].get("annotations", {}).get(names.CPU_PERCENTAGE_LIMIT)) is not None:
        try:
            chosen["percentage_limit"] = _percentage(text)
        except ValueError:
            complaint = (
                f'The annotation {names.CPU_PERCENTAGE_LIMIT} is "{text[:40]}", and is ignored: '
                "give a number above 0 and up to 100."
            )
    if not (chosen or complaint) or not allocatable:
        return None
    percentage = chosen.get("percentage_limit", 100)
    # A percentage is of the whole machine, as in YARN. All of it can only mean all that pods may have.
    capacity = quantities.amount(CPU, node["status"].get("capacity", {}).get(CPU, 0), floor)
    cores = max(capacity, allocatable) if percentage < 100 else allocatable
    vcores = chosen.get("vcores", 0) * VCORE or allocatable
    offer = Offer(Allotment.of(cores, percentage, vcores, chosen.get("strict", False)), allocatable, complaint)
    return None if offer == Offer.plain(allocatable) else offer


def _percentage(text: str) -> float:
    if not 0 < (percentage := float(text.strip().removesuffix("%"))) <= 100:
        raise ValueError(text)
    return percentage
