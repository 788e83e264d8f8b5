"""Sets of indexes, kept as runs, so that a million waiting containers are two numbers."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator


class Ranges:
    """Spelt like a Job's completed indexes: `0-4,7`."""

    __slots__ = ("_bounds", "_size")

    def __init__(self, text: str = "") -> None:
        self._bounds: list[int] = []  # The start and the stop of each run, in order.
        self._size = 0
        for run in filter(None, text.split(",")):
            first, _, last = run.partition("-")
            self.add(int(first), int(last or first) + 1)

    def add(self, start: int, stop: int) -> None:
        self._size += max(0, stop - start) - self._splice(start, stop, outside=0)

    def remove(self, start: int, stop: int) -> None:
        self._size -= self._splice(start, stop, outside=1)

    def pop(self) -> int:
        """Take the lowest."""
        bounds = self._bounds
        index = bounds[0]
        if index + 1 == bounds[1]:
            del bounds[:2]
        else:
            bounds[0] += 1
        self._size -= 1
        return index

    def runs(self) -> Iterator[tuple[int, int]]:
        return zip(self._bounds[::2], self._bounds[1::2], strict=True)

    def gaps(self, stop: int) -> Iterator[tuple[int, int]]:
        """The runs below `stop` that are not in the set."""
        bounds = [0, *self._bounds[: bisect_left(self._bounds, stop)], stop]
        return ((start, end) for start, end in zip(bounds[::2], bounds[1::2], strict=False) if start < end)

    def _splice(self, start: int, stop: int, outside: int) -> int:
        """Fill or clear a span, and return how much of it was in the set. A bound at an even place opens a run."""
        if start >= stop:
            return 0
        bounds = self._bounds
        left, right = bisect_left(bounds, start), bisect_right(bounds, stop)
        covered = [start] * (left % 2) + bounds[left:right] + [stop] * (right % 2)
        bounds[left:right] = [start] * (left % 2 == outside) + [stop] * (right % 2 == outside)
        return sum(covered[1::2]) - sum(covered[::2])

    def __contains__(self, index: int) -> bool:
        return bisect_right(self._bounds, index) % 2 == 1

    def __iter__(self) -> Iterator[int]:
        return (index for start, stop in self.runs() for index in range(start, stop))

    def __len__(self) -> int:
        return self._size

    def __str__(self) -> str:
        return ",".join(str(start) if stop == start + 1 else f"{start}-{stop - 1}" for start, stop in self.runs())
