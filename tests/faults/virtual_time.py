"""An event loop that never waits: when nothing is ready, its clock jumps to the next timer."""

import asyncio


class VirtualLoop(asyncio.SelectorEventLoop):
    def __init__(self):
        super().__init__()
        self._now = 0.0
        self._selector.select = self._jump

    def time(self):
        return self._now

    def _jump(self, seconds):
        assert seconds is not None, "everything waits for something that cannot happen"
        self._now += seconds
        return []
