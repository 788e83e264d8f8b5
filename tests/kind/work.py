"""Small applications whose containers really run."""

from lab.kind.images import BUSYBOX
from lab.provider import Options
from tests.waiting import eventually
from yarnkube.api import names

PATIENCE_SECONDS = 180


def options(*sets):
    """The suite's installation. Its agents report often, so that a test need not wait long for one to be missed."""
    return Options(nodes=2, sets=["agent.reportSeconds=3", *sets])


def pod_spec(script, cpu="100m", host_folder=None):
    """`host_folder` is the node's, and is /data in the container."""
    container = {
        "name": "main",
        "image": BUSYBOX,
        "command": ["sh", "-ec", script],
        "resources": {"requests": {"cpu": cpu, "memory": "32Mi"}},
    }
    spec = {"restartPolicy": "Never", "terminationGracePeriodSeconds": 1, "containers": [container]}
    if host_folder:
        container["volumeMounts"] = [{"name": "data", "mountPath": "/data", "readOnly": True}]
        spec["volumes"] = [{"name": "data", "hostPath": {"path": host_folder, "type": "DirectoryOrCreate"}}]
    return spec


def application(name, spec, **task):
    return {
        "apiVersion": names.API_VERSION,
        "kind": "YarnApplication",
        "metadata": {"name": name},
        "spec": {"tasks": [{"name": "work", "template": {"spec": spec}, **task}]},
    }


def slices(on_node):
    """The CPU cgroups of the agent's slice on a node, and its systemd units."""
    script = """
        cd /sys/fs/cgroup; if [ -d cpu ]; then cd cpu/; fi
        find . -type d -name '*hadoop?yarn*' 2> /dev/null || :
        systemctl list-units --plain --no-legend '*hadoop?yarn*' | cut -d' ' -f1
    """
    return on_node(script).split()


def submit(kubectl, manifest):
    """Just after an operator has gone, a Service may still lead to it, and the webhooks fail closed."""
    eventually(lambda: kubectl.apply(manifest), PATIENCE_SECONDS)


def pods(kubectl, name):
    return kubectl.items("pods", f"{names.APPLICATION}={name}")


def running_containers(kubectl, name, count):
    """Their IDs, once the application has exactly `count` pods and all of them run."""

    def all_run():
        statuses = [pod["status"]["containerStatuses"][0] for pod in pods(kubectl, name)]
        assert ["running" in status["state"] for status in statuses] == [True] * count, statuses
        return {status["containerID"] for status in statuses}

    return eventually(all_run, PATIENCE_SECONDS)


def succeeded(kubectl, name):
    """The application's status, once it has ended, which it must do well."""

    def has_ended():
        status = kubectl.get("yarnapplication", name)["status"]
        assert status["finalStatus"] != "UNDEFINED", status
        return status

    status = eventually(has_ended, PATIENCE_SECONDS)
    assert status["finalStatus"] == "SUCCEEDED", status
    return status
