"""`helm test`: the API server reaches the webhooks, and some replica is scheduling. It changes nothing."""

import asyncio
import sys

from yarnkube.api import names
from yarnkube.cluster.client import ApiError, Client

ATTEMPTS = 30
TEMPLATE = {"spec": {"containers": [{"name": "test", "image": "none", "resources": {"requests": {"cpu": "1m"}}}]}}
APPLICATION = {
    "apiVersion": names.API_VERSION,
    "kind": "YarnApplication",
    "metadata": {"generateName": "helm-test-"},
    "spec": {"tasks": [{"name": "test", "count": 1, "template": TEMPLATE}]},
}


async def check_admission(client: Client, namespace: str) -> str:
    path = f"/apis/{names.API_VERSION}/namespaces/{namespace}/yarnapplications"
    try:
        admitted = await client.create(path, APPLICATION, dryRun="All")
    except ApiError as error:
        # A refusal by an ACL is an answer too.
        if f'webhook "authorize.{names.GROUP}" denied' in str(error):
            return f"The webhooks answer: {error}"
        raise
    if not (user := admitted["metadata"].get("annotations", {}).get(names.USER)):
        sys.exit("An application was admitted without its user: the MutatingWebhookConfiguration is missing or edited")
    return f"The webhooks answer, and know this test as {user}"


async def check_leader(client: Client, namespace: str, name: str) -> str:
    path = f"/apis/coordination.k8s.io/v1/namespaces/{namespace}/leases/{name}"
    first = (await client.get(path))["spec"]
    for _ in range(ATTEMPTS):
        await asyncio.sleep(1)
        lease = (await client.get(path))["spec"]
        if lease.get("holderIdentity") and lease.get("renewTime") != first.get("renewTime"):
            return f"The leader is {lease['holderIdentity']}"
    sys.exit(f"Nobody has renewed the Lease {name} for {ATTEMPTS} s: see the operator's log")


async def main(namespace: str, name: str) -> None:
    async with Client.connect() as client:
        try:
            print(await check_admission(client, namespace))
            print(await check_leader(client, namespace, name))
        except ApiError as error:
            sys.exit(str(error))


asyncio.run(main(*sys.argv[1:]))
