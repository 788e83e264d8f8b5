from hypothesis import given, settings
from hypothesis import strategies as st

from yarnkube.core.ranges import Ranges

BOUND = st.integers(0, 20)


@settings(derandomize=True, database=None, deadline=None)
@given(st.lists(st.tuples(st.booleans(), BOUND, BOUND)), BOUND)
def test_ranges_behave_as_a_set(edits, stop):
    ranges, plain = Ranges(), set()
    for adding, start, end in edits:
        (ranges.add if adding else ranges.remove)(start, end)
        (plain.update if adding else plain.difference_update)(range(start, end))
    assert list(ranges) == list(Ranges(str(ranges))) == sorted(plain)
    assert (len(ranges), stop in ranges) == (len(plain), stop in plain)
    assert [index for gap in ranges.gaps(stop) for index in range(*gap)] == sorted(set(range(stop)) - plain)
    assert [ranges.pop() for _ in plain] == sorted(plain)


def test_they_are_spelt_like_a_jobs_completed_indexes():
    assert str(Ranges("7,0-2,3-4")) == "0-4,7"
