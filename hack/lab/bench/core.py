"""The core alone, with a trace's cluster and queues, on a clock that the benchmark moves."""

from collections.abc import Iterator, Mapping
from typing import Any

from lab.bench.traces import Job, Trace
from yarnkube.api.queues import QueueSpec
from yarnkube.api.settings import Settings
from yarnkube.core.acl import Identity
from yarnkube.core.applications import Container
from yarnkube.core.lifecycle import Outcome, Run
from yarnkube.core.nodes import NodeInfo
from yarnkube.core.plans import Plan, vet
from yarnkube.core.pools import Shape
from yarnkube.core.resources import VCORE, Resources
from yarnkube.core.scheduler import Scheduler
from yarnkube.core.tasks import Split, TaskPlan

SLOT = Resources(1024, VCORE)


class Core:
    """`each_leaf` holds fields of a Queue, and `settings` Helm values of `scheduler`."""

    def __init__(self, trace: Trace, each_leaf: Mapping[str, Any], settings: Mapping[str, Any] | None = None) -> None:
        self.scheduler = Scheduler()
        self.timers = self.scheduler.books.timers
        self.runs: dict[str, Run] = {}
        self._hosts = [f"h{host}" for host in range(trace.nodes)]
        leaves = {job.queue for job in trace.jobs}
        specs = {
            f"root.{path}": QueueSpec.model_validate(
                {"capacity": f"{share}%", "acl": {"submit": {"users": ["*"]}}, **(each_leaf if path in leaves else {})}
            )
            for path, share in trace.shares().items()
        }
        policy = Settings.model_validate(settings or {}).policy()
        self.scheduler.configure(policy, [], {path: spec.config() for path, spec in specs.items()})
        for number, host in enumerate(self._hosts):
            self.scheduler.fleet.put(NodeInfo(host, SLOT * trace.slots, rack=f"r{number % trace.racks}"))

    def submit(self, job: Job, size: Resources = SLOT, relax_locality: bool = True) -> Run:
        order, owner = len(self.runs), Identity(job.user)
        plan = Plan(str(order), (TaskPlan("work", relax_locality=relax_locality),), queue=f"root.{job.queue}")
        terms = vet(self.scheduler.books, plan, owner)
        run = self.runs[plan.name] = Run(self.scheduler, plan.name, order, owner, plan, terms)
        splits = [Split(tuple(self._hosts[host] for host in task.hosts)) for task in job.tasks]
        run.set_splits(run.tasks["work"], splits)
        run.set_shape(run.tasks["work"], Shape(size))
        run.proceed()
        return run

    def schedule(self, now: float) -> Iterator[Container]:
        """All that it grants by then."""
        books = self.scheduler.books
        books.timers.advance(now)
        while books.unsettled:
            yield from (decision.container for decision in self.scheduler.schedule(now))

    def succeed(self, container: Container) -> Run:
        run = self.runs[container.ask.app.key]
        run.ended(container, Outcome.SUCCEEDED)
        return run
