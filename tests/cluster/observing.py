"""What a user sees of applications and queues, and what they do to pods."""

from collections import Counter

from lab.provider import CommandError
from lab.simulated import pods as played
from tests.waiting import eventually
from yarnkube.api import names


def status(kubectl, application):
    path = f"/apis/{names.API_VERSION}/namespaces/{kubectl.namespace}/yarnapplications/{application}"
    return kubectl.cluster.control_plane.request("GET", path).get("status", {})


def pods(kubectl, application, task=None):
    """Ended ones too, by index and then by attempt."""
    selector = f"{names.APPLICATION}={application}" + (f",{names.TASK}={task}" if task else "")
    path = f"/api/v1/namespaces/{kubectl.namespace}/pods"
    found = kubectl.cluster.control_plane.request("GET", path, labelSelector=selector)["items"]
    return sorted(found, key=lambda pod: (index(pod), name(pod)))


def live(kubectl, application, task=None):
    return [pod for pod in pods(kubectl, application, task) if pod["status"]["phase"] in ("Pending", "Running")]


def name(pod):
    return pod["metadata"]["name"]


def index(pod):
    return int(pod["metadata"]["labels"][names.INDEX])


def uids(objects):
    return {each["metadata"]["uid"] for each in objects}


def spread(some_pods):
    return dict(Counter(pod["spec"].get("nodeName") for pod in some_pods))


def await_live(kubectl, application, count, task=None):
    def counted():
        found = live(kubectl, application, task)
        assert len(found) == count, status(kubectl, application)
        return found or True

    return eventually(counted)


def await_state(kubectl, application, state):
    def reached():
        seen = status(kubectl, application)
        assert seen.get("state") == state, seen
        return seen

    return eventually(reached)


def await_diagnostics(kubectl, application, *phrases):
    def said():
        text = status(kubectl, application)["diagnostics"]
        assert all(phrase in text for phrase in phrases), text
        return text

    return eventually(said)


def ready(kubectl, kind, object_name):
    """Its Ready condition, once that is of the present spec."""

    def current():
        found = kubectl.get(kind, object_name)
        (condition,) = found["status"]["conditions"]
        assert condition["observedGeneration"] == found["metadata"]["generation"]
        return condition

    return eventually(current)


def declare(kubectl, *manifests):
    """Apply Queues and NodeLabels, and wait until they are in force."""
    kubectl.apply(*manifests)
    for each in manifests:
        eventually(lambda each=each: ready(kubectl, each["kind"], name(each))["status"] == "True")


def events(kubectl, object_name):
    return {
        event["reason"]: event["message"]
        for event in kubectl.items("events")
        if event["involvedObject"]["name"] == object_name and event["source"].get("component") == names.SCHEDULER
    }


def end(kubectl, *some_pods, exit_code=0):
    script = (f"{played.SECONDS}=0", f"{played.EXIT_CODE}={exit_code}")
    kubectl("annotate", "pod", "--overwrite", *map(name, some_pods), *script)


def refusal(command, *arguments):
    try:
        answer = command(*arguments)
    except CommandError as refused:
        return refused.output
    raise AssertionError(f"it was not refused: {answer}")
