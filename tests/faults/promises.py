"""What must hold at every change of the store, whatever the faults."""

from collections import Counter

from tests.faults.store import takes_room
from tests.faults.tenants import CAPPED_GB, GPU_NODE, NODE_GB, OUTSIDER, gigabytes
from yarnkube.api import names
from yarnkube.cluster.pods import Charge
from yarnkube.core.ranges import Ranges


class Promises:
    def __init__(self, world):
        self._world = world
        self._store = world.store
        self.succeeded = set()  # The containers that really did.
        self._recorded = set()

    def check(self, plural, before, after):
        if plural == "pods" and after:
            if takes_room(after) and not (before and takes_room(before)):
                self._check_start(after)
            if after["status"]["phase"] == "Succeeded" and "deletionTimestamp" not in after["metadata"]:
                self.succeeded.add(container(after))
        if plural == "pods" and before and self._world.writer and not container(before):
            ending = after is None or ("deletionTimestamp" in after["metadata"]) > (
                "deletionTimestamp" in before["metadata"]
            )
            may_end = self._world.tenants.may_be_stopped(before)
            assert may_end or not ending, f"it deleted {before['metadata']['name']}, which it had no cause to"
        if plural == "yarnapplications" and after and "status" in after:
            self._check_status(before, after)

    def _check_start(self, pod):
        name, node, asked = pod["metadata"]["name"], pod["spec"]["nodeName"], pod["metadata"]["annotations"]
        running = [each for each in self._store.objects["pods"].values() if takes_room(each)]
        if mine := container(pod):
            assert sum(container(each) == mine for each in running) == 1, f"{name} runs twice at once"
            assert mine not in self._recorded, f"{name} runs again after a recorded success"
        assert asked["tenant"] != OUTSIDER, f"{name} runs against the ACL"
        assert (node == GPU_NODE) == (asked["partition"] == "gpu"), f"{name} is in the wrong partition"
        assert asked.get("only-on", node) == node, f"{name} left its node"
        assert sum(gigabytes(each) for each in running if each["spec"]["nodeName"] == node) <= NODE_GB, (
            f"{node} is overfull"
        )
        usage = Counter()
        for each in running:
            if self._world.tenants.is_counted(each):
                usage[each["metadata"]["annotations"]["charged-queue"]] += gigabytes(each)
        assert asked["charged-queue"] != "capped" or usage["capped"] <= CAPPED_GB, f"{name} passes its queue's maximum"

    def _check_status(self, before, after):
        uid, status, earlier = after["metadata"]["uid"], after["status"], before.get("status", {})
        recorded = {
            (uid, task["name"], index) for task in status["tasks"] for index in Ranges(task["succeededIndexes"])
        }
        assert recorded <= self.succeeded, "a success is recorded that never happened"
        assert {each for each in self._recorded if each[0] == uid} <= recorded, "a recorded success is forgotten"
        self._recorded |= recorded
        if "workload" in after["spec"]:
            return
        if "finishTime" in earlier:
            assert status["state"] == earlier["state"], "an application that had ended changed its state"
        if status["state"] == "FINISHED" and "master" not in after["spec"]:
            due = {(uid, task["name"], index) for task in status["tasks"] for index in range(task["count"])}
            assert due <= recorded, "it finished with a container lost"


def container(pod):
    charge = Charge.parse(pod["metadata"]["annotations"].get(names.CHARGED_TO, ""))
    return charge and (charge.application, charge.task, charge.index)
