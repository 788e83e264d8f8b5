"""A watch of the test's own, which sees the pods that a list would miss."""

import asyncio
import threading
from contextlib import contextmanager

from yarnkube.api import names
from yarnkube.cluster.client import Client
from yarnkube.cluster.watches import Watch


@contextmanager
def every_pod(cluster, namespace):
    """By UID, the container and the node of each pod that ever exists meanwhile."""
    seen, done = {}, threading.Event()

    def note(pod):
        labels = pod["metadata"]["labels"]
        seen[pod["metadata"]["uid"]] = (labels[names.APPLICATION], labels[names.INDEX]), pod["spec"]["nodeName"]

    async def follow():
        async with Client.connect(str(cluster.kubeconfig)) as client:
            watching = asyncio.create_task(Watch(client, f"/api/v1/namespaces/{namespace}/pods", note, str).run())
            await asyncio.to_thread(done.wait)
            watching.cancel()

    thread = threading.Thread(target=asyncio.run, args=[follow()])
    thread.start()
    try:
        yield seen
    finally:
        done.set()
        thread.join()
