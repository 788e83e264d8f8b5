"""The images that a cluster needs: where they come from, and building the project's own from its Dockerfile."""

from dataclasses import dataclass

from lab.paths import ROOT
from lab.provider import Cluster

REPOSITORY = "localhost/yarnkube"
TAG = "dev"
YARNKUBE = f"{REPOSITORY}:{TAG}"
BUSYBOX = "localhost/busybox:dev"


@dataclass(frozen=True)
class Sources:
    node: str
    busybox: str
    build_arguments: tuple[str, ...] = ()


REGISTRY = Sources(
    node="kindest/node:v1.34.3@sha256:08497ee19eace7b4b5348db5c6a1591d7752b164530a36f855cb0f2bdcbadd48",
    busybox="busybox:1.37",
)
OFFLINE = Sources(
    node="localhost/offline/node:dev",
    busybox="localhost/offline/busybox:dev",
    build_arguments=("--build-arg=BASE=localhost/offline/python:dev",),
)


def build(cluster: Cluster, sources: Sources) -> None:
    # Built, not tagged: `kind load` fails on a pulled image that lists platforms which were not pulled.
    cluster.run("docker", "build", f"--tag={BUSYBOX}", "-", stdin=f"FROM {sources.busybox}")
    cluster.run("docker", "build", f"--tag={YARNKUBE}", *sources.build_arguments, str(ROOT))
