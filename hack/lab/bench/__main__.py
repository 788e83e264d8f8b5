"""The command `hack/bench`."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import click

from lab.bench import agent, latency, locality, rates, scale, strains
from lab.bench.backlogs import BindingsOnly, KubeSchedulerBacklog, YarnkubeBacklog
from lab.bench.contenders import (
    PODS_ON_A_NODE,
    BoundPods,
    BoundPodsUnderPolicy,
    Contender,
    KubeScheduler,
    Workload,
    Yarnkube,
)
from lab.bench.polling import Crowded, Polled
from lab.bench.report import report
from lab.bench.trials import in_rotation, run_trial
from lab.provider import unwind_on_sigterm
from lab.tools import KUBERNETES_VERSION

POSITIVE = click.IntRange(min=1)
ROUNDS = click.option("--rounds", type=POSITIVE, default=5, show_default=True)
BURST = Workload(applications=100, containers=100, nodes=500)


@click.group(invoke_without_command=True)
@click.pass_context
def main(context: click.Context) -> None:
    """Each case runs beside its peer. With none named, it is `burst`."""
    if not context.invoked_subcommand:
        context.invoke(main.commands["burst"])


def sized(command: Callable[..., None]) -> Callable[..., None]:
    for name in ("applications", "containers", "nodes"):
        command = click.option(f"--{name}", type=POSITIVE, help="Instead of the case's number.")(command)
    return command


def resized(workload: Workload, changes: dict[str, Any]) -> Workload:
    workload = replace(workload, **{key: value for key, value in changes.items() if value})
    if workload.pods + workload.warm_up.pods > workload.nodes * PODS_ON_A_NODE:
        raise click.UsageError(f"{workload} and a warm-up do not fit, at {PODS_ON_A_NODE} pods a node: raise --nodes")
    return workload


def race(name: str, summary: str, usual: Workload, contenders: Sequence[Contender]) -> None:
    """A case that times a workload until all its pods are bound."""

    @main.command(name, help=summary)
    @ROUNDS
    @sized
    @click.option("--running", is_flag=True, help="The nodes run their pods, instead of leaving them Pending.")
    def run(rounds: int, **changes: Any) -> None:
        workload = resized(usual, changes)
        click.echo(f"{name}: {workload}; Kubernetes {KUBERNETES_VERSION}; {os.cpu_count()} cores; {rounds} rounds\n")
        click.echo(report(in_rotation(contenders, rounds, partial(run_trial, workload=workload))))


def study(name: str, summary: str, conduct: Callable[[int], str]) -> None:
    main.command(name, help=summary)(ROUNDS(lambda rounds: click.echo(conduct(rounds))))


race("burst", "From submission to bound pods.", BURST, [KubeScheduler(), Yarnkube(), BoundPods()])
race("backlog", "Plain pods that already wait.", BURST, [KubeSchedulerBacklog(), YarnkubeBacklog(), BindingsOnly()])
race("polling", "A burst while every endpoint is polled.", Workload(100, 100, 5000), [Crowded(), Polled()])
race("policy", "What the admission policy adds to a pod.", BURST, [BoundPods(), BoundPodsUnderPolicy()])
race("splits", "One application of many splits.", Workload(1, 20_000, 1000), [Yarnkube(), strains.WithSplits()])
race("affinity", "Pods that must not share a node.", BURST, [strains.JobsApart(), strains.YarnkubeApart()])
race(
    "storm", "Every pod ends at once, and as many follow.", BURST, [strains.JobsInAStorm(), strains.YarnkubeInAStorm()]
)
study("single", "One container on a quiet cluster.", latency.study)
study("core", "The core's rate beside Hadoop's. Needs Java 17 and Maven.", rates.beside_hadoop)
study("growth", "The core's rate on ten times the nodes and queues.", rates.scaling)
study("blocked", "A new application beside 100,000 blocked containers.", rates.blocked)
study("preemption", "The longest pass while a full cluster is shared out again.", rates.preemption)
study("agent", "What the agent adds to a container's start. Needs kind.", agent.study)


@main.command("locality")
@ROUNDS
@click.option("--plot", type=click.Path(dir_okay=False, path_type=Path), help="Also draw it, to this image.")
def compare_locality(rounds: int, plot: Path | None) -> None:
    """Locality and job times beside Hadoop's. Needs Java 17 and Maven."""
    click.echo(locality.study(rounds, plot))


@main.command("scale")
@sized
def at_scale(**changes: Any) -> None:
    """Memory, pauses and commands with 100,000 pods. Needs about 12 GiB."""
    click.echo(scale.study(resized(scale.LARGE, changes)))


if __name__ == "__main__":
    unwind_on_sigterm()
    main(prog_name="hack/bench")
