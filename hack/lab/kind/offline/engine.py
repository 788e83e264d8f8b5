"""A Docker engine of the cluster's own, in namespaces and cgroups that hold everything it starts.

Ending PID 1 of those namespaces takes every container, mount and network device with it. The cgroups are written
down before they are made, and say which processes are ours, so `stop` works however far `start` got.
"""

import os
import platform
import secrets
import signal
import socket
import subprocess
import sys
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from lab.kind.offline import builds
from lab.provider import LabError, wait_for
from lab.simulated.control_plane import LOOPBACK

HERE = Path(__file__).parent
CGROUPS = Path("/sys/fs/cgroup")
UNSHARE = ("unshare", "--net", "--mount", "--uts", "--ipc", "--cgroup", "--pid", "--kill-child", "--mount-proc")
# A cgroup competes for CPU as one process does, and this one holds a whole cluster. This is the weight of four.
CPU_SHARES = 4096
JOIN_CGROUPS = 'while read -r cgroup; do echo 0 > "$cgroup/cgroup.procs"; done < "$0"; exec "$@"'


def obstacle() -> str | None:
    """Why this machine cannot have such an engine, if it cannot."""
    if sys.platform != "linux" or platform.machine() != "x86_64":
        return "this is not Linux on x86-64"
    if os.geteuid() != 0:
        return "you are not root"
    if platform.freedesktop_os_release().get("VERSION_CODENAME") != "bookworm":
        return "this is not Debian 12"
    if not os.access(CGROUPS / "memory/tasks", os.W_OK):
        return "this machine has no writable cgroup v1 hierarchies"
    if subprocess.run([*UNSHARE, "true"], capture_output=True).returncode:
        return "this machine does not let root make namespaces"
    return None


class PrivateEngine:
    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self._cgroups = directory / "cgroups"
        self._client = directory / "client"
        self._pid = directory / "pid"

    @property
    def is_started(self) -> bool:
        return self._pid.exists()

    def start(self, ports: Sequence[int]) -> None:
        """What its containers publish on these loopback ports can be reached on the machine's own."""
        programs = builds.engine()
        self.directory.mkdir()
        self._client.symlink_to(programs / "client")
        self._make_cgroups()
        log = self.directory / "log"
        with ExitStack() as stack:
            listeners = [stack.enter_context(socket.create_server((LOOPBACK, port))).fileno() for port in ports]
            relay = [sys.executable, "-I", str(HERE / "relay.py"), *map(str, listeners)]
            init = ["bash", str(HERE / "init.sh"), str(programs), str(self.directory), *relay]
            process = subprocess.Popen(
                self._joined(*UNSHARE, *init),
                env={"PATH": "/usr/sbin:/usr/bin"},
                stdin=subprocess.DEVNULL,
                stdout=stack.enter_context(log.open("w")),
                stderr=subprocess.STDOUT,
                pass_fds=listeners,
                start_new_session=True,
            )
        self._pid.write_text(str(process.pid))

        def answers() -> bool:
            if process.poll() is not None:
                raise LabError(f"the Docker engine did not start:\n{log.read_text()[-2000:]}")
            version = subprocess.run(["docker", "version"], env=self.environment(os.defpath), capture_output=True)
            return version.returncode == 0

        wait_for("the Docker engine", answers)

    def stop(self) -> None:
        if self._cgroups.exists():
            cgroups = [Path(line) for line in self._cgroups.read_text().splitlines()]
            wait_for("the Docker engine to end", lambda: all(map(_remove, cgroups)))

    def environment(self, path: str) -> dict[str, str]:
        """What points `docker` and `kind` at this engine."""
        return {
            "PATH": f"{self._client}:{path}",
            # The cluster's folder may have a path too long for a socket.
            "DOCKER_HOST": f"unix:///proc/{self._pid.read_text()}/root/run/private-docker.sock",
            "DOCKER_CONTEXT": "",
            "DOCKER_CONFIG": str(self.directory / "client-settings"),
            "DOCKER_BUILDKIT": "0",
        }

    def inside(self, *argv: str) -> list[str]:
        """The command line for a process that is on the engine's network and in its cgroups, and ends with it."""
        pid = self._pid.read_text()
        return self._joined("nsenter", f"--target={pid}", "--net", f"--pid=/proc/{pid}/ns/pid_for_children", *argv)

    def _joined(self, *argv: str) -> list[str]:
        return ["sh", "-ec", JOIN_CGROUPS, str(self._cgroups), *argv]

    def _make_cgroups(self) -> None:
        """One in each hierarchy, below the one that this process is in."""
        name = f"yarnkube-kind-{secrets.token_hex(4)}"
        cgroups = []
        for line in Path("/proc/self/cgroup").read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            hierarchy = CGROUPS / (controllers.removeprefix("name=") or "unified")
            if hierarchy.is_dir():
                cgroups.append(hierarchy / path.lstrip("/") / name)
        self._cgroups.write_text("".join(f"{cgroup}\n" for cgroup in cgroups))
        for cgroup in cgroups:
            cgroup.mkdir()
            for setting in (cgroup / "cpuset.cpus", cgroup / "cpuset.mems"):
                if setting.exists():
                    setting.write_text((cgroup.parent / setting.name).read_text())
            if (weight := cgroup / "cpu.shares").exists():
                weight.write_text(str(CPU_SHARES))


def _remove(cgroup: Path) -> bool:
    """Kill the cgroup's processes and try to remove it, with all below it. Says whether it is gone."""
    with suppress(OSError):
        for pid in (cgroup / "cgroup.procs").read_text().split():
            os.kill(int(pid), signal.SIGKILL)
        for folder, _, _ in os.walk(cgroup, topdown=False):
            Path(folder).rmdir()
    return not cgroup.exists()
