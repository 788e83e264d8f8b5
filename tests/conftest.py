import os

import pytest

from lab.provider import unwind_on_sigterm

pytest.register_assert_rewrite("tests.waiting")

CLUSTER_SUITES = ("tests/cluster", "tests/kind")


def pytest_configure():
    unwind_on_sigterm()


def fail_if_skipped_in_ci(report):
    """A cluster that could not start must not look like a green run."""
    is_skip = report.skipped and not hasattr(report, "wasxfail")
    if is_skip and os.environ.get("CI") == "true" and report.nodeid.startswith(CLUSTER_SUITES):
        report.outcome = "failed"
        report.longrepr = f"In CI a cluster test may not be skipped. {report.longrepr[-1]}"
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    return fail_if_skipped_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return fail_if_skipped_in_ci((yield))
