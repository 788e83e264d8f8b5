"""Making a granted container real: one write, which creates its pod on the node or binds the one that exists."""

import asyncio
from collections.abc import Callable
from functools import partial
from http import HTTPStatus

from yarnkube.api import names
from yarnkube.cluster.accounts import Account, is_live
from yarnkube.cluster.client import ApiError
from yarnkube.cluster.cpu_sizing import Sizer, Unfit
from yarnkube.cluster.pods import Pod
from yarnkube.cluster.volume_binding import LOOK_SECONDS, VolumeBinder
from yarnkube.cluster.writer import Writer
from yarnkube.core.applications import Container
from yarnkube.core.tasks import Task

SIGHTING_SECONDS = 15
STAGED_A_TURN = 32
LANDING_SECONDS = 2  # For a write that failed, and may yet take effect.


class Starter:
    def __init__(self, writer: Writer, sizer: Sizer, volumes: VolumeBinder) -> None:
        self._volumes = volumes
        self._writer = writer
        self._sizer = sizer
        self._client = writer.client
        self._unseen: dict[Container, Account] = {}  # Written, and not yet shown by the watch.
        self._overdue: set[Container] = set()
        self._staging: set[Task] = set()

    def start(self, account: Account, container: Container) -> None:
        self._writer.submit(partial(self._start, account, container))

    def stage(self, account: Account, task: Task, exists: Callable[[Pod], None]) -> None:
        """Create the pods that have to exist before they can be placed: a few at a time, so that others get turns."""
        if task not in self._staging:
            self._staging.add(task)
            self._writer.submit(partial(self._stage_next, account, task, exists))

    def seen(self, container: Container) -> None:
        self._unseen.pop(container, None)

    def look_for_unseen(self) -> None:
        """Call every SIGHTING_SECONDS. A pod that came and went while the watch was down would stay charged."""
        self._unseen = {container: account for container, account in self._unseen.items() if is_live(container)}
        for container, account in self._unseen.items():
            if container in self._overdue:
                self._writer.submit(partial(self._verify, account, container))
        self._overdue = set(self._unseen)

    async def _start(self, account: Account, container: Container, waited: float = 0) -> None:
        if not _is_due(account, container):
            return
        run, task = account.run, account.task(container)
        unbound = account.pod(container)
        if container.stopping or task.ask.paused or (task.staged and not unbound):
            run.not_started(container)
            return
        try:
            if container.mounts and not await self._volumes.are_bound(container, waited):
                self._writer.submit(partial(self._start, account, container, waited + LOOK_SECONDS), LOOK_SECONDS)
                return
            await (self._bind(unbound, container) if unbound else self._create(account, container))
        except Unfit as unfit:
            if is_live(container):
                run.back_off(task, str(unfit))
                run.not_started(container)
            return
        except ApiError as error:
            if _is_due(account, container):
                self._failed(account, container, error)
        if not unbound and _is_due(account, container):
            self._unseen[container] = account

    def _failed(self, account: Account, container: Container, error: ApiError) -> None:
        """Its room is given up only when the write is known not to have taken effect."""
        is_outdated = error.status == HTTPStatus.CONFLICT or (
            error.status == HTTPStatus.NOT_FOUND and account.pod(container)
        )
        if not (is_outdated or error.is_unanswered):
            account.run.back_off(account.task(container), f"the API server refused a pod: {error}")
        if is_outdated or error.is_transient:
            self._writer.submit(partial(self._verify, account, container), after=LANDING_SECONDS)
        else:
            account.run.not_started(container)

    async def _create(self, account: Account, container: Container) -> None:
        task = account.task(container)
        blueprint = account.blueprints[task.plan.name]
        pod = blueprint.pod(account.charge(task, container.index), task.split(container.index).input)
        pod["spec"]["nodeName"] = container.node.name
        pod["metadata"]["annotations"][names.LOCALITY] = container.locality.name
        self._sizer.size_new(pod, blueprint.footprint, container.node)
        # A second try could bring back a pod that has come and gone, beside its successor.
        await self._writer.call_once(self._client.send, "POST", blueprint.collection, pod, fieldValidation="Ignore")

    async def _bind(self, pod: Pod, container: Container) -> None:
        await self._sizer.size_unbound(pod, container.node)
        binding = {
            "metadata": {"name": pod.name, "uid": pod.uid, "annotations": {names.LOCALITY: container.locality.name}},
            "target": {"kind": "Node", "name": container.node.name},
        }
        await self._writer.call(self._client.send, "POST", f"{pod.path}/binding", binding)

    async def _stage_next(self, account: Account, task: Task, exists: Callable[[Pod], None]) -> None:
        for _ in range(STAGED_A_TURN):
            if not task.unstaged or task.ask.paused or account.run.state.is_final:
                self._staging.remove(task)
                return
            index = task.unstaged.pop()
            if pod := account.pods.get(account.charge(task, index)):
                exists(pod)
            else:
                await self._stage(account, task, index)
        await asyncio.sleep(0)
        self._writer.submit(partial(self._stage_next, account, task, exists))

    async def _stage(self, account: Account, task: Task, index: int) -> None:
        charge, blueprint = account.charge(task, index), account.blueprints[task.plan.name]
        if not account.run.wants(task, index):
            return
        try:
            pod = blueprint.pod(charge, task.split(index).input)
            await self._writer.call(self._client.send, "POST", blueprint.collection, pod)
        except ApiError as error:
            if charge not in account.pods:
                account.run.back_off(task, f"the API server refused a pod: {error}")
                account.run.ask_again(task, index)

    async def _verify(self, account: Account, container: Container) -> None:
        """Ask what became of a write. If its pod is there and on a node, the watch will show it."""
        if not _is_due(account, container):
            return
        task, unbound = account.task(container), account.pod(container)
        charge = account.charge(task, container.index)
        path = unbound.path if unbound else account.blueprints[task.plan.name].path(charge)
        try:
            found = Pod.of(await self._writer.call(self._client.get, path))
        except ApiError as error:
            if error.status != HTTPStatus.NOT_FOUND:
                self._writer.submit(partial(self._verify, account, container), after=LANDING_SECONDS)
                raise
            found = None
        if not _is_due(account, container):
            return
        if unbound:
            if found and found.uid == unbound.uid and not found.node:
                account.run.not_started(container)
        elif not found or found.charge != charge:
            # It may have come and gone, or its name is another's. The next attempt has a new name.
            account.run.not_started(container)
            account.run.skip_attempt(task, container.index)


def _is_due(account: Account, container: Container) -> bool:
    """Whether it is charged and has not been seen on a node."""
    return is_live(container) and not ((pod := account.pod(container)) and pod.node)
