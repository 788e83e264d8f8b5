"""Carries connections from the machine's loopback into the engine's network, each to the same port there.

It runs inside the engine and inherits sockets that listen outside: their descriptors are its arguments.
"""

import asyncio
import socket
import sys
from contextlib import closing, suppress


async def pump(source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> None:
    while data := await source.read(2**16):
        sink.write(data)
        await sink.drain()
    sink.write_eof()


async def connect(outer_reader: asyncio.StreamReader, outer_writer: asyncio.StreamWriter) -> None:
    with closing(outer_writer), suppress(OSError):
        inner_reader, inner_writer = await asyncio.open_connection(*outer_writer.get_extra_info("sockname"))
        with closing(inner_writer):
            await asyncio.gather(pump(outer_reader, inner_writer), pump(inner_reader, outer_writer))


async def main() -> None:
    servers = [await asyncio.start_server(connect, sock=socket.socket(fileno=int(fd))) for fd in sys.argv[1:]]
    await asyncio.gather(*(server.serve_forever() for server in servers))


if __name__ == "__main__":
    asyncio.run(main())
