"""Documents for the offline commands."""

import json

from tests.importing.commands import yarnkube
from yarnkube.api.names import API_VERSION

OPEN = {"submit": {"users": ["*"]}}


def manifest(kind, name, spec):
    return {"apiVersion": API_VERSION, "kind": kind, "metadata": {"name": name}, "spec": spec}


def queue(name, **spec):
    return manifest("Queue", name, spec)


def label(name, **spec):
    return manifest("NodeLabel", name, spec)


def values(**settings):
    return {"scheduler": settings}


def workload(*applications, **nodes):
    """By default on one node of 10 CPUs and 10Gi."""
    return {"kind": "Workload", "nodes": [{"cpu": 10, "memory": "10Gi"} | nodes], "applications": list(applications)}


def work(name, count, duration, task=None, **fields):
    """Containers of 1 CPU and 1Gi."""
    return {"name": name, "tasks": [{"count": count, "duration": duration} | (task or {})], **fields}


def answer(*arguments, status=0):
    result = yarnkube(*arguments, "-o", "json")
    assert result.exit_code == status, result.output
    return json.loads(result.stdout)
