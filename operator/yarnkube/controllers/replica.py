"""One replica of the operator, wired together.

    watch events -> the core's state -> schedule(now) -> decisions -> the writer -> the API server -> watch events

Every replica watches, so that it can answer admission and take over quickly. Only the leader runs the rest.
"""

import asyncio
import logging
from collections.abc import Callable
from functools import partial
from itertools import count

from yarnkube.api import names
from yarnkube.cluster import recount, volume_specs
from yarnkube.cluster.budgets import Budgets
from yarnkube.cluster.client import Client, Json
from yarnkube.cluster.inventory import Inventory
from yarnkube.cluster.lease import Lease
from yarnkube.cluster.ledger import Ledger
from yarnkube.cluster.pulse import Pulse
from yarnkube.cluster.starting import SIGHTING_SECONDS
from yarnkube.cluster.watches import Watch
from yarnkube.cluster.writer import Writer
from yarnkube.controllers import chores
from yarnkube.controllers.applications import Applications
from yarnkube.controllers.configuration import Configuration
from yarnkube.controllers.cpu_limit import CpuLimit
from yarnkube.controllers.mirrors import Mirror
from yarnkube.controllers.namespaces import Namespaces
from yarnkube.controllers.node_marks import NodeMarks
from yarnkube.controllers.pod_conditions import PodConditions
from yarnkube.controllers.statistics import CYCLE_SECONDS, Statistics
from yarnkube.controllers.statuses import Statuses
from yarnkube.core.scheduler import Scheduler

log = logging.getLogger(__name__)

POD_REQUESTS = 32
OTHER_REQUESTS = 8  # Apart from the pods', so that a new application does not wait behind a large one.
MOST_UNWRITTEN = 1000  # Grants beyond these would be stale by the time that they were written.

RECONSIDER_SECONDS = 3
AUDIT_SECONDS = 120

OUR_PODS = f"spec.schedulerName={names.SCHEDULER}"
OTHER_PODS = f"spec.schedulerName!={names.SCHEDULER},spec.nodeName!=,status.phase!=Succeeded,status.phase!=Failed"


