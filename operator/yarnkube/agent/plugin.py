"""The NRI plugin, which has the runtime create YARN's containers inside the slice.

Creation is the only safe moment: moving a running process would leave its memory and device limits behind.
The runtime goes on without a plugin that is absent or takes two seconds, so nothing here is relied on for safety.
"""

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress
from enum import IntEnum
from pathlib import Path

from yarnkube.agent import ttrpc
from yarnkube.agent.cgroups import PERIOD
from yarnkube.agent.messages import Message, make
from yarnkube.agent.shares import ContainerName
from yarnkube.agent.slice import Slice
from yarnkube.api import names

log = logging.getLogger(__name__)

INDEX = "50"
RETRY_SECONDS = 1
START_SECONDS = 1
NO_QUOTA = {"cpu": {"quota": {"value": -1}}}


class Event(IntEnum):
    CREATE_CONTAINER = 4
    START_CONTAINER = 6
    UPDATE_CONTAINER = 8
    POST_UPDATE_CONTAINER = 9
    STOP_CONTAINER = 10


class Plugin:
    """`changed` asks for the limits to be applied anew, and returns an event that is set once they are."""

    def __init__(self, socket: Path, cpu_slice: Slice, changed: Callable[[], asyncio.Event]) -> None:
        self._socket = socket
        self._slice = cpu_slice
        self._changed = changed
        self.problem = "the agent is connecting to the container runtime"
        self.started: dict[str, ContainerName] = {}
        """By container ID. A pod's status has the same, but only a second or so after the container runs."""

    async def run(self) -> None:
        methods: ttrpc.Methods = {
            "Configure": ("Runtime", self._configure),
            "Synchronize": ("Synchronization", self._synchronize),
            "CreateContainer": ("ContainerCall", self._create),
            "StartContainer": ("ContainerCall", self._start),
            "UpdateContainer": ("ContainerCall", self._update),
            "PostUpdateContainer": ("ContainerCall", self._updated),
            "StopContainer": ("ContainerCall", self._stop),
            "StateChange": ("StateChange", self._state_change),
        }
        while True:
            try:
                await ttrpc.serve(self._socket, names.SCHEDULER, INDEX, methods)
            except EOFError:
                self._set_problem("the container runtime closed its NRI connection, and the agent is connecting again")
            except ttrpc.Refused as refusal:
                self._set_problem(
                    f"the container runtime refused the agent as an NRI plugin ({refusal}): "
                    "see the runtime's log and its NRI settings"
                )
            except OSError as error:
                self._set_problem(
                    f"the container runtime does not answer at its NRI socket ({error.strerror or error}): "
                    "turn NRI on in the runtime, or correct the Helm value agent.nriSocket"
                )
            self.started.clear()
            await asyncio.sleep(RETRY_SECONDS)

    def _set_problem(self, problem: str) -> None:
        if problem not in ("", self.problem):
            log.warning("New containers start outside the slice: %s", problem)
        self.problem = problem
        self._changed()

    async def _configure(self, runtime: Message) -> Message:
        log.info("Connected to %s %s", runtime.name, runtime.version)
        return make("Subscription", events=sum(1 << (event - 1) for event in Event))

    async def _synchronize(self, request: Message) -> Message:
        # The cgroup tree shows what runs already, with or without NRI, so the runtime's list is not read.
        if not request.more:
            self._set_problem("")
        return make("Synchronized", more=request.more)

    async def _create(self, call: Message) -> Message:
        if not (self._slice.is_open and _is_yarns(call.pod)):
            return make("Creation")
        linux = call.container.linux
        adjustment: dict[str, object] = {"cgroups_path": self._slice.place(linux.cgroups_path)}
        if not self._slice.cgroups.unified and linux.resources.cpu.quota.value > 0:
            # On cgroup v1 a quota above the slice's fails the container, and the slice's may fall before it starts.
            # So the runtime sets none, and the agent does, at the start.
            adjustment["resources"] = NO_QUOTA
        return make("Creation", adjust={"linux": adjustment})

    async def _update(self, call: Message) -> Message:
        quota = call.resources.cpu.quota.value * 1000 // PERIOD
        if self._slice.holds(call.container.linux.cgroups_path) and self._slice.refuses(quota):
            return make("Updates", updates=[{"container_id": call.container.id, "linux": {"resources": NO_QUOTA}}])
        return make("Updates")

    async def _start(self, call: Message) -> Message:
        """The container's cgroup exists by now, and its command waits for this answer."""
        if _is_yarns(call.pod):
            self.started[call.container.id] = ContainerName(call.pod.uid, call.container.name)
            with suppress(TimeoutError):
                await asyncio.wait_for(self._changed().wait(), START_SECONDS)
        return make("Empty")

    async def _updated(self, call: Message) -> Message:
        if _is_yarns(call.pod):
            self._changed()
        return make("Empty")

    async def _stop(self, call: Message) -> Message:
        self.started.pop(call.container.id, None)
        return await self._updated(call)

    async def _state_change(self, change: Message) -> Message:
        """Older runtimes send here the events that need no answer."""
        return await (self._start if change.event == Event.START_CONTAINER else self._updated)(change)


def _is_yarns(pod: Message) -> bool:
    return any(entry.key == names.CHARGED_TO for entry in pod.annotations)
