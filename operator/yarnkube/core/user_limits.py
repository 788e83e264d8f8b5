"""How much of a leaf one user may hold."""

from functools import partial

from yarnkube.core.config import Policy
from yarnkube.core.queues import Queue, Share, User
from yarnkube.core.resources import NOTHING, Resources, Tally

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


class Terms:
    """The parts of a leaf's limit that last until shares are next worked out."""

    def __init__(self, share: Share, policy: Policy) -> None:
        queue, step = share.queue, policy.minimum_allocation
        self.apply = applies(queue, policy)
        self.weigh = partial(policy.calculator.weigh, total=share.partition.total)
        self.owed = max(share.guarantee, step, key=self.weigh)
        self.latest: UserLimit | None = None
        self.percent = minimum_percent(queue, policy)
        self.weights = {name: weight(queue, name) for above in queue.lineage for name in above.config.user_weights}
        times = factor(queue, policy)
        self.cap = (
            share.maximum.rounded_down(step)
            if times == NO_FACTOR or not share.guarantee
            else (self.owed * times).rounded_down(policy.grain)
        )


def terms(share: Share, policy: Policy) -> Terms:
    share.user_terms = share.user_terms or Terms(share, policy)
    return share.user_terms


def present(share: Share, policy: Policy) -> "UserLimit | None":
    """If one applies. It is worked out again only after a change in the leaf."""
    if not (fixed := terms(share, policy)).apply:
        return None
    if not (fixed.latest and fixed.latest.is_current):
        fixed.latest = UserLimit(share, policy)
    return fixed.latest


class UserLimit:
    """The limit at one moment, where m is the minimum allocation:

    Q = max(guarantee, m); C = Q while the queue uses less, and otherwise its usage + m
    base = max((usage of the active users + m) / their weights, C * minimumUserLimitPercent / 100)
    limit = min(base, Q * userLimitFactor) * the user's weight
    """

    def __init__(self, share: Share, policy: Policy) -> None:
        fixed, partition, step = terms(share, policy), share.partition, policy.minimum_allocation
        self._queue = share.queue
        self._changes = share.queue.changes
        self._partition = partition
        self._step = step
        self._weights = fixed.weights
        self._weigh = weigh = fixed.weigh
        if len(tops := share.queue.lineage[-1].shares) > 1:
            # YARN works the limit out within the partition, but holds usage against it by shares of the cluster.
            self._weigh = partial(policy.calculator.weigh, total=sum((each.total for each in tops), NOTHING))

        usage, weights = Tally(step.memory, step.cpu, step.other), 0.0
        for user in share.queue.users.values():
            if user.wants_more():
                usage.add(user.used.get(partition, NOTHING))
                weights += fixed.weights.get(user.name, 1)
        used = (partition.total * policy.calculator.ratio(share.used, partition.total)).rounded_up(step)
        current = fixed.owed if weigh(used) < weigh(fixed.owed) else used + step
        base = max(usage.part(1, weights or 1), current.part(fixed.percent, 100), key=weigh)
        is_capped = weigh(fixed.cap) < weigh(base)
        self.setting = "userLimitFactor" if is_capped else "minimumUserLimitPercent"
        self._unweighted = (fixed.cap if is_capped else base).rounded_up(step)

    @property
    def is_current(self) -> bool:
        return self._changes == self._queue.changes

    def of(self, user: User) -> Resources:
        if user.name not in self._weights:
            return self._unweighted
        return (self._unweighted * self._weights[user.name]).rounded_down(self._step)

    def allows(self, user: User, extra: Resources = NOTHING) -> bool:
        """As in YARN, a user is refused only when already above the limit."""
        used = user.used.get(self._partition, NOTHING)
        return self._weigh(used if extra is NOTHING else used + extra) <= self._weigh(self.of(user))
