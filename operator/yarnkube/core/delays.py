"""Delay scheduling's one question: how far from its data may a container go by now?

YARN's answer counts the offers that an ask has missed. Once its queue has seen how long tasks take there is a better
one: leave when the wait for a host, past and expected, costs more than the remote read would.
"""

from yarnkube.core.applications import Ask, Container, Locality
from yarnkube.core.config import Delays
from yarnkube.core.pools import HEARTBEAT_SECONDS

# The wait, in task times, that a rack and any node are worth. It is twice what such a read is taken to add to a task,
# since that time is also lost to whoever waits for the slot.
WORTH_WAITING = (0.6, 2.0)
TASKS_REMEMBERED = 50

_SLACK = 1e-3  # Keeps a deadline from falling a rounding error short.


def patience(ask: Ask, delays: Delays, nodes: int, now: float, ahead: float = 0) -> tuple[Locality, float | None]:
    """The answer for a container with `ahead` task times yet to wait, and in how many seconds to ask again.

    The wait starts when the ask first turns down a node. From then it misses one offer a heartbeat from each node with
    room; YARN's two delays are counted in those, and neither can exceed the number of nodes.
    """
    if not ask.relax_locality and ask.wishes and not ask.wishes.on_rack:
        return Locality.OFF_SWITCH, None  # It has no second choice to wait for.
    waited = now - ask.delayed_since[0] if ask.delayed_since else 0
    if waited >= delays.longest:
        return Locality.OFF_SWITCH, None
    progress, rate = waited, 1.0
    if (typical := ask.app.queue.task_seconds) and delays.by_task_times:
        rack, anywhere = (WORTH_WAITING[0] - ahead) * typical, (WORTH_WAITING[1] - ahead) * typical
        marks = max(rack, delays.shortest), max(anywhere, 2 * delays.shortest)
    elif delays.seconds:
        marks = delays.seconds[0], sum(delays.seconds)
    else:
        progress = _offers(ask) - ask.delayed_since[1] if ask.delayed_since else 0
        rate = sum(len(pool.roomy) for pool in ask.pools) / HEARTBEAT_SECONDS
        if delays.fractions:
            marks = nodes * delays.fractions[0], nodes * sum(delays.fractions)
        else:
            marks = min(nodes, delays.offers[0]), min(nodes, sum(delays.offers))
    if progress >= marks[1]:
        return Locality.OFF_SWITCH, None
    level = Locality.RACK_LOCAL if progress >= marks[0] else Locality.NODE_LOCAL
    # More nodes may come free meanwhile, so the estimate is good for one heartbeat at most.
    estimate = (marks[level] - progress) / rate if rate else HEARTBEAT_SECONDS
    return level, min(estimate, delays.longest - waited, HEARTBEAT_SECONDS) + _SLACK


def start_waiting(ask: Ask, now: float) -> None:
    ask.delayed_since = ask.delayed_since or (now, _offers(ask))


def learn(succeeded: Container, now: float) -> None:
    """Its queue keeps a running mean of the time that node-local containers have taken."""
    if succeeded.locality is Locality.NODE_LOCAL and succeeded.granted_at is not None:
        queue, seconds = succeeded.ask.app.queue, now - succeeded.granted_at
        queue.tasks_timed = min(queue.tasks_timed + 1, TASKS_REMEMBERED)
        queue.task_seconds += (seconds - queue.task_seconds) / queue.tasks_timed


def _offers(ask: Ask) -> float:
    return sum(pool.offers for pool in ask.pools)
