"""Prometheus metrics. Every replica reports its own health, and the leader the cluster too.

Labels are configured queues, partitions and fixed words: never a user, an application or a node.
"""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

import prometheus_client
from aiohttp import web
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric

from yarnkube.controllers.replica import Replica
from yarnkube.core.applications import Locality
from yarnkube.core.lifecycle import State
from yarnkube.core.queues import Queue
from yarnkube.core.resources import NOTHING, VCORE
from yarnkube.web.census import Census, shares_of
from yarnkube.web.pacing import Stint
from yarnkube.web.visits import Desk

MIB = 2**20
GAUGES = {
    "leader": "1 on the replica that schedules.",
    "unwritten_requests": "Writes that wait for their turn.",
    "applications": "Applications on record.",
    "nodes": "Nodes.",
    "queue_memory_bytes": "A queue's memory in a partition, with that of the queues below it.",
    "queue_vcores": "A queue's vcores in a partition, with those of the queues below it.",
    "queue_running_containers": "Containers that are charged to a queue, or to one below it.",
    "queue_waiting_containers": "Containers that wait in a queue, or below it.",
    "queue_waiting_applications": "Applications that wait in a queue, or below it, by their first reason.",
    "queue_longest_wait_seconds": "The longest that an application in a queue, or below it, has waited.",
    "queue_ready": "0 if the Queue's latest edit is not applied.",
    "cpu_limited_nodes": "Nodes with a CPU limit, by whether their agent holds containers in the slice.",
    "cpu_limit_cores": "The cores that YARN may use on the nodes with a slice.",
    "cpu_used_cores": "The cores that it uses there.",
    "cpu_stray_containers": "Containers that started outside the slice.",
}
COUNTERS = {
    "containers_granted_total": "Containers placed. The locality is NONE for those that preferred no place.",
    "containers_preempted_total": "Containers stopped by preemption.",
}
LOGGED = prometheus_client.Counter("yarnkube_log_messages", "Warnings and errors in the log.", ["level"])


class LogCounter(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self._warnings, self._errors = LOGGED.labels("warning"), LOGGED.labels("error")

    def emit(self, record: logging.LogRecord) -> None:
        (self._errors if record.levelno >= logging.ERROR else self._warnings).inc()


class Samples:
    """One scrape's worth. Values with the same labels add up."""

    def __init__(self) -> None:
        self._values: defaultdict[str, Counter[tuple[tuple[str, str], ...]]] = defaultdict(Counter)

    def add(self, name: str, value: float, /, **labels: str) -> None:
        self._values[name][tuple(labels.items())] += value  # type: ignore[assignment]

    def collect(self) -> Iterator[Metric]:
        for name, values in self._values.items():
            kind = GaugeMetricFamily if name in GAUGES else CounterMetricFamily
            family = kind(f"yarnkube_{name}", GAUGES.get(name) or COUNTERS[name])
            for labels, value in values.items():
                family.add_sample(f"yarnkube_{name}", dict(labels), value)
            yield family


async def serve(desk: Desk, _: web.Request) -> web.Response:
    replica = desk.replica
    census = await desk.census() if replica.is_leading else None

    async def work(stint: Stint) -> bytes:
        samples = Samples()
        samples.add("leader", replica.is_leading)
        samples.add("unwritten_requests", replica.pod_writer.backlog, writer="pods")
        samples.add("unwritten_requests", replica.writer.backlog, writer="other")
        if census:
            replica.settle()
            _add_cluster(samples, replica, census)
            async for queues in stint.batches(replica.scheduler.books.tree.root.walk()):
                for queue in queues:
                    if not queue.dynamic:
                        _add_queue(samples, replica, census, queue)
            async for names in stint.batches(replica.inventory.cpu.by_node):
                _add_slices(samples, replica, names)
        return prometheus_client.generate_latest() + prometheus_client.generate_latest(samples)

    body = await desk.pacer.kept(Samples, work)
    return web.Response(body=body, headers={"Content-Type": prometheus_client.CONTENT_TYPE_PLAIN_0_0_4})


def _add_cluster(samples: Samples, replica: Replica, census: Census) -> None:
    for state in State:
        samples.add("applications", census.in_state(state), state=state)
    for (node_state, label), count in census.nodes.items():
        samples.add("nodes", count, state=node_state, partition=label)
    for each in replica.configuration.objects:
        if each.reference.kind == "Queue":
            samples.add("queue_ready", each.problem is None, name=each.reference.name)


def _add_queue(samples: Samples, replica: Replica, census: Census, queue: Queue) -> None:
    load, path, statistics = census.loads[queue], queue.path, replica.statistics
    for share in shares_of(replica.scheduler.books, queue):
        label = share.partition.name
        amounts = {
            "guarantee": share.guarantee,
            "maximum": share.maximum,
            "used": share.used,
            "borrowed": share.borrowed,
            "reserved": share.held,
            "pending": load.pending.get(label, NOTHING),
        }
        for kind, amount in amounts.items():
            samples.add("queue_memory_bytes", amount.memory * MIB, queue=path, partition=label, kind=kind)
            samples.add("queue_vcores", amount.cpu / VCORE, queue=path, partition=label, kind=kind)
        samples.add("queue_waiting_containers", load.waiting[label], queue=path, partition=label)
    samples.add("queue_running_containers", load.containers, queue=path)
    samples.add("queue_longest_wait_seconds", round(load.longest_wait), queue=path)
    for reason, count in load.reasons.items():
        samples.add("queue_waiting_applications", count, queue=path, reason=reason)
    if queue.is_leaf or queue.config.auto_creation:
        samples.add("containers_preempted_total", statistics.preempted[path], queue=path)
        for locality in (*Locality, None):
            word = "NONE" if locality is None else locality.name
            samples.add("containers_granted_total", statistics.granted[path, locality], queue=path, locality=word)


def _add_slices(samples: Samples, replica: Replica, names: Iterable[str]) -> None:
    cpu, nodes = replica.inventory.cpu, replica.scheduler.books.topology.nodes
    for name in names:
        if (offer := cpu.by_node.get(name)) and offer.allotment.is_limited:
            label, report = nodes[name].partition.name, cpu.agents.report(name)
            samples.add("cpu_limited_nodes", 1, partition=label, slice=str(cpu.has_slice(name)).lower())
            if report and cpu.has_slice(name):
                samples.add("cpu_limit_cores", offer.allotment.cores / VCORE, partition=label)
                samples.add("cpu_used_cores", cpu.agents.cores_used(name) or 0, partition=label)
                samples.add("cpu_stray_containers", report.strays, partition=label)
