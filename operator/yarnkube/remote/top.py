"""`yarn top`. It leaves out reservations, which only the operator knows."""

import time
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

from yarnkube.api.yarn_terms import node_state
from yarnkube.cluster.client import Json
from yarnkube.core.resources import NOTHING, VCORE, Resources
from yarnkube.remote import applications, nodes, text
from yarnkube.remote.applications import Application
from yarnkube.remote.caller import Caller, if_allowed
from yarnkube.remote.reports import Report

GB = 1024
COLUMNS = "{:>31} {:<10} {:>10} {:>10} {:>5} {:>7} {:>7} {:>7} {:>7} {:>7} {:>7} {:>10} {:>10} {:>6} {:>10} {}"
HEADER = "APPLICATIONID USER TYPE QUEUE PRIOR #CONT #RCONT VCORES RVCORES MEM RMEM VCORESECS MEMSECS %PROGR TIME NAME"


@dataclass(frozen=True, slots=True)
class Filter:
    queues: Collection[str]
    users: Collection[str]
    types: Collection[str]

    def admits(self, application: Application) -> bool:
        return (
            (not self.queues or any(_is_below(application, queue) for queue in self.queues))
            and (not self.users or application.user in self.users)
            and (not self.types or application.type in self.types)
        )


def _is_below(application: Application, queue: str) -> bool:
    return f".{queue}." in f".{application.queue}."


async def snapshot(caller: Caller, chosen: Filter) -> Report:
    everything = await applications.listed(caller, applications.LIVE)
    live = list(filter(chosen.admits, everything))
    rows = sorted((each.summary() for each in live), key=lambda row: -row["runningContainers"])
    totals = {
        key: sum(row[key] for row in rows)
        for key in ("allocatedMB", "allocatedVCores", "runningContainers", "pendingContainers")
    }
    states, free = None, None
    if not caller.is_confined:
        with if_allowed():
            states, free = await _nodes_and_room(caller, everything)
    running = sum(each.state == "RUNNING" for each in live)
    users = len({each.user for each in live})
    lines = [
        f"YARN top - {time.strftime('%H:%M:%S')}, {users} active users, queue(s): {','.join(chosen.queues) or 'root'}",
        f"NodeManager(s): {text.NOT_AVAILABLE if states is None else _census(states)}",
        f"Queue(s) Applications: {running} running, {len(live) - running} pending",
        f"Queue(s) Mem(GB): {'' if free is None else f'{free.memory // GB} available, '}"
        f"{totals['allocatedMB'] // GB} allocated",
        f"Queue(s) VCores: {'' if free is None else f'{free.cpu / VCORE:g} available, '}"
        f"{totals['allocatedVCores']:g} allocated",
        f"Queue(s) Containers: {totals['runningContainers']} allocated, {totals['pendingContainers']} pending",
        "",
        COLUMNS.format(*HEADER.split()),
        *map(_line, rows),
    ]
    empty = [queue for queue in chosen.queues if not any(_is_below(each, queue) for each in everything)]
    notes = [f'No application runs or waits in a queue "{queue}". `queue -list all` has the names.' for queue in empty]
    return Report(totals | {"nodes": states, "apps": rows}, list(map(text.printable, lines)), notes)


async def _nodes_and_room(caller: Caller, live: list[Application]) -> tuple[Counter[str], Resources]:
    """The applications' statuses say what is taken, so only closed nodes' pods need listing."""
    states, free = Counter[str](), NOTHING - sum((each.held for each in live), NOTHING)
    keys = {each.pod_key for each in live}
    for name, machine in (await nodes.survey(caller)).machines.items():
        pods = await nodes.containers(caller, name) if machine.info.closed else []
        states[node_state(machine.body, len(pods)).value] += 1
        subtracted = [pod for pod in pods if applications.key_of(pod) in keys]
        free += nodes.size(subtracted) if machine.info.closed else machine.info.capacity
    return states, free


def _census(states: Counter[str]) -> str:
    others = (f"{states[each]} {each.lower()}" for each in ("UNHEALTHY", "DECOMMISSIONING", "DECOMMISSIONED", "LOST"))
    return f"{states.total()} total, {states['RUNNING']} active, {', '.join(others)}"


def _line(row: Json) -> str:
    hours, minutes = divmod(max(0, int(time.time() - row["startedTime"] / 1000)) // 60, 60)
    unknown = "-"
    return COLUMNS.format(
        row["id"] or unknown,
        row["user"],
        row["applicationType"].lower(),
        row["queue"],
        row["priority"],
        row["runningContainers"],
        unknown,
        f"{row['allocatedVCores']:g}",
        unknown,
        f"{row['allocatedMB'] // GB}G",
        unknown,
        row["vcoreSeconds"],
        row["memorySeconds"] // GB,
        f"{row['progress']:.2f}",
        f"{hours // 24:02}:{hours % 24:02}:{minutes:02}",
        row["name"],
    )
