"""Installing programs from conda-forge into a folder of the project's, with no conda on the machine."""

import asyncio
from collections.abc import Sequence
from pathlib import Path

import rattler

from lab.paths import KUBERNETES_TOOLS

KUBERNETES_VERSION = "1.34.3"
KUBERNETES_PACKAGES = (
    f"kubernetes-server =={KUBERNETES_VERSION}",
    f"kubernetes-client =={KUBERNETES_VERSION}",
    "kubernetes-helm ==4.2.0",
    "etcd ==3.4.16",
)


def install(prefix: Path, packages: Sequence[str]) -> None:
    """Make `prefix` hold these packages and what they depend on. Does nothing when it already does."""
    receipt = prefix / "requested.txt"
    wanted = "\n".join(packages)
    if receipt.exists() and receipt.read_text() == wanted:
        return
    print(f"Installing {', '.join(packages)}", flush=True)
    asyncio.run(_install(prefix, packages))
    receipt.write_text(wanted)


async def _install(prefix: Path, packages: Sequence[str]) -> None:
    records = await rattler.solve(["conda-forge"], packages, virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(records, prefix, show_progress=False)


if __name__ == "__main__":
    install(KUBERNETES_TOOLS, KUBERNETES_PACKAGES)
