"""Who goes first. Every key sorts the most deserving lowest."""

from collections.abc import Callable
from math import inf, log2

from yarnkube.core import fair_shares
from yarnkube.core.applications import Application, Rank
from yarnkube.core.config import Ordering, Policy
from yarnkube.core.queues import Queue, Share
from yarnkube.core.resources import Calculator, Resources

DIGITS = 12  # So that equal ratios tie, whatever the floats made of them.


def among_children(parent: Share, policy: Policy, borrowing: bool) -> Callable[[Share], Rank]:
    """Borrowers go in the same order, and what they have borrowed already counts."""
    ratio, total = policy.calculator.ratio, parent.partition.total
    least = ratio(policy.minimum_allocation, total)

    def usage(share: Share) -> Resources:
        return share.used + share.borrowed if borrowing else share.used

    def by_utilization(share: Share) -> Rank:
        """The least of its guarantee used, then the larger guarantee. Queues with none come last."""
        if share.standing and not borrowing:
            return share.standing
        used, guaranteed = ratio(usage(share), total), ratio(share.guarantee, total)
        rank = (0, round(used / max(guaranteed, least), DIGITS), -guaranteed) if guaranteed else (1, used, 0)
        if not borrowing:
            share.standing = rank
        return rank

    def by_priority(share: Share) -> Rank:
        """Priority decides among queues on the same side of their guarantees."""
        unguaranteed, used, guaranteed = by_utilization(share)
        return unguaranteed, used >= 1, -share.queue.config.priority, used, guaranteed

    def by_memory(share: Share) -> Rank:
        """Those under their minimum, or under their demand if that is less, by how far; then usage for weight."""
        used = usage(share).memory
        if used < share.minimum.memory:
            if share not in due:  # A grant turns waiting into held, so demand lasts for the pass.
                due[share] = fair_shares.demand(share, share.minimum.memory)
            if used < due[share]:
                return 0, used / due[share]
        return (1, used / share.weight) if share.weight else (2, used)

    def by_dominance(share: Share) -> Rank:
        """The same by each queue's dominant resource, then by its next."""
        used, minimum = usage(share), share.minimum
        names = sorted((name for name, whole in total.items() if whole), key=lambda name: -used[name] / total[name])
        if names and used[names[0]] < minimum[names[0]]:
            return 0, *(used[name] / minimum[name] if minimum[name] else inf for name in names)
        return 1 if share.weight else 2, *(used[name] / total[name] / (share.weight or 1) for name in names)

    due: dict[Share, int] = {}
    keys = {Ordering.FAIR: by_memory, Ordering.DRF: by_dominance, Ordering.PRIORITY_UTILIZATION: by_priority}
    return keys.get(parent.queue.ordering, by_utilization)


def of_application(app: Application, total: Resources, used: Resources | None = None) -> Rank:
    """FIFO goes by priority, then age; the fair orders by usage in all partitions. A fair queue ignores priority."""
    ordering = app.queue.ordering
    if not ordering.is_fair:
        return 0 if app.queue.shares_fairly else -app.priority, app.order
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
