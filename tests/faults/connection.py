"""The real Client on a bad line to the store: requests fail, time out or succeed unseen, and events come late."""

import asyncio
import re
from bisect import bisect_right
from http import HTTPStatus

import orjson

from tests.faults.store import copy, merged
from yarnkube.cluster.client import NO_ANSWER, WATCH_SECONDS, ApiError, Client

PATH = re.compile(r"/(?:api/v1|apis/[^/]+/[^/]+)(?:/namespaces/[^/]+(?=/))?/([^/]+)(?:/([^/]+))?(?:/([^/]+))?")
# A write takes effect within this time of its failure, or never. The operator's pauses and the Lease count on it.
LATEST_LANDING = 0.9
UNSURE = (NO_ANSWER, HTTPStatus.INTERNAL_SERVER_ERROR, HTTPStatus.GATEWAY_TIMEOUT)
REFUSED = (*UNSURE, HTTPStatus.TOO_MANY_REQUESTS, HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN)


class Connection(Client):
    def __init__(self, world):
        self._world = world
        self._store = world.store
        self._random = world.random
        self._loop = asyncio.get_running_loop()
        self.cut_until = 0

    async def watch(self, path, since, **query):
        plural, seen, ends = PATH.fullmatch(path)[1], int(since), self._loop.time() + WATCH_SECONDS
        self._check_line()
        if seen < self._store.compacted:
            raise ApiError(HTTPStatus.GONE, "too old resource version")
        log = self._store.log[plural]
        while True:
            start = bisect_right(log, seen, key=lambda change: change.version)
            if start == len(log):
                try:
                    async with asyncio.timeout_at(ends):
                        await self._store.news(plural)
                    continue
                except TimeoutError:
                    return
            await asyncio.sleep(self._random.uniform(0, 20) if self._world.mishap("late events", 0.03) else 0.01)
            for change in log[start:]:
                self._check_line()
                if self._world.mishap("broken watch", 0.02):
                    self._store.compacted = self._random.choice([self._store.compacted, self._store.version])
                    raise ApiError(NO_ANSWER, "the watch broke")
                seen = change.version
                for _ in range(2 if self._world.mishap("repeated event", 0.02) else 1):
                    if event := _event(change, query.get("fieldSelector", "")):
                        yield event

    async def _request(self, method, path, body, headers, query):
        self._check_line()
        is_write = method != "GET" and "dryRun" not in query
        if is_write and path.endswith("/events"):
            return b"{}"
        if self._world.mishap("refused request", 0.05):
            await asyncio.sleep(0.01)
            raise ApiError(self._random.choice(REFUSED), "refused")
        # It lands even if its sender has died or given up by then.
        landed, body = self._loop.create_future(), copy(body)
        unseen = is_write and self._world.mishap("unseen success", 0.05)
        delay = self._random.uniform(0, LATEST_LANDING if unseen else 0.05)
        self._loop.call_later(delay, self._land, landed, method, path, body, query)
        if unseen:
            await asyncio.sleep(0.01)
            raise ApiError(self._random.choice(UNSURE), "no answer")
        answer = await asyncio.shield(landed)
        if self._world.mishap("late reply", 0.03):
            await asyncio.sleep(self._random.uniform(0, 4))
        if isinstance(answer, ApiError):
            raise answer
        return answer

    def _check_line(self):
        if self._loop.time() < self.cut_until:
            raise ApiError(NO_ANSWER, "cut off")

    def _land(self, landed, method, path, body, query):
        self._world.writer = self
        try:
            landed.set_result(orjson.dumps(self._serve(method, *PATH.fullmatch(path).groups(), body, query)))
        except ApiError as error:
            landed.set_result(error)
        finally:
            self._world.writer = None

    def _serve(self, method, plural, name, part, body, query):
        store = self._store
        match method:
            case "GET" if name:
                return store.get(plural, name)
            case "GET":
                items = [
                    each for each in store.objects[plural].values() if _selects(query.get("fieldSelector", ""), each)
                ]
                return {"metadata": {"resourceVersion": str(store.version)}, "items": items}
            case "POST":
                return store.bind(body) if part else store.create(plural, body, "dryRun" in query)
            case "PUT":
                return store.replace(plural, body)
            case "DELETE":
                return store.delete(plural, name, body["preconditions"]["uid"], body["gracePeriodSeconds"] == 0)
            case "PATCH" if isinstance(body, list):
                return store.replace(plural, store.get(plural, name, body[0]["value"]) | {"status": body[1]["value"]})
        return store.patch(plural, name, body)


def _event(change, selector):
    was, is_now = (bool(body and _selects(selector, body)) for body in (change.before, change.after))
    if not (was or is_now):
        return None
    body = change.after if is_now else merged(change.before, {"metadata": {"resourceVersion": str(change.version)}})
    return {"type": "DELETED" if not is_now else "MODIFIED" if was else "ADDED", "object": copy(body)}


def _selects(selector, body):
    for section, field, negated, value in re.findall(r"(\w+)\.(\w+)(!?)=([^,]*)", selector):
        if (body[section].get(field, "") == value) == bool(negated):
            return False
    return True
