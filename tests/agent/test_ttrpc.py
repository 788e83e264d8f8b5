import asyncio

import pytest

from yarnkube.agent import ttrpc
from yarnkube.agent.messages import make, parse


def read_back(data):
    async def read():
        reader = asyncio.StreamReader()
        reader.feed_data(data)
        reader.feed_eof()
        messages = []
        with pytest.raises(EOFError):
            async for message in ttrpc.read_messages(reader):
                messages.append(message)
        return messages

    return asyncio.run(read())


def test_a_frame_has_the_layout_that_the_runtime_reads():
    frame = ttrpc.frames(2, 7, ttrpc.REQUEST, make("Registration", name="y", index="50"))

    assert frame.hex(" ") == "00 00 00 02 00 00 00 11 00 00 00 07 00 00 00 07 01 00 0a 01 79 12 02 35 30"


def test_a_large_message_spans_frames_between_which_the_other_channel_may_speak():
    large = ttrpc.frames(1, 3, ttrpc.REQUEST, make("Request", payload=b"x" * 200_000))
    first = ttrpc.FRAME_HEADER.size + ttrpc.LARGEST_FRAME

    between, whole = read_back(large[:first] + ttrpc.frames(2, 1, ttrpc.RESPONSE, make("Response")) + large[first:])

    assert between == (2, 1, b"")
    assert whole[:2] == (1, 3)
    assert parse("Request", whole[2]).payload == b"x" * 200_000
