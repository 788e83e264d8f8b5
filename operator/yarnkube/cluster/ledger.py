"""Keeping the core's containers and the cluster's pods in step.

A container is charged when it is granted, and until its pod is seen to have ended. Every sighting of a pod is
settled against the books in the same way, so a restart, a late write and a repeated event need no code of their own.
"""

from collections.abc import Callable

from yarnkube.cluster.accounts import Account, is_live
from yarnkube.cluster.client import Json
from yarnkube.cluster.cpu_sizing import Sizer
from yarnkube.cluster.inventory import Inventory
from yarnkube.cluster.kin import Kin
from yarnkube.cluster.members import Group, Members
from yarnkube.cluster.pods import Charge, Ending, Pod
from yarnkube.cluster.starting import Starter
from yarnkube.cluster.stopping import Stopper
from yarnkube.cluster.volume_binding import VolumeBinder
from yarnkube.cluster.writer import Writer
from yarnkube.core.applications import Action, Container, Decision
from yarnkube.core.lifecycle import Outcome
from yarnkube.core.scheduler import Scheduler
from yarnkube.core.tasks import MASTER, Attempt, Task

DELETED = Ending(Outcome.LOST, "it was deleted")


class Ledger:
    def __init__(self, scheduler: Scheduler, inventory: Inventory, writer: Writer) -> None:
        self.pods: dict[str, Pod] = {}
        self.accounts: dict[str, Account] = {}
        self.listeners: list[Callable[[Pod], None]] = []  # Told of each pod that is settled.
        volumes = VolumeBinder(scheduler.books.neighbourhood.storage, writer)
        self.starter = Starter(writer, Sizer(inventory.cpu, writer), volumes)
        self._stopper = Stopper(writer)
        self.members = Members(scheduler, inventory, self._stopper)
        self.kin = Kin()
        self._scheduler = scheduler
        self._inventory = inventory
        self._by_application: dict[str, dict[Charge, Pod]] = {}
        self._preempted: dict[Container, str] = {}
        self._nodeless: set[str] = set()
        self._leading = False

    def take_over(self) -> None:
        """Once every application that still runs has its account. Until now pods were only noted."""
        self._leading = True
        for pod in sorted(self.pods.values(), key=lambda pod: pod.claim.created if pod.claim else ""):
            self._settle(pod)
            if pod.warned and not pod.ending and not pod.deleting:
                self._stopper.spare(pod)

    def open(self, account: Account) -> None:
        """Replay what has become of its pods since its status was written."""
        uid = account.reference.uid
        self.accounts[uid] = account
        account.pods = self._by_application.setdefault(uid, {})

        def turn(charge: Charge) -> tuple[int, int]:
            """Tasks need their master, so it comes first, unless its success ends them."""
            ending = account.pods[charge].ending
            if charge.task != MASTER:
                return 1, charge.attempt
            return 2 if ending and ending.outcome is Outcome.SUCCEEDED else 0, charge.attempt

        for charge in sorted(account.pods, key=turn):
            self._settle(account.pods[charge])

    def follow(self, account: Account) -> None:
        """After a change to its run: stage the pods that it now wants, or close it."""
        run = account.run
        if isinstance(account, Group) and run.state.is_final:
            self.members.close(account)
        for task in run.tasks.values():
            if task.unstaged and not task.ask.paused:
                self.starter.stage(account, task, self._settle)
        if run.state.is_final and not any(task.ask.live for task in run.tasks.values()):
            self._drop_unwanted(account)
            self.accounts.pop(run.app.key, None)
            self._tidy(run.app.key)

    def carry_out(self, decision: Decision) -> None:
        container = decision.container
        if not (account := self.accounts.get(container.ask.app.key)) or not is_live(container):
            return
        if decision.action is Action.START:
            self.starter.start(account, container)
            return
        if decision.action is Action.PREEMPT:
            self._preempted[container] = decision.reason
        if not (pod := account.pod(container)):
            return
        if decision.action is Action.WARN:
            self._stopper.warn(pod, decision.reason, self._scheduler.books.policy.preemption.max_wait_before_kill)
        elif decision.action is Action.SPARE:
            self._stopper.spare(pod)
        else:
            self._settle(pod)

    def pod_of(self, container: Container) -> Pod | None:
        return account.pod(container) if (account := self.accounts.get(container.ask.app.key)) else None

    def pods_of(self, application: str) -> list[Pod]:
        """Those that were made for it, ended ones too."""
        return list(self._by_application.get(application, {}).values())

    def pod_changed(self, raw: Json) -> None:
        pod = Pod.of(raw)
        if self.pods.get(pod.uid) == pod:
            return
        if pod.charge:
            known = self._by_application.get(pod.charge.application, {}).get(pod.charge)
            if known and known.uid != pod.uid:
                self.pod_removed(known.uid)  # A new list shows the new pod before the old one's absence.
            self._by_application.setdefault(pod.charge.application, {})[pod.charge] = pod
        self.pods[pod.uid] = pod
        self.kin.note(pod)
        if self._leading:
            self._settle(pod)

    def pod_removed(self, uid: str) -> None:
        if not (pod := self.pods.pop(uid, None)):
            return
        pod.ending, pod.deleting = pod.ending or DELETED, True
        self.kin.note(pod)
        if self._leading:
            self._settle(pod)
        self._stopper.forget(pod)
        if pod.charge:
            del self._by_application[pod.charge.application][pod.charge]
            self._tidy(pod.charge.application)

    def sweep(self) -> None:
        """Call every SIGHTING_SECONDS. A pod whose Node has been gone since the last call will never report its end."""
        self.starter.look_for_unseen()
        self._preempted = {container: reason for container, reason in self._preempted.items() if is_live(container)}
        gone = [node for node in self._scheduler.books.topology.nodes.values() if not node.present]
        for container in (container for node in gone if node.name in self._nodeless for container in node.containers):
            if pod := self.accounts[container.ask.app.key].pod(container):
                self._stopper.stop(pod, at_once=True)
        self._nodeless = {node.name for node in gone}
        for account in self.accounts.values():
            if staged := [task for task in account.run.tasks.values() if task.staged]:
                for task in staged:
                    _restage(account, task)
                self._drop_unwanted(account)

    def _settle(self, pod: Pod) -> None:
        for listener in self.listeners:
            listener(pod)
        if pod.claim:
            self.members.settle(pod, pod.claim, self._preempted)
        elif pod.charge:
            self._settle_own(pod, pod.charge)

    def _settle_own(self, pod: Pod, charge: Charge) -> None:
        account = self.accounts.get(charge.application)
        if account and (account.container(charge) or account.awaits(charge)):
            self._inventory.vacate(pod.uid)
            task = account.run.tasks[charge.task]
            if charge.attempt > (known := task.attempt(charge.index)).number:
                if earlier := task.ask.live.get(charge.index):
                    self._displace(account, earlier)
                task.progress.attempts[charge.index] = Attempt(charge.attempt, known.failures)
            (self._settle_bound if pod.node else self._settle_unbound)(account, charge, pod)
        elif pod.ending:
            self._inventory.vacate(pod.uid)
        else:
            # It takes room, in no queue.
            self._inventory.occupy(pod.uid, pod.node, pod.size, pod.traits)
            self._stopper.stop(pod)

    def _settle_unbound(self, account: Account, charge: Charge, pod: Pod) -> None:
        run, container = account.run, account.container(charge)
        task = run.tasks[charge.task]
        if pod.ending:
            if container:
                run.not_started(container)
            run.skip_attempt(task, charge.index)
        elif container and container.stopping:
            self._stopper.stop(pod)  # Its binding may be on its way, so its room stays charged until it has gone.
        elif pod.staged_as and not pod.gated and not pod.deleting:
            run.ask_as(task, charge.index, pod.staged_as)

    def _settle_bound(self, account: Account, charge: Charge, pod: Pod) -> None:
        run, container = account.run, account.container(charge)
        task = run.tasks[charge.task]
        if container is None:
            container = run.adopt(task, charge.index, pod.node, pod.size, pod.locality)
            self._scheduler.books.changed[run.app] = None
        self.starter.seen(container)
        self._scheduler.correct(container, pod.node, pod.size, pod.locality)
        self._scheduler.books.neighbourhood.describe(container, pod.traits)
        if pod.trouble or pod.running or task.staged:
            self._scheduler.books.changed[run.app] = None
        if ending := pod.ending:
            if ending.rejected:
                run.back_off(task, f"node {pod.node} would not run a pod: {ending.detail}")
                self._stopper.stop(pod)
            run.ended(container, ending.outcome, f"pod {pod.name}: {ending.detail}")
        elif container.stopping:
            self._stopper.stop(pod, self._preempted.get(container, ""))
        elif pod.running:
            run.started(container)

    def _displace(self, account: Account, earlier: Container) -> None:
        """A later attempt of the same index exists, so this one must not run beside it."""
        pod = account.pod(earlier)
        account.run.not_started(earlier)
        if pod and not pod.ending:
            self._inventory.occupy(pod.uid, pod.node, pod.size, pod.traits)
            self._stopper.stop(pod)

    def _drop_unwanted(self, account: Account) -> None:
        run = account.run
        for charge, pod in account.pods.items():
            if not pod.node and not (account.awaits(charge) and run.wants(run.tasks[charge.task], charge.index)):
                self._stopper.stop(pod)

    def _tidy(self, application: str) -> None:
        if application not in self.accounts and not self._by_application.get(application):
            self._by_application.pop(application, None)


def _restage(account: Account, task: Task) -> None:
    """Replace any pod that came and went unseen."""
    for start, stop in () if task.unstaged else task.progress.succeeded.gaps(task.count):
        for index in range(start, stop):
            if account.charge(task, index) not in account.pods:
                account.run.ask_again(task, index)
