"""The `kind` provider, on the machine's Docker engine if one answers, and otherwise on one of its own."""

import hashlib
import json
import os
import shutil
import subprocess
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import click

from lab import tools
from lab.kind import images, layout
from lab.kind.offline import builds, engine
from lab.kubectl import Kubectl
from lab.paths import CHART, TOOLS
from lab.provider import NAMESPACE, RELEASE, Cluster, LabError, Options, racks_of_nodes, wait_for
from lab.simulated.control_plane import LOOPBACK, Ports, answers

KIND = TOOLS / "kind"
KIND_PACKAGES = ("kubernetes-kind ==0.31.0",)
OPERATOR_LABELS = {"app.kubernetes.io/instance": RELEASE, "app.kubernetes.io/component": "operator"}
PATIENCE = "--timeout=5m"


def has_docker() -> bool:
    return bool(shutil.which("docker")) and subprocess.run(["docker", "info"], capture_output=True).returncode == 0


def obstacle() -> str | None:
    """Why kind cannot run on this machine, if it cannot."""
    if has_docker() or not (reason := engine.obstacle()):
        return None
    return f"no Docker engine answers, and a private one cannot be started because {reason}"


class KindCluster(Cluster):
    provider = "kind"
    default_nodes = 2

    def __init__(self, directory: Path) -> None:
        super().__init__(directory)
        self.name = f"yarnkube-{hashlib.sha256(bytes(self.directory)).hexdigest()[:6]}"
        self.kubectl = Kubectl(self)
        self.engine = engine.PrivateEngine(self.directory / "engine")
        self.image_archive = self.directory / "images.tar"
        self._configuration = self.directory / "kind.json"

    @property
    def web_url(self) -> str:
        control_plane = json.loads(self._configuration.read_text())["nodes"][0]
        return f"http://{LOOPBACK}:{control_plane['extraPortMappings'][0]['hostPort']}"

    @property
    def workers(self) -> list[str]:
        return list(racks_of_nodes(len(json.loads(self._configuration.read_text())["nodes"]) - 1))

    def environment(self) -> dict[str, str]:
        environment = super().environment() | {"KIND_CLUSTER_NAME": self.name, "KIND_EXPERIMENTAL_PROVIDER": "docker"}
        environment["PATH"] = f"{KIND / 'bin'}{os.pathsep}{environment['PATH']}"
        return environment | (self.engine.environment(environment["PATH"]) if self.engine.is_started else {})

    def on_node(self, node: str, script: str, stdin: str = "") -> str:
        """Run a shell script as root on the node, and return what it printed."""
        return self.run("docker", "exec", "-i", layout.container(self.name, node), "sh", "-ec", script, stdin=stdin)

    def kill_operator(self) -> None:
        kubectl = self.kubectl.within(NAMESPACE)
        holder = kubectl.get("lease", RELEASE)["spec"].get("holderIdentity")
        if not holder:
            raise LabError("no operator is leading")
        pod = kubectl.get("pod", holder.rpartition("_")[0])
        container = pod["status"]["containerStatuses"][0]["containerID"].removeprefix("containerd://")
        self.on_node(pod["spec"]["nodeName"], f"ctr --namespace k8s.io tasks kill --signal KILL {container}")

    def install(self, options: Options) -> None:
        """Install or upgrade the chart, and wait until it is ready. Values not given go back to their defaults."""
        self._helm_upgrade("--install", "--create-namespace", "--reset-values", *self.chart_arguments(options))

    def chart_arguments(self, options: Options) -> list[str]:
        """For `helm upgrade` or `helm template`."""
        image = f"--set=image.repository={images.REPOSITORY},image.tag={images.TAG},image.pullPolicy=Never"
        return [RELEASE, str(CHART), f"--namespace={NAMESPACE}", image, *options.helm_arguments()]

    def reload(self) -> None:
        """Run the working tree's code and chart, with the values that are in force."""
        self._build_images()
        self._load_images()
        self.kubectl.within(NAMESPACE)("rollout", "restart", "deployments,daemonsets")
        self._helm_upgrade("--reset-then-reuse-values", *self.chart_arguments(Options()))

    def _start(self, options: Options) -> None:
        if reason := obstacle():
            raise LabError(f"kind cannot run here: {reason}")
        if not options.nodes:
            raise LabError("--nodes is 0, but kind needs at least 1, for the operator")
        say = _progress()
        tools.install(KIND, KIND_PACKAGES)
        ports = Ports.free()
        with ThreadPoolExecutor() as pool:
            if not has_docker():
                say("No Docker engine answers: starting a private one, with images made from packages")
                self._start_private_engine(pool, ports)
            say(f"Creating {options.nodes + 1} nodes, while building {images.YARNKUBE} from the Dockerfile")
            built = pool.submit(self._build_images)
            self._create(options.nodes, ports)
            built.result()
        say("Loading the images on the nodes")
        self._load_images()
        self._await_nodes()
        say("Installing the chart")
        self.install(options)
        self._publish_web_port()
        say("yarnkube is ready")

    def _stop(self) -> None:
        if self.engine.directory.exists():
            self.engine.stop()
        elif self._configuration.exists():
            self.run("kind", "delete", "cluster")

    def _start_private_engine(self, pool: ThreadPoolExecutor, ports: Ports) -> None:
        node, base = pool.submit(builds.node), pool.submit(builds.base)
        self.engine.start([ports.api, ports.web])
        self.run("docker", "load", f"--input={node.result() / 'node.tar'}")
        base.result()

    @property
    def sources(self) -> images.Sources:
        return images.OFFLINE if self.engine.is_started else images.REGISTRY

    def _create(self, workers: int, ports: Ports) -> None:
        self._configuration.write_text(json.dumps(layout.configuration(workers, ports.api, ports.web)))
        self.run("kind", "create", "cluster", f"--config={self._configuration}", f"--image={self.sources.node}")

    def _build_images(self) -> None:
        if self.engine.is_started:
            for archive in builds.base().glob("*.tar"):
                self.run("docker", "load", f"--input={archive}")
        images.build(self, self.sources)
        self.run("docker", "save", f"--output={self.image_archive}", images.YARNKUBE, images.BUSYBOX)

    def _load_images(self) -> None:
        workers = ",".join(layout.container(self.name, worker) for worker in self.workers)
        self.run("kind", "load", "image-archive", f"--nodes={workers}", str(self.image_archive))
        self.run("kind", "load", "docker-image", images.BUSYBOX)

    def _await_nodes(self) -> None:
        """kind returns before the workers have registered, and even if a kubelet keeps exiting."""
        nodes = [f"node/{name}" for name in (layout.CONTROL_PLANE, *self.workers)]
        wait_for("every node to register", lambda: all(self.kubectl.exists(*node.split("/")) for node in nodes))
        self.kubectl("wait", "--for=condition=Ready", PATIENCE, *nodes)
        self.kubectl.within("kube-system")("rollout", "status", "deployment/coredns", PATIENCE)

    def _helm_upgrade(self, *arguments: str) -> None:
        self.run("helm", "upgrade", "--force-conflicts", "--wait", PATIENCE, *arguments)

    def _publish_web_port(self) -> None:
        """A Service beside the chart's: unlike a port forward, it outlives the operator's pods."""
        kubectl = self.kubectl.within(NAMESPACE)
        port = {"port": 80, "targetPort": "web", "nodePort": layout.WEB_NODE_PORT}
        kubectl.create(
            {
                "apiVersion": "v1",
                "kind": "Service",
                "metadata": {"name": "web-for-localhost"},
                "spec": {"type": "NodePort", "selector": OPERATOR_LABELS, "ports": [port]},
            }
        )
        if kubectl.get("deployment", RELEASE)["spec"]["replicas"]:
            wait_for(f"the operator to answer at {self.web_url}", lambda: answers(f"{self.web_url}/readyz"))


def _progress() -> Callable[[str], None]:
    """Announces each step of a start, with the time since the first."""
    began = time.monotonic()
    return lambda step: click.echo(f"{time.monotonic() - began:4.0f} s  {step}", err=True)
