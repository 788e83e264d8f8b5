"""The cluster's people: they submit, edit, kill and delete work, and change nodes, queues and labels at random."""

from lab.simulated import nodes
from tests.cluster import manifests
from tests.faults.store import merged
from yarnkube.api import names
from yarnkube.cluster.claims import Membership
from yarnkube.controllers.submissions import stamp
from yarnkube.core.acl import Identity

NODES = ("node-1", "node-2", "node-3")
GPU_NODE = "gpu-1"
RELABELLED = "node-3"  # Usage follows it, so a maximum in the default partition says nothing of it.
NODE_GB = 4
CAPPED_GB = 3
OUTSIDER = "mallory"
NAMES = ("ant", "bee", "cow", "dog")  # Few, so that they are reused.


def gigabytes(pod):
    return int(pod["spec"]["containers"][0]["resources"]["requests"]["memory"].removesuffix("Gi"))


class Tenants:
    """A template's annotations say what its pods were promised."""

    def __init__(self, world):
        self._store = world.store
        self._random = world.random
        self._preempts = self._random.random() < 0.3
        self._lost_nodes = set()
        self._stoppable = set()  # Records of plain pods that were killed or deleted.
        self._serial = 0

    def set_up(self):
        settings = {"maxLocalityWait": 3, "maximumAmResourcePercent": 0.3, "reservationDelay": 2}
        settings["preemption"] = {"enable": self._preempts, "maxWaitBeforeKill": 2}
        self._store.create(
            "configmaps", {"metadata": {"name": "yarnkube-settings"}, "data": {"settings.yaml": str(settings)}}
        )
        self._store.create("nodelabels", manifests.node_label("gpu", nodes=[GPU_NODE]))
        self._store.create("queues", manifests.queue("root", acl={"submit": {"users": ["alice", "bob"]}}))
        maximum = {"memory": f"{CAPPED_GB}Gi"}
        self._store.create("queues", manifests.queue("root.capped", 20, {}, maximumCapacityByResource=maximum))
        self.restore()

    def restore(self):
        """Every node is back, and every queue lets its work end."""
        for name in (*NODES, GPU_NODE):
            self._put("nodes", self._node(name))
        for name in "ab":
            self._put("queues", self._queue(name, 40))
        if "spare" in self._store.objects["nodelabels"]:
            self._store.delete("nodelabels", "spare")

    def act(self):
        deeds = {
            self.submit: 5,
            self._make_plain_pods: 2,
            self._restart_plain_pods: 1,
            self._edit_application: 3,
            self._delete_application: 1,
            self._delete_pod: 3,
            self._change_node: 2,
            self._change_queue: 2,
            self._change_label: 1,
        }
        self._random.choices(list(deeds), list(deeds.values()))[0]()

    def submit(self):
        pick, name = self._random, self._random.choice(NAMES)
        if name in self._store.objects["yarnapplications"]:
            self._store.delete("yarnapplications", name)
        user, queue = pick.choice(["alice", "alice", "bob", OUTSIDER]), pick.choice(["a", "b", "capped"])
        tasks = [self._task("map", user, queue), self._task("reduce", user, queue) | {"after": ["map"]}][
            : pick.randint(1, 2)
        ]
        spec = {"queue": f"root.{queue}"}
        if pick.random() < 0.3:
            spec["master"] = {"template": self._template(user, queue, 1, ""), "maxAttempts": 3}
        elif pick.random() < 0.2 and queue != "capped" and "relaxLocality" not in tasks[0]:
            spec["gangSize"] = 2
        application = manifests.application(name, *tasks, **spec)
        application["metadata"]["annotations"] = stamp(Identity(user))
        self._store.create("yarnapplications", application)

    def may_be_stopped(self, plain_pod):
        record = plain_pod["metadata"]["annotations"][names.CHARGED_TO].partition("/")[0]
        return self._preempts or record in self._stoppable or plain_pod["spec"].get("nodeName") in self._lost_nodes

    def is_counted(self, pod):
        """What is left of an application that has been deleted or has ended is on its way out, and in no queue."""
        annotations = pod["metadata"]["annotations"]
        owner = annotations[names.CHARGED_TO].partition("/")[0]
        if pod["spec"]["nodeName"] == RELABELLED:
            return False
        if "ownerReferences" not in pod["metadata"]:
            return owner not in self._stoppable
        return any(
            each["metadata"]["uid"] == owner
            and "finishTime" not in each.get("status", {})
            and not each["spec"].get("kill")
            for each in self._store.objects["yarnapplications"].values()
        )

    def _task(self, name, user, queue):
        pick = self._random
        label = "gpu" if queue != "capped" and pick.random() < 0.15 else ""
        task = {"name": name, "nodeLabel": label, "template": self._template(user, queue, pick.randint(1, 2), label)}
        if pick.random() < 0.3:
            task["splits"] = [{"hosts": pick.sample(NODES, 2)} for _ in range(pick.randint(1, 4))]
        else:
            task["count"] = pick.randint(1, 5)
            if not label and pick.random() < 0.2:
                task |= {"hosts": [host := pick.choice(NODES)], "relaxLocality": False}
                task["template"]["metadata"]["annotations"]["only-on"] = host
        if pick.random() < 0.2:
            task["template"]["spec"]["schedulingGates"] = [{"name": "hold"}]
        return task

    @staticmethod
    def _template(user, queue, gb, label):
        return manifests.template(gb, annotations={"tenant": user, "charged-queue": queue, "partition": label})

    def _make_plain_pods(self):
        """As the webhook would stamp them. Each takes the place of any earlier pod of its name."""
        pick = self._random
        user, queue = pick.choice(["alice", "bob", OUTSIDER]), pick.choice(["a", "capped"])
        self._serial += 1
        membership = Membership(f"job-{self._serial}", "Job", "job")
        for name in pick.sample(NAMES, pick.randint(1, 3)):
            if name in self._store.objects["pods"]:
                self._store.delete("pods", name, at_once=True)
            stamps = stamp(Identity(user)) | {names.CHARGED_TO: str(membership), names.QUEUE: f"root.{queue}"}
            pod = merged(
                self._template(user, queue, pick.randint(1, 2), ""), {"metadata": {"name": name, "annotations": stamps}}
            )
            self._store.create("pods", merged(pod, {"spec": {"schedulerName": names.SCHEDULER}}))

    def _restart_plain_pods(self):
        """Their records are killed, and new pods take their names before the operator has deleted the old ones."""
        for name, application in list(self._store.objects["yarnapplications"].items()):
            if "workload" in application["spec"]:
                self._stoppable.add(name)
                self._store.patch("yarnapplications", name, {"spec": {"kill": True}})
        self._make_plain_pods()

    def _edit_application(self):
        if not (application := self._any("yarnapplications")):
            return
        pick, spec, name = self._random, application["spec"], application["metadata"]["name"]
        edits = [{"priority": pick.randint(0, 3)}, {"kill": True}]
        if spec.get("queue") != "root.capped":
            edits.append({"queue": pick.choice(["root.a", "root.b"])})
        if "count" in (first := spec.get("tasks", [{}])[0]):
            edits += [{"tasks": [first | {"count": pick.randint(0, 6)}, *spec["tasks"][1:]]}] * 2
        if "kill" in (edit := pick.choice(edits)):
            self._stoppable.add(name)
        self._store.patch("yarnapplications", name, {"spec": edit})

    def _delete_application(self):
        if application := self._any("yarnapplications"):
            self._stoppable.add(application["metadata"]["name"])
            self._store.delete("yarnapplications", application["metadata"]["name"])

    def _delete_pod(self):
        if pod := self._any("pods"):
            self._store.delete("pods", pod["metadata"]["name"], at_once=self._random.random() < 0.5)

    def _change_node(self):
        name = self._random.choice([*NODES, GPU_NODE])
        if name not in self._store.objects["nodes"]:
            self._store.create("nodes", self._node(name))
        elif self._random.random() < 0.5:
            self._lost_nodes.add(name)
            self._store.delete("nodes", name)
        else:
            self._store.patch("nodes", name, {"spec": {"unschedulable": self._random.random() < 0.5}})

    def _change_queue(self):
        pick, name = self._random, self._random.choice("ab")
        if pick.random() < 0.2 and f"root.{name}" in self._store.objects["queues"]:
            self._store.delete("queues", f"root.{name}")
        else:
            settings = {"maximumCapacity": pick.choice([30, 100]), "state": pick.choice(["RUNNING"] * 4 + ["STOPPED"])}
            self._put("queues", self._queue(name, pick.choice([0, 20, 40, 70]), **settings))

    def _change_label(self):
        pick = self._random
        self._put(
            "nodelabels",
            manifests.node_label("spare", nodes=[RELABELLED] * pick.randint(0, 1), taint=pick.random() < 0.5),
        )

    def _put(self, plural, body):
        if present := self._store.objects[plural].get(body["metadata"]["name"]):
            self._store.replace(plural, present | {"spec": body["spec"]})
        else:
            self._store.create(plural, body)

    def _any(self, plural):
        return self._random.choice([*self._store.objects[plural].values()] or [None])

    @staticmethod
    def _queue(name, capacity, **settings):
        return manifests.queue(f"root.{name}", capacity, {}, nodeLabelCapacities={"gpu": {"capacity": 50}}, **settings)

    @staticmethod
    def _node(name):
        node = nodes.node(name, rack=f"rack-{name[-1] in '12'}", resources={"memory": f"{NODE_GB}Gi"})
        return node | {"status": nodes.next_status(node)}
