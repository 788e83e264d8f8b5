"""The command `hack/bench`."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace

import click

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
from lab.bench.report import report
from lab.bench.trials import Trial, run_trial
from lab.provider import unwind_on_sigterm
from lab.tools import KUBERNETES_VERSION


@dataclass(frozen=True)
class Case:
    workload: Workload
    contenders: Sequence[Contender]


BURST = Workload(applications=50, containers=100, nodes=500)
CASES = {
    "burst": Case(BURST, [KubeScheduler(), Yarnkube(), BoundPods()]),
    "backlog": Case(BURST, [KubeSchedulerBacklog(), YarnkubeBacklog(), BindingsOnly()]),
    "policy": Case(BURST, [BoundPods(), BoundPodsUnderPolicy()]),
}
POSITIVE = click.IntRange(min=1)


@click.command()
@click.argument("name", type=click.Choice(list(CASES)), default="burst")
@click.option("--rounds", type=POSITIVE, default=5, show_default=True)
@click.option("--applications", type=POSITIVE, help="Instead of the case's number.")
@click.option("--containers", type=POSITIVE, help="In each application, instead of the case's number.")
@click.option("--nodes", type=POSITIVE, help="Instead of the case's number.")
def main(name: str, rounds: int, **sizes: int | None) -> None:
    """Time a workload from its submission until all its pods are bound.

    \b
    burst   yarnkube, beside Jobs under kube-scheduler and a client that only creates bound pods (the default)
    backlog plain pods that already wait, from the first binding to the last, beside kube-scheduler
    policy  what the chart's admission policy adds to creating a pod
    """
    case = CASES[name]
    workload = replace(case.workload, **{key: size for key, size in sizes.items() if size})
    if workload.pods + workload.containers > workload.nodes * PODS_ON_A_NODE:
        raise click.UsageError(f"{workload} and a warm-up do not fit, at {PODS_ON_A_NODE} pods a node: raise --nodes")
    click.echo(f"{name}: {workload}; Kubernetes {KUBERNETES_VERSION}; {os.cpu_count()} cores; {rounds} rounds\n")
    results: dict[str, list[Trial]] = {contender.name: [] for contender in case.contenders}
    for number in range(rounds):
        # Each round begins with another contender, so that a drift in the machine's speed favours none.
        first = number % len(case.contenders)
        for contender in [*case.contenders[first:], *case.contenders[:first]]:
            results[contender.name].append(trial := run_trial(contender, workload))
            click.echo(f"round {number + 1}, {contender.name}: {trial.seconds:.2f} s", err=True)
    click.echo(f"\n{report(results)}")


unwind_on_sigterm()
main(prog_name="hack/bench")
