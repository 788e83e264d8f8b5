"""NRI's transport: two ttrpc connections, multiplexed over the runtime's one socket.

On the first the runtime calls the plugin. On the second the plugin calls the runtime, which it does once, to register.
"""

import asyncio
import struct
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from pathlib import Path

from yarnkube.agent.messages import Message, make, parse

PLUGIN_CHANNEL, RUNTIME_CHANNEL = 1, 2
REQUEST, RESPONSE = 1, 2
UNIMPLEMENTED = 12
FRAME_HEADER = struct.Struct(">II")  # channel, length
MESSAGE_HEADER = struct.Struct(">IIBx")  # length, stream, type
LARGEST_FRAME = 4096  # The runtime reads through a buffer of this size, and hangs up on a frame that exceeds it.

Methods = Mapping[str, tuple[str, Callable[[Message], Awaitable[Message]]]]
"""By name: the kind of message that a method takes, and its handler."""


class Refused(Exception):
    """The runtime answers, but will not register the plugin."""


async def serve(socket: Path, name: str, index: str, methods: Methods) -> None:
    """Register, then answer calls. It ends only by raising: Refused, or OSError or EOFError on a hang-up."""
    reader, writer = await asyncio.open_unix_connection(socket)
    try:
        registration = make("Registration", name=name, index=index).SerializeToString()
        request = make("Request", service="nri.pkg.api.v1alpha1.Runtime", method="RegisterPlugin", payload=registration)
        writer.write(frames(RUNTIME_CHANNEL, 1, REQUEST, request))
        async for channel, stream, body in read_messages(reader):
            if channel == PLUGIN_CHANNEL:
                writer.write(frames(channel, stream, RESPONSE, await _answer(parse("Request", body), methods)))
                await writer.drain()
            elif (status := parse("Response", body).status).code:
                raise Refused(status.message)
    finally:
        writer.close()


def frames(channel: int, stream: int, kind: int, message: Message) -> bytes:
    body = message.SerializeToString()
    data = MESSAGE_HEADER.pack(len(body), stream, kind) + body
    parts = (data[at : at + LARGEST_FRAME] for at in range(0, len(data), LARGEST_FRAME))
    return b"".join(FRAME_HEADER.pack(channel, len(part)) + part for part in parts)


async def read_messages(reader: asyncio.StreamReader) -> AsyncIterator[tuple[int, int, bytes]]:
    """Each message's channel, stream and body. One message may span many frames."""
    buffers: dict[int, bytearray] = defaultdict(bytearray)
    while True:
        channel, length = FRAME_HEADER.unpack(await reader.readexactly(FRAME_HEADER.size))
        buffer = buffers[channel]
        buffer += await reader.readexactly(length)
        while len(buffer) >= MESSAGE_HEADER.size:
            length, stream, _ = MESSAGE_HEADER.unpack_from(buffer)
            end = MESSAGE_HEADER.size + length
            if len(buffer) < end:
                break
            yield channel, stream, bytes(buffer[MESSAGE_HEADER.size : end])
            del buffer[:end]


async def _answer(request: Message, methods: Methods) -> Message:
    if request.method not in methods:
        return make("Response", status={"code": UNIMPLEMENTED, "message": request.method})
    kind, handler = methods[request.method]
    reply = await handler(parse(kind, request.payload))
    return make("Response", payload=reply.SerializeToString())
