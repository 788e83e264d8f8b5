"""The commands that `yarn` has, in its grammar.

Each imports what it needs when it runs, so that `--help` starts quickly.
"""

import shutil
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from yarnkube.cli.grammar import ListOption, YarnCommand, capitals, one_action
from yarnkube.cli.session import MINUS_ONE, Session, in_session
from yarnkube.remote.errors import NotFound
from yarnkube.remote.reports import Report
from yarnkube.remote.text import printable

if TYPE_CHECKING:
    from yarnkube.remote.caller import Caller

PRIORITY = click.IntRange(-(2**31), 2**31 - 1)


@click.command(cls=YarnCommand)
@click.option("-list", "listing", is_flag=True, help="List those that have not ended.")
@click.option("-appStates", "states", cls=ListOption, metavar="STATES", help="With -list: these states, or ALL.")
@click.option("-appTypes", "types", cls=ListOption, metavar="TYPES", help="With -list: YARNKUBE, SPARK, JOB and so on.")
@click.option("-appTags", "tags", cls=ListOption, metavar="TAGS", help="With -list: labels, as KEY=VALUE.")
@click.option("-status", metavar="ID", help="Print its report.")
@click.option("-kill", cls=ListOption, metavar="ID...", help="Kill them, and wait until they are KILLED.")
@click.option("-appId", "target", metavar="ID", help="The application for the next two.")
@click.option("-updatePriority", "priority", type=PRIORITY, metavar="N", help="Set its priority.")
@click.option("-changeQueue", "new_queue", metavar="QUEUE", help="Move it.")
@click.option("-movetoqueue", "moved", metavar="ID", help="Move it to -queue.")
@click.option("-queue", metavar="QUEUE")
@click.option("-updateLifetime", "lifetime", hidden=True)
@in_session
def application(
    session: Session,
    listing: bool,
    states: Sequence[str],
    types: Sequence[str],
    tags: Sequence[str],
    status: str | None,
    kill: Sequence[str],
    target: str | None,
    priority: int | None,
    new_queue: str | None,
    moved: str | None,
    queue: str | None,
    lifetime: str | None,
) -> None:
    """List, inspect, kill and move applications.

    An ID may also be a name, or NAMESPACE/NAME.
    """
    if lifetime is not None:
        raise click.UsageError("-updateLifetime is not supported: spec.lifetime is fixed at submission.")
    one_action(
        list=listing, status=status, kill=kill, updatePriority=priority, changeQueue=new_queue, movetoqueue=moved
    )
    if (priority is None and new_queue is None) != (target is None):
        raise click.UsageError("-appId goes with -updatePriority or -changeQueue, and they with it.")
    if (moved is None) != (queue is None):
        raise click.UsageError("-movetoqueue and -queue go together.")
    if (states or types or tags) and not listing:
        raise click.UsageError("-appStates, -appTypes and -appTags go with -list.")
    from yarnkube.remote import application_command as command

    async def kill_each(caller: "Caller") -> Report:
        """As in `yarn`, it succeeds if any of them exists."""
        killed = []
        for each in kill:
            try:
                killed.append(report := await command.kill(caller, each))
            except NotFound as error:
                report = Report(None, [printable(error)])
            click.echo("\n".join(report.lines), err=session.output == "json")
        return Report([each.data for each in killed], [], failed=not killed)

    if listing:
        session.run(partial(command.listing, states=capitals(states), types=capitals(types), tags=tags))
    elif status is not None:
        session.run(partial(command.status, target=status))
    elif kill:
        session.show(report := session.call(kill_each))
        sys.exit(MINUS_ONE if report.failed else 0)
    elif priority is not None:
        session.run(partial(command.set_priority, target=target or "", priority=priority), not_found=1)
    elif to := new_queue or queue:
        session.run(partial(command.move, target=target or moved or "", queue=to), not_found=1)
    else:
        raise click.UsageError("The queue's name is empty.")


app = YarnCommand("app", params=application.params, callback=application.callback, help=application.help, hidden=True)


@click.command(cls=YarnCommand)
@click.option("-status", metavar="QUEUE", help="Print its report.")
@click.option("-list", "parent", metavar="PARENT", help="List the children of this queue, or `all`.")
@in_session
def queue(session: Session, status: str | None, parent: str | None) -> None:
    """Show queues and their capacities."""
    one_action(status=status, list=parent)
    from yarnkube.remote import queues

    session.run(partial(queues.status, name=status or "") if parent is None else partial(queues.listing, parent=parent))


@click.command(cls=YarnCommand)
@click.option("-list", "listing", is_flag=True, help="List the running nodes.")
@click.option("-all", "everything", is_flag=True, help="With -list: in any state.")
@click.option("-states", cls=ListOption, metavar="STATES", help="With -list: in these states.")
@click.option("-showDetails", "details", is_flag=True, help="With -list: add resources and labels.")
@click.option("-status", metavar="NODE", help="Print its report. Any of its names or addresses will do.")
@in_session
def node(
    session: Session, listing: bool, everything: bool, states: Sequence[str], details: bool, status: str | None
) -> None:
    """Show nodes and what runs on them."""
    one_action(list=listing, status=status)
    from yarnkube.remote import nodes

    if status is not None:
        # `yarn` succeeds for a node that it does not know.
        session.run(partial(nodes.status, host=status), not_found=0 if session.output == "text" else MINUS_ONE)
    else:
        wanted = nodes.STATES if everything else capitals(states) or ["RUNNING"]
        session.run(partial(nodes.listing, states=wanted, details=details, as_text=session.output == "text"))


