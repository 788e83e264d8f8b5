"""Requests in the background: a bounded number at once, and only under the Lease."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from functools import partial
from http import HTTPStatus
from typing import ParamSpec, TypeVar

from yarnkube.cluster.client import NO_ANSWER, ApiError, Client
from yarnkube.cluster.lease import Lease
from yarnkube.cluster.pulse import Pulse

log = logging.getLogger(__name__)

P = ParamSpec("P")
T = TypeVar("T")
Job = Callable[[], Awaitable[None]]

RETRY_SECONDS = 1
# These say nothing of the request itself, so no other request would fare better.
WORTH_WAITING_OUT = (NO_ANSWER, HTTPStatus.UNAUTHORIZED, HTTPStatus.TOO_MANY_REQUESTS)


class Writer:
    """A job decides what to write when its turn comes, and makes its requests through `call`."""

    def __init__(self, client: Client, lease: Lease, pulse: Pulse, concurrency: int) -> None:
        self.client = client
        self.backlog = 0
        self.in_flight = 0
        self._lease = lease
        self._pulse = pulse
        self._concurrency = concurrency
        self._jobs: asyncio.Queue[Job] = asyncio.Queue()

    @property
    def queued(self) -> int:
        """The part of the backlog that no worker has taken up."""
        return self._jobs.qsize()

    def submit(self, job: Job, after: float = 0) -> None:
        if after > 0:
            asyncio.get_running_loop().call_later(after, self.submit, job)
        else:
            self.backlog += 1
            self._jobs.put_nowait(job)

    async def call(self, request: Callable[P, Awaitable[T]], *args: P.args, **kwargs: P.kwargs) -> T:
        """The request must be safe to repeat."""
        return await self._insist(partial(request, *args, **kwargs), is_repeatable=True)

    async def call_once(self, request: Callable[P, Awaitable[T]], *args: P.args, **kwargs: P.kwargs) -> T:
        """It is repeated only when it is known to have had no effect."""
        return await self._insist(partial(request, *args, **kwargs), is_repeatable=False)

    async def _insist(self, request: Callable[[], Awaitable[T]], is_repeatable: bool) -> T:
        while True:
            await self._lease.held()
            self.in_flight += 1
            try:
                return await request()
            except ApiError as error:
                if error.status not in WORTH_WAITING_OUT or (error.is_unanswered and not is_repeatable):
                    raise
                pause = error.retry_after or RETRY_SECONDS
            finally:
                self.in_flight -= 1
                self._pulse()
            await asyncio.sleep(pause)

    async def run(self) -> None:
        async with asyncio.TaskGroup() as workers:
            for _ in range(self._concurrency):
                workers.create_task(self._work())

    async def _work(self) -> None:
        while True:
            job = await self._jobs.get()
            self._pulse()
            try:
                await job()
            except ApiError as error:
                if error.status != HTTPStatus.NOT_FOUND:
                    log.warning("A request failed: %s", error)
            self.backlog -= 1
