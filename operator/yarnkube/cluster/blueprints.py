"""From a task's template to each of its pods."""

from hashlib import sha256

from yarnkube.api import names
from yarnkube.api.templates import PodTemplate
from yarnkube.cluster import pods
from yarnkube.cluster.client import Json
from yarnkube.cluster.events import Reference
from yarnkube.cluster.footprints import Footprint
from yarnkube.cluster.pods import Charge

LONGEST_PREFIX = 42  # Leaves room for a hash, an index and an attempt within a host name's 63 characters.


class Blueprint:
    footprint: Footprint  # After admission. A dry run shows it before any pod is made.

    def __init__(self, application: Reference, task: str, template: PodTemplate) -> None:
        self.collection = pods.collection(application.namespace)
        self._spec: Json = template.spec.written() | {
            "schedulerName": names.SCHEDULER,
            "restartPolicy": template.spec.restart_policy,
        }
        self._labels = template.metadata.labels | {names.APPLICATION: application.name, names.TASK: task}
        self._annotations = template.metadata.annotations
        self._owner = {
            "apiVersion": application.api_version,
            "kind": application.kind,
            "name": application.name,
            "uid": application.uid,
            "controller": True,
            "blockOwnerDeletion": True,
        }
        readable = f"{application.name}-{task}"[:LONGEST_PREFIX].replace(".", "-").rstrip("-")
        self._prefix = f"{readable}-{sha256(f'{application.uid}/{task}'.encode()).hexdigest()[:8]}"

    def name(self, charge: Charge) -> str:
        """It follows from the charge, so a create that is repeated, even by another replica, makes no second pod."""
        return f"{self._prefix}-{charge.index}-{charge.attempt}"

    def path(self, charge: Charge) -> str:
        return f"{self.collection}/{self.name(charge)}"

    def pod(self, charge: Charge, split_input: str) -> Json:
        """Not yet on a node. Its `metadata`, annotations and `spec` are its own; what lies deeper is shared."""
        variables = [
            {"name": "YARNKUBE_INDEX", "value": str(charge.index)},
            # The kubelet would expand $(NAME).
            {"name": "YARNKUBE_INPUT", "value": split_input.replace("$", "$$")},
        ]
        containers = {
            kind: [container | {"env": variables + container.get("env", [])} for container in self._spec[kind]]
            for kind in ("initContainers", "containers")
            if kind in self._spec
        }
        return {
            "apiVersion": "v1",
            "kind": "Pod",
            "metadata": {
                "name": self.name(charge),
                "labels": self._labels | {names.INDEX: str(charge.index)},
                "annotations": self._annotations | {names.CHARGED_TO: str(charge)},
                "ownerReferences": [self._owner],
            },
            "spec": self._spec | containers,
        }
