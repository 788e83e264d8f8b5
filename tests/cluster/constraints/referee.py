"""Asking the real kube-scheduler which nodes each pod fits.

It gets an extender that notes the nodes which have passed its filters, and rejects them all. So no pod is placed, and
each is judged against the same cluster. No controller runs, so volumes stay as the cases made them.
"""

import asyncio
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass

import yaml
from aiohttp import web

from lab.paths import KUBERNETES_BIN
from lab.simulated.control_plane import LOOPBACK, ControlPlane
from tests.cluster.constraints.cases import HOME, common_ground

PENDING = "spec.nodeName="
REQUESTS = 16
PATIENCE_SECONDS = 300


@dataclass(frozen=True)
class Verdict:
    nodes: set
    words: str


@contextmanager
def bare_control_plane(directory):
    """Only etcd and the API server. The administrator's kubeconfig is in the directory."""
    plane = ControlPlane(directory)
    try:
        plane.start(directory / "kubeconfig")
        plane.controller_manager.stop()
        plane.scheduler.stop()
        yield plane
    finally:
        for service in plane.services:
            service.stop()


async def set_up(client, cases):
    for each in common_ground():
        await client.create(_collection(each), each)
    waiting = iter(cases)

    async def work():
        for case in waiting:
            await _create(client, case)

    await asyncio.gather(*(work() for _ in range(REQUESTS)))


async def listed(client, path, fields=""):
    return [item async for page in client.pages(path, fieldSelector=fields) for item in page["items"]]


async def verdicts(client, plane, directory):
    """By the name of each pod that waits."""
    async with _extender() as (url, passed), asyncio.timeout(PATIENCE_SECONDS):
        _start_scheduler(plane, directory, url)
        while True:
            await asyncio.sleep(1)
            pods = await listed(client, f"/api/v1/namespaces/{HOME}/pods", PENDING)
            if all("conditions" in pod["status"] for pod in pods):
                break
        plane.scheduler.stop()
    words = {pod["metadata"]["name"]: pod["status"]["conditions"][0]["message"] for pod in pods}
    return {name: Verdict(passed.get(name, set()), said) for name, said in words.items()}


async def _create(client, case):
    for each in case.objects:
        await client.send("POST", _collection(each), each)
        if each["kind"] == "PersistentVolume" and "status" in each:
            await client.patch(f"{_path(each)}/status", {"status": each["status"]})
    for pod in case.terminating:
        await client.delete(_path(pod))
    uid = (await client.create(_collection(case.pod), case.pod))["metadata"]["uid"]
    for claim in case.owned:
        owner = {"apiVersion": "v1", "kind": "Pod", "name": case.name, "uid": uid, "controller": True}
        claim["metadata"]["ownerReferences"] = [owner]
        await client.send("POST", _collection(claim), claim)


@asynccontextmanager
async def _extender():
    passed = {}

    async def reject_all(request):
        asked = await request.json()
        passed[asked["Pod"]["metadata"]["name"]] = set(asked["NodeNames"])
        return web.json_response({"NodeNames": [], "FailedNodes": dict.fromkeys(asked["NodeNames"], "would fit")})

    application = web.Application()
    application.router.add_post("/filter", reject_all)
    runner = web.AppRunner(application, access_log=None)
    await runner.setup()
    try:
        await web.TCPSite(runner, LOOPBACK, 0).start()
        yield f"http://{LOOPBACK}:{runner.addresses[0][1]}", passed
    finally:
        await runner.cleanup()


def _start_scheduler(plane, directory, extender):
    configuration = {
        "apiVersion": "kubescheduler.config.k8s.io/v1",
        "kind": "KubeSchedulerConfiguration",
        "clientConnection": {"kubeconfig": str(directory / "kubeconfig"), "qps": -1},
        "leaderElection": {"leaderElect": False},
        "percentageOfNodesToScore": 100,
        "podInitialBackoffSeconds": PATIENCE_SECONDS,
        "podMaxBackoffSeconds": PATIENCE_SECONDS,
        "profiles": [{"plugins": {"postFilter": {"disabled": [{"name": "*"}]}}}],
        "extenders": [{"urlPrefix": extender, "filterVerb": "filter", "nodeCacheCapable": True}],
    }
    path = directory / "scheduler.yaml"
    path.write_text(yaml.safe_dump(configuration))
    plane.scheduler.define([str(KUBERNETES_BIN / "kube-scheduler"), f"--config={path}", "--secure-port=0"])
    plane.scheduler.start()


def _collection(manifest):
    group = "/api/v1" if manifest["apiVersion"] == "v1" else f"/apis/{manifest['apiVersion']}"
    namespace = manifest["metadata"].get("namespace")
    kind = manifest["kind"].lower()
    plural = f"{kind}es" if kind.endswith("s") else f"{kind[:-1]}ies" if kind.endswith("y") else f"{kind}s"
    return f"{group}/namespaces/{namespace}/{plural}" if namespace else f"{group}/{plural}"


def _path(manifest):
    return f"{_collection(manifest)}/{manifest['metadata']['name']}"
