import pytest

from lab.provider import NAMESPACE, RELEASE
from tests.cluster.web.calling import Caller


@pytest.fixture(autouse=True)
def without_proxies(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")


@pytest.fixture
def anonymous(cluster):
    return Caller(cluster.web_url)


@pytest.fixture
def reader(cluster):
    """The chart's account that sees everything."""
    return Caller(cluster.web_url, cluster.kubectl.within(NAMESPACE)("create", "token", f"{RELEASE}-reader").strip())


@pytest.fixture
def account(cluster, kubectl):
    """Makes a service account. Like everybody, it has the role `edit` in the test's namespace."""

    def account(name):
        kubectl("create", "serviceaccount", name)
        token = kubectl("create", "token", name).strip()
        return Caller(cluster.web_url, token, f"system:serviceaccount:{kubectl.namespace}:{name}")

    return account
