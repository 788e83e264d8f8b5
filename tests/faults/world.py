"""One seed's run: real replicas, on a store that fails, among kubelets and tenants, in virtual time."""

import asyncio
import contextlib
import random
from collections import Counter

from tests.faults.connection import Connection
from tests.faults.promises import Promises, container
from tests.faults.store import Store, takes_room
from tests.faults.tenants import OUTSIDER, Tenants
from tests.faults.virtual_time import VirtualLoop
from yarnkube.api import names
from yarnkube.cluster import recount
from yarnkube.cluster.client import ApiError
from yarnkube.cluster.lease import LeaseLost
from yarnkube.controllers.replica import Replica

TROUBLED_SECONDS = 40
PATIENCE_SECONDS = 1500


def run(seed):
    """Returns the world as it ended. A broken promise raises."""
    with asyncio.Runner(loop_factory=VirtualLoop) as runner:
        return runner.run(World(seed).play())


class World:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.store = Store()
        self.tenants = Tenants(self)
        self.mishaps = Counter()
        self.writer = None  # The connection whose request is landing.
        self._severity = self.random.choice([0.3, 1, 3])
        self._replicas = {}

    def mishap(self, kind, chance):
        happens = self.random.random() < chance * self._severity
        self.mishaps[kind] += happens
        return happens

    async def play(self):
        self._loop = asyncio.get_running_loop()
        broken = self._loop.create_future()
        self._loop.set_exception_handler(lambda _, context: broken.done() or broken.set_exception(context["exception"]))
        self.store.listeners += [Promises(self).check, self._tend]
        self.tenants.set_up()
        hosts = [f"host-{number}" for number in range(self.random.choice([1, 1, 2]))]
        tasks = [*(asyncio.create_task(self._supervise(host)) for host in hosts), asyncio.create_task(self._story())]
        ended, _ = await asyncio.wait([*tasks, broken], return_when=asyncio.FIRST_COMPLETED)
        self._loop.set_exception_handler(lambda *_: None)
        for each in ended:
            each.result()
        return self

    async def _story(self):
        self.tenants.submit()
        while self._loop.time() < TROUBLED_SECONDS:
            await asyncio.sleep(self.random.expovariate(0.6))
            self.tenants.act()
            self._trouble_a_replica()
            self._audit()
        self._severity = 0
        self.tenants.restore()
        while unfinished := self._unfinished():
            assert self._loop.time() < PATIENCE_SECONDS, f"the faults have stopped, and yet: {unfinished}"
            await asyncio.sleep(3)
            self._audit()

    def _trouble_a_replica(self):
        if self._replicas:
            _, connection, process = self.random.choice(list(self._replicas.values()))
            if self.mishap("crash", 0.06):
                # A moment later, so that it falls amid whatever the tenants have just set off.
                self._loop.call_later(self.random.expovariate(5), process.cancel)
            elif self.mishap("cut off", 0.02):
                connection.cut_until = self._loop.time() + self.random.uniform(1, 25)

    def _audit(self):
        for replica, _, _ in self._replicas.values():
            if replica.configuration.report:
                recount.check(replica.scheduler.books, replica.inventory, replica.ledger)

    def _unfinished(self):
        pods = [
            name
            for name, pod in self.store.objects["pods"].items()
            if pod["status"]["phase"] in ("Pending", "Running") and pod["metadata"]["annotations"]["tenant"] != OUTSIDER
        ]
        applications = [
            f"{name}: {each.get('status', {}).get('diagnostics')}"
            for name, each in self.store.objects["yarnapplications"].items()
            if "finishTime" not in each.get("status", {})
        ]
        books = [
            app.name
            for replica, _, _ in self._replicas.values()
            for app in replica.scheduler.books.applications.values()
        ]
        return applications + pods + books

    async def _supervise(self, host):
        while True:
            connection = Connection(self)
            replica = Replica(connection, "default", "yarnkube", host)
            process = asyncio.create_task(self._process(replica, connection))
            self._replicas[host] = replica, connection, process
            await asyncio.wait([process])
            del self._replicas[host]
            if not process.cancelled():
                process.result()
            await asyncio.sleep(self.random.uniform(1, 5))

    async def _process(self, replica, connection):
        try:
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(replica.run())
                for mirror in replica.mirrors:
                    tasks.create_task(_as_kopf(connection, mirror))
        except* LeaseLost:
            self.mishaps["lost lease"] += 1

    def _tend(self, plural, before, after):
        """Kubelets, a controller that lifts gates, and the garbage collector."""
        if plural == "pods" and after and after["status"]["phase"] in ("Pending", "Running"):
            stage = _stage(after)
            if not before or _stage(before) != stage:
                self._later(self._advance, after["metadata"], stage, longest=6 if stage == "Running" else 2)
        if plural == "pods" and after and not before and container(after):
            self._later(self._collect)
        if plural == "yarnapplications" and not after:
            self._later(self._collect)

    def _later(self, action, *arguments, longest=4):
        self._loop.call_later(self.random.uniform(0, longest), action, *arguments)

    def _advance(self, metadata, stage):
        store, name = self.store, metadata["name"]
        pod = store.objects["pods"].get(name)
        if not pod or pod["metadata"]["uid"] != metadata["uid"] or _stage(pod) != stage:
            return
        if stage == "gated":
            store.patch("pods", name, {"spec": {"schedulingGates": None}})
        elif takes_room(pod) and pod["spec"]["nodeName"] not in store.objects["nodes"]:
            self._later(self._advance, metadata, stage)
        elif stage == "deleting":
            store.patch("pods", name, {"status": {"phase": self.random.choice(["Succeeded", "Failed"])}})
            store.delete("pods", name)
        elif stage == "Pending":
            store.patch("pods", name, {"status": {"phase": "Running"}})
        elif stage == "Running":
            store.patch("pods", name, {"status": {"phase": "Failed" if self.mishap("failure", 0.05) else "Succeeded"}})

    def _collect(self):
        owners = {each["metadata"]["uid"] for each in self.store.objects["yarnapplications"].values()}
        for name, pod in list(self.store.objects["pods"].items()):
            if container(pod) and container(pod)[0] not in owners:
                self.store.delete("pods", name)


def _stage(pod):
    if "nodeName" not in pod["spec"]:
        return "gated" if "schedulingGates" in pod["spec"] else "unbound"
    return "deleting" if "deletionTimestamp" in pod["metadata"] else pod["status"]["phase"]


async def _as_kopf(connection, mirror):
    """kopf lists and watches, and tells of no deletion that it did not see."""
    path = f"/apis/{names.API_VERSION}/{mirror.plural}"
    while True:
        with contextlib.suppress(ApiError):
            listed = await connection.get(path)
            for body in listed["items"]:
                mirror.observe({"type": None, "object": body})
            async for event in connection.watch(path, listed["metadata"]["resourceVersion"]):
                mirror.observe(event)
        await asyncio.sleep(1)
