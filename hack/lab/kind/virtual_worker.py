"""A worker with cgroup v2, systemd and containerd 2, for a machine whose own kernel gives kind's nodes cgroup v1.

It is the offline node image on Debian's kernel, emulated by QEMU and attached to the private engine's network.
"""

import json
import os
import shutil
import signal
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from lab.kind import images, layout
from lab.kind.offline import builds
from lab.kind.provider import KindCluster
from lab.provider import LabError, wait_for

NAME = "vm"
SHELL_POD = "vm-shell"
# Docker counts up from 2, and every node routes to the pods of each address up to this one.
LAST_ADDRESS = 254
BOOT_SECONDS = 600
POLL_SECONDS = 2  # Each look starts kubectl, whose CPU the emulator needs.


@contextmanager
def joined(cluster: KindCluster) -> Iterator[None]:
    """The node NAME is Ready while this lasts, with the images that the other nodes have."""
    if not cluster.engine.is_started:
        raise LabError("the virtual machine can only join a cluster on the private Docker engine")
    machine, folder = builds.virtual_machine(), cluster.directory / NAME
    _make_disk(cluster, machine, folder)
    with (folder / "log").open("w") as log:
        qemu = subprocess.Popen(
            cluster.engine.inside(*_qemu(cluster, machine, folder)),
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
    try:
        _await_node(cluster, qemu, folder / "log")
        yield
    finally:
        if qemu.poll() is None:
            os.killpg(qemu.pid, signal.SIGKILL)
            qemu.wait()
        shutil.rmtree(folder)
        cluster.kubectl("delete", "node", NAME, "--ignore-not-found")
        its_pods = ("pods", "--all-namespaces", f"--field-selector=spec.nodeName={NAME}")
        cluster.run("kubectl", "delete", *its_pods, "--force", "--wait=false")


def run(cluster: KindCluster, script: str) -> str:
    """Run a shell script as root on the node, and return what it printed."""
    enter = ("nsenter", "-t1", "-m", "-n", "-u", "--")
    return cluster.kubectl.within("kube-system")("exec", SHELL_POD, "--", *enter, "/bin/sh", "-ec", script)


def _make_disk(cluster: KindCluster, machine: Path, folder: Path) -> None:
    join = cluster.on_node(layout.CONTROL_PLANE, "kubeadm token create --print-join-command").strip()
    server = cluster.kubectl.get("node", layout.CONTROL_PLANE)["status"]["addresses"][0]["address"]
    address = f"{server.rpartition('.')[0]}.{LAST_ADDRESS}"
    hosts_line = f"{server} {layout.container(cluster.name, layout.CONTROL_PLANE)}"
    files = (builds.node() / "node.tar", machine / "additions", cluster.image_archive)
    builds.follow("disk", folder, [*files, NAME, address, hosts_line, join])


def _qemu(cluster: KindCluster, machine: Path, folder: Path) -> list[str]:
    root, libraries = machine / "qemu", machine / "qemu/usr/lib/x86_64-linux-gnu"
    bridge = "br-" + json.loads(cluster.run("docker", "network", "inspect", "kind"))[0]["Id"][:12]
    attach = folder / "attach"
    attach.write_text(f'#!/bin/sh\nexec "{root}/bin/busybox" ip link set "$1" master {bridge} up\n')
    attach.chmod(0o755)
    return [
        *("env", f"QEMU_MODULE_DIR={libraries}/qemu"),
        *(f"{libraries}/ld-linux-x86-64.so.2", "--library-path", str(libraries), f"{root}/usr/bin/qemu-system-x86_64"),
        *("-L", f"{root}/usr/share/qemu", "-L", f"{root}/usr/share/seabios"),
        *("-nodefaults", "-no-reboot", "-display", "none", "-serial", "stdio"),
        *("-accel", "tcg,thread=multi", "-cpu", "Nehalem", "-smp", "2", "-m", "3G"),
        *("-kernel", f"{machine}/kernel", "-initrd", f"{machine}/initrd.cpio"),
        *("-append", "console=ttyS0 quiet panic=-1 mitigations=off systemd.journald.forward_to_console=1"),
        *("-drive", f"file={folder}/disk.img,format=raw,if=virtio,cache=unsafe"),
        *("-netdev", f"tap,id=net,script={attach},downscript=no", "-device", "virtio-net-pci,netdev=net,romfile="),
    ]


def _await_node(cluster: KindCluster, qemu: subprocess.Popen[bytes], log: Path) -> None:
    def has_registered() -> bool:
        time.sleep(POLL_SECONDS)
        if qemu.poll() is not None:
            raise LabError(f"the virtual machine stopped:\n{log.read_text(errors='replace')[-2000:]}")
        return cluster.kubectl.exists("node", NAME)

    wait_for("the virtual machine to join", has_registered, BOOT_SECONDS)
    kubectl = cluster.kubectl.within("kube-system")
    kubectl("wait", "--for=condition=Ready", f"--timeout={BOOT_SECONDS}s", f"node/{NAME}")
    on_the_node = json.dumps({"spec": {"nodeName": NAME, "hostPID": True}})
    kubectl("run", SHELL_POD, f"--image={images.BUSYBOX}", "--privileged", f"--overrides={on_the_node}", "sleep", "inf")
    kubectl("wait", "--for=condition=Ready", f"--timeout={BOOT_SECONDS}s", f"pod/{SHELL_POD}")
