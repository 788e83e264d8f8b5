"""The Capacity Scheduler's capacities: percentages, weights and amounts, and the rules among siblings."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from yarnkube.api.templates import Object
from yarnkube.core.config import DEFAULT_PARTITION
from yarnkube.core.queue_edits import TOLERANCE
from yarnkube.core.resources import MEMORY
from yarnkube.hadoop import amounts
from yarnkube.hadoop.properties import Scope
from yarnkube.hadoop.settings import Setting, Verdict, digits


@dataclass(slots=True)
class Shares:
    is_legacy: bool
    by_memory: bool

    def of(self, scope: Scope) -> Object:
        """The guarantee and the maximum of one queue in one partition."""
        capacity, maximum = scope.get("capacity"), scope.get("maximum-capacity")
        entry = (_guarantee(capacity) if capacity else {}) | (self._maximum(maximum) if maximum else {})
        if self.is_legacy and maximum and "maximumCapacity" in entry and _percent(entry) > maximum.number():
            maximum.warnings.append(
                "This is below the capacity. If the maximum comes to less than the guarantee, the guarantee is "
                "lowered to it, which YARN's legacy mode does not do."
            )
        return entry

    def of_root(self, scope: Scope, label: str = DEFAULT_PARTITION) -> Object:
        """Of root's settings, YARN heeds only a percentage as the maximum, in legacy mode and with no label."""
        capacity, maximum = scope.get("capacity"), scope.get("maximum-capacity")
        for setting in filter(None, (capacity, maximum)):
            is_percentage = not setting.text.endswith(("]", "w"))
            if is_percentage and setting.number(-1) in (100, -1):
                continue
            if is_percentage and setting is maximum and self.is_legacy and not label:
                setting.judge(Verdict.APPROXIMATED, "This now limits all queues together. YARN applied it to each.")
                return self._maximum(setting)
            setting.judge(Verdict.DEAD, "Root has the whole of each partition, whatever is set.")
        return {}

    def _maximum(self, setting: Setting) -> Object:
        if not setting.text.startswith("["):
            return {} if setting.number(-1, 100) in (100, -1) else {"maximumCapacity": amounts.percentage(setting)}
        most = amounts.vector(setting, setting.text.strip("[]"), "%")
        if self.by_memory and most.keys() - {MEMORY}:
            setting.warnings.append("Under the DefaultResourceCalculator only memory was limited, so only it is kept.")
            most = {name: amount for name, amount in most.items() if name == MEMORY}
        return {"maximumCapacityByResource": most} if most else {}

    def reconcile(self, listed: Setting, children: Mapping[str, Object]) -> None:
        """Check the sums in each partition. Outside legacy mode, YARN serves an excess in the order of the list."""
        by_partition: dict[str, dict[str, Object]] = defaultdict(dict)
        for path, spec in children.items():
            for label, entry in {DEFAULT_PARTITION: spec, **spec.get("nodeLabelCapacities", {})}.items():
                by_partition[label][path] = entry
        for label, entries in by_partition.items():
            total = sum(map(_percent, entries.values()))
            sums = f"sum to {total:g}%" + (f' on the label "{label}"' if label else "")
            if total > 100 + TOLERANCE and self.is_legacy:
                raise listed.error(f"the capacities of these queues {sums}, and YARN requires 100%.")
            if total > 100 + TOLERANCE:
                listed.warnings.append(f"The capacities {sums}. As in YARN, the last get only what the first leave.")
                _serve_in_order(list(entries.values()))
            elif self.is_legacy and 0 < total < 100 - TOLERANCE:
                listed.warnings.append(f"The capacities {sums}. YARN would not start with that: is this the live file?")


def master_fraction(setting: Setting) -> float:
    if (fraction := setting.number()) > 1:
        setting.warnings.append("Despite its name this is a fraction, so it did not limit masters. It is written as 1.")
    return min(fraction, 1)


def _guarantee(setting: Setting) -> Object:
    text = setting.text
    if text.startswith("["):
        return {"capacityByResource": amounts.vector(setting, text.strip("[]"), "%w")}
    return {"capacity": amounts.weight(setting, text[:-1]) if text.endswith("w") else amounts.percentage(setting)}


def _percent(entry: Object) -> float:
    capacity = entry.get("capacity", "")
    return float(capacity[:-1]) if capacity.endswith("%") else 0


def _serve_in_order(entries: list[Object]) -> None:
    left = 100.0
    for entry in entries:
        if _percent(entry) > left:
            entry["capacity"] = f"{digits(left)}%"
        left = max(0, round(left - _percent(entry), 9))
