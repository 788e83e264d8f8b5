"""Plays a scenario on yarnkube's core, with the timing that hack/hadoop gives the ResourceManager."""

from collections import Counter

from tests.hadoop import to_yarnkube
from tests.hadoop.answers import Answer, Stage, State
from tests.hadoop.scenario import DEFAULT, Size
from yarnkube.cluster import pod_specs
from yarnkube.core import audit, lifecycle, master_limits, plans, queue_edits
from yarnkube.core.acl import Identity
from yarnkube.core.applications import Action
from yarnkube.core.errors import Refusal
from yarnkube.core.reasons import Reason
from yarnkube.core.resources import NOTHING
from yarnkube.core.scheduler import Scheduler


def play(scenario):
    return Cluster(scenario).answer()


class Cluster:
    def __init__(self, scenario):
        self.scenario = scenario
        self.scheduler = Scheduler()
        self.books = self.scheduler.books
        self.runs = []  # in order of submission; None for what was refused
        self.partitions = [DEFAULT, *scenario.labels]
        self.states = []
        wanted = {path: spec.config() for path, spec in to_yarnkube.queues(scenario).items()}
        queues, problems = queue_edits.settle(wanted, {})
        assert not problems
        labels = [spec.config(name) for name, spec in to_yarnkube.node_labels(scenario).items()]
        self.scheduler.configure(to_yarnkube.settings(scenario).policy(), labels, queues)
        for node in to_yarnkube.nodes(scenario):
            self.scheduler.fleet.put(node)
        self.scheduler.apportion()

    def answer(self):
        limits = self._all_limits()
        for step in self.scenario.steps:
            self.take(step)
        priorities = [run.app.priority if run and not run.state.is_final else 0 for run in self.runs]
        return Answer(limits, self.states, priorities, self._used())

    def take(self, step):
        """The ResourceManager activates after each kill and submission, and hears from its nodes after the last."""
        for index in step.kill:
            self._kill(self.runs[index])
            self.scheduler.activation.run()
        for application in step.submit:
            self.runs.append(self._submit(application))
            self.scheduler.activation.run()
        while decisions := self.scheduler.schedule(0):
            for decision in decisions:
                if decision.action is Action.START:
                    self.runs[decision.container.ask.app.order].started(decision.container)
        assert not audit.discrepancies(self.books)
        held = [Counter(each.node.partition.name for each in run.app.containers()) if run else {} for run in self.runs]
        containers = {partition: [counts.get(partition, 0) for counts in held] for partition in self.partitions}
        self.states.append(State("".join(map(_stage, self.runs)), containers))

    def _all_limits(self):
        return {
            queue.path: {
                name: self._limits(queue.share(self.books.topology.partition(name))) for name in self.partitions
            }
            for queue in self.books.tree.root.walk()
        }

    def _used(self):
        used = {}
        for app in self.books.applications.values():
            for container in app.containers():
                leaves = used.setdefault(container.node.partition.name, {})
                leaves[app.queue.path] = leaves.get(app.queue.path, NOTHING) + container.size
        return {name: {path: _size(total) for path, total in leaves.items()} for name, leaves in used.items()}

    def _limits(self, share):
        limits = [share.guarantee, share.maximum]
        if share.queue.is_leaf and not share.queue.shares_fairly:
            limits.append(master_limits.of_queue(share, self.books.policy))
        return list(map(_size, limits))

    def _submit(self, application):
        order = len(self.runs)
        spec = to_yarnkube.application(application)
        plan = spec.plan(f"application-{order}")
        owner = Identity(application.user, tuple(self.scenario.users[application.user]))
        try:
            terms = plans.vet(self.books, plan, owner)
        except Refusal:
            return None
        run = lifecycle.Run(self.scheduler, plan.name, order, owner, plan, terms)
        for name, part in spec.parts.items():
            run.set_shape(run.tasks[name], pod_specs.shape(part.template.spec.written()))
        run.proceed()
        return None if run.state is lifecycle.State.FAILED else run

    def _kill(self, run):
        if run:
            run.end(lifecycle.State.KILLED, Reason("Killed", "Its owner killed it."))
            for container in run.app.containers():
                run.ended(container, lifecycle.Outcome.LOST)


def _stage(run):
    if run is None:
        return Stage.REFUSED
    if run.state is not lifecycle.State.ACCEPTED:
        return Stage[run.state]
    return Stage.ACTIVE if run.app.active and not run.app.queue.shares_fairly else Stage.WAITING


def _size(resources):
    return Size(resources.memory, resources.cpu / 1000, sum(resources.other.values()))
