"""How much of a leaf its applications' masters may hold, so that masters cannot crowd out their own tasks.

The Capacity Scheduler's limits decide when an application is activated. The Fair Scheduler's applies when the master
is placed. Fractions are 32-bit floats, as in YARN: rounding up can turn their last bit into a whole container.
"""

from ctypes import c_float
from functools import lru_cache
from math import ceil
from typing import NamedTuple

from yarnkube.core import user_limits
from yarnkube.core.applications import Application, Ask
from yarnkube.core.config import Ordering, Policy
from yarnkube.core.fair_shares import Entitlements
from yarnkube.core.queues import Share
from yarnkube.core.resources import NOTHING, Calculator, Resources

DEFAULT_AM_SHARE = 0.5


def reach(share: Share) -> Resources:
    """What a leaf could have now: its maximum, less what others hold of it once it has begun to compete with them."""
    if not share.used:
        return share.maximum
    left = share.lineage[-1].maximum
    for below in reversed(share.lineage[:-1]):
        others = (below.parent.used if below.parent else NOTHING) - below.used
        left = (left - others).combine(below.maximum, min)
    return left


def portion(app: Application, policy: Policy) -> float:
    """The user's part of the leaf: an equal one among those who want more, or the minimum, times their weight."""
    queue = app.queue
    contenders = sum(user.wants_more(besides=app) for user in queue.users.values())
    equal = max(user_limits.minimum_percent(queue, policy) / 100, 1 / (contenders or 1))
    return min(1, equal * user_limits.weight(queue, app.owner.user))


def of_queue(share: Share, policy: Policy) -> Resources:
    """maximumAmResourcePercent of the guarantee or, in the default partition, of the leaf's reach if that is more."""
    base = share.guarantee
    if not share.partition.name:
        within_reach = reach(share).rounded_down(policy.minimum_allocation)
        base = within_reach if policy.calculator.fits(base, within_reach) else base
    return _scaled(base, _fraction(share, policy), policy.calculator, policy.grain, policy.minimum_allocation)


def of_user(app: Application, share: Share, policy: Policy) -> Resources:
    """maximumAmResourcePercent of the guarantee, times userLimitFactor and the user's portion if there is a factor."""
    fraction = _fraction(share, policy)
    if (factor := user_limits.factor(share.queue, policy)) != user_limits.NO_FACTOR:
        fraction *= factor * portion(app, policy)
    return _scaled(share.guarantee, fraction, policy.calculator, policy.grain, policy.minimum_allocation)


class Excess(NamedTuple):
    """A limit that a master would pass. It is put into words only when somebody asks."""

    size: Resources
    held: Resources
    limit: Resources
    share: Share
    user: str | None = None

    def __str__(self) -> str:
        queue = self.share.queue
        whose, setting = f"queue {queue}", "maxAMShare" if queue.shares_fairly else "maximumAmResourcePercent"
        if self.user is not None:
            whose, setting = f'user "{self.user}" in {whose}', f"{setting}, userLimitFactor or its capacity"
        return (
            f"its master needs ({self.size}), and the masters of {whose} hold ({self.held}) "
            f"of a limit of ({self.limit}); raise {setting}"
        )


class CapacityLimits:
    """maximumAmResourcePercent, for as long as no container starts or ends."""

    def __init__(self, policy: Policy) -> None:
        self.policy = policy
        self._of_queue: dict[Share, Resources] = {}

    def excess(self, app: Application, share: Share, size: Resources) -> Excess | None:
        """What keeps an application with such a master from being activated. One master can always start."""
        if not share.masters:
            return None
        fits = self.policy.calculator.fits
        if share not in self._of_queue:
            self._of_queue[share] = of_queue(share, self.policy)
        if not fits(share.masters + size, limit := self._of_queue[share]):
            return Excess(size, share.masters, limit, share)
        held = app.user.masters.get(share.partition, NOTHING)
        if not fits(held + size, limit := of_user(app, share, self.policy)):
            return Excess(size, held, limit, share, app.owner.user)
        return None


class FairLimits:
    """maxAMShare, for as long as containers only start: a size that it has refused then stays refused."""

    def __init__(self) -> None:
        self._entitlements = Entitlements()
        self._refused: dict[tuple[Share, Resources], str] = {}

    def obstacle(self, ask: Ask) -> str:
        """What keeps a listed ask from being placed, if it is a fair queue's master; or nothing.

        Between its attempts a master stays charged, so it is let in again.
        """
        app = ask.app
        if not ask.is_master or app.master_charge or not app.queue.shares_fairly:
            return ""
        share, size = key = app.queue.share(ask.pools[0].partition), ask.pools[0].size
        if key not in self._refused and (limit := self._limit(share)) is not None:
            if (share.masters + size).within(limit):
                return ""
            self._refused[key] = str(Excess(size, share.masters, limit, share))
        return self._refused.get(key, "")

    def _limit(self, share: Share) -> Resources | None:
        """A fraction of the present fair share or, of a resource in which the queue has none, of what is free.

        The `fair` ordering shares out memory alone.
        """
        fraction = share.queue.inherited(lambda config: config.max_am_share) or DEFAULT_AM_SHARE
        if fraction < 0:
            return None
        owed = self._entitlements[share]
        if any(queue.ordering is Ordering.FAIR for queue in share.queue.lineage[1:]):
            owed = Resources(owed.memory)
        free = (share.partition.total - share.lineage[-1].used).combine(share.maximum, min)
        base = free.combine(owed, lambda spare, due: due or spare)
        return base.in_steps(share.grain, lambda steps: ceil(steps * _single(fraction)))


def _fraction(share: Share, policy: Policy) -> float:
    allotment = share.queue.allotment(share.partition.name)
    settings = (
        allotment.maximum_am_resource_percent if allotment else None,
        share.queue.config.maximum_am_resource_percent,
        policy.maximum_am_resource_percent,
    )
    return next(fraction for fraction in settings if fraction is not None)


@lru_cache(maxsize=1024)  # Every pass asks again for each line of applications that waits.
def _scaled(base: Resources, fraction: float, calculator: Calculator, grain: Resources, step: Resources) -> Resources:
    """Rounded as YARN's two calculators do it, and then up to whole minimum allocations."""
    single = _single(fraction)
    if calculator is Calculator.MEMORY:
        return base.in_steps(grain, lambda steps: int(steps * single + 0.5)).rounded_up(step)
    return base.in_steps(grain, lambda steps: ceil(_single(steps * single))).rounded_up(step)


def _single(number: float) -> float:
    return c_float(number).value
