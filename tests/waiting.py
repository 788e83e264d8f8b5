"""Assertions about a cluster, which gets to its state in its own time."""

import time

from lab.provider import CommandError

PAUSE_SECONDS = 0.1
LONGEST_PAUSE_SECONDS = 0.5


def eventually(check, seconds=60):
    """Call `check` until it passes, and return its result.

    It fails by returning something false other than None, or by raising: an assertion, a missing field, a refused
    command. So a lambda can be a condition, and a function can assert, which makes for a better message.
    """
    __tracebackhide__ = True
    began = time.monotonic()
    while True:
        try:
            return _passing(check)
        except (AssertionError, LookupError, CommandError):
            if (waited := time.monotonic() - began) > seconds:
                raise
        # Most checks start a kubectl, so a long wait that did not slow down would take a third of a core.
        time.sleep(min(PAUSE_SECONDS + waited / 10, LONGEST_PAUSE_SECONDS))


def consistently(check, seconds=2):
    """`check` passes now, and goes on passing for a while."""
    __tracebackhide__ = True
    deadline = time.monotonic() + seconds
    _passing(check)
    while time.monotonic() < deadline:
        time.sleep(PAUSE_SECONDS)
        _passing(check)


def _passing(check):
    __tracebackhide__ = True
    result = check()
    # From a lambda, None is a lookup that found nothing.
    only_asserts = result is None and check.__name__ != "<lambda>"
    assert only_asserts or result, f"{check.__name__} returned {result!r}"
    return result
