"""Failures, in the form that Hadoop gives them."""

from http import HTTPStatus

import orjson
from aiohttp import web


class Failure(Exception):
    status: HTTPStatus
    java_class: str
    headers: tuple[tuple[str, str], ...] = ()

    def response(self) -> web.Response:
        return web.Response(status=self.status, body=self.body(), content_type="application/json", headers=self.headers)

    def body(self) -> bytes:
        remote = {
            "exception": self.java_class.rpartition(".")[2],
            "message": str(self).encode(errors="replace").decode(),
            "javaClassName": self.java_class,
        }
        return orjson.dumps({"RemoteException": remote})


class BadRequest(Failure):
    status = HTTPStatus.BAD_REQUEST
    java_class = "org.apache.hadoop.yarn.webapp.BadRequestException"


class NotFound(Failure):
    status = HTTPStatus.NOT_FOUND
    java_class = "org.apache.hadoop.yarn.webapp.NotFoundException"


class Unauthenticated(Failure):
    status = HTTPStatus.UNAUTHORIZED
    java_class = "org.apache.hadoop.security.authorize.AuthorizationException"
    headers = (("WWW-Authenticate", "Bearer"),)


class Forbidden(Failure):
    status = HTTPStatus.FORBIDDEN

    def body(self) -> bytes:
        """Hadoop's is plain text too, and is labelled as JSON all the same."""
        return str(self).encode(errors="replace")


class Unavailable(Failure):
    status = HTTPStatus.SERVICE_UNAVAILABLE
    java_class = "org.apache.hadoop.ipc.StandbyException"
    headers = (("Retry-After", "1"),)
