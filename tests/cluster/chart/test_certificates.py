"""Replicas of `Certificates` run here under the operator's own rights, and the API server judges the result."""

import asyncio
import contextlib
import threading
from base64 import b64decode, b64encode
from datetime import timedelta

import pytest
from aiohttp import web

from lab.provider import NAMESPACE, RELEASE, CommandError, Options
from lab.simulated.control_plane import LOOPBACK
from tests.cluster.plain import application
from tests.waiting import consistently, eventually
from yarnkube.cluster.client import Client
from yarnkube.controllers.certificates import KEYS, Certificates
from yarnkube.controllers.issuing import Credential, issue

pytestmark = pytest.mark.without_operator

SECRET = f"{RELEASE}-webhook"
KINDS = ("mutatingwebhookconfiguration", "validatingwebhookconfiguration")


async def admit(request):
    review = await request.json()
    reply = web.json_response(review | {"response": {"uid": review["request"]["uid"], "allowed": True}})
    reply.force_close()  # So that every call checks the certificate anew.
    return reply


async def run_replica(cluster, hosts, durations, ready, stopping):
    async with Client.connect(str(cluster.operator_kubeconfig)) as client:
        certificates = Certificates(client, NAMESPACE, RELEASE, hosts, **durations)
        maintaining = asyncio.create_task(certificates.run())
        await asyncio.wait_for(certificates.ready.wait(), 60)
        runner = web.ServerRunner(web.Server(admit))
        await runner.setup()
        port = cluster.control_plane.ports.webhook
        await web.TCPSite(runner, LOOPBACK, port, ssl_context=certificates.context, reuse_port=True).start()
        ready.set()
        await asyncio.to_thread(stopping.wait)
        await runner.cleanup()
        maintaining.cancel()
        with contextlib.suppress(asyncio.CancelledError):
            await maintaining


@pytest.fixture
def system(cluster):
    return cluster.kubectl.within(NAMESPACE)


@pytest.fixture
def start_replicas(cluster, system):
    """Starts one replica for each list of hosts. They share the webhook's port, as they would a Service."""
    stopping, threads = threading.Event(), []

    def start(*hosts_of_each, **durations):
        readies = [threading.Event() for _ in hosts_of_each]
        for hosts, ready in zip(hosts_of_each, readies, strict=True):
            replica = run_replica(cluster, [LOOPBACK, *hosts], durations, ready, stopping)
            threads.append(threading.Thread(target=asyncio.run, args=[replica]))
            threads[-1].start()
        assert all(ready.wait(60) for ready in readies)

    system.patch("secret", SECRET, {"data": None})
    yield start
    stopping.set()
    for thread in threads:
        thread.join()
    system.patch("secret", SECRET, {"data": None})


def authority(system):
    return b64decode(system.get("secret", SECRET)["data"]["ca.crt"])


def bundles(system):
    webhooks = [webhook for kind in KINDS for webhook in system.get(kind, RELEASE)["webhooks"]]
    return {b64decode(webhook["clientConfig"].get("caBundle", "")) for webhook in webhooks}


def webhooks_answer(kubectl):
    return kubectl.create(application("probe"), flags=["--dry-run=server"])


def test_replicas_that_start_together_agree_on_one_certificate(start_replicas, system, kubectl):
    start_replicas([], [], [], overlap=timedelta(0))
    agreed = authority(system)
    assert bundles(system) == {agreed}
    eventually(lambda: webhooks_answer(kubectl))
    consistently(lambda: webhooks_answer(kubectl) and authority(system) == agreed, seconds=1)


def test_no_call_fails_through_two_renewals_and_the_old_authority_is_dropped(start_replicas, system, kubectl):
    start_replicas([], [], lifetime=timedelta(seconds=15), overlap=timedelta(seconds=7))
    eventually(lambda: webhooks_answer(kubectl))
    seen, failures = set(), []

    def renewed_twice_and_settled():
        try:
            webhooks_answer(kubectl)
        except CommandError as error:
            failures.append(error.output)
        seen.add(current := authority(system))
        return len(seen) > 2 and bundles(system) == {current}

    eventually(renewed_twice_and_settled, seconds=90)
    assert failures == []


def test_replicas_with_different_names_settle_on_a_certificate_for_both(start_replicas, system):
    start_replicas(["one.example.com"], ["two.example.com", "0:0::1"])
    data = system.get("secret", SECRET)["data"]
    stored = Credential.read(*(b64decode(data[key]) for key in KEYS))
    assert stored.hosts == {f"{RELEASE}.{NAMESPACE}.svc", LOOPBACK, "one.example.com", "two.example.com", "::1"}
    consistently(lambda: authority(system) == stored.authority, seconds=1)


@pytest.mark.parametrize("damage", ["deleted", "garbled", "another's key"])
def test_a_damaged_secret_is_replaced(start_replicas, system, kubectl, damage):
    start_replicas([], overlap=timedelta(0))
    before = authority(system)
    if damage == "deleted":
        system("delete", "secret", SECRET, "--wait=false")
    else:
        key = b"nonsense" if damage == "garbled" else issue(["other"], timedelta(days=1)).key
        system.patch("secret", SECRET, {"data": {"tls.key": b64encode(key).decode()}})
    eventually(lambda: authority(system) != before and bundles(system) == {authority(system)})
    eventually(lambda: webhooks_answer(kubectl))


def test_the_bundle_survives_an_upgrade_and_returns_after_a_wipe(start_replicas, cluster, system, kubectl):
    start_replicas([], overlap=timedelta(0))
    before = authority(system)
    cluster.install(Options())
    rendered = cluster.run(
        "helm", "template", "--show-only=templates/webhooks.yaml", *cluster.chart_arguments(Options())
    )
    system("apply", "--filename=-", stdin=rendered)
    for kind in KINDS:
        system.patch(kind, RELEASE, [{"op": "remove", "path": "/webhooks/0/clientConfig/caBundle"}])
    eventually(lambda: bundles(system) == {before})
    eventually(lambda: webhooks_answer(kubectl))
    assert authority(system) == before
