"""`yarnkube submit`: a command for each block of an input in HDFS."""

import getpass
import sys
from collections.abc import Sequence
from functools import partial
from math import inf
from typing import TYPE_CHECKING, Any

import click

from yarnkube.cli.offline import pairs
from yarnkube.cli.session import Session, in_session, reporting
from yarnkube.remote.errors import Failure
from yarnkube.remote.reports import Report
from yarnkube.remote.text import printable

if TYPE_CHECKING:
    from yarnkube.remote.applications import Application
    from yarnkube.remote.caller import Caller


@click.command(context_settings={"allow_interspersed_args": False, "show_default": True})
@click.argument("command", nargs=-1)
@click.option("--image", required=True, help="The containers' image.")
@click.option("--name", help="By default, the command's name with a random ending.")
@click.option("--queue", help="By default, the placement rules decide.")
@click.option("--node-label", help="The partition to run in.")
@click.option("--priority", type=int, help="Higher goes first in the queue.")
@click.option("--cpu", default="1", help="Each container's vcores.")
@click.option("--memory", default="1Gi", help="Each container's memory.")
@click.option("-e", "--env", metavar="KEY=VALUE", multiple=True, callback=pairs, help="A variable for the command.")
@click.option("--count", type=click.IntRange(1), help="How many containers, if there is no input.")
@click.option("--input", "inputs", metavar="URL", multiple=True, help="A file or folder, as webhdfs://HOST:PORT/PATH.")
@click.option("--hdfs-user", envvar="HADOOP_USER_NAME", help="For WebHDFS. By default HADOOP_USER_NAME, or your login.")
@click.option(
    "--fsck",
    type=click.Path(exists=True, dir_okay=False, allow_dash=True),
    help="What `hdfs fsck PATH -files -blocks -locations` printed, or -.",
)
@click.option("--whole-files", is_flag=True, help="A container for each file, not for each block.")
@click.option("--local-only", is_flag=True, help="Run each only on a host that has its data, however long that takes.")
@click.option("--wait", is_flag=True, help="Show its progress until it ends, and fail unless it succeeds.")
@click.option(
    "--timeout", type=click.FloatRange(0), metavar="SECONDS", help="Stop waiting after this long. It runs on."
)
@click.option("--dry-run", is_flag=True, help="Print the manifests instead.")
@in_session
def submit(
    session: Session,
    inputs: Sequence[str],
    hdfs_user: str | None,
    fsck: str | None,
    whole_files: bool,
    local_only: bool,
    wait: bool,
    timeout: float | None,
    dry_run: bool,
    **given: Any,
) -> None:
    """Run COMMAND once for each block of an input in HDFS, near that block.

    Each container finds its block in YARNKUBE_INPUT, as PATH:OFFSET+LENGTH, and its number in YARNKUBE_INDEX.
    COMMAND is passed on word for word; for a shell, give `sh -c '...'`.
    """
    if sum(map(bool, (inputs, fsck, given["count"]))) > 1:
        raise click.UsageError("Give only one of --input, --fsck and --count.")
    if (whole_files or local_only) and not (inputs or fsck):
        raise click.UsageError("--whole-files and --local-only need --input or --fsck.")
    if timeout is not None and not wait:
        raise click.UsageError("--timeout needs --wait.")
    _note_late_options(given["command"])
    import asyncio

    import yaml

    from yarnkube.remote import blocks, submitting, webhdfs
    from yarnkube.remote import fsck as listings

    job = submitting.Job(
        given["name"],
        given["image"],
        given["command"],
        given["env"],
        {"cpu": given["cpu"], "memory": given["memory"]},
        {"queue": given["queue"], "nodeLabel": given["node_label"], "priority": given["priority"]},
        {"count": given["count"], "relaxLocality": False if local_only else None},
    )
    with reporting():
        files = None
        if fsck:
            with click.open_file(fsck, encoding="utf-8", errors="surrogateescape") as lines:
                files = listings.read(lines, "standard input" if fsck == "-" else fsck)
        elif inputs:
            files = asyncio.run(webhdfs.read(inputs, hdfs_user or getpass.getuser()))
        # Named racks would let a container that must be local run anywhere in them.
        splits = None if files is None else list(blocks.splits(files, whole_files, with_racks=not local_only))
        objects = submitting.manifests(job, splits)
    if dry_run:
        as_yaml = [yaml.safe_dump_all(objects, sort_keys=False).rstrip()] if session.output == "text" else []
        session.show(Report({"apiVersion": "v1", "kind": "List", "items": objects}, as_yaml))
    else:
        session.run(partial(_submit, objects=objects, seconds=(inf if timeout is None else timeout) if wait else None))


def _note_late_options(command: Sequence[str]) -> None:
    """Only those that a program is unlikely to have too."""
    for word in command:
        if (option := word.partition("=")[0]) in ("--queue", "--node-label", "--local-only", "--wait", "--dry-run"):
            click.echo(f"{option} comes after COMMAND, so it is COMMAND's. Options of submit go before.", err=True)


async def _submit(caller: "Caller", objects: list[dict[str, Any]], seconds: float | None) -> Report:
    from yarnkube.remote import applications, submitting

    created = await submitting.create(caller, objects)
    patience = applications.PATIENCE_SECONDS
    application = (
        await applications.wait(caller, created, lambda now: "applicationId" in now.status, patience) or created
    )
    if application is created:
        click.echo(f"No operator has taken it up in {patience} s. Check that yarnkube is running.", err=True)
    submitted = f"Submitted application {application.id}"
    if seconds is None:
        failed = application.state == "FAILED"
        return Report(application.summary(), [submitted], submitting.outcome(application) if failed else (), failed)
    click.echo(f"{submitted} ({application.name}). Ctrl-C stops waiting, and leaves it running.", err=True)
    with _Progress() as progress:
        ended = await applications.wait(caller, application, progress.has_ended, seconds)
    if not ended:
        raise Failure(f"It has not ended in {seconds:g} s, and goes on. See `yarnkube why {application.id}`.")
    lines = list(map(printable, submitting.outcome(ended)))
    return Report(ended.summary(), lines, failed=ended.status["finalStatus"] != "SUCCEEDED")


class _Progress:
    """On a terminal, one line that is rewritten. Elsewhere, a line for each change."""

    def __init__(self) -> None:
        self._rewrites = sys.stderr.isatty()
        self._line = ""
        self._reasons = {"Placed", "Starting", "LocalityDelay"}  # Those that need no telling, or have been told.

    def __enter__(self) -> "_Progress":
        return self

    def __exit__(self, *_: object) -> None:
        self._erase()

    def has_ended(self, application: "Application") -> bool:
        from yarnkube.remote.submitting import progress

        for condition in () if application.has_ended else application.status.get("conditions", ()):
            if condition["reason"] not in self._reasons:
                self._reasons.add(condition["reason"])
                self._erase()
                click.echo(printable(application.status.get("diagnostics", "")), err=True)
        if (line := progress(application)) != self._line or self._rewrites:
            self._erase()
            click.echo(line, err=True, nl=not self._rewrites)
            self._line = line
        return application.has_ended

    def _erase(self) -> None:
        if self._rewrites:
            click.echo("\r\x1b[K", err=True, nl=False)
