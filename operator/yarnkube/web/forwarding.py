"""Only the leader has the books, so a standby passes requests on to it.

They carry tokens, and the address in the Lease may have passed to a stranger's pod. So they go to the leader's
webhook port, whose certificate proves that it is a replica.
"""

import ssl
from functools import lru_cache

import aiohttp
from aiohttp import web
from yarl import URL

from yarnkube.cluster.lease import Lease
from yarnkube.controllers.certificates import Certificates
from yarnkube.web.failures import Unavailable

PREFIX = "/forwarded"
ASKED = ("Authorization", "Content-Type", "Host", "X-Forwarded-Proto")
ANSWERED = ("Content-Type", "Content-Length", "Location", "Retry-After", "WWW-Authenticate", "Cache-Control")
TIMEOUT = aiohttp.ClientTimeout(sock_connect=3, sock_read=60)
NO_LEADER = "No replica of the operator is leading. Try again in a few seconds."


class Forwarder:
    def __init__(self, lease: Lease, certificates: Certificates, session: aiohttp.ClientSession) -> None:
        self._lease = lease
        self._certificates = certificates
        self._session = session

    async def __call__(self, request: web.Request) -> web.StreamResponse:
        if not self._lease.rival or not self._certificates.authority:
            raise Unavailable(NO_LEADER)
        address, body = self._lease.rival.rpartition("_")[2], await request.read()
        try:
            answer = await self._session.request(
                request.method,
                URL(f"https://{address}{PREFIX}{request.rel_url.raw_path_qs}", encoded=True),
                headers={name: request.headers[name] for name in ASKED if name in request.headers},
                data=body,
                ssl=_trusting(self._certificates.authority),
                server_hostname=self._certificates.host,
                timeout=TIMEOUT,
                allow_redirects=False,
            )
        except (aiohttp.ClientError, TimeoutError, ValueError) as error:
            raise Unavailable("The leader does not answer. Try again in a few seconds.") from error
        async with answer:
            headers = {name: answer.headers[name] for name in ANSWERED if name in answer.headers}
            response = web.StreamResponse(status=answer.status, headers=headers)
            try:
                await response.prepare(request)
                async for piece in answer.content.iter_any():
                    await response.write(piece)
            except (aiohttp.ClientError, ConnectionError, TimeoutError):
                response.force_close()  # The caller sees a reply that is shorter than its Content-Length.
            return response


@lru_cache(maxsize=1)
def _trusting(authority: bytes) -> ssl.SSLContext:
    return ssl.create_default_context(cadata=authority.decode())
