"""Kill, move and priority. Each is the patch that kubectl would send, with the caller's own token.

So RBAC, the ACLs and the audit log treat the two alike, and the operator needs no right to act for anybody.
"""

import asyncio
from collections.abc import Callable
from http import HTTPStatus

import orjson
from aiohttp import web

from yarnkube.cluster.client import ApiError, Json
from yarnkube.controllers.records import Record
from yarnkube.web import entries
from yarnkube.web.failures import BadRequest, Forbidden
from yarnkube.web.rest.amounts import LARGEST_INT
from yarnkube.web.visits import Visit

ANONYMOUS = "dr.who"
EFFECT_SECONDS = 2
POLL_SECONDS = 0.02
PATCH_COST_SECONDS = 0.003


async def kill(visit: Visit) -> web.StreamResponse:
    def spec(body: Json) -> Json:
        if body.get("state") != "KILLED":
            raise BadRequest("Only 'KILLED' is allowed as a target state.")
        return {"kill": True}

    record, had_ended = await _edit(visit, "kill", spec)
    if had_ended:
        return await visit.reply({"state": entries.state(record)})
    location = f"{visit.origin}/ws/v1/cluster/apps/{visit.application_id}/state"
    return await visit.reply({"state": "KILLING"}, HTTPStatus.ACCEPTED, Location=location)


async def move(visit: Visit) -> web.StreamResponse:
    def spec(body: Json) -> Json:
        if not isinstance(body.get("queue"), str) or not body["queue"]:
            raise BadRequest('Name the queue, as in {"queue": "root.default"}.')
        return {"queue": body["queue"]}

    record, _ = await _edit(visit, "move", spec)
    return await visit.reply({"queue": entries.queue(record)})


async def prioritize(visit: Visit) -> web.StreamResponse:
    def spec(body: Json) -> Json:
        # Hadoop's own examples quote the number.
        text = str(body.get("priority"))
        if not (text.isascii() and text.removeprefix("-").isdecimal() and len(text) < 12) or int(text) > LARGEST_INT:
            raise BadRequest('Give the priority as a whole number, as in {"priority": 3}.')
        return {"priority": int(text)}

    record, _ = await _edit(visit, "update priority for", spec)
    return await visit.reply({"priority": entries.priority(record)})


async def _edit(visit: Visit, verb: str, spec_from: Callable[[Json], Json]) -> tuple[Record, bool]:
    """Returns once the scheduler has seen the edit, with whether the application had ended before it."""
    desk, caller = visit.desk, await visit.desk.callers.identify(visit.request)
    user = caller.user if caller else ANONYMOUS
    refusal = f"Unauthorized attempt to {verb} appid {visit.application_id} by remote user {user}"
    if not caller:
        raise Forbidden(refusal)
    spec = spec_from(await _body(visit.request))
    if not (record := await desk.find(visit.application_id)):
        raise visit.unknown_application()
    had_ended = record.has_ended
    await desk.pacer.spend(PATCH_COST_SECONDS)
    try:
        async with desk.client.acting_as(caller.token) as client:
            # An application that has ended is left as it is, but the caller's rights are judged all the same.
            patch = {"metadata": {"uid": record.reference.uid}, "spec": spec}
            edited = await client.patch(record.path, patch, **{"dryRun": "All"} if had_ended else {})
    except ApiError as error:
        if error.status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
            # The cause names the application, and its owner.
            may_see = (await visit.sight([record.reference.namespace])).covers(record)
            raise Forbidden(f"{refusal}: {error}" if may_see else refusal) from None
        if error.status == HTTPStatus.NOT_FOUND or record.gone:
            raise visit.unknown_application() from None
        if error.is_transient:
            raise
        raise BadRequest(str(error)) from None
    for _ in range(int(EFFECT_SECONDS / POLL_SECONDS)):
        if had_ended or record.generation >= edited["metadata"]["generation"]:
            break
        await asyncio.sleep(POLL_SECONDS)
    return record, had_ended


async def _body(request: web.Request) -> Json:
    try:
        body = orjson.loads(await request.read())
    except orjson.JSONDecodeError:
        body = None
    if not isinstance(body, dict):
        raise BadRequest("The request's body must be a JSON object.")
    return body
