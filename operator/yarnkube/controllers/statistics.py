"""What the leader counts as it works. The other metrics are read from the books when they are asked for."""

from collections import Counter
from collections.abc import Iterable

from prometheus_client import Histogram

from yarnkube.core.applications import Action, Decision, Locality
from yarnkube.core.queues import Queue

CYCLE_SECONDS = Histogram(
    "yarnkube_scheduling_cycle_seconds",
    "How long one scheduling cycle took.",
    buckets=(0.0001, 0.001, 0.01, 0.03, 0.1, 0.3, 1, 3),
)
LAUNCH_SECONDS = Histogram(
    "yarnkube_application_launch_seconds",
    "From an application's submission until it was first RUNNING.",
    buckets=(1, 3, 10, 30, 60, 180, 600, 1800, 3600, 4 * 3600),
)


def configured(queue: Queue) -> Queue:
    """The queue under which it is counted. Those made from a template are without number, and named after users."""
    while queue.dynamic and queue.parent:
        queue = queue.parent
    return queue


class Statistics:
    def __init__(self) -> None:
        self.granted: Counter[tuple[str, Locality | None]] = Counter()  # By queue. None: it preferred no place.
        self.preempted: Counter[str] = Counter()

    def count(self, decisions: Iterable[Decision]) -> None:
        for decision in decisions:
            container = decision.container
            if decision.action is Action.START:
                locality = container.locality if container.want.hosts or container.want.racks else None
                self.granted[configured(container.ask.app.queue).path, locality] += 1
            elif decision.action is Action.PREEMPT:
                self.preempted[configured(container.ask.app.queue).path] += 1
