"""`yarnkube why`. The cause is the operator's own, from the status; this adds the queue's figures and the next step."""

import re
from collections.abc import Iterator
from difflib import get_close_matches

from yarnkube.api import names
from yarnkube.cluster.client import Json
from yarnkube.remote import applications, queues, text
from yarnkube.remote.applications import Application
from yarnkube.remote.caller import CORE, OURS, Caller, if_allowed
from yarnkube.remote.errors import NotFound
from yarnkube.remote.reports import Report

# For the causes whose own text names no setting.
ADVICE = {
    "NoRoom": "Ask for less, add nodes or wait. With the setting preemption.enable, a queue gets its guarantee back.",
    "NoUsableNode": "Add or uncordon such a node, or loosen the template's requests, selectors and tolerations.",
    "HardLocality": f"Make room there, or submit it with relaxLocality. Name a node's aliases in {names.HOST_ALIASES}.",
    "Blacklisted": "Take nodes off its spec.blacklist.",
    "Gang": "Submit it with a smaller gang, raise the queue's maximumCapacity, or add nodes.",
    "Unschedulable": "Ask for less, or add nodes that suit it.",
    "CannotStart": "It is tried again. If the fault is in its template, delete the application and submit it anew.",
    "AttemptsExhausted": "Read the containers' output with `yarnkube logs -applicationId {id}`.",
}
UNSEEN = "The operator has not looked at it yet. If that lasts, check that the operator is running."
_NEXT_PART = re.compile(r"(?<=\.) (?=(?:Task [-a-z0-9]+|The master): |Pod \S+ is held: |Hosts that are not)")


async def explain(caller: Caller, target: str) -> Report:
    """An application before a pod of the same name, unless the name begins with `pod/`."""
    name = target.removeprefix("pod/")
    missing = NotFound(f'There is no pod "{name}" in the namespace "{caller.namespace}".')
    if name == target:
        try:
            return await _of_application(caller, await applications.find(caller, target))
        except NotFound as error:
            if not applications.NAME.fullmatch(target):
                raise
            missing = NotFound(f"{error} Nor is there such a pod.", error.advice)
    namespace, name = applications.split_name(caller, name)
    if pod := await caller.find(f"{caller.path(CORE, 'pods', namespace)}/{name}"):
        return await _of_pod(caller, pod)
    raise missing


async def _of_application(caller: Caller, application: Application) -> Report:
    status, queue = application.status, f" in {application.queue}" if application.queue else ""
    heading = f"{application.name} ({application.id}) is {application.state}{queue}"
    if not application.has_ended:
        heading += f": {application.containers('running')} running, {application.containers('waiting')} waiting"
    reason = next((each["reason"] for each in status.get("conditions", ())), "")
    causes = _NEXT_PART.split(status["diagnostics"]) if status.get("diagnostics") else []
    if not causes and not application.has_ended:
        causes = ["It waits for nothing." if reason else UNSEEN]
    return await _report(caller, application, f"{heading}.", reason, causes)


async def _of_pod(caller: Caller, pod: Json) -> Report:
    name, spec, status = pod["metadata"]["name"], pod["spec"], pod["status"]
    if node := spec.get("nodeName"):
        containers = (*status.get("initContainerStatuses", ()), *status.get("containerStatuses", ()))
        waits = [(each["name"], wait) for each in containers if (wait := each.get("state", {}).get("waiting"))]
        causes = [f"Container {each}: {wait.get('reason')} {wait.get('message', '')}".strip() for each, wait in waits]
        heading = f"Pod {name} is {status['phase']} on {node}."
        causes = causes or ["It waits for no scheduler."]
        return await _report(caller, None, heading, "Placed", [*causes, *_ignored(pod)])
    heading = f"Pod {name} has no node."
    if (scheduler := spec.get("schedulerName")) != names.SCHEDULER:
        describe = f"kubectl describe pod -n {pod['metadata']['namespace']} {name}"
        cause = f'Its scheduler is "{scheduler}". Run `{describe}`, or set schedulerName: yarnkube.'
        return await _report(caller, None, heading, "OtherScheduler", [cause])
    namespace, record = applications.key_of(pod)
    record = pod["metadata"].get("labels", {}).get(names.APPLICATION, record)
    body = await caller.find(f"{caller.path(OURS, names.APPLICATIONS, namespace)}/{record}") if record else None
    application = Application.of(body) if body else None
    for condition in status.get("conditions", ()):
        if condition["type"] == "PodScheduled":
            causes = [condition.get("message", ""), *_ignored(pod)]
            return await _report(caller, application, heading, condition["reason"], causes)
    return await (_of_application(caller, application) if application else _report(caller, None, heading, "", [UNSEEN]))


def _ignored(pod: Json) -> Iterator[str]:
    """What a plain pod asks of yarnkube to no effect."""
    metadata, scheduler = pod["metadata"], pod["spec"].get("schedulerName")
    written = metadata.get("annotations", {})
    if scheduler != names.SCHEDULER:
        if names.QUEUE in written or names.QUEUE in metadata.get("labels", {}):
            yield f'It is in no queue, since its scheduler is "{scheduler}". Set schedulerName: yarnkube.'
        return
    known = {key.rpartition("/")[2]: key for key in names.READ_ON_PLAIN_PODS}
    for key in sorted(written.keys() - {names.LOCALITY, *names.READ_ON_PLAIN_PODS}):
        group, _, word = key.rpartition("/")
        if group.startswith(names.SCHEDULER) and (similar := get_close_matches(word, known, 1, 0.75)):
            yield f"Its annotation {key} is ignored. Did you mean {known[similar[0]]}?"


async def _report(
    caller: Caller, application: Application | None, heading: str, reason: str, causes: list[str]
) -> Report:
    advice = ADVICE.get(reason, "").replace("{id}", application.id if application else "")
    figures: list[str] = []
    if application and not application.has_ended and reason != "Placed":
        with if_allowed():
            figures = _figures(application, await queues.tree(caller))
    lines = [heading, *(f"  {cause}" for cause in causes), *figures, *[advice] * bool(advice)]
    data = {"summary": heading, "reason": reason, "causes": causes, "advice": advice, "queue": figures}
    return Report(data | {"application": application and application.summary()}, list(map(text.printable, lines)))


def _figures(application: Application, tree: dict[str, queues.Queue]) -> list[str]:
    """Those of its queue, in the partitions that it asks for."""
    if not (queue := tree.get(application.queue)):
        return []
    labels = {task.get("nodeLabel", "") for task in application.status.get("tasks", ())}

    def spelt(amounts: Json) -> str:
        return f"({', '.join(f'{name} {amounts.get(name, 0)}' for name in ('memory', 'cpu'))})"

    figures = [
        f"{queue.path}{each['nodeLabel'] and ' on ' + each['nodeLabel']} uses {spelt(each['used'])}. "
        f"Its guarantee is {spelt(each['guarantee'])} and its maximum {spelt(each['maximum'])}."
        for each in queue.status.get("partitions", ())
        if each["nodeLabel"] in labels
    ]
    return figures + queues.problems([queue])
