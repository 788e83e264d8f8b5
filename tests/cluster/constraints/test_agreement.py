"""yarnkube and the real kube-scheduler agree on which nodes a pod fits.

yarnkube's side reads the API server's objects as the operator does. YARNKUBE_FIRST_SEED gives other cases.
"""

import asyncio
import os
import re
from dataclasses import dataclass

import pytest

from tests.cluster.constraints import referee
from tests.cluster.constraints.cases import CONSTRAINTS, NOT_READY, Case, cases
from yarnkube.api.settings import Settings
from yarnkube.cluster import pod_rules, volume_specs
from yarnkube.cluster.client import Client
from yarnkube.cluster.inventory import Inventory
from yarnkube.cluster.pods import Pod
from yarnkube.controllers.namespaces import Namespaces
from yarnkube.controllers.replica import OTHER_PODS
from yarnkube.core.acl import Identity
from yarnkube.core.lifecycle import Run, State
from yarnkube.core.plans import Plan, vet
from yarnkube.core.queue_edits import IMPLICIT_TREE
from yarnkube.core.reasons import Reason
from yarnkube.core.scheduler import Scheduler
from yarnkube.core.tasks import TaskPlan

ENOUGH = 20


@dataclass(frozen=True)
class Trial:
    case: Case
    theirs: referee.Verdict
    ours: referee.Verdict


@pytest.fixture(scope="module")
def trials(tmp_path_factory):
    directory, made = tmp_path_factory.mktemp("referee"), cases(int(os.environ.get("YARNKUBE_FIRST_SEED", "0")))

    async def judge(plane):
        async with Client.connect(str(directory / "kubeconfig")) as client:
            await referee.set_up(client, made)
            theirs = await referee.verdicts(client, plane, directory)
            scheduler = await informed_scheduler(client)
            pods = {
                pod["metadata"]["name"]: pod for pod in await referee.listed(client, "/api/v1/pods", referee.PENDING)
            }
        return [Trial(case, theirs[case.name], our_verdict(scheduler, pods[case.name])) for case in made]

    with referee.bare_control_plane(directory) as plane:
        return asyncio.run(judge(plane))


async def informed_scheduler(client):
    scheduler, settings = Scheduler(), Settings(counted_taints=[NOT_READY])
    scheduler.configure(settings.policy(), [], IMPLICIT_TREE)
    inventory, neighbourhood = Inventory(scheduler), scheduler.books.neighbourhood
    inventory.configure(settings, {})
    readers = [
        ("/api/v1/pods", OTHER_PODS, inventory.foreign_pod_changed),
        ("/api/v1/nodes", "", inventory.node_changed),
        ("/api/v1/namespaces", "", Namespaces(neighbourhood.set_namespace).changed),
        *((path, "", feed.changed) for path, feed in volume_specs.feeds(neighbourhood.storage).items()),
    ]
    for path, fields, read in readers:
        for item in await referee.listed(client, path, fields):
            read(item)
    scheduler.schedule(0)
    return scheduler


def our_verdict(scheduler, pod):
    """The nodes among which a pass chooses. It then does choose, and the container is released again."""
    if Pod.of(pod).gated:
        return referee.Verdict(set(), "gated")
    plan, user = Plan(pod["metadata"]["name"], (TaskPlan("pod"),)), Identity("alice")
    run = Run(scheduler, plan.name, 1, user, plan, vet(scheduler.books, plan, user))
    ask = run.tasks["pod"].ask
    run.set_shape(run.tasks["pod"], pod_rules.shape(pod))
    run.proceed()
    scheduler.activation.run()
    reason = scheduler.why(ask)
    verdict = referee.Verdict({node.name for node in ask.pools[0].roomy}, reason.text)
    granted = [decision.container for decision in scheduler.schedule(0)]
    assert [container.node.name in verdict.nodes for container in granted] == [True] * bool(verdict.nodes), plan.name
    for container in granted:
        scheduler.release(container)
    run.end(State.KILLED, Reason("Killed", ""))
    return verdict


def test_both_find_that_a_pod_fits_the_same_nodes(trials):
    assert len(trials) >= 500
    differing = [trial for trial in trials if trial.ours.nodes != trial.theirs.nodes]
    assert not differing, "\n".join(f"{t.case.name} {t.case.constraints}: {t.ours}, not {t.theirs}" for t in differing)


@pytest.mark.parametrize("name", [name for name, constraint in CONSTRAINTS.items() if constraint.cases])
def test_each_constraint_both_admits_and_refuses_often(trials, name):
    verdicts = [trial.theirs for trial in trials if trial.case.constraints == [name]]
    admitting = sum(bool(verdict.nodes) for verdict in verdicts)
    refusing = sum(bool(re.search(CONSTRAINTS[name].refusal, verdict.words)) for verdict in verdicts)
    print(f"{name}: {len(verdicts)} cases; a node is admitted in {admitting}, and refused in {refusing}")
    assert min(admitting, refusing) >= ENOUGH
