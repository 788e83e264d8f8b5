"""The `simulated` provider: Helm installs the chart, and the operator runs beside the control plane."""

import json
import signal
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from lab.kubectl import Kubectl
from lab.paths import CHART, PYTHON_BIN, ROOT
from lab.provider import NAMESPACE, RELEASE, Cluster, Options, racks_of_nodes, wait_for
from lab.simulated import nodes
from lab.simulated.control_plane import LOOPBACK, ControlPlane, answers
from lab.simulated.services import Service
from yarnkube.api.names import API_VERSION
from yarnkube.cluster.client import Json


class SimulatedCluster(Cluster):
    provider = "simulated"
    default_nodes = 4

    def __init__(self, directory: Path, *, with_operator: bool = True) -> None:
        """Without the operator, the chart is installed all the same, and `start_operator` is left to the caller."""
        super().__init__(directory)
        self._with_operator = with_operator
        self.kubectl = Kubectl(self)
        self.control_plane = ControlPlane(self.directory)
        self.kubelets = Service(self.directory, "kubelets")
        self.operator = Service(self.directory, "operator")
        self.standby = Service(self.directory, "standby")  # A second replica, which the API server never calls.
        self.operator_kubeconfig = self.directory / "operator.kubeconfig"

    @property
    def web_url(self) -> str:
        return f"http://{LOOPBACK}:{self.control_plane.ports.web}"

    @property
    def standby_url(self) -> str:
        return f"http://{LOOPBACK}:{self.control_plane.ports.standby_web}"

    @property
    def services(self) -> list[Service]:
        return [self.operator, self.standby, self.kubelets, *self.control_plane.services]

    def kill_operator(self) -> None:
        exits = len(self.operator.exits)
        self.operator.send(signal.SIGKILL)
        wait_for("the operator to die", lambda: len(self.operator.exits) > exits)

    def start_operator(self) -> None:
        """Start it unless it is running, and wait until it is ready."""
        self.operator.start()
        self.operator.wait_until(lambda: answers(f"{self.web_url}/readyz"))

    def start_standby(self) -> None:
        self.standby.start()
        self.standby.wait_until(lambda: answers(f"{self.standby_url}/readyz"))

    def add_nodes(self, manifests: Sequence[Json]) -> None:
        """Create them, and wait until they take pods."""
        wanted = {manifest["metadata"]["name"] for manifest in manifests}
        self.kubectl.create(*manifests)

        def all_started() -> bool:
            present = self.control_plane.request("GET", "/api/v1/nodes")["items"]
            return wanted <= {node["metadata"]["name"] for node in present if not nodes.is_starting(node)}

        wait_for("the nodes to be Ready", all_started)

    def add_namespace(self, name: str) -> None:
        self.control_plane.request("POST", "/api/v1/namespaces", {"metadata": {"name": name}})
        self._await_service_account(name)

    def empty(self) -> None:
        """Remove the namespaces that were added, with their work, and every queue, label and node."""
        kept = f"kubernetes.io/metadata.name notin (default,kube-system,kube-public,kube-node-lease,{NAMESPACE})"
        request = self.control_plane.request
        delete = partial(request, "DELETE", gracePeriodSeconds="0")
        added = request("GET", "/api/v1/namespaces", labelSelector=kept, fieldSelector="status.phase=Active")
        for name in (each["metadata"]["name"] for each in added["items"]):
            # This keeps new pods out at once, but Kubernetes takes five seconds to begin on the old ones.
            delete(f"/api/v1/namespaces/{name}")
            delete(f"/apis/{API_VERSION}/namespaces/{name}/yarnapplications")
            delete(f"/api/v1/namespaces/{name}/pods")
        for collection in ("/api/v1/nodes", f"/apis/{API_VERSION}/queues", f"/apis/{API_VERSION}/nodelabels"):
            delete(collection)

    def install(self, options: Options) -> None:
        """Install or upgrade the chart. Values that are not given go back to their defaults."""
        self.run(
            "helm",
            "upgrade",
            "--install",
            "--reset-values",
            "--force-conflicts",
            "--create-namespace",
            *self.chart_arguments(options),
        )

    def chart_arguments(self, options: Options) -> list[str]:
        """For `helm upgrade` or `helm template`."""
        return [
            RELEASE,
            str(CHART),
            f"--namespace={NAMESPACE}",
            *options.helm_arguments(),
            "--set=operator.replicas=0,agent.enabled=false,cleanUp.enabled=false,fullnameOverride=",
            f"--set=webhook.url=https://{LOOPBACK}:{self.control_plane.ports.webhook}",
        ]

    def forget_history(self) -> None:
        """Compact etcd and restart the API server, so that a watch that is behind has to list again."""
        self.control_plane.api_server.stop()
        etcdctl = ("etcdctl", f"--endpoints={self.control_plane.etcd_url}", "--write-out=json")
        revision = json.loads(self.run(*etcdctl, "put", "/compacted", "yes"))["header"]["revision"]
        self.run(*etcdctl, "compact", str(revision))
        self.control_plane.start_api_server()

    def _start(self, options: Options) -> None:
        self.control_plane.start(self.kubeconfig)
        environment = {"KUBECONFIG": str(self.kubeconfig), "PYTHONPATH": str(ROOT / "hack")}
        self.kubelets.define([sys.executable, "-m", "lab.simulated.kubelets"], environment)
        self.kubelets.start()
        self.install(options)
        self.define_operator()
        if self._with_operator:
            self.operator.start()
        self._await_service_account("default")
        if options.nodes:
            self.add_nodes([nodes.node(name, rack=rack) for name, rack in racks_of_nodes(options.nodes).items()])
        if self._with_operator:
            self.start_operator()

    def _stop(self) -> None:
        for service in self.services:
            service.stop()

    def define_operator(self, program: Path = PYTHON_BIN / "yarnkube") -> None:
        token = self.kubectl.within(NAMESPACE)("create", "token", RELEASE, "--duration=8760h")
        self.control_plane.write_kubeconfig(self.operator_kubeconfig, token.strip())
        ports = self.control_plane.ports
        for replica, webhook, web in (
            (self.operator, ports.webhook, ports.web),
            (self.standby, ports.standby_webhook, ports.standby_web),
        ):
            argv = [
                str(program),
                "operator",
                f"--namespace={NAMESPACE}",
                f"--name={RELEASE}",
                f"--listen={LOOPBACK}",
                f"--webhook-host={LOOPBACK}",
                f"--webhook-port={webhook}",
                f"--web-port={web}",
            ]
            replica.define(argv, {"KUBECONFIG": str(self.operator_kubeconfig)})

    def _await_service_account(self, namespace: str) -> None:
        """A namespace takes no pod until the controller manager has given it one."""
        plane, path = self.control_plane, f"/api/v1/namespaces/{namespace}/serviceaccounts"
        plane.controller_manager.wait_until(
            lambda: bool(plane.request("GET", path, fieldSelector="metadata.name=default")["items"])
        )
