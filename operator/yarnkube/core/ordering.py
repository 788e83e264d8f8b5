"""Who goes first. Every key sorts the most deserving lowest."""

from collections.abc import Callable
from math import inf, log2

from yarnkube.core.applications import Application, Rank
from yarnkube.core.config import Ordering, Policy
from yarnkube.core.queues import Queue, Share
from yarnkube.core.resources import Calculator, Resources


def among_children(parent: Share, policy: Policy, borrowing: bool) -> Callable[[Share], Rank]:
    ratio, total = policy.calculator.ratio, parent.partition.total
    ordering = parent.queue.ordering

    def by_borrowing(share: Share) -> Rank:
        return (ratio(share.used + share.borrowed, total),)

    def by_utilization(share: Share) -> Rank:
        """The least of its guarantee used, then the larger guarantee. Queues with none come last."""
        guaranteed = ratio(share.guarantee, total)
        if not guaranteed:
            return 1, ratio(share.used, total), 0
        return 0, ratio(share.used, share.guarantee), -guaranteed

    def by_priority(share: Share) -> Rank:
        """Priority decides among queues on the same side of their guarantees."""
        unguaranteed, used, guaranteed = by_utilization(share)
        return unguaranteed or used >= 1, -share.queue.config.priority, unguaranteed, used, guaranteed

    def by_fairness(share: Share) -> Rank:
        """Those under their minimum, by how far; then the least usage for its weight."""
        measure = calculator(share.queue, policy)
        if measure.ratio(share.minimum, total) and (served := measure.ratio(share.used, share.minimum)) < 1:
            return 0, served
        return 1, *(part / share.weight if share.weight else inf for part in measure.weigh(share.used, total))

    if borrowing:
        return by_borrowing
    if ordering.is_fair:
        return by_fairness
    return by_priority if ordering is Ordering.PRIORITY_UTILIZATION else by_utilization


def of_application(app: Application, total: Resources, used: Resources | None = None) -> Rank:
    """FIFO goes by priority, then age. The fair orders go by usage in all partitions, and ignore priority."""
    ordering = app.queue.ordering
    if not ordering.is_fair:
        return -app.priority, app.order
    used = app.used if used is None else used
    weight = 1.0
    if app.queue.inherited(lambda config: config.size_based_weight):
        demand = app.used.memory + sum(ask.waiting * ask.shape.size.memory for ask in app.asks if ask.shape)
        weight = log2(1 + demand) or 1.0
    if ordering is Ordering.FAIR:
        return used.memory / weight, app.order
    first, second, *_ = *Calculator.DOMINANT.weigh(used, total), 0, 0
    return first / weight, second / weight, app.order


def calculator(queue: Queue, policy: Policy) -> Calculator:
    """How a queue's usage is measured against its share."""
    if queue.parent and queue.shares_fairly:
        return Calculator.DOMINANT if queue.parent.ordering is Ordering.DRF else Calculator.MEMORY
    return policy.calculator
