"""What an application has consumed: YARN's memory-seconds and vcore-seconds, and what preemption took from it."""

from dataclasses import dataclass, field

from yarnkube.core.resources import VCORE, Resources, Tally


@dataclass(slots=True)
class Meter:
    """A container adds its size × (its end − its start).

    So it is enough to take off size × start at a charge, and to add size × end at a discharge. A reading supplies
    the present as the end of whatever is still held.
    """

    memory: float = 0
    cpu: float = 0
    preempted: Tally = field(default_factory=Tally)
    preempted_containers: int = 0  # The masters aside.
    preempted_masters: int = 0

    def post(self, size: Resources, sign: int, now: float) -> None:
        self.memory -= sign * size.memory * now
        self.cpu -= sign * size.cpu * now

    def read(self, held: Resources, now: float) -> tuple[float, float]:
        """MiB-seconds and vcore-seconds."""
        return max(0, self.memory + held.memory * now), max(0, self.cpu + held.cpu * now) / VCORE

    def note_preemption(self, size: Resources, is_master: bool) -> None:
        self.preempted.add(size)
        self.preempted_masters += is_master
        self.preempted_containers += not is_master
