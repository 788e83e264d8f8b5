"""The routes, and which replica answers each."""

import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import partial
from importlib.resources import files

import aiohttp
from aiohttp import web
from aiohttp.typedefs import Handler
from yarl import URL

from yarnkube.cluster.client import ApiError, Client
from yarnkube.controllers.certificates import Certificates
from yarnkube.controllers.process import Routes
from yarnkube.controllers.replica import Replica
from yarnkube.web import forwarding, metrics, page
from yarnkube.web.failures import Failure, Unavailable
from yarnkube.web.forwarding import Forwarder
from yarnkube.web.rest import applications, cluster, edits, nodes, queues
from yarnkube.web.visits import Desk, Visit

log = logging.getLogger(__name__)

Answer = Callable[[Visit], Awaitable[web.StreamResponse]]

REST = "/ws/v1/cluster"
LEADERS: dict[tuple[str, str], Answer] = {
    ("GET", REST): cluster.info,
    ("GET", f"{REST}/info"): cluster.info,
    ("GET", f"{REST}/metrics"): cluster.metrics,
    ("GET", f"{REST}/scheduler"): queues.scheduler,
    ("GET", f"{REST}/appstatistics"): applications.statistics,
    ("GET", f"{REST}/apps"): applications.every,
    ("GET", f"{REST}/apps/{{id}}"): applications.one,
    ("GET", f"{REST}/apps/{{id}}/appattempts"): applications.attempts,
    ("GET", f"{REST}/apps/{{id}}/state"): applications.state,
    ("PUT", f"{REST}/apps/{{id}}/state"): edits.kill,
    ("GET", f"{REST}/apps/{{id}}/queue"): applications.queue,
    ("PUT", f"{REST}/apps/{{id}}/queue"): edits.move,
    ("GET", f"{REST}/apps/{{id}}/priority"): applications.priority,
    ("PUT", f"{REST}/apps/{{id}}/priority"): edits.prioritize,
    ("GET", f"{REST}/nodes"): nodes.every,
    ("GET", f"{REST}/nodes/{{id}}"): nodes.one,
    ("GET", f"{REST}/get-node-labels"): nodes.labels,
    ("GET", f"{REST}/get-node-to-labels"): nodes.labels_by_node,
    ("GET", f"{REST}/label-mappings"): nodes.nodes_by_label,
    ("GET", "/page/queues"): page.queues,
    ("GET", "/page/applications"): page.applications,
    ("GET", "/page/applications/{id}"): page.application,
    ("GET", "/page/nodes"): page.nodes,
}
# People have YARN's addresses in their bookmarks. The targets are relative, for a proxy that adds a prefix.
BOOKMARKS = {
    "/": "cluster",
    "/cluster/": "../cluster",
    "/cluster/scheduler": "../cluster#queues",
    "/cluster/apps": "../cluster#applications",
    "/cluster/nodes": "../cluster#nodes",
    "/cluster/app/{id:application_[0-9_]+}": "../../cluster#applications/{id}",
}
CONTENT_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}
FILE_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


@asynccontextmanager
async def routes(client: Client, replica: Replica, certificates: Certificates) -> AsyncIterator[Routes]:
    desk = Desk(client, replica)
    logging.getLogger().addHandler(metrics.LogCounter())
    async with aiohttp.ClientSession(auto_decompress=False) as session:
        forward = Forwarder(replica.lease, certificates, session)
        public = [web.get("/metrics", partial(metrics.serve, desk)), *_files()]
        public += [web.get(path, partial(_redirect, target)) for path, target in BOOKMARKS.items()]
        forwarded = []
        for (method, path), answer in LEADERS.items():
            public.append(web.route(method, path + "{slash:/?}", partial(_answer, desk, answer, forward)))
            forwarded.append(
                web.route(method, forwarding.PREFIX + path + "{slash:/?}", partial(_answer, desk, answer, None))
            )
        yield Routes(public, forwarded)


async def _answer(desk: Desk, answer: Answer, forward: Handler | None, request: web.Request) -> web.StreamResponse:
    try:
        if desk.replica.is_leading:
            return await answer(Visit(desk, request))
        if forward:
            return await forward(request)
        raise Unavailable(forwarding.NO_LEADER)
    except Failure as failure:
        return failure.response()
    except ApiError as error:
        log.warning("A request for %s needed the API server, which failed: %s", request.path, error)
        return Unavailable("Kubernetes' API server failed. The operator's log says how.").response()


def _files() -> list[web.RouteDef]:
    async def serve(body: bytes, content_type: str, _: web.Request) -> web.Response:
        return web.Response(body=body, content_type=content_type, charset="utf-8", headers=FILE_HEADERS)

    return [
        web.get(
            "/cluster" if file.name == "index.html" else f"/static/{file.name}",
            partial(serve, file.read_bytes(), CONTENT_TYPES[extension]),
        )
        for file in files(__package__).joinpath("static").iterdir()
        if (extension := file.name.rpartition(".")[2]) in CONTENT_TYPES
    ]


async def _redirect(target: str, request: web.Request) -> web.Response:
    raise web.HTTPFound(URL(target.format_map(request.match_info)))