@click.command(cls=YarnCommand)
@click.option("-lnl", "--list-node-labels", is_flag=True, help="List the node labels.")
@in_session
def cluster(session: Session, list_node_labels: bool) -> None:
    """Show the cluster's node labels."""
    if not list_node_labels:
        raise click.UsageError("Give --list-node-labels.")
    from yarnkube.remote import labels

    session.run(labels.listing)


@click.command(cls=YarnCommand)
@click.option("-addToClusterNodeLabels", "added", metavar="LABELS", help='Like "gpu,ssd(exclusive=false)".')
@click.option("-removeFromClusterNodeLabels", "removed", metavar="LABELS", help='Like "gpu,ssd".')
@click.option("-replaceLabelsOnNode", "replaced", metavar="PAIRS", help='Like "a=gpu b". A bare host loses its label.')
@click.option(
    "-failOnUnknownNodes", "strict", is_flag=True, help="With that: refuse hosts that are not in the cluster."
)
@click.option("-refreshQueues", "refresh", is_flag=True, help="Fail if a Queue is not Ready. Edits need no refresh.")
@in_session
def rmadmin(
    session: Session, added: str | None, removed: str | None, replaced: str | None, strict: bool, refresh: bool
) -> None:
    """Add, remove and assign node labels."""
    one_action(
        addToClusterNodeLabels=added,
        removeFromClusterNodeLabels=removed,
        replaceLabelsOnNode=replaced,
        refreshQueues=refresh,
    )
    from yarnkube.remote import labels, queues

    if added is not None:
        session.run(partial(labels.add, written=added), MINUS_ONE)
    elif removed is not None:
        session.run(partial(labels.remove, written=removed), MINUS_ONE)
    elif replaced is not None:
        session.run(partial(labels.assign, written=replaced, fail_on_unknown=strict), MINUS_ONE)
    else:
        session.run(queues.refresh, MINUS_ONE)


@click.command(cls=YarnCommand)
@click.option("-applicationId", "target", metavar="ID", help="All its containers' logs.")
@click.option("-containerId", "pod", metavar="POD", help="Only this pod's.")
@click.option("-am", "masters", cls=ListOption, metavar="N", help="Only these attempts of the master: 1, -1 or ALL.")
@click.option("-log_files", "-logFiles", "files", cls=ListOption, metavar="NAMES", help="stdout, or containers' names.")
@click.option("-size", type=int, metavar="BYTES", help="The start of each log or, if negative, its end.")
@click.option("-out", type=click.Path(file_okay=False, path_type=Path), help="Write them to NODE/POD in this folder.")
@click.option("-appOwner", hidden=True, expose_value=False)  # Scripts pass it. Kubernetes needs no owner to find a log.
@in_session
def logs(
    session: Session,
    target: str | None,
    pod: str | None,
    masters: Sequence[str],
    files: Sequence[str],
    size: int | None,
    out: Path | None,
) -> None:
    """Print the logs of an application's containers."""
    if not (target or pod):
        raise click.UsageError("Give -applicationId or -containerId.")
    if out and session.output == "json":
        raise click.UsageError("Give -out or -o json, not both.")
    from yarnkube.remote import logs

    as_text = partial(logs.to_folder, out, set()) if out else partial(logs.to_stream, sys.stdout.buffer)
    choice = logs.Choice(target, pod, capitals(masters), files, size)
    session.run(
        partial(logs.show, choice=choice, write=logs.to_json if session.output == "json" else as_text), MINUS_ONE
    )


@click.command(cls=YarnCommand)
@click.option("-queues", cls=ListOption, metavar="QUEUES", help="Only applications in or below these.")
@click.option("-users", cls=ListOption, metavar="USERS", help="Only theirs.")
@click.option("-types", cls=ListOption, metavar="TYPES", help="Only of these types.")
@click.option("-delay", type=click.IntRange(1), default=3, metavar="SECONDS", help="Between screens. The default is 3.")
@click.option("-cols", type=click.IntRange(1), metavar="N", help="The terminal's width.")
@click.option("-rows", type=click.IntRange(1), metavar="N", help="The terminal's height.")
@in_session
def top(
    session: Session,
    queues: Sequence[str],
    users: Sequence[str],
    types: Sequence[str],
    delay: int,
    cols: int | None,
    rows: int | None,
) -> None:
    """Watch the applications that hold the most containers.

    Ctrl-C ends it. Into a pipe, or as JSON, it prints once.
    """
    import asyncio

    from yarnkube.remote import top

    snapshot = partial(top.snapshot, chosen=top.Filter(queues, users, capitals(types)))

    async def watch(caller: "Caller") -> None:
        while True:
            lines, (width, height) = (await snapshot(caller)).lines, shutil.get_terminal_size()
            click.clear()
            click.echo("\n".join(line[: cols or width] for line in lines[: (rows or height) - 1]))
            await asyncio.sleep(delay)

    if session.output == "json" or not sys.stdout.isatty():
        session.run(snapshot)
    else:
        with suppress(KeyboardInterrupt):
            session.call(watch)


COMMANDS = [application, app, queue, node, cluster, rmadmin, logs, top]
