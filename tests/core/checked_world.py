"""A world that judges every decision of the scheduler, by plain recounts that share none of its indexes."""

from collections import Counter
from copy import deepcopy
from dataclasses import replace

from tests.core.world import World, containers, size
from yarnkube.core import master_limits, ordering, user_limits
from yarnkube.core.applications import Action, Locality
from yarnkube.core.fair_shares import Entitlements
from yarnkube.core.lifecycle import Outcome, Run
from yarnkube.core.resources import NOTHING
from yarnkube.core.scheduler import Scheduler
from yarnkube.core.selectors import NODE_NAME
from yarnkube.core.tasks import MASTER


def total(held):
    return sum((each.size for each in held), NOTHING)


def total_in(share, held):
    return total(each for each in held if share in each.share.lineage)


class CheckedWorld(World):
    def __init__(self, *args, **policy):
        self.infos, self.outside = {}, {}
        self.reached = Counter()  # How often each interesting thing has happened.
        self.refusals = 0  # This many of the next containers never come to exist.
        self._started = set()
        self._warned = {}
        self._submitted = {}
        super().__init__(*args, **policy)

    def put(self, *infos):
        self.infos |= {info.name: info for info in infos}
        super().put(*infos)

    def remove(self, name):
        del self.infos[name]
        super().remove(name)

    def occupy(self, name, gb, cpu=0):
        self.outside[name] = size(gb, cpu)
        super().occupy(name, gb, cpu)

    def submit(self, *parts, **fields):
        run = super().submit(*parts, **fields)
        self._submitted[run.app.key] = parts, self.now
        return run

    def live(self):
        return [container for run in self.runs.values() for container in run.app.containers()]

    def become_prompt(self):
        self.prompt = True
        self.end(*(container for container in self.live() if container.stopping), outcome=Outcome.LOST)

    def carry_out(self, decisions):
        by_action = {action: [d.container for d in decisions if d.action is action] for action in Action}
        self._check_starts(by_action[Action.START])
        self._check_preemptions(decisions, by_action[Action.PREEMPT])
        refused, self.refusals = by_action[Action.START][: self.refusals], max(0, self.refusals - len(decisions))
        for container in refused:
            run = self.runs[container.ask.app.key]
            self._started.remove(self._identity(container))
            run.not_started(container)
            run.back_off(run.tasks[container.ask.name], "refused")
            self.reached["never started"] += 1
        super().carry_out(decisions)

    def settle(self):
        super().settle()
        if not self._paused:
            self._check_demand()
            self._check_nothing_could_start()
            self.reached.update({"reservation" for held in self.scheduler.reservations.all() if not held.preempts})

    # What starts.

    def _check_starts(self, started):
        for container in started:
            ask, node, run = container.ask, container.node, self.runs[container.ask.app.key]
            task = run.tasks[ask.name]
            assert self._suits(ask, container.want, node.name), f"{container} may not run there"
            assert self._fits(node.name, NOTHING, 0, container.size), f"{container} overfills its node"
            assert container.borrowed or not self._over_maximum(ask, node.partition, NOTHING), f"{container}: maximum"
            assert ask.app.active and not run.predecessors(task), f"{container} starts early"
            assert container.index < task.count and container.index not in task.progress.succeeded
            assert container.want is task.want(container.index)
            assert container.locality is self._locality(container.want, node.name, ask.relax_locality)
            assert self._identity(container) not in self._started, f"{container} starts twice"
            self._started.add(self._identity(container))
            self.reached["borrowed"] += container.borrowed
            self.reached["hard locality"] += not ask.relax_locality
            self.reached[container.locality.name] += bool(container.want.hosts)
        for app in dict.fromkeys(container.ask.app for container in started if not container.ask.is_master):
            run = self.runs[app.key]
            running = [container for container in containers(run) if not container.stopping]
            if run.plan.gang and set(running) <= set(started) and not any(c.stopping for c in containers(run)):
                assert len(running) >= self._gang_size(run), f"only {running} of a gang started"
                self.reached["gang"] += 1

    def _identity(self, container):
        task = self.runs[container.ask.app.key].tasks[container.ask.name]
        return container.ask.app.key, container.ask.name, container.index, task.attempt(container.index).number

    @staticmethod
    def _gang_size(run):
        first = [task for name, task in run.tasks.items() if name != MASTER and not task.plan.after]
        return min(run.plan.gang, sum(i not in task.progress.succeeded for task in first for i in range(task.count)))

    def _label(self, name):
        own = self.infos[name].own_label
        return next((label for label in self.labels if label.name == own), None)

    def _locality(self, want, name, relax):
        inferred = [self.infos[host].rack for host in want.hosts if relax and host in self.infos]
        if name in want.hosts:
            return Locality.NODE_LOCAL
        return Locality.RACK_LOCAL if self.infos[name].rack in (*want.racks, *inferred) else Locality.OFF_SWITCH

    def _suits(self, ask, want, name):
        info, label, app = self.infos[name], self._label(name), ask.app
        borrows = (
            label
            and not (ask.label or ask.is_master or label.exclusive)
            and (label.borrowers is None or any(queue.path in label.borrowers for queue in app.queue.lineage))
        )
        return (
            not info.closed
            and (ask.label == (label.name if label else "") or borrows)
            and not ask.shape.filter.objection({**info.labels, NODE_NAME: name}, info.taints)
            and name not in app.blacklist.hosts
            and info.rack not in app.blacklist.racks
            and (ask.relax_locality or name in want.hosts or info.rack in want.racks)
        )

    def _fits(self, name, more, slots, asked):
        """Whether the node could take `more`, in the resources of `asked`."""
        info, here = self.infos[name], self.books.topology.nodes[name].containers
        outside = self.outside.get(name, NOTHING)
        taken = total(here) + outside + more
        return len(here) + bool(outside) + slots <= info.max_containers and all(
            taken[resource] <= info.capacity[resource] for resource, amount in asked.items() if amount
        )

    def _over_maximum(self, ask, partition, more):
        return any(
            share.barred
            or any(ask.shape.size[name] and (share.used + more)[name] > most for name, most in share.ceiling.items())
            for share in ask.app.queue.share(partition).lineage
        )

    # What waits.

    def _check_demand(self):
        """Each index runs, has succeeded or waits, and only one of these."""
        for run in self.runs.values():
            for task in run.tasks.values():
                waiting = sorted(index for want in task.ask.wants for index in want.indexes)
                due = range(0 if run.state.is_final or run.predecessors(task) else task.count)
                assert waiting == [i for i in due if i not in task.ask.live and i not in task.progress.succeeded]
                assert task.ask.waiting == len(waiting)

    def _check_nothing_could_start(self):
        for run in self.runs.values():
            idle = not any(not container.stopping for container in containers(run))
            for ask in run.app.asks:
                if not ask.waiting or ask.paused:
                    continue
                reason = self.scheduler.why(ask)
                self.reached[reason.kind] += 1
                if reason.kind in ("NotActivated", "MasterStopping") or (
                    run.plan.gang and not ask.is_master and (idle or run.app.gang)
                ):
                    continue
                for want in ask.wants:
                    for name in self.infos:
                        if self._could_start(ask, want, name):
                            assert self._is_delayed(ask, want, name), f"{ask.app.key}/{ask.name} could run on {name}"
                assert reason.kind != "Starting", f"{ask.app.key}/{ask.name} gives no reason"

    def _could_start(self, ask, want, name):
        node, held = self.books.topology.nodes[name], self.scheduler.reservations.all()
        here = [reservation for reservation in held if reservation.node is node]
        if not (
            self._suits(ask, want, name)
            and self._fits(name, total(here) + ask.shape.size, len(here) + 1, ask.shape.size)
        ):
            return False
        if node.partition.name != ask.label:
            return True
        share = ask.app.queue.share(node.partition)
        limited = user_limits.applies(share.queue, self.policy)
        return not (
            any(above.barred or above.over_ceiling(ask.shape.size) for above in share.lineage)
            or (limited and not user_limits.UserLimit(share, self.policy).allows(ask.app.user))
            or master_limits.FairLimits().obstacle(ask)
        )

    def _is_delayed(self, ask, want, name):
        return (
            (want.hosts or want.racks)
            and name not in want.hosts
            and ask.delayed_since
            and self.now - ask.delayed_since[0] <= self.policy.delays.longest + 0.01
        )

    # What is preempted.

    def _check_preemptions(self, decisions, preempted):
        for decision in decisions:
            container = decision.container
            if decision.action is Action.WARN:
                assert container not in self._warned, f"{container} is warned twice"
                self._warned[container] = self.now
            elif decision.action is Action.SPARE:
                del self._warned[container]
                self.reached["spared"] += 1
            elif decision.action is Action.PREEMPT:
                assert self.now - self._warned[container] >= self.policy.preemption.max_wait_before_kill - 1e-6
        entitlements = Entitlements()
        for victim in preempted:
            claim = victim.doomed_for
            assert claim and claim.want.indexes, f"{victim} is preempted for nobody"
            assert self._suits(claim.ask, claim.want, claim.node.name)
            assert self._would_start(claim, None), f"{victim} is preempted, and still there is no room"
            with_master = any(other.ask is victim.ask.app.master for other in preempted)
            claims = [held for held in self.scheduler.reservations.all() if held.confirmed]
            assert with_master or not all(self._would_start(held, victim) for held in claims), f"{victim} is needless"
            assert victim.borrowed or not victim.ask.app.queue.inherited(lambda config: config.disable_preemption)
            kind = "borrower" if victim.borrowed else "own leaf" if victim.share is claim.share else "other queue"
            self.reached[f"preempted: {kind}"] += 1
            self.reached["preempted: master"] += victim.ask.is_master
            self.reached["preempted: for headroom"] += victim.node is not claim.node
            self.reached["preempted: for a gang"] += bool(claim.ask.app.gang)
            if kind == "other queue":
                self._check_stays_guaranteed(victim, claim, preempted, entitlements)

    def _would_start(self, claim, spared):
        """Once all that are stopping have gone, but for one."""
        going = [c for c in self.live() if c.stopping and c is not spared]
        here = [container for container in going if container.node is claim.node]
        counted = [held for held in self.scheduler.reservations.all() if held.confirmed or not held.preempts]
        held = [other for other in counted if other.node is claim.node]
        going = [container for container in going if not container.borrowed]
        return self._fits(claim.node.name, total(held) - total(here), len(held) - len(here), claim.size) and all(
            (share.used + total_in(share, counted) - total_in(share, going))[name] <= most
            for share in claim.share.lineage
            for name, most in share.ceiling.items()
        )

    def _check_stays_guaranteed(self, victim, claim, preempted, entitlements):
        """A master takes its application's containers with it."""
        lost = {c for c in preempted if c.doomed_for and c.doomed_for.share is not c.share}
        lost |= {other for c in lost if c.ask.is_master for other in c.ask.app.containers() if not other.stopping}
        for share in victim.share.lineage:
            if share not in claim.share.lineage:
                outsiders = (c for c in lost if not (c.doomed_for and share in c.doomed_for.share.lineage))
                left = share.used - total_in(share, (c for c in outsiders if not c.borrowed))
                ratio = ordering.calculator(share.queue, self.policy).ratio
                owed = entitlements[share]
                assert not ratio(owed, owed) or ratio(left, owed) >= 1, f"{victim}: {share.queue} falls below its share"

    # A restart.

    def restart(self):
        """Keep only what the cluster stores: the objects, each application's terms and progress, and the pods."""
        old = self.runs
        self.scheduler = scheduler = Scheduler(self.now)
        self.books, self.runs, self._warned = scheduler.books, {}, {}
        scheduler.configure(self.policy, self.labels, self.queues)
        for info in self.infos.values():
            scheduler.fleet.put(info)
        for name, taken in self.outside.items():
            scheduler.fleet.set_outside(name, taken, int(bool(taken)))
        for key, before in old.items():
            if not before.state.is_final or before.app.containers():
                self.runs[key] = self._rebuild(before)

    def _rebuild(self, before):
        app, (parts, submitted) = before.app, self._submitted[before.app.key]
        tasks = tuple(replace(plan, count=before.tasks[plan.name].count) for plan in before.plan.tasks)
        plan = replace(before.plan, tasks=tasks, blacklist=app.blacklist)
        terms = replace(before.terms, queue=self.books.tree.draft(app.queue.path))
        progress = {name: deepcopy(task.progress) for name, task in before.tasks.items()}
        run = Run(self.scheduler, app.key, app.order, app.owner, plan, terms, progress, self.now - submitted)
        self._describe(run, parts)
        for old in app.containers():
            task = run.tasks[old.ask.name]
            want = task.want(old.index)
            new = self.scheduler.adopt(task.ask, want, old.index, old.node.name, old.size, old.locality)
            if old.stopping:
                self.scheduler.stop(new, "It was already stopping.")
        for container in run.app.containers():
            run.started(container)
        if before.state.is_final:
            run.end(before.state, before.ending)
        run.proceed()
        return run
