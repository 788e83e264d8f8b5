"""An application's usage, across the lives of several operators.

The status holds a reading, its time, and what the application held then. While it holds the same, any later reading
follows from those, so time alone never causes a write. As in YARN, a container is charged until its end is known.
"""

import asyncio

from yarnkube.api import quantities
from yarnkube.api.application_status import Preempted, Usage
from yarnkube.api.quantities import spelt
from yarnkube.cluster import times
from yarnkube.core.applications import Application
from yarnkube.core.resources import VCORE, Resources


class Consumption:
    def __init__(self, stored: Usage | None) -> None:
        """`stored` is what an earlier operator wrote."""
        self._clock = asyncio.get_running_loop().time
        self._preempted = (stored and stored.preempted) or Preempted()
        self._memory_seconds: float = stored.memory_seconds if stored else 0
        self._vcore_seconds: float = stored.vcore_seconds if stored else 0
        if stored and stored.held:
            held, seconds = Resources.of(quantities.amounts(stored.held)), max(0, times.seconds_since(stored.time))
            self._memory_seconds += held.memory * seconds
            self._vcore_seconds += held.cpu / VCORE * seconds

    def seconds(self, app: Application | None) -> tuple[int, int]:
        """Memory-seconds and vcore-seconds until now."""
        memory, vcores = app.meter.read(app.used, self._clock()) if app else (0, 0)
        return int(self._memory_seconds + memory), int(self._vcore_seconds + vcores)

    def reading(self, app: Application) -> Usage:
        (memory_seconds, vcore_seconds), meter, before = self.seconds(app), app.meter, self._preempted
        preempted = Preempted(
            containers=before.containers + meter.preempted_containers,
            masters=before.masters + meter.preempted_masters,
            memory_mb=before.memory_mb + meter.preempted.memory,
            millicores=before.millicores + meter.preempted.cpu,
        )
        return Usage(
            memory_seconds=memory_seconds,
            vcore_seconds=vcore_seconds,
            time=times.from_now(precision="milliseconds"),
            held=held_by(app),
            preempted=preempted if preempted.containers or preempted.masters else None,
        )


def held_by(app: Application) -> dict[str, str] | None:
    """What an ended application has yet to give back is not charged."""
    return spelt(Resources(app.used.memory, app.used.cpu)) if app.used and not app.finished else None
