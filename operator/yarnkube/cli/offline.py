"""`yarnkube import`, `check` and `simulate`, which need no cluster.

Each imports what it needs when it runs, so that the other commands start quickly.
"""

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from math import inf
from pathlib import Path
from typing import TYPE_CHECKING

import click

from yarnkube.offline.sources import InputError

if TYPE_CHECKING:
    from yarnkube.offline.setups import Setup

EXISTING = click.Path(exists=True, path_type=Path)

files_argument = click.argument("files", metavar="FILE...", nargs=-1, required=True, type=EXISTING)
output_option = click.option("-o", "--output", type=click.Choice(["text", "json"]), default="text")


def pairs(_: click.Context, __: click.Parameter, written: Sequence[str]) -> dict[str, str]:
    if wrong := [each for each in written if "=" not in each]:
        raise click.BadParameter(f'"{wrong[0]}" is not KEY=VALUE')
    return dict(each.split("=", 1) for each in written)


@click.command("import")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=EXISTING)
@click.option("--out", required=True, type=click.Path(file_okay=False, path_type=Path), help="The folder to write to.")
@click.option("-D", "defined", metavar="KEY=VALUE", multiple=True, callback=pairs, help="Sets a Hadoop property.")
@click.option("--strict", is_flag=True, help="Write nothing, and fail, if a setting is approximated or unsupported.")
@click.option("--force", is_flag=True, help="Replace files in the folder even if they have been edited.")
def import_(paths: Sequence[Path], out: Path, defined: dict[str, str], strict: bool, force: bool) -> None:
    """Turn Hadoop's configuration into manifests and Helm values.

    A PATH is a Hadoop conf folder or a file: Hadoop XML, a Fair Scheduler allocation file, what Ambari, EMR or the
    ResourceManager give out, JSON mapping rules, a table of racks, or a list of node labels.
    """
    from yarnkube.hadoop import conversion, output

    with _reporting_bad_input():
        result = conversion.convert(paths, defined)
        failed = strict and result.report.losses
        written = [] if failed else output.write(result, out, force)
    click.echo(result.report.text(in_full=False))
    if failed:
        raise click.ClickException(f"--strict: {failed} approximated or unsupported, so nothing was written.")
    click.echo(f"\nWrote {', '.join(map(str, written))}.")


@click.command()
@files_argument
@click.option("--user", help="Show where this user's application lands and what they may do, in place of the limits.")
@click.option("--group", "groups", multiple=True, help="One of the user's groups. The first is their primary group.")
@click.option("--queue", help="The queue that their application names.")
@click.option("--node-label", help="The node label that it names.")
@click.option("--priority", type=int, help="The priority that it asks for.")
@click.option("--application", default="application", help="Its name, for placement rules.")
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
@output_option
def check(
    files: Sequence[Path],
    user: str | None,
    groups: tuple[str, ...],
    queue: str | None,
    node_label: str | None,
    priority: int | None,
    application: str,
    strict: bool,
    output: str,
) -> None:
    """Validate a queue tree as a whole, and show its limits.

    A FILE, or a folder of them, holds Queues, NodeLabels, Helm values, and perhaps Nodes and applications. The exit
    status is 1 if there is an error, or if the user's application would be refused.
    """
    from yarnkube.core.acl import Identity
    from yarnkube.core.plans import Plan
    from yarnkube.offline import display, findings, limits, rights

    if not user and (groups or queue or node_label or priority is not None):
        raise click.UsageError("--group, --queue, --node-label and --priority need --user.")
    setup = _read(files)
    found = findings.examine(setup)
    result: dict[str, object] = {"errors": found.errors, "warnings": found.warnings}
    failed = bool(found.errors or (strict and found.warnings))
    sections: Iterable[str] = ()
    if user and not found.errors:
        books, caller = setup.scheduler()[0].books, Identity(user, (*groups, "system:authenticated"))
        landing = rights.landing(books, caller, Plan(application, queue=queue, label=node_label, priority=priority))
        standings = rights.standings(books, caller)
        result |= {"landing": landing, "rights": standings}
        sections, failed = display.rights(caller, landing, standings), failed or bool(landing.refusal)
    elif not found.errors:
        result["limits"] = rows = limits.effective(setup)
        sections = display.limits(rows)
    if output == "json":
        click.echo(display.as_json(result))
    else:
        _print(sections)
        for kind, texts in (("warning", found.warnings), ("error", found.errors)):
            click.echo("".join(f"{kind}: {text}\n" for text in texts), err=True, nl=False)
    sys.exit(int(failed))


@click.command()
@files_argument
@click.option("--against", multiple=True, type=EXISTING, help="Compare with these Queues, NodeLabels or Helm values.")
@click.option("--nodes", type=click.IntRange(1, 100_000), help="Add this many nodes of 4 CPUs and 16Gi, in two racks.")
@click.option("--until", type=click.FloatRange(0), help="Stop after this many simulated seconds.")
@click.option("--seed", type=int, default=0, help="Decides the containers' durations and where their data lies.")
@click.option("--draw", is_flag=True, help="Draw each queue's share over time.")
@output_option
def simulate(
    files: Sequence[Path],
    against: Sequence[Path],
    nodes: int | None,
    until: float | None,
    seed: int,
    draw: bool,
    output: str,
) -> None:
    """Replay a workload on a queue tree, with the real scheduler.

    The FILEs, or folders, hold the tree as for `check`, the work as a Workload or YarnApplications, and the nodes.
    """
    from yarnkube.offline import display, outcomes, simulation
    from yarnkube.offline.workloads import NodeGroup, Workload

    setup = _read(files)
    if nodes:
        setup.nodes += Workload(nodes=[NodeGroup(count=nodes, racks=2)]).node_infos(first=len(setup.nodes) + 1)
    setups = [setup, setup.amended(_read(against))] if against else [setup]
    schedulers = []
    for each in setups:
        scheduler, problems = each.scheduler()
        if errors := each.errors or problems or simulation.obstacles(each):
            raise click.ClickException("\n".join(errors))
        schedulers.append(scheduler)
    total = len(setup.submissions) * len(setups)
    with click.progressbar(length=total, label="Simulating", file=sys.stderr, hidden=not sys.stderr.isatty()) as bar:
        histories = [
            simulation.simulate(each, setup.submissions, seed, inf if until is None else until, lambda: bar.update(1))
            for each in schedulers
        ]
    span = max(history.length for history in histories)
    summaries = [outcomes.summarize(history, span) for history in histories]
    if output == "json":
        click.echo(display.as_json({"trees": summaries}))
    else:
        _print([*display.simulated(summaries), *(display.charts(summaries) if draw else ())])


def _read(files: Sequence[Path]) -> "Setup":
    from yarnkube.offline import documents, setups

    with _reporting_bad_input():
        setup = setups.assemble(documents.read(files))
    if setup == setups.Setup():
        raise click.ClickException(
            f"{', '.join(map(str, files))}: there is nothing of yarnkube's here. Give Queues or Helm values, in YAML "
            "or JSON; `yarnkube import` makes them from Hadoop's files. Folders within a folder are not read."
        )
    return setup


def _print(sections: Iterable[str]) -> None:
    if text := "\n\n".join(sections):
        click.echo(text)


@contextmanager
def _reporting_bad_input() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise click.ClickException(str(error)) from error
    except OSError as error:
        raise click.ClickException(f"{error.filename}: {error.strerror}") from error
