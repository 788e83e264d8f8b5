"""The agent's life: idle on a node without a limit, and otherwise applying it after every change and every second."""

import asyncio
import logging
import signal
import time
from contextlib import suppress
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path

from aiohttp import web
from pydantic import ValidationError

from yarnkube.agent.plugin import Plugin
from yarnkube.agent.reporting import Identity, Reporter
from yarnkube.agent.shares import Pod
from yarnkube.agent.slice import Slice
from yarnkube.api import names
from yarnkube.api.cpu_reports import ALLOTMENT, CpuReport
from yarnkube.cluster.client import ApiError, Client, Json
from yarnkube.cluster.watches import Watch
from yarnkube.core.cpu import Allotment

log = logging.getLogger(__name__)

PASS_SECONDS = 1
SECOND_TRY_SECONDS = 0.2
STALLED_SECONDS = 120
FAREWELL_SECONDS = 3


@dataclass(frozen=True, slots=True)
class Options:
    identity: Identity
    cgroup_root: Path
    nri_socket: Path
    systemd_socket: Path
    report_seconds: int
    health_port: int


class Agent:
    def __init__(self, client: Client, options: Options) -> None:
        self._client = client
        self._options = options
        self._slice = Slice.beside(options.identity.pod_uid, options.cgroup_root, options.systemd_socket)
        self._reporter = Reporter(client, options.identity, options.report_seconds)
        self._allotment: Allotment | None = None
        self._pods: dict[str, Pod] = {}
        self._report = CpuReport()
        self._wake = asyncio.Event()
        self._next_pass = asyncio.Event()
        self._last_pass = time.monotonic()
        self._stopping = False

    def stop(self) -> None:
        self._stopping = True
        self._wake.set()

    async def health(self, _: web.Request) -> web.Response:
        is_stalled = time.monotonic() - self._last_pass > STALLED_SECONDS
        return web.Response(status=503, text="stalled") if is_stalled else web.Response(text="ok")

    async def run(self) -> None:
        selector = f"metadata.name={self._options.identity.node}"
        node = Watch(self._client, "/api/v1/nodes", self._node_changed, lambda _: None, fieldSelector=selector)
        async with asyncio.TaskGroup() as tasks:
            watching = tasks.create_task(node.run())
            while not self._stopping:
                if node.listed.is_set() and self._is_needed():
                    await self._work()
                await self._rest()
            watching.cancel()

    def _is_needed(self) -> bool:
        return self._allotment is not None or self._slice.has_remains()

    async def _work(self) -> None:
        """Only now are pods watched and the runtime's calls answered, so a node without a limit pays for neither."""
        selector = f"spec.nodeName={self._options.identity.node},spec.schedulerName={names.SCHEDULER}"
        self._pods.clear()
        pods = Watch(self._client, "/api/v1/pods", self._pod_changed, self._pod_removed, fieldSelector=selector)
        plugin = Plugin(self._options.nri_socket, self._slice, self._changed)
        async with asyncio.TaskGroup() as tasks:
            running = [tasks.create_task(pods.run())]
            while not (self._stopping or pods.listed.is_set()):
                await self._rest()
            if self._stopping:
                running[0].cancel()
                return
            await self._apply(self._allotment, plugin)
            # Reports go from a task of their own, so that an API server that is slow delays no container.
            running += [tasks.create_task(plugin.run()), tasks.create_task(self._keep_reporting(plugin))]
            while not self._stopping and self._is_needed():
                await self._rest()
                await self._apply(self._allotment, plugin)
            for task in running:
                task.cancel()
        if self._stopping:
            await self._apply(None if await self._is_uninstalled() else self._allotment, plugin)
        with suppress(TimeoutError):
            await asyncio.wait_for(self._reporter.send(None), FAREWELL_SECONDS)

    async def _apply(self, allotment: Allotment | None, plugin: Plugin) -> None:
        done, self._next_pass = self._next_pass, asyncio.Event()

        async def enforce() -> CpuReport:
            pods, started = dict(self._pods), dict(plugin.started)
            return await asyncio.to_thread(self._slice.enforce, allotment, pods, started, not self._stopping)

        report = await enforce()
        if report.problem:
            # The runtime may have been changing the same cgroup, and a false alarm would resize every pod here.
            await asyncio.sleep(SECOND_TRY_SECONDS)
            report = await enforce()
        if report.problem not in ("", self._report.problem):
            log.warning("The CPU limit is not in force: %s", report.problem)
        # A pass that fails may not have read the quota.
        if not report.problem and report.quota_millicores != self._report.quota_millicores:
            quota = f"a CPU quota of {report.quota_millicores}m" if report.quota_millicores else "no CPU quota"
            log.info("The slice %s has %s", self._slice.group, quota)
        self._report = report
        done.set()

    async def _keep_reporting(self, plugin: Plugin) -> None:
        """A report follows a finished pass, so an agent that is stuck falls silent."""
        while True:
            await self._next_pass.wait()
            report = self._report.model_copy(update={"problem": self._report.problem or plugin.problem})
            await self._reporter.send(report if self._allotment else None)

    async def _is_uninstalled(self) -> bool:
        """An uninstall takes away the DaemonSet, or already the right to ask for it. In doubt the limit stays."""
        identity = self._options.identity
        path = f"/apis/apps/v1/namespaces/{identity.namespace}/daemonsets/{identity.daemon_set}"
        try:
            daemon_set = await asyncio.wait_for(self._client.get(path), FAREWELL_SECONDS)
        except TimeoutError:
            return False
        except ApiError as error:
            return error.status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN, HTTPStatus.NOT_FOUND)
        return "deletionTimestamp" in daemon_set["metadata"]

    async def _rest(self) -> None:
        self._last_pass = time.monotonic()
        with suppress(TimeoutError):
            await asyncio.wait_for(self._wake.wait(), PASS_SECONDS)
        self._wake.clear()

    def _changed(self) -> asyncio.Event:
        self._wake.set()
        return self._next_pass

    def _node_changed(self, node: Json) -> None:
        text = node["metadata"].get("annotations", {}).get(names.CPU_ALLOTMENT)
        try:
            self._allotment = ALLOTMENT.validate_json(text) if text else None
        except ValidationError:
            log.warning(
                "Ignoring the annotation %s=%r, which only the operator should write", names.CPU_ALLOTMENT, text
            )
        self._changed()

    def _pod_changed(self, pod: Json) -> None:
        is_over = pod["status"].get("phase") in ("Succeeded", "Failed")
        if is_over or names.CHARGED_TO not in pod["metadata"].get("annotations", {}):
            self._pod_removed(pod["metadata"]["uid"])
        else:
            self._pods[pod["metadata"]["uid"]] = Pod.read(pod)
            self._changed()

    def _pod_removed(self, uid: str) -> None:
        if self._pods.pop(uid, None):
            self._changed()


async def run(options: Options) -> None:
    async with Client.connect() as client:
        agent = Agent(client, options)
        for number in (signal.SIGTERM, signal.SIGINT):
            asyncio.get_running_loop().add_signal_handler(number, agent.stop)
        application = web.Application()
        application.router.add_get("/healthz", agent.health)
        runner = web.AppRunner(application, access_log=None)
        await runner.setup()
        try:
            await web.TCPSite(runner, port=options.health_port).start()
            await agent.run()
        finally:
            await runner.cleanup()
