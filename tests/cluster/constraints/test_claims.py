"""Claims that wait for their first consumer, with Kubernetes' own volume controllers. The test is the provisioner."""

import pytest

from tests.cluster.constraints.cases import DRIVER, HOST, STORAGE, manifest
from tests.cluster.manifests import application, node, nodes, task
from tests.cluster.observing import await_diagnostics, await_live, await_state, name, pods, spread
from tests.cluster.operator.test_plain_pods import replicated, running
from tests.waiting import eventually
from yarnkube.cluster.volume_specs import NO_PROVISIONER, SELECTED_NODE

ZONE = "topology.kubernetes.io/zone"


class Storage:
    """One StorageClass and its volumes, named after the test's namespace."""

    def __init__(self, kubectl):
        self.kubectl = kubectl
        self.name = kubectl.namespace
        self.claim_spec = {
            "accessModes": ["ReadWriteOnce"],
            "resources": {"requests": {"storage": "1Gi"}},
            "storageClassName": self.name,
        }

    def define(self, provisioner, **fields):
        fields |= {"provisioner": provisioner, "volumeBindingMode": "WaitForFirstConsumer"}
        self.kubectl.create(manifest("StorageClass", self.name, STORAGE, labels={"test": self.name}, **fields))

    def add_volume(self, volume, host, **spec):
        term = {"matchExpressions": [{"key": HOST, "operator": "In", "values": [host]}]}
        spec |= {
            "accessModes": ["ReadWriteOnce"],
            "capacity": {"storage": "1Gi"},
            "storageClassName": self.name,
            "local": {"path": "/mnt/disk"},
            "nodeAffinity": {"required": {"nodeSelectorTerms": [term]}},
        }
        self.kubectl.create(
            manifest("PersistentVolume", f"{self.name}-{volume}", labels={"test": self.name}, spec=spec)
        )

    def selected(self, claim):
        return eventually(lambda: self.kubectl.get("pvc", claim)["metadata"]["annotations"][SELECTED_NODE])

    def provision(self, claim):
        host, metadata = self.selected(claim), self.kubectl.get("pvc", claim)["metadata"]
        self.add_volume(claim, host, claimRef={key: metadata[key] for key in ("namespace", "name", "uid")})
        return host


@pytest.fixture
def storage(kubectl):
    yield Storage(kubectl)
    kubectl("delete", "storageclasses,persistentvolumes", f"--selector=test={kubectl.namespace}", "--wait=false")


def test_a_pod_is_made_once_its_volume_is_and_a_provisioner_can_ask_for_another_node(cluster, kubectl, storage):
    cluster.add_nodes([*nodes(2, labels={ZONE: "a"}), node("far", labels={ZONE: "b"})])
    storage.define(DRIVER, allowedTopologies=[{"matchLabelExpressions": [{"key": ZONE, "values": ["a"]}]}])
    volumes = [{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}]
    kubectl.apply(application("job", task(2, pod={"volumes": volumes})))
    await_diagnostics(kubectl, "job", "/data does not exist")

    kubectl.create(manifest("PersistentVolumeClaim", "data", spec=storage.claim_spec))
    first = storage.selected("data")
    await_diagnostics(kubectl, "job", f"node {first} is held while the claim")
    assert not pods(kubectl, "job")
    kubectl("cordon", first)
    kubectl("annotate", "pvc", "data", f"{SELECTED_NODE}-")

    second = storage.provision("data")
    assert {first, second} == {"node-1", "node-2"}
    assert spread(await_live(kubectl, "job", 2)) == {second: 2}


def test_a_kill_does_not_wait_for_a_volume(cluster, kubectl, storage):
    cluster.add_nodes(nodes(1))
    storage.define(DRIVER)
    kubectl.create(manifest("PersistentVolumeClaim", "data", spec=storage.claim_spec))
    volumes = [{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}]
    kubectl.apply(application("job", task(gb=16, pod={"volumes": volumes})))
    storage.selected("data")

    kubectl.patch("yapp", "job", {"spec": {"kill": True}})
    await_state(kubectl, "job", "KILLED")
    kubectl.apply(application("next", task(gb=16)))
    await_live(kubectl, "next", 1)


def test_each_pod_goes_where_its_ephemeral_volume_is_made_even_after_a_restart(cluster, kubectl, storage):
    cluster.add_nodes(nodes(3))
    storage.define(DRIVER)
    volumes = [{"name": "scratch", "ephemeral": {"volumeClaimTemplate": {"spec": storage.claim_spec}}}]
    kubectl.apply(application("job", task(3, pod={"volumes": volumes})))
    chosen = {name(each): storage.selected(f"{name(each)}-scratch") for each in await_live(kubectl, "job", 3)}
    assert spread(pods(kubectl, "job")) == {None: 3}

    cluster.kill_operator()
    for pod in chosen:
        storage.provision(f"{pod}-scratch")
    assert {name(each): each["spec"]["nodeName"] for each in running(kubectl, 3)} == chosen


def test_a_stateful_set_takes_one_local_volume_for_each_pod(cluster, kubectl, storage):
    cluster.add_nodes(nodes(3))
    storage.define(NO_PROVISIONER)
    for volume in ("first", "second"):
        storage.add_volume(volume, "node-2")
    stateful = replicated("StatefulSet", "db", 3, in_queue=None)
    claims = [{"metadata": {"name": "data"}, "spec": storage.claim_spec}]
    stateful["spec"] |= {"podManagementPolicy": "Parallel", "volumeClaimTemplates": claims}

    kubectl.apply(stateful)
    assert spread(running(kubectl, 2)) == {"node-2": 2}
    (waiting,) = (each for each in kubectl.items("pods") if "nodeName" not in each["spec"])
    eventually(
        lambda: "3 with no free volume" in kubectl.get("pod", name(waiting))["status"]["conditions"][0]["message"]
    )

    storage.add_volume("third", "node-3")
    assert spread(running(kubectl, 3)) == {"node-2": 2, "node-3": 1}
