"""`yarnkube submit`: a command and its splits, as a YarnApplication."""

import re
import secrets
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePosixPath

import orjson
from pydantic import ValidationError

from yarnkube.api import names
from yarnkube.api.applications import MOST_CONTAINERS, ApplicationSpec
from yarnkube.api.fields import explain
from yarnkube.cluster.client import ApiError, Json
from yarnkube.remote.applications import Application
from yarnkube.remote.caller import CORE, OURS, Caller
from yarnkube.remote.errors import Failure

TASK = "run"
# Every write of a status rewrites the inline splits, so they move out well before they must.
MOST_INLINE = 200
MOST_BYTES = 700_000  # A ConfigMap holds 1 MiB.


@dataclass(frozen=True, slots=True)
class Job:
    name: str | None
    image: str
    command: Sequence[str]
    environment: Mapping[str, str]
    requests: Mapping[str, str]
    spec: Json  # Fields of the application, like the next of its task.
    task: Json


def manifests(job: Job, splits: list[Json] | None) -> list[Json]:
    """The ConfigMaps that it needs, and then the application."""
    name = job.name or f"{_stem(job.command[0] if job.command else job.image)}-{secrets.token_hex(3)}"
    container = {
        "name": "main",
        "image": job.image,
        "command": list(map(_verbatim, job.command)),
        "env": [{"name": key, "value": _verbatim(value)} for key, value in job.environment.items()],
        "resources": {"requests": job.requests},
    }
    task = {"name": TASK, **job.task, "template": {"spec": {"containers": [_filled(container)]}}}
    stores: list[Json] = []
    if splits is not None:
        if not 0 < len(splits) <= MOST_CONTAINERS:
            raise Failure(f"The input makes {len(splits):,} splits, and an application takes 1 to {MOST_CONTAINERS:,}.")
        if len(splits) > MOST_INLINE:
            stem = f"{name}-splits-{secrets.token_hex(3)}"
            stores = [_config_map(f"{stem}-{number}", each) for number, each in enumerate(_batches(splits))]
        task |= {"splitsFrom": [each["metadata"]["name"] for each in stores]} if stores else {"splits": splits}
    spec = _filled(job.spec) | {"tasks": [_filled(task)]}
    try:
        ApplicationSpec.model_validate(spec)
    except ValidationError as error:
        raise Failure(explain(error, "spec")) from None
    application = {"apiVersion": names.API_VERSION, "kind": "YarnApplication", "metadata": {"name": name}, "spec": spec}
    return [*stores, application]


async def create(caller: Caller, objects: Sequence[Json]) -> Application:
    """A refusal leaves nothing behind, and the ConfigMaps go when the application does."""
    *stores, body = objects
    collection, config_maps = caller.path(OURS, names.APPLICATIONS), caller.path(CORE, "configmaps")
    if stores:
        await caller.create(collection, body, dryRun="All")
    made: list[str] = []
    try:
        for store in stores:
            await caller.send("POST", config_maps, store)
            made.append(f"{config_maps}/{store['metadata']['name']}")
        application = Application.of(await caller.create(collection, body))
    except ApiError as error:
        # After a transient error the application may exist, and would need them.
        for path in () if error.is_transient and len(made) == len(stores) else made:
            with suppress(ApiError):
                await caller.delete(path)
        raise
    owner = {"apiVersion": names.API_VERSION, "kind": body["kind"], "name": application.name}
    for path in made:
        await caller.patch(path, {"metadata": {"ownerReferences": [owner | {"uid": application.metadata["uid"]}]}})
    return application


def progress(application: Application) -> str:
    done = application.status.get("progress", "0/0").replace("/", " of ")
    counts = f"{application.containers('running')} running, {application.containers('waiting')} waiting"
    return f"{application.state}: {done} done" + ("" if application.has_ended else f", {counts}")


def outcome(application: Application) -> list[str]:
    status = application.status
    lines = [f"{application.id} {status['finalStatus']}. {status.get('diagnostics', '')}".strip()]
    if any("splits" in task or "splitsFrom" in task for task in application.spec["tasks"]):
        counts = [status.get("locality", {}).get(key, 0) for key in ("nodeLocal", "rackLocal", "offSwitch")]
        lines.append("Locality: {} node-local, {} rack-local, {} off-switch.".format(*counts))
    if unknown := status.get("unknownHosts"):
        lines.append(f"No node is known as {', '.join(unknown)}. Give their nodes the annotation {names.HOST_ALIASES}.")
    return lines


def _verbatim(text: str) -> str:
    """The kubelet would expand $(NAME), and halve $$."""
    return text.replace("$", "$$")


def _filled(fields: Json) -> Json:
    return {key: value for key, value in fields.items() if value not in (None, [])}


def _stem(program: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", PurePosixPath(program).name.lower())[:40].strip("-") or "application"


def _batches(splits: list[Json]) -> Iterator[list[Json]]:
    start, size = 0, 0
    for index, split in enumerate(splits):
        if (size := size + (own := len(orjson.dumps(split)) + 1)) > MOST_BYTES:
            yield splits[start:index]
            start, size = index, own
    yield splits[start:]


def _config_map(name: str, splits: list[Json]) -> Json:
    data = {"splits.json": orjson.dumps(splits).decode()}
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}, "immutable": True, "data": data}
