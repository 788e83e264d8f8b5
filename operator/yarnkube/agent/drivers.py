"""Changing cgroups, in the way of each of the kubelet's two cgroup drivers."""

import errno
from contextlib import suppress
from pathlib import Path
from typing import Protocol

from jeepney import DBusAddress, DBusErrorResponse, HeaderFields, Parser, new_method_call
from jeepney.io.blocking import prep_socket, unwrap_read
from jeepney.wrappers import unwrap_msg

from yarnkube.agent.cgroups import PERIOD, CgroupError, Cgroups, Group

MANAGER = DBusAddress("/org/freedesktop/systemd1", "org.freedesktop.systemd1", "org.freedesktop.systemd1.Manager")
INFINITY = 2**64 - 1
CALL_SECONDS = 5


class Driver(Protocol):
    def child(self, parent: Group, name: str) -> Group: ...

    def place(self, cgroups_path: str, parent: Group) -> str:
        """A container's path, as a runtime spells it, with another parent."""

    def keep(self, group: Group) -> None:
        """Create the group if need be, and keep it even while it is empty."""

    def let_go(self, group: Group) -> None:
        """Remove the group if it is empty. Nothing in it is ever stopped."""

    def set_quota(self, group: Group, quota: int | None) -> None: ...

    def set_weight(self, group: Group, weight: int) -> None: ...

    def set_pids(self, group: Group, pids: int) -> None: ...


class Cgroupfs:
    def __init__(self, cgroups: Cgroups) -> None:
        self._cgroups = cgroups

    def child(self, parent: Group, name: str) -> Group:
        return parent / name

    def place(self, cgroups_path: str, parent: Group) -> str:
        return f"/{parent}/{Group(cgroups_path).name}"

    def keep(self, group: Group) -> None:
        # The runtime creates it in the other hierarchies, with the first container.
        self._cgroups.directory(group).mkdir(exist_ok=True)

    def let_go(self, group: Group) -> None:
        _remove_if_empty(self._cgroups, group)

    def set_quota(self, group: Group, quota: int | None) -> None:
        if self._cgroups.unified:
            self._write(group, "cpu.max", f"{'max' if quota is None else quota * PERIOD // 1000} {PERIOD}")
        else:
            period = int(self._cgroups.file(group, "cpu.cfs_period_us").read_text())
            self._write(group, "cpu.cfs_quota_us", -1 if quota is None else quota * period // 1000)

    def set_weight(self, group: Group, weight: int) -> None:
        self._write(group, self._cgroups.weight_file, weight)

    def set_pids(self, group: Group, pids: int) -> None:
        self._write(group, "pids.max", pids)

    def _write(self, group: Group, name: str, value: int | str) -> None:
        try:
            self._cgroups.file(group, name).write_text(str(value))
        except OSError as error:
            raise CgroupError(
                f"the cgroup {group} did not take {name}={value} ({error.strerror}): "
                "see that the node's cgroups are writable, and that no cgroup above it has a lower limit"
            ) from error


class Systemd:
    """systemd owns the files, and would undo a direct write at its next reload, so it is asked to write them.

    Stopping a slice kills what is in it. So ours is one that systemd itself stops once nothing needs it, and an empty
    child needs it for as long as it should be kept. It goes with its last container, even if the agent went first.
    """

    def __init__(self, cgroups: Cgroups, socket: Path) -> None:
        self._cgroups = cgroups
        self._socket = socket

    def child(self, parent: Group, name: str) -> Group:
        # A dash in a slice's name means nesting.
        return parent / f"{parent.stem}-{name.replace('-', '_')}.slice"

    def place(self, cgroups_path: str, parent: Group) -> str:
        return f"{parent.name}:{cgroups_path.partition(':')[2]}"

    def keep(self, group: Group) -> None:
        anchor = self.child(group, "anchor").name
        properties = [
            ("Description", ("s", "YARN's containers")),
            ("StopWhenUnneeded", ("b", True)),
            ("Wants", ("as", [anchor])),
            ("CPUAccounting", ("b", True)),
            self._weight(self._cgroups.weight_among_pods(0)),
        ]
        self._call("StartTransientUnit", "ssa(sv)a(sa(sv))", (group.name, "replace", properties, []), "UnitExists")
        self._call("StartUnit", "ss", (anchor, "replace"))

    def let_go(self, group: Group) -> None:
        anchor = self.child(group, "anchor")
        self._call("StopUnit", "ss", (anchor.name, "replace"), tolerated="NoSuchUnit")
        if set(self._cgroups.children(group)) <= {anchor}:
            # On v1 the runtime has also made it in hierarchies that systemd does not manage, such as the freezer.
            _remove_if_empty(self._cgroups, group)

    def set_quota(self, group: Group, quota: int | None) -> None:
        self._set(group, ("CPUQuotaPerSecUSec", ("t", INFINITY if quota is None else quota * 1000)))

    def set_weight(self, group: Group, weight: int) -> None:
        self._set(group, self._weight(weight))

    def set_pids(self, group: Group, pids: int) -> None:
        self._set(group, ("TasksMax", ("t", pids)))

    def _weight(self, weight: int) -> tuple[str, object]:
        return "CPUWeight" if self._cgroups.unified else "CPUShares", ("t", weight)

    def _set(self, group: Group, setting: tuple[str, object]) -> None:
        self._call("SetUnitProperties", "sba(sv)", (group.name, True, [setting]))

    def _call(self, method: str, signature: str, arguments: tuple[object, ...], tolerated: str = "") -> None:
        """Many nodes have no D-Bus daemon. systemd's own socket speaks its protocol, but refuses the usual Hello."""
        try:
            with prep_socket(str(self._socket), timeout=CALL_SECONDS) as connection:
                connection.settimeout(CALL_SECONDS)
                connection.sendall(new_method_call(MANAGER, method, signature, arguments).serialise(serial=1))
                parser = Parser()
                while True:
                    for message in parser.feed(unwrap_read(connection.recv(65536))):
                        if message.header.fields.get(HeaderFields.reply_serial) == 1:
                            unwrap_msg(message)
                            return
        except DBusErrorResponse as error:
            if error.name != f"org.freedesktop.systemd1.{tolerated}":
                raise CgroupError(f"systemd refused {method} for {arguments[0]}: {error}") from error
        except OSError as error:
            raise CgroupError(
                f"systemd does not answer at {self._socket} ({error.strerror or error}): "
                "see that it runs on the node, and that the agent's pod mounts the node's /run/systemd"
            ) from error


def _remove_if_empty(cgroups: Cgroups, group: Group) -> None:
    for directory in cgroups.directories(group):
        try:
            with suppress(FileNotFoundError):
                directory.rmdir()
        except OSError as error:
            if error.errno != errno.EBUSY:
                raise
