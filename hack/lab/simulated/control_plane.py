"""etcd, kube-apiserver, kube-controller-manager and kube-scheduler, with RBAC on and no client throttled."""

import json
import random
import secrets
import socket
import ssl
import urllib.request
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Self

import requests
import yaml
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec

from lab.paths import KUBERNETES_BIN
from lab.provider import CommandError
from lab.simulated.services import Service
from yarnkube.cluster.client import Json

LOOPBACK = "127.0.0.1"
ADMINISTRATOR = "admin"
UNTHROTTLED = ("--kube-api-qps=100000", "--kube-api-burst=100000")
# Below the ephemeral range, where an outgoing connection could take the port of a service that is restarting.
PORT_RANGE = range(12000, 30000)


@dataclass(frozen=True)
class Ports:
    etcd: int
    etcd_peer: int
    api: int
    webhook: int
    web: int
    standby_webhook: int
    standby_web: int

    @classmethod
    def free(cls) -> Self:
        """A whole block, so that a cluster also keeps the ports on which it is not listening just now."""
        size = len(fields(cls))
        blocks = (range(first, first + size) for first in random.SystemRandom().sample(PORT_RANGE[::size], 200))
        return cls(*next(block for block in blocks if all(map(_is_free, block))))


def _is_free(port: int) -> bool:
    with socket.socket() as probe:
        try:
            probe.bind((LOOPBACK, port))
        except OSError:
            return False
        return True


def answers(url: str, authority: Path | None = None) -> bool:
    """Whether a GET succeeds. It goes through no proxy, whatever the environment says."""
    try:
        tls = urllib.request.HTTPSHandler(context=ssl.create_default_context(cafile=authority) if authority else None)
        urllib.request.build_opener(urllib.request.ProxyHandler({}), tls).open(url, timeout=5).close()
    except OSError:
        return False
    return True


class ControlPlane:
    def __init__(self, directory: Path) -> None:
        self._directory = directory
        self._authority = directory / "pki" / "apiserver.crt"
        self._tokens = directory / "tokens.csv"  # The administrator's is the first.
        self.etcd = Service(directory, "etcd")
        self.api_server = Service(directory, "kube-apiserver")
        self.controller_manager = Service(directory, "kube-controller-manager")
        self.scheduler = Service(directory, "kube-scheduler")
        self.services = [self.scheduler, self.controller_manager, self.api_server, self.etcd]

    @property
    def ports(self) -> Ports:
        return Ports(**json.loads((self._directory / "ports.json").read_text()))

    @property
    def etcd_url(self) -> str:
        return f"http://{LOOPBACK}:{self.ports.etcd}"

    @property
    def api_url(self) -> str:
        return f"https://{LOOPBACK}:{self.ports.api}"

    def start(self, kubeconfig: Path) -> None:
        """Start it from nothing, and write the administrator's credentials to `kubeconfig`."""
        (self._directory / "ports.json").write_text(json.dumps(asdict(Ports.free())))
        self._define_etcd()
        self._issue_tokens(kubeconfig)
        self._define_api_server()
        self._define_client(
            self.controller_manager,
            "--use-service-account-credentials",
            # Played nodes send no heartbeats: those of 500 nodes would be a tenth of a benchmark's writes.
            "--node-monitor-grace-period=8760h",
            f"--flex-volume-plugin-dir={self._directory / 'volume-plugins'}",
        )
        self._define_client(self.scheduler)
        self.etcd.start()
        self.etcd.wait_until(lambda: answers(f"{self.etcd_url}/health"))
        self.start_api_server()
        self.controller_manager.start()
        self.scheduler.start()

    def start_api_server(self) -> None:
        self.api_server.start()
        self.api_server.wait_until(lambda: answers(f"{self.api_url}/readyz", self._authority))

    def request(self, method: str, path: str, body: Json | None = None, **query: str) -> Json:
        """As the administrator. It is for what tests do most often, and saves starting kubectl."""
        token = self._tokens.read_text().partition(",")[0]
        with requests.Session() as session:
            session.trust_env, session.verify = False, str(self._authority)
            session.headers["Authorization"] = f"Bearer {token}"
            try:
                reply = session.request(method, f"{self.api_url}{path}", params=query, json=body, timeout=120)
            except requests.RequestException as error:
                raise CommandError([method, path], str(error)) from error
        if not reply.ok:
            raise CommandError([method, path], reply.text)
        answer: Json = reply.json()
        return answer

    def write_kubeconfig(self, path: Path, token: str) -> None:
        name = "simulated"
        cluster = {"server": self.api_url, "certificate-authority": str(self._authority)}
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{"name": name, "cluster": cluster}],
            "users": [{"name": name, "user": {"token": token}}],
            "contexts": [{"name": name, "context": {"cluster": name, "user": name}}],
            "current-context": name,
        }
        path.touch(mode=0o600)
        path.write_text(yaml.safe_dump(config))

    def _issue_tokens(self, kubeconfig: Path) -> None:
        users = [(kubeconfig, ADMINISTRATOR, ",system:masters")]
        users += [
            (self._kubeconfig(each), f"system:{each.name}", "") for each in (self.controller_manager, self.scheduler)
        ]
        with self._tokens.open("w") as table:
            for path, user, group in users:
                token = secrets.token_hex(16)
                self.write_kubeconfig(path, token)
                table.write(f"{token},{user},{user}{group}\n")

    def _kubeconfig(self, service: Service) -> Path:
        return self._directory / f"{service.name}.kubeconfig"

    def _define_etcd(self) -> None:
        peer = f"http://{LOOPBACK}:{self.ports.etcd_peer}"
        _define(
            self.etcd,
            f"--data-dir={self._directory / 'etcd-data'}",
            f"--listen-client-urls={self.etcd_url}",
            f"--advertise-client-urls={self.etcd_url}",
            f"--listen-peer-urls={peer}",
            f"--initial-advertise-peer-urls={peer}",
            f"--initial-cluster=default={peer}",
            "--unsafe-no-fsync",
        )

    def _define_api_server(self) -> None:
        key = self._directory / "service-accounts.key"
        key.write_bytes(
            ec.generate_private_key(ec.SECP256R1()).private_bytes(
                serialization.Encoding.PEM, serialization.PrivateFormat.TraditionalOpenSSL, serialization.NoEncryption()
            )
        )
        _define(
            self.api_server,
            f"--etcd-servers={self.etcd_url}",
            f"--bind-address={LOOPBACK}",
            f"--advertise-address={LOOPBACK}",
            f"--secure-port={self.ports.api}",
            f"--cert-dir={self._authority.parent}",
            f"--token-auth-file={self._tokens}",
            f"--service-account-key-file={key}",
            f"--service-account-signing-key-file={key}",
            "--service-account-issuer=https://kubernetes.default.svc",
            "--service-cluster-ip-range=10.96.0.0/16",
            "--authorization-mode=Node,RBAC",
            "--enable-admission-plugins=NodeRestriction,OwnerReferencesPermissionEnforcement",
            "--endpoint-reconciler-type=none",
            # The addresses of Services and played nodes lead nowhere; with these two it does not dial them.
            "--enable-aggregator-routing",
            "--kubelet-preferred-address-types=None",
        )

    def _define_client(self, service: Service, *flags: str) -> None:
        kubeconfig = f"--kubeconfig={self._kubeconfig(service)}"
        _define(service, kubeconfig, "--leader-elect=false", "--secure-port=0", *UNTHROTTLED, *flags)


def _define(service: Service, *flags: str) -> None:
    service.define([str(KUBERNETES_BIN / service.name), *flags])
