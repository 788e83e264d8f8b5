"""A failed request in the user's words: the cause, and the next step."""

import re
from http import HTTPStatus

from yarnkube.api import names
from yarnkube.cluster.client import NO_ANSWER, ApiError

OTHER_CLUSTER = "If you meant another, name its --context."
_RBAC_REFUSAL = re.compile(r'cannot (\w+) resource "([^"]+)"')


def is_unserved(error: ApiError) -> bool:
    """The server has no such kind of object."""
    return error.status == HTTPStatus.NOT_FOUND and str(error) == HTTPStatus.NOT_FOUND.phrase


def explain(error: ApiError, server: str) -> str:
    if error.status == NO_ANSWER:
        cause = str(error.__cause__ or "") or "it timed out"
        return f"The cluster at {server} does not answer: {cause}\nCheck that it is up. {OTHER_CLUSTER}"
    if error.status == HTTPStatus.UNAUTHORIZED:
        return f"The cluster at {server} does not accept the kubeconfig's credentials. Log in again."
    if is_unserved(error):
        return f"yarnkube is not installed in the cluster at {server}. Install its chart. {OTHER_CLUSTER}"
    if "failed calling webhook" in str(error) and names.GROUP in str(error):
        pods = "kubectl get pods --all-namespaces -l app.kubernetes.io/name=yarnkube"
        return f"yarnkube's operator does not answer, so nothing was changed: {error}\nSee `{pods}`."
    if error.status == HTTPStatus.FORBIDDEN and (refused := _RBAC_REFUSAL.search(str(error))):
        return f"{error}\nAsk an administrator for {_grant(refused[1], refused[2])}."
    return str(error).rpartition("denied the request: ")[2]


def _grant(verb: str, resource: str) -> str:
    """What would give that right."""
    reads = verb in ("get", "list")
    if resource == names.APPLICATIONS:
        return f"the role yarnkube-{'view' if reads else 'edit'} in that namespace, or name another with -n"
    if resource in (names.QUEUES, names.NODE_LABELS):
        return f"the role yarnkube-{'view' if reads else 'admin'}, in a ClusterRoleBinding"
    return f"the right to {verb} {resource}"
