"""Background processes that outlive the command that started them, and come back when they end.

Each is a process group that holds a lock on a file. The lock tells whether the recorded process ids are still
ours, so a directory that is left over from before a reboot never gets a stranger's process killed.
"""

import contextlib
import fcntl
import json
import os
import signal
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from lab.provider import LabError, wait_for

SUPERVISOR = Path(__file__).with_name("supervise.sh")


class Service:
    def __init__(self, directory: Path, name: str) -> None:
        self.name = name
        self._stem = directory / name
        self.log = self._file("log")

    def define(self, argv: Sequence[str], environment: Mapping[str, str] = {}) -> None:
        self._file("json").write_text(json.dumps({"argv": argv, "environment": environment}, indent=2))
        self._file("exits").touch()

    def start(self) -> None:
        """Does nothing when it is running."""
        if self.is_running:
            return
        definition = json.loads(self._file("json").read_text())
        for record in ("pid", "group"):
            self._file(record).write_text("")
        with self._file("lock").open("a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            os.set_inheritable(lock.fileno(), True)
            os.posix_spawn(
                "/bin/sh",
                ["sh", str(SUPERVISOR), str(self._stem), *definition["argv"]],
                os.environ | definition["environment"],
                file_actions=[
                    (os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0),
                    (os.POSIX_SPAWN_OPEN, 1, self.log, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600),
                    (os.POSIX_SPAWN_DUP2, 1, 2),
                ],
                setsid=True,
            )

    def stop(self) -> None:
        """SIGKILL, and it stays down."""
        if self.is_running:
            group = int(wait_for(f"{self.name} to have a process group", self._file("group").read_text))
            with contextlib.suppress(ProcessLookupError):
                os.killpg(group, signal.SIGKILL)
            wait_for(f"{self.name} to end", lambda: not self.is_running)

    def send(self, number: signal.Signals) -> None:
        """Signal the process itself. If that ends it, it comes back."""
        if not self.is_running:
            raise LabError(f"{self.name} is not running")
        wait_for(f"a process of {self.name} to signal", lambda: self._deliver(number), seconds=10)

    def wait_until(self, is_ready: Callable[[], bool]) -> None:
        """Fails at once, with the end of the log, if the process ends first."""
        earlier = len(self.exits)

        def probe() -> bool:
            if len(self.exits) > earlier:
                raise LabError(f"{self.name} ended with status {self.exits[-1]}")
            return is_ready()

        try:
            wait_for(f"{self.name} to be ready", probe)
        except LabError as error:
            raise LabError(f"{error.message}. Its log ends:\n{self.log_tail()}") from None

    def log_tail(self, lines: int = 30) -> str:
        return "\n".join(self.log.read_text(errors="replace").splitlines()[-lines:])

    @property
    def is_running(self) -> bool:
        with self._file("lock").open("a") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                return True
            return False

    @property
    def pid(self) -> int:
        return int(wait_for(f"{self.name} to have a process", self._file("pid").read_text))

    @property
    def exits(self) -> list[int]:
        """The statuses with which it has ended, other than by `stop`."""
        return [int(status) for status in self._file("exits").read_text().split()]

    def _deliver(self, number: signal.Signals) -> bool:
        try:
            os.kill(self.pid, number)
        except ProcessLookupError:
            return False  # It is between two lives.
        return True

    def _file(self, suffix: str) -> Path:
        return self._stem.with_suffix(f".{suffix}")