class Replica:
    def __init__(self, client: Client, namespace: str, name: str, identity: str) -> None:
        self.scheduler = scheduler = Scheduler(asyncio.get_running_loop().time())
        self.pulse = pulse = Pulse(scheduler.books.timers)
        self.lease = Lease(client, namespace, name, identity)
        self.pod_writer = Writer(client, self.lease, pulse, POD_REQUESTS)
        self.writer = Writer(client, self.lease, pulse, OTHER_REQUESTS)
        self.inventory = inventory = Inventory(scheduler)
        self.ledger = ledger = Ledger(scheduler, inventory, self.pod_writer)
        self.configuration = configuration = Configuration(scheduler, inventory)
        self.statistics = Statistics()
        self.is_leading = False
        self.statuses = Statuses(self.writer, self.pod_writer, self.settle)
        self.applications = applications = Applications(scheduler, configuration, ledger, self.writer, self.statuses)
        self.namespaces = namespaces = Namespaces(scheduler.books.neighbourhood.set_namespace)
        budgets = Budgets(ledger)
        scheduler.preemptor.budgets = budgets.covering

        def watch(
            path: str, changed: Callable[[Json], None], removed: Callable[[str], None], fields: str = ""
        ) -> Watch:
            return Watch(client, path, pulse.before(changed), pulse.before(removed), fieldSelector=fields)

        def mirror(plural: str, changed: Callable[[Json], None], removed: Callable[[str], None]) -> Mirror:
            return Mirror(client, plural, pulse.before(changed), pulse.before(removed))

        self._pods = watch("/api/v1/pods", ledger.pod_changed, ledger.pod_removed, OUR_PODS)
        storage = volume_specs.feeds(scheduler.books.neighbourhood.storage)
        self.watches = [
            self._pods,
            watch("/api/v1/pods", inventory.foreign_pod_changed, inventory.vacate, OTHER_PODS),
            watch("/api/v1/nodes", inventory.node_changed, inventory.node_removed),
            watch("/api/v1/namespaces", namespaces.changed, namespaces.removed),
            *(watch(path, feed.changed, feed.removed) for path, feed in storage.items()),
            watch("/apis/policy/v1/poddisruptionbudgets", budgets.changed, budgets.removed),
            watch(
                f"/api/v1/namespaces/{namespace}/configmaps",
                configuration.settings_changed,
                lambda _: log.error("The settings' ConfigMap is gone. The last settings stay in force."),
                f"metadata.name={name}-settings",
            ),
            inventory.cpu.agents.watch(client, namespace),
        ]
        self.mirrors = [
            mirror(names.QUEUES, configuration.queue_changed, configuration.removed),
            mirror(names.NODE_LABELS, configuration.label_changed, configuration.removed),
            mirror(names.APPLICATIONS, applications.changed, applications.removed),
        ]

    @property
    def prerequisites(self) -> list[asyncio.Event]:
        """All are set once it knows the whole cluster."""
        return [
            *(each.listed for each in self.watches),
            *(each.listed for each in self.mirrors),
            self.configuration.has_settings,
        ]

    @property
    def problem(self) -> str:
        """Why it should be restarted, or nothing."""
        return next(filter(None, (watch.problem for watch in self.watches)), "")

    def settle(self) -> None:
        self.configuration.apply()
        self.scheduler.apportion()

    async def run(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            for watch in self.watches:
                tasks.create_task(watch.run())
            for mirror in self.mirrors:
                tasks.create_task(mirror.run())
            for prerequisite in self.prerequisites:
                await prerequisite.wait()
            await self.lease.acquire()
            tasks.create_task(self.lease.keep())
            # A watch that is behind could hide what the last leader did.
            await asyncio.gather(self._pods.catch_up(), *(mirror.catch_up() for mirror in self.mirrors))
            self._take_over()
            audit = chores.repeat(
                partial(recount.check, self.scheduler.books, self.inventory, self.ledger), AUDIT_SECONDS
            )
            for duty in (self.pod_writer.run(), self.writer.run(), self._schedule(), self._keep_house(), audit):
                tasks.create_task(duty)

    async def step_down(self) -> None:
        """Let the requests that are under way land, so that the next leader sees them, and hand over."""
        self.lease.stop_writing()
        while self.writer.in_flight or self.pod_writer.in_flight:  # noqa: ASYNC110
            await asyncio.sleep(0.01)
        await self.lease.release()

    def _take_over(self) -> None:
        self.pulse()
        self.settle()
        self.configuration.report = self.statuses.report
        for each in self.configuration.objects:
            self.statuses.report(each)
        CpuLimit(self.scheduler.books.topology, self.inventory, self.ledger, self.writer, self.pulse).listen()
        self.applications.take_over()
        self.ledger.take_over()
        marks = NodeMarks(self.scheduler.books.topology, self.configuration, self.inventory, self.writer)
        self.inventory.listeners.append(marks.check)
        self.inventory.configure(self.configuration.settings, self.configuration.labels)
        self.is_leading = True
        log.info(
            "Leading, with %d nodes and %d running applications.", len(self.inventory.nodes), len(self.ledger.accounts)
        )

    async def _schedule(self) -> None:
        while True:
            now = await self.pulse.wait()
            self.configuration.apply()
            # Granting in large batches costs less, and matches splits to hosts better.
            room = MOST_UNWRITTEN - self.pod_writer.backlog
            with CYCLE_SECONDS.time():
                decisions = self.scheduler.schedule(now, room if room > MOST_UNWRITTEN / 2 else 0)
            self.statistics.count(decisions)
            for decision in decisions:
                self.ledger.carry_out(decision)
            self.ledger.members.regroup()
            self.applications.follow_runs()
            if self.scheduler.books.decisions or (self.scheduler.books.unsettled and not self.pod_writer.backlog):
                self.pulse()

    async def _keep_house(self) -> None:
        seen, conditions = 0, PodConditions(self.scheduler, self.ledger.members, self.writer)
        for second in count(1):
            await asyncio.sleep(1)
            if self.statuses.continue_round() and seen != self.pulse.news:
                seen = self.pulse.news
                waiting = (record for record in self.applications.records.values() if record.waits)
                self.statuses.begin_round([*self.configuration.objects, *waiting])
                self.statuses.continue_round()
            conditions.refresh()
            if second % RECONSIDER_SECONDS == 0:
                self.applications.expire()
                if self.ledger.members.held:
                    self.pulse()
                    self.ledger.members.reconsider()
            if second % SIGHTING_SECONDS == 0:
                self.pulse.tick()
                self.ledger.sweep()
