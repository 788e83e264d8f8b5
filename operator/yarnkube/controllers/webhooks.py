"""The admission server. The chart owns the webhook configurations, and names each review by its path.

kopf's own would cost more for each review, refuse large ones, and remember every pod that it is shown.
"""

import asyncio
import ssl
from base64 import b64encode
from collections.abc import Callable, Iterable
from functools import partial
from http import HTTPStatus

import orjson
from aiohttp import web

from yarnkube.cluster.client import Json
from yarnkube.controllers import admission
from yarnkube.controllers.pod_admission import PodAdmission
from yarnkube.controllers.replica import Replica
from yarnkube.core.errors import AccessDenied, Refusal

LARGEST_REVIEW = 8 * 2**20  # An update carries the object twice.
# A Queue applied just before an application, as by one `kubectl apply`, may not have reached this replica yet.
PAUSES = (0.05, 0.15, 0.3, 0.5)

Review = Callable[[Json], list[Json] | None]
"""Given an admission request, it raises a Refusal, or returns any JSON patch."""


class Webhooks:
    def __init__(self, replica: Replica, other_routes: Iterable[web.RouteDef]) -> None:
        """The other routes need its certificate."""
        self.listening = asyncio.Event()
        self._replica = replica
        books = replica.scheduler.books
        plain = PodAdmission(books, replica.ledger.kin, replica.namespaces, replica.applications.body)
        reviews: dict[str, Review] = {
            "stamp": admission.stamp,
            "authorize": partial(admission.authorize, books),
            "validate": partial(admission.validate, books),
            "unused": self._unused,
            "pods": plain.pod,
            "all-pods": plain.pod,
            "workloads": plain.workload,
            "all-workloads": partial(plain.workload, whatever_its_scheduler=True),
        }
        self._app = web.Application(client_max_size=LARGEST_REVIEW)
        self._app.add_routes(web.post(f"/{path}", partial(self._answer, review)) for path, review in reviews.items())
        self._app.add_routes(other_routes)

    async def serve(self, host: str, port: int, context: ssl.SSLContext, prerequisites: list[asyncio.Event]) -> None:
        """Empty caches would look like a cluster with no ACLs. Until they are full, the API server fails closed."""
        for prerequisite in prerequisites:
            await prerequisite.wait()
        runner = web.AppRunner(self._app, access_log=None, shutdown_timeout=1)
        await runner.setup()
        try:
            await web.TCPSite(runner, host, port, ssl_context=context).start()
            self.listening.set()
            await asyncio.Future()
        finally:
            await runner.cleanup()

    async def _answer(self, review: Review, request: web.Request) -> web.Response:
        asked = orjson.loads(await request.read())
        response: Json = {"uid": asked["request"]["uid"], "allowed": True}
        try:
            if patch := await self._judge(review, asked["request"]):
                response |= {"patchType": "JSONPatch", "patch": b64encode(orjson.dumps(patch)).decode()}
        except Refusal as refusal:
            code = HTTPStatus.FORBIDDEN if isinstance(refusal, AccessDenied) else HTTPStatus.BAD_REQUEST
            response |= {"allowed": False, "status": {"code": code, "message": f"{refusal.reason}: {refusal}"}}
        answer = {"apiVersion": asked["apiVersion"], "kind": asked["kind"], "response": response}
        return web.json_response(body=orjson.dumps(answer))

    async def _judge(self, review: Review, request: Json) -> list[Json] | None:
        for pause in PAUSES:
            self._replica.settle()
            try:
                return review(request)
            except Refusal:
                await asyncio.sleep(pause)
        self._replica.settle()
        return review(request)

    def _unused(self, request: Json) -> None:
        replica, body = self._replica, request["oldObject"]
        if replica.configuration.is_in_force(body["metadata"]["uid"]):
            label = body.get("spec", {}).get("name") or body["metadata"]["name"]
            admission.check_unused(replica.scheduler.books, label, replica.applications.bodies.values())
