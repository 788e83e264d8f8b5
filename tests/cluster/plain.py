"""The plainest pod and application, for tests that need one and care about little of it."""

from yarnkube.api.names import API_VERSION

CONTAINER = {"name": "main", "image": "busybox", "resources": {"requests": {"cpu": "100m", "memory": "64Mi"}}}


def pod(name, annotations=None, **spec):
    return {
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {"name": name, "annotations": annotations or {}},
        "spec": {"restartPolicy": "Never", "containers": [CONTAINER], **spec},
    }


def application(name, annotations=None):
    return {
        "apiVersion": API_VERSION,
        "kind": "YarnApplication",
        "metadata": {"name": name, "annotations": annotations or {}},
        "spec": {"tasks": [{"name": "work", "count": 1, "template": {"spec": {"containers": [CONTAINER]}}}]},
    }
