"""Builders for what the tests apply. Keyword arguments are fields of the spec, as users spell them."""

from lab.simulated import pods as played
from lab.simulated.nodes import node
from yarnkube.api.names import API_VERSION

EVERYBODY = {"submit": {"users": ["*"]}}


def nodes(count, prefix="node", **settings):
    """Each has 4 cores and 16Gi, unless `resources` says otherwise."""
    return [node(f"{prefix}-{number}", **settings) for number in range(1, count + 1)]


def queue(path, /, capacity=None, acl=EVERYBODY, **spec):
    return _object("Queue", path, {"acl": acl, **({} if capacity is None else {"capacity": capacity}), **spec})


def node_label(label, /, **spec):
    return _object("NodeLabel", label, spec)


def application(name, *tasks, **spec):
    return _object("YarnApplication", name, {"tasks": list(tasks), **spec})


def task(count=None, name="work", gb=1, cpu="100m", seconds=None, exit_code=None, pod=None, **fields):
    size = {} if count is None else {"count": count}
    return {"name": name, **size, "template": template(gb, cpu, seconds, exit_code, **pod or {}), **fields}


def template(gb=1, cpu="100m", seconds=None, exit_code=None, annotations=None, extra=None, **spec):
    """On a played node it runs for `seconds`, or until it is ended. `extra` are further resources."""
    script = {played.SECONDS: seconds, played.EXIT_CODE: exit_code}
    resources = {"requests": {"cpu": cpu, "memory": f"{gb}Gi"}, "limits": extra or {}}
    return {
        "metadata": {
            "annotations": {key: str(value) for key, value in script.items() if value is not None} | (annotations or {})
        },
        "spec": {"containers": [{"name": "main", "image": "busybox", "resources": resources}], **spec},
    }


def _object(kind, name, spec):
    return {"apiVersion": API_VERSION, "kind": kind, "metadata": {"name": name}, "spec": spec}
