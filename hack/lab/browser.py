"""Finding, or else installing, the Chromium in which the page is tested."""

import os
import shutil
import subprocess
import sys

from lab.provider import LabError

NAMES = ("chromium", "chromium-browser", "google-chrome")


def on_path() -> str | None:
    """None means Playwright's own build."""
    return next(filter(None, map(shutil.which, NAMES)), None)


def install() -> None:
    """Debian's package for root. Anybody else gets Playwright's build, in their home folder."""
    if on_path():
        return
    if os.geteuid() == 0 and shutil.which("apt-get"):
        subprocess.run(["apt-get", "update", "--quiet=2"], check=True)
        packages = ["chromium", "fonts-dejavu-core"]
        environment = os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
        subprocess.run(
            ["apt-get", "install", "--quiet=2", "--no-install-recommends", *packages], env=environment, check=True
        )
    elif subprocess.run([sys.executable, "-m", "playwright", "install", "--only-shell", "chromium"]).returncode:
        raise LabError("there is no Chromium on PATH, and Playwright could not download its own: install `chromium`")
