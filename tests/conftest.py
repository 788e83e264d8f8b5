"""What the two suites that have a cluster share."""

import os

import pytest
import yaml

from lab.provider import NAMESPACE, RELEASE, unwind_on_sigterm

pytest_plugins = ["tests.side_by_side"]
pytest.register_assert_rewrite("tests.waiting")

CLUSTER_SUITES = ("tests/cluster", "tests/kind")


def pytest_configure():
    unwind_on_sigterm()


@pytest.fixture
def configure(cluster):
    """Replaces the settings with these Helm values of `scheduler`. The operator sees them a moment later."""

    def configure(**settings):
        data = {"settings.yaml": yaml.safe_dump(settings)}
        cluster.kubectl.within(NAMESPACE).patch("configmap", f"{RELEASE}-settings", {"data": data})

    yield configure
    configure()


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


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_terminal_summary(terminalreporter):
    yield
    skipped = [report for report in terminalreporter.stats.get("skipped", []) if report.nodeid.startswith("tests/kind")]
    if skipped:
        reason = skipped[0].longrepr[-1].removeprefix("Skipped: ")
        terminalreporter.section("The kind suite was left out", yellow=True, bold=True)
        terminalreporter.line(f"{len(skipped)} tests on real nodes did not run, as {reason}.")
        terminalreporter.line("To run them, start a Docker engine that `docker info` can reach.")
