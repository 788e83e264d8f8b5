"""What the plugin answers, with the test in the container runtime's part. tests/kind has containerd."""

import asyncio
from contextlib import asynccontextmanager, closing
from pathlib import Path
from uuid import uuid4

import pytest

from tests.agent.cgroup_files import BURSTABLE, SLICE, lay_out
from yarnkube.agent import ttrpc
from yarnkube.agent.messages import make, parse
from yarnkube.agent.plugin import Plugin
from yarnkube.agent.slice import Slice
from yarnkube.api.names import CHARGED_TO
from yarnkube.core.cpu import Allotment

SOCKET = Path("nri.sock")
PATIENCE_SECONDS = 30


class Runtime:
    def __init__(self, reader, writer):
        self.messages = ttrpc.read_messages(reader)
        self.writer = writer

    async def answer_registration(self, **status):
        channel, stream, _ = await anext(self.messages)
        self.writer.write(ttrpc.frames(channel, stream, ttrpc.RESPONSE, make("Response", status=status)))

    async def create_container(self, annotation):
        pod, linux = {"annotations": [{"key": annotation}]}, {"cgroups_path": f"/{BURSTABLE}/podX/id"}
        call = make("ContainerCall", pod=pod, container={"linux": linux})
        request = make("Request", method="CreateContainer", payload=call.SerializeToString())
        self.writer.write(ttrpc.frames(ttrpc.PLUGIN_CHANNEL, 1, ttrpc.REQUEST, request))
        _, _, body = await anext(self.messages)
        return parse("Creation", parse("Response", body).payload)


@asynccontextmanager
async def runtime_of(plugin):
    connections = asyncio.Queue()
    server = await asyncio.start_unix_server(lambda *streams: connections.put_nowait(Runtime(*streams)), SOCKET)
    async with server, asyncio.timeout(PATIENCE_SECONDS):
        running = asyncio.create_task(plugin.run())
        runtime = await connections.get()
        with closing(runtime.writer):
            yield runtime
            running.cancel()


@pytest.fixture
def cpu_slice(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # A socket's path must be short.
    lay_out(tmp_path, agent := str(uuid4()))
    return Slice.beside(agent, tmp_path, tmp_path / "no-systemd")


@pytest.mark.parametrize(
    ("percentage", "annotation", "path"), [(25, CHARGED_TO, f"/{SLICE}/id"), (25, "team", ""), (100, CHARGED_TO, "")]
)
def test_only_yarns_containers_on_a_limited_node_are_created_in_the_slice(cpu_slice, percentage, annotation, path):
    async def create():
        async with runtime_of(Plugin(SOCKET, cpu_slice, asyncio.Event)) as runtime:
            await runtime.answer_registration()
            return await runtime.create_container(annotation)

    assert cpu_slice.enforce(Allotment.of(4000, percentage, 4000, strict=True), {}, {}).problem == ""

    assert asyncio.run(create()).adjust.linux.cgroups_path == path


def test_a_runtime_that_refuses_the_plugin_is_quoted_in_the_report_and_the_log(cpu_slice, caplog):
    async def problem():
        changed = asyncio.Event()
        async with runtime_of(plugin := Plugin(SOCKET, cpu_slice, changed.set)) as runtime:
            await runtime.answer_registration(code=2, message="invalid plugin index")
            await changed.wait()
            return plugin.problem

    said = asyncio.run(problem())

    assert "refused the agent as an NRI plugin (invalid plugin index)" in said
    assert said in caplog.text
