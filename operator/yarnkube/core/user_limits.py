"""How much of a leaf one user may hold."""

from functools import partial
from math import ceil

from yarnkube.core.config import Policy
from yarnkube.core.queues import Queue, Share, User
from yarnkube.core.resources import NOTHING, Resources

NO_FACTOR = -1


def minimum_percent(queue: Queue, policy: Policy) -> float:
    return queue.config.minimum_user_limit_percent or policy.minimum_user_limit_percent


def factor(queue: Queue, policy: Policy) -> float:
    return queue.config.user_limit_factor or policy.user_limit_factor


def weight(queue: Queue, user: str) -> float:
    configured = queue.inherited(lambda config: config.user_weights.get(user))
    return 1.0 if configured is None else configured


def applies(queue: Queue, policy: Policy) -> bool:
    """With the defaults no user can be over the limit while the queue is under its maximum."""
    return (
        minimum_percent(queue, policy) < 100
        or factor(queue, policy) != NO_FACTOR
        or any(above.config.user_weights for above in queue.lineage)
    )


class UserLimit:
    """The limit at one moment, where m is the minimum allocation:

    Q = max(guarantee, m); C = Q while the queue uses less, and otherwise its usage + m
    base = max((usage of the active users + m) / their weights, C * minimumUserLimitPercent / 100)
    limit = min(base, Q * userLimitFactor) * the user's weight
    """

    def __init__(self, share: Share, policy: Policy) -> None:
        queue, partition, step = share.queue, share.partition, policy.minimum_allocation
        self._share = share
        self._step = step
        weigh = partial(policy.calculator.weigh, total=partition.total)
        # YARN works the limit out within the partition, but holds a user's usage against it by shares of the cluster.
        cluster = sum((each.total for each in queue.lineage[-1].shares), NOTHING)
        self._weigh = partial(policy.calculator.weigh, total=cluster)

        active = [user for user in queue.users.values() if user.wants_more()]
        weights = sum(weight(queue, user.name) for user in active) or 1
        usage = sum((user.used.get(partition, NOTHING) for user in active), step)
        owed = max(share.guarantee, step, key=weigh)
        used = (partition.total * policy.calculator.ratio(share.used, partition.total)).rounded_up(step)
        current = owed if weigh(used) < weigh(owed) else used + step
        percent = minimum_percent(queue, policy)
        base = max(
            usage.map(lambda _, amount: ceil(amount / weights)),
            current.map(lambda _, amount: ceil(amount * percent / 100)),
            key=weigh,
        )
        times = factor(queue, policy)
        cap = (
            share.maximum.rounded_down(step)
            if times == NO_FACTOR or not share.guarantee
            else (owed * times).rounded_down(policy.grain)
        )
        self.setting = "userLimitFactor" if weigh(cap) < weigh(base) else "minimumUserLimitPercent"
        self._unweighted = min(base, cap, key=weigh).rounded_up(step)

    def of(self, user: User) -> Resources:
        return (self._unweighted * weight(self._share.queue, user.name)).rounded_down(self._step)

    def allows(self, user: User, extra: Resources = NOTHING) -> bool:
        """As in YARN, a user is refused only when already above the limit."""
        return self._weigh(user.used.get(self._share.partition, NOTHING) + extra) <= self._weigh(self.of(user))
