"""Who may submit, edit and delete. These judge by what the replica already knows, and make no API call."""

from collections.abc import Iterable

from yarnkube.api import names
from yarnkube.api.application_status import ApplicationStatus
from yarnkube.cluster.client import Json
from yarnkube.controllers import submissions
from yarnkube.controllers.records import stored_terms
from yarnkube.controllers.submissions import InvalidSpec
from yarnkube.core import placement, plans, submission
from yarnkube.core.books import Books
from yarnkube.core.errors import InvalidNodeLabel, Refusal
from yarnkube.core.plans import Terms
from yarnkube.core.reasons import some


def stamp(request: Json) -> list[Json]:
    """Record who submits it. An update that only lacks the record, as `kubectl replace` does, gets it back."""
    written = request["object"]["metadata"].get("annotations") or {}
    if old := request["oldObject"]:
        before = old["metadata"].get("annotations", {})
        stamped = {key: before[key] for key in (names.USER, names.GROUPS) if key in before} | written
    else:
        stamped = written | submissions.stamp(submissions.caller(request["userInfo"]))
    return [] if stamped == written else [{"op": "add", "path": "/metadata/annotations", "value": stamped}]


def authorize(books: Books, request: Json) -> None:
    caller, old, new = submissions.caller(request["userInfo"]), request["oldObject"], request["object"]
    if old is not None:
        killing = new is not None and new["spec"].get("kill") and not old["spec"].get("kill")
        verb = "delete" if new is None else "kill" if killing else "edit"
        owner = old["metadata"].get("annotations", {}).get(names.USER, "")
        submission.check_administer(_terms(books, old).queue, books.policy, caller, owner, verb)
        validate(books, request)
    else:
        submissions.vet(books, new["metadata"]["name"], submissions.spec(new), caller)


def validate(books: Books, request: Json) -> None:
    """What holds of an edit, whoever makes it."""
    caller, old, new = submissions.caller(request["userInfo"]), request["oldObject"], request["object"]
    if new is None or new["spec"] == old["spec"]:
        return
    before, after = submissions.spec(old), submissions.spec(new)
    if problem := after.forbidden_edit(before):
        raise InvalidSpec(f"{problem}. Delete the application and submit it again.")
    if "finishTime" in old.get("status", {}) and not before.workload:  # A new pod revives a workload's record.
        return
    terms = _terms(books, old)
    queue = terms.queue
    if after.queue and after.queue != before.queue:
        queue = plans.vet_move(books, terms, submissions.owner(old), after.queue, caller)
    if after.priority != before.priority or (after.priority is not None and queue is not terms.queue):
        submission.priority(queue, books.policy, caller, after.priority)


def check_unused(books: Books, label: str, applications: Iterable[Json]) -> None:
    """A label may go once no queue has capacity there and no application asks for it. A mere mention is no use."""
    queues = (
        queue.path
        for queue in books.tree.root.walk()
        if not queue.removed and (entry := queue.config.allotments.get(label)) and entry.capacity.is_some
    )
    if named := some(queues):
        raise InvalidNodeLabel(f'the node label "{label}" is in use: remove it from nodeLabelCapacities of {named}.')
    users = (
        f"{body['metadata']['namespace']}/{body['metadata']['name']}"
        for body in applications
        if "finishTime" not in (status := body.get("status", {}))
        and any(task.get("nodeLabel") == label for task in status.get("tasks", ()))
    )
    if named := some(users):
        raise InvalidNodeLabel(f'the node label "{label}" is in use: let {named} finish, or kill them.')


def _terms(books: Books, body: Json) -> Terms:
    """Until it is accepted, those that it would get. With none, only root's administrators count."""
    if terms := stored_terms(books, ApplicationStatus.model_validate(body.get("status", {}))):
        return terms
    try:
        owner, name = submissions.owner(body), body["metadata"]["name"]
        return Terms(placement.place(books.tree, books.policy, owner, name, body["spec"].get("queue")), 0, {})
    except Refusal:
        return Terms(books.tree.root, 0, {})
