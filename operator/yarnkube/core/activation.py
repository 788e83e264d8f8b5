"""When an accepted application may begin. It passes two gates, as in YARN.

The limits on parallel applications make it runnable, the oldest first. The limits on masters then activate it, by
priority and age. At either gate, one that does not fit blocks nobody.
"""

from bisect import bisect_left, insort
from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from functools import partial
from heapq import heapify, heappop, heappush

from yarnkube.core.acl import EVERYBODY
from yarnkube.core.applications import Application, Rank
from yarnkube.core.books import Books
from yarnkube.core.master_limits import CapacityLimits, Excess
from yarnkube.core.queues import Share

# The master limits move with every container. While more lines than this wait for them, that alone has them looked at
# only once in these seconds; an application that comes or goes always does.
MANY_LINES = 50
RECHECK_SECONDS = 1.0


class Activation:
    def __init__(self, books: Books) -> None:
        self._books = books
        self._deferred = _Gate()
        self._pending = _Gate()
        self._runnable: set[Application] = set()
        self._runnable_by_user: Counter[str] = Counter()
        self._resting = False
        self._missed = False  # A run has passed the pending applications by during the rest.

    def enqueue(self, app: Application) -> None:
        self._deferred.add(app, app.user, (app.order,))
        if app.user.active_applications:
            app.user.contending[app] = None
            app.queue.stir()
        self._books.unsettled = True

    def run(self) -> None:
        """Those that are runnable already have the first claim on what the master limits leave."""
        if not (self._pending or self._deferred):
            return
        if self._resting:
            self._missed = True
        else:
            self._activate_pending()
        admitted = False
        for app in self._deferred.passing(self._over_parallel_limit):
            self._count_runnable(app, 1)
            master = app.master and (app.master.label, app.master.shape and app.master.shape.size)
            self._pending.add(app, (app.user, master), (-app.priority, app.order))
            app.user.deferred = 0
            admitted = True
        for line in self._deferred.lines():
            line[0].user.deferred = len(line)
        if admitted:
            self._activate_pending()

    def activate(self, app: Application) -> None:
        """Whatever the limits say."""
        self.withdraw(app)
        self._count_runnable(app, 1)
        self._begin(app)

    def withdraw(self, app: Application) -> None:
        """Take it out of its line, or out of the active ones."""
        self._deferred.remove(app)
        app.user.deferred = min(app.user.deferred, self._deferred.length(app.user))
        self._pending.remove(app)
        app.user.contending.pop(app, None)
        app.queue.stir()
        if app in self._runnable:
            self._count_runnable(app, -1)
            self._resting = False
            if not app.user.runnable:
                app.user.contending.clear()
            self._books.unsettled = True
        if app.active:
            app.active = False
            app.user.active_applications -= 1
            self._books.charge_master(app, None)

    def obstacle(self, app: Application) -> str:
        """What keeps the application from beginning, or nothing."""
        if app not in self._runnable and (obstacle := self._over_parallel_limit(app)):
            return obstacle
        return str(self._over_master_limit(CapacityLimits(self._books.policy), app) or "")

    def _activate_pending(self) -> None:
        for app in self._pending.passing(partial(self._over_master_limit, CapacityLimits(self._books.policy))):
            self._begin(app)
        self._missed = False
        if len(self._pending) > MANY_LINES and not self._resting:
            self._resting = True
            self._books.timers.after(RECHECK_SECONDS, self._end_rest)

    def _end_rest(self) -> None:
        self._resting = False
        self._books.unsettled |= self._missed

    def _begin(self, app: Application) -> None:
        app.active = True
        app.user.active_applications += 1
        app.user.contending[app] = None
        app.queue.stir()
        if master := app.master:
            if running := next(iter(master.live.values()), None):
                self._books.charge_master(app, (running.share, running.size))
            elif master.shape and not app.queue.shares_fairly:
                self._books.charge_master(app, (self._share(app, master.label), master.shape.size))
        for ask in app.asks:
            self._books.demand.sync(ask)
        self._books.changed[app] = None

    def _over_parallel_limit(self, app: Application) -> str:
        policy, user = self._books.policy, app.owner.user
        for queue in app.queue.lineage:
            own = queue.config.max_parallel_apps
            limit = policy.max_parallel_apps if own is None else own
            if limit is not None and queue.runnable_count >= limit:
                return f"queue {queue} runs {queue.runnable_count} applications, and its maxParallelApps is {limit}"
        limit = policy.user_max_parallel_apps.get(user, policy.user_max_parallel_apps.get(EVERYBODY))
        if limit is not None and (running := self._runnable_by_user[user]) >= limit:
            return f'user "{user}" runs {running} applications, and the setting userMaxParallelApps allows {limit}'
        return ""

    def _over_master_limit(self, limits: CapacityLimits, app: Application) -> Excess | str | None:
        if app.master is None or app.queue.shares_fairly:
            return None
        if app.master.shape is None:
            return "the size of its master is not known yet"
        return limits.excess(app, self._share(app, app.master.label), app.master.shape.size)

    def _share(self, app: Application, label: str) -> Share:
        return app.queue.share(self._books.topology.partition(label))

    def _count_runnable(self, app: Application, sign: int) -> None:
        self._runnable ^= {app}
        app.user.runnable += sign
        self._runnable_by_user[app.owner.user] += sign
        for queue in app.queue.lineage:
            queue.runnable_count += sign


class _Gate:
    """Applications that the same limits stop or let through stand in one line, so only its head is looked at."""

    def __init__(self) -> None:
        self._lines: dict[Hashable, list[Application]] = {}
        self._kinds: dict[Application, Hashable] = {}
        self._turns: dict[Application, Rank] = {}

    def add(self, app: Application, kind: Hashable, turn: Rank) -> None:
        self._kinds[app], self._turns[app] = kind, turn
        insort(self._lines.setdefault(kind, []), app, key=self._turns.__getitem__)

    def remove(self, app: Application) -> None:
        if app in self._kinds:
            kind = self._kinds.pop(app)
            line = self._lines[kind]
            del line[line.index(app, bisect_left(line, self._turns[app], key=self._turns.__getitem__))]
            del self._turns[app]
            if not line:
                del self._lines[kind]

    def __len__(self) -> int:
        return len(self._lines)

    def lines(self) -> Iterator[list[Application]]:
        return iter(self._lines.values())

    def length(self, kind: Hashable) -> int:
        return len(self._lines.get(kind, ()))

    def passing(self, obstacle: Callable[[Application], object]) -> Iterator[Application]:
        """Take out, in turn, each application that nothing stops once the caller has counted the one before."""
        heap = [(self._turns[line[0]], number, line) for number, line in enumerate(self._lines.values())]
        heapify(heap)
        while heap:
            _, number, line = heappop(heap)
            if not obstacle(app := line[0]):
                self.remove(app)
                yield app
                if line:
                    heappush(heap, (self._turns[line[0]], number, line))
