"""The admission server. Unlike kopf's own, it takes large reviews and a certificate that is renewed in place."""

import asyncio
import ssl
from base64 import b64encode
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Mapping

import kopf
import orjson
from aiohttp import web

from yarnkube.cluster.client import Json

LARGEST_REVIEW = 8 * 2**20  # An update carries the object twice.

Mutation = Callable[[Json], Awaitable[list[Json]]]


class WebhookServer:
    """kopf reviews our own resources. Others go to `mutations`, since kopf would remember each for ever."""

    def __init__(self, host: str, port: int, context: ssl.SSLContext, prerequisites: Iterable[asyncio.Event]) -> None:
        self.listening = asyncio.Event()
        self.mutations: Mapping[str, Mutation] = {}
        self.routes: Iterable[web.RouteDef] = ()  # Others that need its certificate.
        self._host = host
        self._port = port
        self._context = context
        self._prerequisites = prerequisites

    async def __call__(self, review: kopf.WebhookFn) -> AsyncIterator[kopf.WebhookClientConfig]:
        async def serve(request: web.Request) -> web.Response:
            name, asked = request.match_info["name"], orjson.loads(await request.read())
            answer = await (
                _mutate(self.mutations[name], asked) if name in self.mutations else review(asked, webhook=name)
            )
            return web.Response(body=orjson.dumps(answer), content_type="application/json")

        # Empty caches would look like a cluster with no ACLs. Until they are full, the API server fails closed.
        for prerequisite in self._prerequisites:
            await prerequisite.wait()
        app = web.Application(client_max_size=LARGEST_REVIEW)
        # kopf would allow a review that no handler takes.
        app.router.add_post(f"/{{name:stamp|authorize|validate|unused|{'|'.join(self.mutations)}}}", serve)
        app.add_routes(self.routes)
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
        await runner.setup()
        try:
            await web.TCPSite(runner, self._host, self._port, ssl_context=self._context).start()
            self.listening.set()
            yield kopf.WebhookClientConfig(url=f"https://{self._host}:{self._port}")
            await asyncio.Future()
        finally:
            await runner.cleanup()


async def _mutate(mutation: Mutation, review: Json) -> Json:
    response: Json = {"uid": review["request"]["uid"], "allowed": True}
    try:
        if patch := await mutation(review["request"]):
            response |= {"patchType": "JSONPatch", "patch": b64encode(orjson.dumps(patch)).decode()}
    except kopf.AdmissionError as error:
        response |= {"allowed": False, "status": {"code": error.code, "message": str(error)}}
    return {"apiVersion": review["apiVersion"], "kind": review["kind"], "response": response}
