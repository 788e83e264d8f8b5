"""Who may see and change what, and that either replica gives the same answer."""

import signal
from dataclasses import replace

import pytest

from tests.cluster.manifests import EVERYBODY, application, nodes, queue, task
from tests.cluster.observing import await_state, declare, status
from tests.cluster.web.calling import REST
from tests.waiting import eventually
from yarnkube.web import site

OPEN = {REST, f"{REST}/info", f"{REST}/metrics"}


@pytest.fixture
def elsewhere(cluster, kubectl):
    """A namespace in which no user has any right."""
    cluster.add_namespace(name := f"{kubectl.namespace}-private")
    return kubectl.within(name)


def test_an_anonymous_caller_learns_nothing_until_reading_is_opened(kubectl, configure, anonymous, reader):
    kubectl.as_user("alice").apply(application("secret", task()))
    application_id = reader.await_app("secret")["id"]

    for method, route in site.LEADERS:
        path = route.format(id=application_id) + "?user.name=alice"
        for caller in (anonymous, replace(anonymous, token="made-up")):
            response = caller.send(method, path, {"state": "KILLED", "queue": "default", "priority": 1})
            assert response.status_code == (200 if route in OPEN else 401 if method == "GET" else 403), path
            assert not any(word in response.text for word in ("secret", "alice"))
    assert not any(word in anonymous.send("GET", "/metrics").text for word in ("secret", "alice", kubectl.namespace))

    configure(web={"anonymousRead": True})
    anonymous.await_app("secret", user="alice")
    assert anonymous.put(f"/apps/{application_id}/state?user.name=alice", state="KILLED").status_code == 403
    assert reader.put(f"/apps/{application_id}/state", state="KILLED").status_code == 403
    assert "kill" not in kubectl.get("yapp", "secret")["spec"]


def test_callers_have_the_rights_that_they_have_with_kubectl(cluster, kubectl, elsewhere, account, reader):
    alice, bob, lead = map(account, ("alice", "bob", "lead"))
    acl = EVERYBODY | {"administer": {"users": [lead.user]}}
    acl |= {"applicationMaxPriority": [{"users": ["*"], "maxPriority": 5}]}
    declare(kubectl, queue("root.a", 50, acl), queue("root.closed", 50, {}))
    kubectl.as_user(alice.user).apply(application("shared", task(), queue="a"))
    elsewhere.apply(application("private", task(), queue="a"))
    shared, private = (f"/apps/{reader.await_app(name)['id']}" for name in ("shared", "private"))

    bob.await_app("shared")
    assert set(bob.apps()) == {"shared"}
    assert bob.send("GET", REST + private).status_code == 404
    assert bob.send("GET", private.replace("/apps", "/page/applications")).status_code == 404
    assert bob.send("GET", "/page/applications").json()["total"] == 1
    assert sum(item["count"] for item in bob.get("/appstatistics")["appStatInfo"]["statItem"]) == 1
    leaf = alice.get("/scheduler")["scheduler"]["schedulerInfo"]["queues"]["queue"][0]
    assert [user["username"] for user in leaf["users"]["user"]] == [alice.user]

    by_acl = bob.put(f"{shared}/state?user.name={alice.user}", state="KILLED")
    assert (by_acl.status_code, "acl.administer" in by_acl.text) == (403, True)
    by_rbac = lead.put(f"{private}/state", state="KILLED")
    assert (by_rbac.status_code, "private" in by_rbac.text) == (403, False)
    assert alice.put(f"{shared}/queue", queue="closed").status_code == 403
    assert alice.put(f"{shared}/queue", queue="nowhere").status_code == 400
    assert alice.put(f"{shared}/priority", priority=6).status_code == 403
    assert kubectl.get("yapp", "shared")["metadata"]["generation"] == 1

    assert lead.put(f"{shared}/state", state="KILLED").status_code == 202
    await_state(kubectl, "shared", "KILLED")
    assert bob.put(f"{shared}/state", state="KILLED").status_code == 403


def test_a_standby_answers_for_the_leader_and_then_in_its_place(cluster, kubectl, account, anonymous, request):
    cluster.add_nodes(nodes(1))
    alice = account("alice")
    kubectl.as_user(alice.user).apply(application("first", task(2)), application("second", task(3)))
    first = alice.await_app("first", state="RUNNING", runningContainers=2)["id"]
    request.addfinalizer(cluster.standby.stop)
    cluster.start_standby()
    standby = alice.at(cluster.standby_url)

    assert (alice.metric("leader"), standby.metric("leader")) == (1, 0)
    assert standby.await_app("first", runningContainers=2)["trackingUrl"].startswith(standby.url)
    assert standby.get("/nodes") == alice.get("/nodes")
    assert anonymous.at(standby.url).send("GET", f"{REST}/apps").status_code == 401
    assert standby.put(f"/apps/{first}/state", state="KILLED").status_code == 202
    eventually(lambda: status(kubectl, "first")["state"] == "KILLED")

    cluster.operator.send(signal.SIGTERM)
    eventually(lambda: standby.metric("leader") == 1)
    standby.await_app("second", state="RUNNING", runningContainers=3)
    cluster.start_operator()
    alice.await_app("second", state="RUNNING", runningContainers=3)
    assert alice.metric("leader") == 0
    cluster.standby.send(signal.SIGTERM)
    eventually(lambda: alice.metric("leader") == 1)
