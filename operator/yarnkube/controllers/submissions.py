"""Reading a YarnApplication: who submitted it, and what. Admission and the scheduler read it alike."""

import orjson
from pydantic import ValidationError

from yarnkube.api import names
from yarnkube.api.applications import ApplicationSpec
from yarnkube.api.fields import explain
from yarnkube.cluster import pod_specs
from yarnkube.cluster.client import Json
from yarnkube.core import plans, submission
from yarnkube.core.acl import Identity
from yarnkube.core.books import Books
from yarnkube.core.errors import AccessDenied, Refusal
from yarnkube.core.plans import Terms


class InvalidSpec(Refusal):
    """The spec contradicts itself, or asks for what yarnkube does not do."""


def caller(user_info: Json) -> Identity:
    return Identity(user_info["username"], tuple(user_info.get("groups", ())))


def stamp(caller: Identity) -> dict[str, str]:
    return {names.USER: caller.user, names.GROUPS: orjson.dumps(caller.groups).decode()}


def owner(body: Json) -> Identity:
    annotations = body["metadata"].get("annotations", {})
    try:
        return Identity(annotations[names.USER], tuple(map(str, orjson.loads(annotations[names.GROUPS]))))
    except (KeyError, TypeError, ValueError):
        raise AccessDenied(
            "it does not say who submitted it, so it was made while yarnkube's webhooks were missing. Submit it again."
        ) from None


def spec(body: Json) -> ApplicationSpec:
    try:
        return ApplicationSpec.model_validate(body["spec"])
    except ValidationError as error:
        raise InvalidSpec(explain(error, "spec")) from None


def vet(books: Books, name: str, wanted: ApplicationSpec, caller: Identity) -> Terms:
    if wanted.workload:
        raise InvalidSpec("only yarnkube sets spec.workload, on the record of plain pods.")
    templates = {task: part.template.spec.written() for task, part in wanted.parts.items()}
    for task, template in templates.items():
        if fields := ", ".join(pod_specs.unsupported(template)):
            raise InvalidSpec(f'the template of "{task}" has {fields}, which yarnkube does not support.')
    terms = plans.vet(books, wanted.plan(name), caller)
    for task, template in templates.items():
        submission.check_size(terms.queue, books.policy, task, pod_specs.size(template))
    return terms
