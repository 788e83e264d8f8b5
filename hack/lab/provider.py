"""What every kind of test cluster offers.

A cluster outlives the command that started it, so all its state is in one directory, and a `Cluster` is only
a handle on that directory.
"""

import os
import shlex
import shutil
import signal
import subprocess
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Self, TypeVar

import click

from lab.paths import KUBERNETES_BIN, PYTHON_BIN

RELEASE = "yarnkube"
NAMESPACE = "yarnkube-system"
PROVIDER_FILE = "provider"
RACKS = ("rack-a", "rack-b")
INTERRUPTIONS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)

T = TypeVar("T")


class LabError(click.ClickException):
    """A failure whose message is all that the user needs."""


@dataclass(frozen=True)
class Options:
    nodes: int = 0
    values: Sequence[Path] = ()
    sets: Sequence[str] = ()

    def helm_arguments(self) -> list[str]:
        return [*(f"--values={path}" for path in self.values), *(f"--set={setting}" for setting in self.sets)]


class Cluster(ABC):
    provider: ClassVar[str]
    default_nodes: ClassVar[int]

    def __init__(self, directory: Path) -> None:
        self.directory = directory.resolve()
        self.kubeconfig = self.directory / "kubeconfig"

    def up(self, options: Options) -> None:
        """Return once yarnkube is installed and ready. A start that fails or is interrupted leaves nothing."""
        if self.directory.exists() and any(self.directory.iterdir()):
            raise LabError(
                f"{self.directory} is not empty: run `hack/cluster down`, or name another in YARNKUBE_CLUSTER_DIR"
            )
        self.directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        (self.directory / PROVIDER_FILE).write_text(self.provider)
        try:
            self._start(options)
        except BaseException:
            self.down()
            raise

    def down(self) -> None:
        """A second Ctrl-C does not cut it short."""
        with _uninterrupted():
            self._stop()
            shutil.rmtree(self.directory)

    @contextmanager
    def started(self, options: Options) -> Iterator[Self]:
        """Up for the length of a `with` block."""
        self.up(options)
        try:
            yield self
        finally:
            self.down()

    @abstractmethod
    def _start(self, options: Options) -> None:
        """Start the cluster, write `kubeconfig`, and install the chart as RELEASE in NAMESPACE."""

    @abstractmethod
    def _stop(self) -> None:
        """End whatever `_start` began, however far it got."""

    @abstractmethod
    def kill_operator(self) -> None:
        """SIGKILL for the leader, which comes back by itself."""

    @property
    @abstractmethod
    def web_url(self) -> str:
        """The operator's web port, as a `command` reaches it."""

    def command(self, argv: Sequence[str]) -> list[str]:
        """The command line that runs `argv` where the API server can be reached."""
        return list(argv)

    def environment(self) -> dict[str, str]:
        """This process's environment, with the administrator's credentials and the tools on PATH."""
        path = os.pathsep.join([str(KUBERNETES_BIN), str(PYTHON_BIN), os.environ["PATH"]])
        return os.environ | {
            "KUBECONFIG": str(self.kubeconfig),
            "KUBECACHEDIR": str(self.directory / "kubectl-cache"),
            "PATH": path,
        }

    def run(self, *argv: str, stdin: str = "") -> str:
        """Run a command against the cluster, and return what it printed."""
        # Collecting garbage is a fifth of the work in kubectl's short life.
        environment = self.environment() | ({"GOGC": "off"} if argv[0] == "kubectl" else {})
        result = subprocess.run(self.command(argv), env=environment, input=stdin, capture_output=True, text=True)
        if result.returncode:
            raise CommandError(argv, result.stderr or result.stdout)
        return result.stdout


class CommandError(LabError):
    def __init__(self, argv: Sequence[str], output: str) -> None:
        super().__init__(f"`{shlex.join(argv)}` failed: {output.strip()}")
        self.output = output.strip()


def racks_of_nodes(count: int) -> dict[str, str]:
    """By the name of each of a new cluster's nodes."""
    return {f"node-{index + 1}": RACKS[index * len(RACKS) // count] for index in range(count)}


def wait_for(what: str, probe: Callable[[], T | None], seconds: float = 120) -> T:
    """Return the first true result of `probe`."""
    deadline = time.monotonic() + seconds
    while not (result := probe()):
        if time.monotonic() > deadline:
            raise LabError(f"gave up waiting for {what} after {seconds:g} s")
        time.sleep(0.1)
    return result


def unwind_on_sigterm() -> None:
    """Treat SIGTERM and a closed terminal like Ctrl-C, so that a cluster is taken down on the way out."""
    for number in INTERRUPTIONS:
        signal.signal(number, signal.default_int_handler)


@contextmanager
def _uninterrupted() -> Iterator[None]:
    handlers = {number: signal.signal(number, signal.SIG_IGN) for number in INTERRUPTIONS}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
