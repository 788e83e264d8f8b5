"""When an accepted application may begin: the limits on parallel applications and on masters."""

from bisect import insort
from collections import Counter
from functools import partial
from heapq import heapify, heappop, heapreplace

from yarnkube.core import user_limits
from yarnkube.core.acl import EVERYBODY
from yarnkube.core.applications import Application
from yarnkube.core.books import Books
from yarnkube.core.fair_shares import Entitlements
from yarnkube.core.queues import Queue, Share
from yarnkube.core.resources import NOTHING, Resources

DEFAULT_AM_SHARE = 0.5

# Applications that the same limits stop or let through: queue, user, and the master's label and size.
Kind = tuple[Queue, str, tuple[str, Resources | None] | None]


class Activation:
    def __init__(self, books: Books) -> None:
        self._books = books
        self._lines: dict[Kind, list[Application]] = {}
        self._kinds: dict[Application, Kind] = {}
        self._active_by_user: Counter[str] = Counter()

    def enqueue(self, app: Application) -> None:
        master = app.master and (app.master.label, app.master.shape and app.master.shape.size)
        kind = self._kinds[app] = app.queue, app.owner.user, master
        insort(self._lines.setdefault(kind, []), app, key=_turn)
        self._books.unsettled = True

    def run(self) -> None:
        """By priority, then age. One that does not fit blocks nobody."""
        heap = [(_turn(line[0]), line) for line in self._lines.values()]
        heapify(heap)
        entitlements = Entitlements()
        while heap:
            line = heap[0][1]
            if self.obstacle(line[0], entitlements):
                heappop(heap)
                continue
            self.activate(line[0])
            if line:
                heapreplace(heap, (_turn(line[0]), line))
            else:
                heappop(heap)

    def activate(self, app: Application) -> None:
        self.withdraw(app)
        self._count(app, 1)
        if master := app.master:
            if running := next(iter(master.live.values()), None):
                self._books.charge_master(app, (running.share, running.size))
            elif master.shape:
                self._books.charge_master(app, (self._share(app, master.label), master.shape.size))
        for ask in app.asks:
            self._books.demand.sync(ask)
        self._books.changed[app] = None

    def withdraw(self, app: Application) -> None:
        """Take it out of its line, or out of the active ones."""
        if kind := self._kinds.pop(app, None):
            self._lines[kind].remove(app)
            if not self._lines[kind]:
                del self._lines[kind]
        elif app.active:
            self._count(app, -1)
            self._books.charge_master(app, None)
            self._books.unsettled = True

    def obstacle(self, app: Application, entitlements: Entitlements) -> str:
        """What keeps the application from beginning, or nothing."""
        policy, user = self._books.policy, app.owner.user
        for queue in app.queue.lineage:
            limit = (
                policy.max_parallel_apps if queue.config.max_parallel_apps is None else queue.config.max_parallel_apps
            )
            if limit is not None and queue.active_count >= limit:
                return f"queue {queue} runs {queue.active_count} applications, and its maxParallelApps is {limit}"
        limit = policy.user_max_parallel_apps.get(user, policy.user_max_parallel_apps.get(EVERYBODY))
        if limit is not None and (running := self._active_by_user[user]) >= limit:
            return f'user "{user}" runs {running} applications, and the setting userMaxParallelApps allows {limit}'
        if app.master is None:
            return ""
        if app.master.shape is None:
            return "the size of its master is not known yet"
        share, size = self._share(app, app.master.label), app.master.shape.size
        if app.queue.shares_fairly:
            return self._over_fair_master_limit(share, size, entitlements)
        return self._over_master_limit(app, share, size)

    def master_limit(self, share: Share) -> Resources:
        """maximumAmResourcePercent of the guarantee or, in the default partition, of what it could have now."""
        policy, base = self._books.policy, share.guarantee
        if not share.partition.name:
            reach = share.partition.total + NOTHING
            for below in reversed(share.lineage[:-1]):
                siblings = (below.parent.used if below.parent else NOTHING) - below.used
                reach = (reach - siblings).combine(below.maximum, min)
            base = max(base, reach, key=partial(policy.calculator.weigh, total=share.partition.total))
        return (base * self._master_fraction(share)).rounded_up(policy.minimum_allocation)

    def _over_master_limit(self, app: Application, share: Share, size: Resources) -> str:
        """One master can always start."""
        if not share.masters:
            return ""
        policy, queue = self._books.policy, share.queue
        weigh = partial(policy.calculator.weigh, total=share.partition.total)
        limit = self.master_limit(share)
        if weigh(share.masters + size) > weigh(limit):
            return _masters_full(size, f"queue {queue}", share.masters, limit, "maximumAmResourcePercent")
        if not user_limits.applies(queue, policy):
            return ""
        fraction = self._master_fraction(share)
        if (factor := user_limits.factor(queue, policy)) != user_limits.NO_FACTOR:
            users = sum(user.is_active for user in queue.users.values()) or 1
            portion = max(user_limits.minimum_percent(queue, policy) / 100, 1 / users)
            fraction *= factor * min(1, user_limits.weight(queue, app.owner.user) * portion)
        limit = min(limit, (share.guarantee * fraction).rounded_up(policy.minimum_allocation), key=weigh)
        held = app.user.masters.get(share.partition, NOTHING)
        if weigh(held + size) > weigh(limit):
            whose = f'user "{app.owner.user}" in queue {queue}'
            return _masters_full(size, whose, held, limit, "maximumAmResourcePercent or userLimitFactor")
        return ""

    def _over_fair_master_limit(self, share: Share, size: Resources, entitlements: Entitlements) -> str:
        """maxAMShare of the queue's present fair share, or, while it has none, of what is free."""
        fraction = share.queue.inherited(lambda config: config.max_am_share) or DEFAULT_AM_SHARE
        if fraction < 0:
            return ""
        free = share.partition.total - share.lineage[-1].used
        limit = (entitlements[share] or free.combine(share.maximum, min)) * fraction
        if (share.masters + size).within(limit):
            return ""
        return _masters_full(size, f"queue {share.queue}", share.masters, limit, "maxAMShare")

    def _master_fraction(self, share: Share) -> float:
        allotment = share.queue.allotment(share.partition.name)
        settings = (
            allotment and allotment.maximum_am_resource_percent,
            share.queue.config.maximum_am_resource_percent,
            self._books.policy.maximum_am_resource_percent,
        )
        return next(fraction for fraction in settings if fraction is not None)

    def _share(self, app: Application, label: str) -> Share:
        return app.queue.share(self._books.topology.partition(label))

    def _count(self, app: Application, sign: int) -> None:
        app.active = sign > 0
        app.user.active_applications += sign
        self._active_by_user[app.owner.user] += sign
        for queue in app.queue.lineage:
            queue.active_count += sign


def _turn(app: Application) -> tuple[int, int]:
    return -app.priority, app.order


def _masters_full(size: Resources, whose: str, held: Resources, limit: Resources, setting: str) -> str:
    return (
        f"its master needs ({size}), and the masters of {whose} hold ({held}) of a limit of ({limit}); raise {setting}"
    )
