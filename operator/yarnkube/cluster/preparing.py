"""What must be asked of the cluster before a task can be scheduled: its true shape, and splits stored elsewhere."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial

from pydantic import TypeAdapter, ValidationError

from yarnkube.api.applications import MOST_CONTAINERS, Split
from yarnkube.api.fields import explain
from yarnkube.cluster import footprints, pod_rules, pod_specs
from yarnkube.cluster.accounts import Account
from yarnkube.cluster.client import ApiError
from yarnkube.cluster.writer import Writer
from yarnkube.core import tasks
from yarnkube.core.lifecycle import LONGEST_BACKOFF, State
from yarnkube.core.reasons import Reason
from yarnkube.core.tasks import Task

SPLITS = TypeAdapter(list[Split])
MOST_SPLITS_MIB = 256


class Obstacle(Exception):
    """Something that the application's owner has to mend."""


class Preparation:
    """Its steps are tried until they succeed or the application ends. Meanwhile the task says what is wrong."""

    def __init__(self, writer: Writer, account: Account, task: Task, splits_from: list[str]) -> None:
        self._writer = writer
        self._account = account
        self._task = task
        self._splits: list[tasks.Split] = []
        self._steps: list[Callable[[], Awaitable[None]]] = [
            *(partial(self._read_splits, name) for name in splits_from),
            *[self._hand_over_splits] * bool(splits_from),
            self._learn_shape,
        ]

    def begin(self) -> None:
        self._writer.submit(partial(self._attempt, 1))

    async def _attempt(self, backoff: float) -> None:
        run = self._account.run
        try:
            while self._steps and not run.state.is_final:
                await self._steps[0]()
                del self._steps[0]
            self._task.obstacle = ""
        except Obstacle as obstacle:
            self._task.obstacle = str(obstacle)
            self._writer.submit(partial(self._attempt, min(2 * backoff, LONGEST_BACKOFF)), after=backoff)
        run.proceed()

    async def _learn_shape(self) -> None:
        """A dry run shows the pod after admission: with sidecars, a LimitRange's defaults and overhead."""
        account, task = self._account, self._task
        blueprint = account.blueprints[task.plan.name]
        # An index that no real pod has, so that the name is free.
        trial = blueprint.pod(account.charge(task, MOST_CONTAINERS), "")
        try:
            admitted = await self._writer.call(
                self._writer.client.create, blueprint.collection, trial, dryRun="All", fieldValidation="Strict"
            )
        except ApiError as error:
            message = str(error).replace(f' "{trial["metadata"]["name"]}"', "")
            raise Obstacle(f"the API server refuses its pods: {message}") from error
        if fields := ", ".join(pod_specs.unsupported(admitted["spec"])):
            raise Obstacle(f"after admission its pods have {fields}, which yarnkube does not support")
        if pod_rules.must_exist_first(admitted):
            account.run.stage_first(task)
        blueprint.footprint = footprints.of(admitted)
        account.run.set_shape(task, pod_rules.template_shape(admitted))

    async def _read_splits(self, name: str) -> None:
        account, data = self._account, await self._config_map(name)
        splits: list[tasks.Split] = []
        for key, text in sorted(data.items()):
            try:
                splits += [split.split() for split in SPLITS.validate_json(text)]
            except ValidationError as error:
                problem = explain(error, key)
                raise Obstacle(f'the ConfigMap "{name}" must hold JSON lists of splits: {problem}') from error
            await asyncio.sleep(0)
        account.splits_read += len(splits)
        account.characters_read += sum(map(len, data.values()))
        self._splits += splits
        if account.splits_read > MOST_CONTAINERS or account.characters_read > MOST_SPLITS_MIB * 2**20:
            text = f"Its splitsFrom hold more than {MOST_CONTAINERS:,} splits, or {MOST_SPLITS_MIB} MiB, in all."
            account.run.end(State.FAILED, Reason("TooManySplits", text))

    async def _hand_over_splits(self) -> None:
        self._account.set_splits(self._task, self._splits)

    async def _config_map(self, name: str) -> dict[str, str]:
        path = f"/api/v1/namespaces/{self._account.reference.namespace}/configmaps/{name}"
        try:
            found = await self._writer.call(self._writer.client.get, path)
        except ApiError as error:
            raise Obstacle(f"splitsFrom cannot be read: {error}") from error
        if not found.get("immutable"):
            raise Obstacle(f'the ConfigMap "{name}" must have `immutable: true`, so that an index keeps its split')
        if not found.get("data"):
            raise Obstacle(f'the ConfigMap "{name}" has no `data`')
        return dict(found["data"])
