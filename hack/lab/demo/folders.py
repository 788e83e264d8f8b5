"""Where a demo keeps its cluster. It holds a lock on the folder, so an unlocked one is a killed demo's."""

import fcntl
import os
import tempfile
from pathlib import Path

import click

from lab.cluster import cluster_in

PREFIX = "yarnkube-demo-"


def new_folder() -> Path:
    folder = Path(tempfile.mkdtemp(prefix=PREFIX))
    _lock(folder)
    return folder


def remove_abandoned() -> None:
    for folder in Path(tempfile.gettempdir()).glob(f"{PREFIX}*"):
        if folder.lstat().st_uid == os.geteuid() and (cluster := cluster_in(folder)) and _lock(folder):
            click.echo(f"Removing the cluster that a killed demo left in {folder}")
            cluster.down()


def _lock(folder: Path) -> bool:
    """Until this process ends. False if another has it."""
    try:
        fcntl.flock(os.open(folder, os.O_RDONLY), fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
