"""What an application waits for, in words."""

from collections.abc import Iterator

from yarnkube.cluster.accounts import Account
from yarnkube.cluster.members import Group
from yarnkube.core.lifecycle import State
from yarnkube.core.reasons import Reason, provisioning
from yarnkube.core.scheduler import Scheduler
from yarnkube.core.tasks import MASTER, Task

STARTING = "Starting"
# Waits that pass by themselves, and are worth no Event.
ROUTINE = frozenset([STARTING, "LocalityDelay"])


def waits(account: Account, scheduler: Scheduler) -> list[Reason]:
    run = account.run
    found = [
        Reason(reason.kind, f"{'The master' if name == MASTER else f'Task {name}'}: {reason.text.rstrip('.')}.")
        for name, task in run.tasks.items()
        for reason in _of_task(account, task, scheduler)
    ]
    if isinstance(account, Group) and account.run.held_back:
        held = next(member for member in account.members if not member.seat)
        found += [Reason(held.hold.kind, f"Pod {held.pod.name} is held: {held.hold.text}")] if held.hold else []
    if not found and not run.app.active and run.app.asks and (reason := scheduler.why(run.app.asks[0])):
        found.append(Reason(reason.kind, f"It has not begun: {reason.text}."))
    if not found and run.state is State.ACCEPTED:
        found.append(Reason(STARTING, "Its first pod is starting."))
    return sorted(found, key=lambda reason: reason.kind in ROUTINE)


def unknown_hosts(account: Account, scheduler: Scheduler) -> Iterator[str]:
    directory = scheduler.books.topology.directory
    yield from (host for host in account.hosts if directory.find(host) is None)


def _of_task(account: Account, task: Task, scheduler: Scheduler) -> Iterator[Reason]:
    ask, waiting = task.ask, task.waiting
    if task.obstacle and (waiting or task.unstaged or not task.released):
        yield Reason("CannotStart", task.obstacle)
    elif waiting and ask.app.active:
        first = next(each for each in task.asks if each.waiting)
        reason = scheduler.why(first) or Reason(STARTING, "its template is being checked")
        yield Reason(reason.kind, f"{waiting} waiting; {reason.text}")
    for container in ask.live.values():
        if unbound := provisioning(container, scheduler.books):
            yield unbound
            break
        if (pod := account.pod(container)) and pod.trouble:
            yield Reason("CannotStart", f"pod {pod.name} cannot start: {pod.trouble}")
            break
        if pod and container.node.info.closed == "not ready":
            text = (
                f"pod {pod.name} is on node {pod.node}, which is not ready; it runs again once it is known to be gone"
            )
            yield Reason("NodeNotReady", text)
            break
    if task.staged and (gated := sum(pod.gated for charge, pod in account.pods.items() if charge.task == ask.name)):
        yield Reason("SchedulingGated", f"{gated} waiting for their schedulingGates to be removed")
