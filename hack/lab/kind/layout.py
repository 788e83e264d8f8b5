"""What kind is asked to create. The workers have the names and racks that simulated nodes have."""

import json

from lab.provider import racks_of_nodes
from lab.simulated.control_plane import LOOPBACK
from yarnkube.api.names import RACK
from yarnkube.cluster.client import Json

CONTROL_PLANE = "control-plane"
WEB_NODE_PORT = 30088

# On a busy machine a lone controller manager or scheduler can miss its lease and exit; nor is this data worth a sync.
STEADY_CONTROL_PLANE = {
    "kind": "ClusterConfiguration",
    "controllerManager": {"extraArgs": {"leader-elect": "false"}},
    "scheduler": {"extraArgs": {"leader-elect": "false"}},
    "etcd": {"local": {"extraArgs": {"unsafe-no-fsync": "true"}}},
}
# The tests check that this limit follows a container into the CPU slice.
POD_PIDS_LIMIT = 1024


def configuration(workers: int, api_port: int, web_port: int) -> Json:
    control_plane = {
        "role": "control-plane",
        "kubeadmConfigPatches": [_named("InitConfiguration", CONTROL_PLANE), json.dumps(STEADY_CONTROL_PLANE)],
        "extraPortMappings": [{"listenAddress": LOOPBACK, "hostPort": web_port, "containerPort": WEB_NODE_PORT}],
    }
    others = [
        {
            "role": "worker",
            "labels": {RACK: rack},
            "kubeadmConfigPatches": [_named("JoinConfiguration", name)],
        }
        for name, rack in racks_of_nodes(workers).items()
    ]
    return {
        "apiVersion": "kind.x-k8s.io/v1alpha4",
        "kind": "Cluster",
        "networking": {"apiServerAddress": LOOPBACK, "apiServerPort": api_port},
        "kubeadmConfigPatches": [json.dumps({"kind": "KubeletConfiguration", "podPidsLimit": POD_PIDS_LIMIT})],
        "nodes": [control_plane, *others],
    }


def container(cluster: str, node: str) -> str:
    """kind's name for the Docker container that is this node."""
    return f"{cluster}-" + ("worker" if node == "node-1" else node.replace("node-", "worker"))


def _named(kind: str, name: str) -> str:
    return json.dumps({"kind": kind, "nodeRegistration": {"name": name}})
