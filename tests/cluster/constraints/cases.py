"""Random small clusters, each with one pod to place, from a seed.

All cases share one API server. A case's nodes, labels and domains carry its name, so it is a cluster of its own.
"""

from dataclasses import dataclass
from random import Random

from lab.simulated.nodes import node
from yarnkube.cluster.pod_rules import PREFERRED, REQUIRED
from yarnkube.cluster.volume_specs import BIND_COMPLETED, NO_PROVISIONER, SELECTED_NODE, ZONE_LABELS

HOST = "kubernetes.io/hostname"
NOT_READY = "node.kubernetes.io/not-ready"  # No controller runs to take it off.
NAMESPACES = {"a": {"team": "red"}, "b": {"team": "red"}, "c": {"team": "blue"}}
HOME = "a"
ACCOUNT = "cases"
DRIVER = "disks.example.com"
MEASURED_DRIVER = "measured.example.com"
OVERHEADS = {f"overhead-{cores}": {"cpu": str(cores)} for cores in (2, 3)}
APPS = ["web", "db"]
STORAGE = "storage.k8s.io/v1"


def manifest(kind, name, api_version="v1", namespace=None, labels=None, annotations=None, **fields):
    metadata = {"name": name, "namespace": namespace, "labels": labels, "annotations": annotations}
    return {"apiVersion": api_version, "kind": kind, "metadata": _present(metadata), **_present(fields)}


def common_ground():
    yield from (manifest("Namespace", name, labels=labels) for name, labels in NAMESPACES.items())
    yield from (manifest("ServiceAccount", ACCOUNT, namespace=name) for name in NAMESPACES)
    yield manifest("CSIDriver", MEASURED_DRIVER, STORAGE, spec={"storageCapacity": True})
    for name, overhead in OVERHEADS.items():
        yield manifest("RuntimeClass", name, "node.k8s.io/v1", handler="runc", overhead={"podFixed": overhead})


class Case:
    def __init__(self, seed, constraints):
        self.name = f"c{seed}"
        self.constraints = constraints
        self.random = Random(seed)
        self.zone = f"example.com/zone-{self.name}"
        self.nodes = [self._node(number) for number in range(3)]
        self.objects = [*self.nodes]
        self.terminating = []  # Pods to delete. With no kubelet, they stay.
        self.owned = []  # Claims to make once the pod exists, as its own.
        self.pod = self._pod(self.name, HOME, nodeSelector={"case": self.name}, tolerations=[_tolerating(NOT_READY)])
        self.spec = self.pod["spec"]
        for constraint in constraints:
            CONSTRAINTS[constraint].add(self)

    # Sizes.

    def init_containers(self):
        self.spec.setdefault("initContainers", []).extend(self._container(self.pick(1, 3, 4)) for _ in range(2))

    def sidecars(self):
        before = self.spec.setdefault("initContainers", [])
        before.append(self._container(self.pick(1, 2, 3), restartPolicy="Always"))
        before.insert(self.pick(0, len(before)), self._container(self.pick(1, 2)))

    def overhead(self):
        self.spec["runtimeClassName"] = self.pick(*OVERHEADS)

    # The node itself.

    def node_affinity(self):
        terms = [self._node_term() for _ in range(self.pick(1, 1, 2))]
        self._affinity(self.spec, "nodeAffinity")[REQUIRED] = {"nodeSelectorTerms": terms}

    def taints(self):
        for each in self.random.sample(self.nodes, 2):
            effect = self.pick("NoSchedule", "NoSchedule", "NoExecute", "PreferNoSchedule")
            each["spec"]["taints"].append({"key": "for", "value": self.pick(*APPS), "effect": effect})
        self.spec["tolerations"] += self.pick([], [{"key": "for", "value": "db"}], [_tolerating("for", "NoExecute")])

    def gates(self):
        self.spec["schedulingGates"] = self.pick([], [{"name": "example.com/hold"}])

    # Other pods.

    def host_ports(self):
        for spec in (self.spec, *(self._resident()["spec"] for _ in range(3))):
            port = {"containerPort": 80, "hostPort": 80, "protocol": self.pick(*["TCP"] * 7, "UDP")}
            port["hostIP"] = self.pick("", "", "0.0.0.0", "10.0.0.1", "10.0.0.2")
            place = self.pick(*["containers"] * 6, "sidecar", "sidecar", "init")
            container = self._container(ports=[port], restartPolicy="Always" if place == "sidecar" else None)
            spec.setdefault(place if place == "containers" else "initContainers", []).append(container)

    def pod_affinity(self):
        self._residents(3)
        self._affinity(self.spec, "podAffinity")[REQUIRED] = [self._pod_term() for _ in range(self.pick(1, 1, 2))]

    def pod_anti_affinity(self):
        self._residents(4)
        self._affinity(self.spec, "podAntiAffinity")[REQUIRED] = [self._pod_term() for _ in range(2)]

    def anti_affinity_of_others(self):
        for resident in self._residents(3):
            terms = [self._pod_term(in_case=True) for _ in range(2)]
            self._affinity(resident["spec"], "podAntiAffinity")[REQUIRED] = terms

    def spread(self):
        self._residents(5, namespace=HOME)
        if self.chance(0.5) and "taints" not in self.constraints:  # For the node policies to act on.
            self.pick(self.node_affinity, self.taints)()
        self.spec["topologySpreadConstraints"] = [
            self._spread(key) for key in self.pick([HOST], [HOST], [self.zone], [HOST, self.zone])
        ]

    def preferences(self):
        """They refuse nothing."""
        self._residents(2)
        for kind in ("podAffinity", "podAntiAffinity"):
            self._affinity(self.spec, kind)[PREFERRED] = [{"weight": 50, "podAffinityTerm": self._pod_term()}]
        soft = {"maxSkew": 1, "topologyKey": "absent", "whenUnsatisfiable": "ScheduleAnyway", "labelSelector": {}}
        self.spec.setdefault("topologySpreadConstraints", []).append(soft)

    # Volumes.

    def volume_affinity(self):
        self._mount(self.spec, self._bound_claim(nodeAffinity={"required": {"nodeSelectorTerms": [self._node_term()]}}))

    def volume_zones(self):
        for each in self.nodes:
            keys = self.random.sample(list(ZONE_LABELS), self.pick(0, 2, 4, 4))
            each["metadata"]["labels"] |= {key: self.pick("x", "y") for key in keys}
        keys = self.random.sample(list(ZONE_LABELS), self.pick(1, 1, 2))
        self._mount(self.spec, self._bound_claim({key: self.pick("x", "y", "x__y", "x__z") for key in keys}))

    def attach_limits(self):
        for each in self.nodes:
            driver = {
                "name": DRIVER,
                "nodeID": "id",
                "allocatable": self.pick(None, *({"count": n} for n in (1, 1, 2))),
            }
            self._add("CSINode", STORAGE, _name(each), spec={"drivers": [_present(driver)]})
        claims = [self._bound_claim(), self._bound_claim(), self._claim(storageClassName=self._class())]
        for claim in self.random.sample(claims, self.pick(1, 1, 2)):
            self._mount(self.spec, claim)
        for resident in self._residents(2, namespace=HOME):
            self._mount(resident["spec"], self.pick(*claims))
        source = {"persistentVolumeName": self.pick(*claims[:2])["spec"]["volumeName"]}
        self._add("VolumeAttachment", STORAGE, spec={"attacher": DRIVER, "nodeName": self._host(), "source": source})

    def one_pod_claims(self):
        claim = self._bound_claim(accessModes=[self.pick(*["ReadWriteOncePod"] * 5, "ReadWriteOnce")])
        self._mount(self.spec, claim)
        self._mount(self._resident(self.pick(HOME, HOME, "b"))["spec"], claim)

    def unbound_claims(self):
        faults = [
            lambda: manifest("PersistentVolumeClaim", "absent"),
            lambda: self._claim(storageClassName=self._class(volumeBindingMode="Immediate")),
            lambda: self._claim(storageClassName=self.pick("", "absent")),
            lambda: self._claim(storageClassName=self._class(), volumeName="absent"),
            lambda: self._claim({BIND_COMPLETED: "yes"}, volumeName="absent"),
        ]
        self._mount(self.spec, self.pick(*faults)() if self.chance(0.5) else self._bound_claim())

    def ephemeral_volumes(self):
        volume = self._unique("volume")
        claim = self._claim(storageClassName=self._class(allowedTopologies=self._topologies()))
        claim["metadata"]["name"] = f"{self.name}-{volume}"
        template = {"volumeClaimTemplate": {"spec": claim["spec"]}}
        self.spec.setdefault("volumes", []).append({"name": volume, "ephemeral": template})
        if self.chance(0.9):  # Otherwise it is another's.
            self.objects.remove(claim)
            self.owned += [claim] if self.chance(0.9) else []

    def provisioning(self):
        selected = {SELECTED_NODE: self._host()} if self.chance(0.3) else None
        storage_class = self._class(allowedTopologies=self._topologies() if self.chance(0.8) else None)
        self._mount(self.spec, self._claim(selected, storageClassName=storage_class))

    def storage_capacity(self):
        storage_class = self._class(provisioner=MEASURED_DRIVER)
        for each in self.random.sample(self.nodes, self.pick(2, 3)):
            self._add(
                "CSIStorageCapacity",
                STORAGE,
                namespace=HOME,
                storageClassName=storage_class,
                nodeTopology=self.pick(*[{"matchLabels": {HOST: _name(each)}}] * 8, {}, None),
                capacity=self.pick("1Gi", "2Gi", "5Gi"),
                maximumVolumeSize=self.pick(None, None, "1Gi", "2Gi"),
            )
        self._mount(self.spec, self._claim(storageClassName=storage_class))

    def local_volumes(self):
        provisioner = self.pick(*[NO_PROVISIONER] * 4, DRIVER)
        storage_class = self._class(provisioner=provisioner, allowedTopologies=self._topologies())
        selectors = [self.pick(None, None, None, {"matchLabels": {"speed": "fast"}}) for _ in range(self.pick(1, 1, 2))]
        claims = [self._claim(storageClassName=storage_class, selector=selector) for selector in selectors]
        for claim in claims:
            self._mount(self.spec, claim)
        faults = [{"volumeMode": "Block"}, {"accessModes": ["ReadOnlyMany"]}, {"storageClassName": "other"}]
        faults += [{"claimRef": {"namespace": HOME, "name": "another"}}, {"capacity": {"storage": "1Gi"}}]
        for number in range(4):
            term = {"matchExpressions": [{"key": HOST, "operator": "In", "values": [self._host()]}]}
            spec = {"storageClassName": storage_class, "nodeAffinity": {"required": {"nodeSelectorTerms": [term]}}}
            if number == 0 and provisioner == NO_PROVISIONER and self.chance(0.2):
                spec["claimRef"] = {"namespace": HOME, "name": _name(claims[0])}
            fault = self.pick(*faults) if self.chance(0.3) else {}
            volume = self._volume({"speed": self.pick("fast", "fast", "slow")}, **spec | fault)
            volume["status"] = {"phase": self.pick(*["Available"] * 9, "Released")}

    # Parts.

    def pick(self, *choices):
        return self.random.choice(choices)

    def chance(self, probability):
        return self.random.random() < probability

    def _unique(self, kind):
        return f"{self.name}-{kind}-{self.random.getrandbits(32):x}"

    def _add(self, kind, api_version="v1", name=None, **fields):
        self.objects.append(manifest(kind, name or self._unique(kind.lower()), api_version, **fields))
        return self.objects[-1]

    def _host(self):
        return _name(self.pick(*self.nodes))

    def _node(self, number):
        labels = {"case": self.name, "size": str(self.pick(1, 5, 10))}
        labels |= {self.zone: self.pick("east", "west")} if self.chance(0.9) else {}
        made = node(f"{self.name}-{number}", labels=labels, resources={"cpu": str(self.pick(2, 3, 4, 5))})
        made["status"]["conditions"] = [{"type": "Ready", "status": "True"}]
        return made

    def _node_term(self):
        key, operator, values = self.pick(
            *((self.zone, operator, ["east"]) for operator in ("In", "NotIn")),
            *(("size", operator, ["5"]) for operator in ("Gt", "Lt", "In")),
            (self.zone, self.pick("Exists", "DoesNotExist"), []),
            (HOST, "In", [self._host()]),
        )
        return {"matchExpressions": [{"key": key, "operator": operator, "values": values}]}

    def _container(self, cores=0.1, **fields):
        resources = {"requests": {"cpu": str(cores)}}
        return _present({"name": self._unique("container"), "image": "busybox", "resources": resources, **fields})

    def _pod(self, name, namespace, **spec):
        labels = {"case": self.name, "app": self.pick(*APPS), "release": self.pick("1", "1", "2")}
        spec |= {"containers": [self._container()], "serviceAccountName": ACCOUNT}
        return manifest("Pod", name, namespace=namespace, labels=labels, spec=spec)

    def _resident(self, namespace=None):
        pod = self._pod(self._unique("pod"), namespace or self.pick(HOME, HOME, *NAMESPACES), nodeName=self._host())
        self.objects.append(pod)
        self.terminating += [pod] if self.chance(0.15) else []
        return pod

    def _residents(self, count, namespace=None):
        return [self._resident(namespace) for _ in range(count)]

    @staticmethod
    def _affinity(spec, kind):
        return spec.setdefault("affinity", {}).setdefault(kind, {})

    def _selector(self, in_case):
        own = {"case": self.name}
        operator = self.pick("In", "NotIn", "Exists")
        expression = {"key": "app", "operator": operator, "values": [] if operator == "Exists" else [self.pick(*APPS)]}
        usual = [{"matchLabels": own | {"app": self.pick(*APPS)}}, {"matchLabels": own}]
        usual += [{"matchLabels": own, "matchExpressions": [expression]}]
        rare = [None] if in_case else [None, {}, {"matchExpressions": [expression]}]
        return self.pick(*usual) if self.chance(0.85) else self.pick(*rare)

    def _pod_term(self, in_case=False):
        term = {"topologyKey": self.pick(HOST, HOST, self.zone), "labelSelector": self._selector(in_case)}
        if self.chance(0.3):
            term["namespaces"] = self.random.sample(list(NAMESPACES), 2)
        if self.chance(0.35):
            term["namespaceSelector"] = self.pick({}, *({"matchLabels": labels} for labels in NAMESPACES.values()))
        if term["labelSelector"] is not None and self.chance(0.3):
            term[self.pick("matchLabelKeys", "mismatchLabelKeys")] = ["release"]
        return _present(term)

    def _spread(self, key):
        selector = self._selector(in_case=False)
        constraint = {
            "topologyKey": key,
            "maxSkew": self.pick(1, 1, 1, 2),
            "whenUnsatisfiable": "DoNotSchedule",
            "labelSelector": selector,
            "matchLabelKeys": ["release"] if selector is not None and self.chance(0.2) else None,
            "minDomains": self.pick(None, None, 2, 3, 4),
            "nodeAffinityPolicy": self.pick(None, "Honor", "Ignore"),
            "nodeTaintsPolicy": self.pick(None, "Honor", "Ignore"),
        }
        return _present(constraint)

    def _topologies(self):
        return [{"matchLabelExpressions": [{"key": self.zone, "values": [self.pick("east", "west")]}]}]

    def _class(self, **fields):
        usual = {"provisioner": DRIVER, "volumeBindingMode": "WaitForFirstConsumer"}
        return _name(self._add("StorageClass", STORAGE, **usual | fields))

    def _claim(self, annotations=None, **spec):
        spec = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "2Gi"}}} | _present(spec)
        return self._add("PersistentVolumeClaim", namespace=HOME, annotations=annotations, spec=spec)

    def _volume(self, labels=None, **spec):
        usual = {"accessModes": ["ReadWriteOnce"], "capacity": {"storage": self.pick("2Gi", "3Gi")}}
        source = {"csi": {"driver": DRIVER, "volumeHandle": self._unique("disk")}}
        return self._add("PersistentVolume", labels=labels, spec=usual | source | spec)

    def _bound_claim(self, labels=None, **spec):
        volume = self._volume(labels, **spec)
        claim = self._claim({BIND_COMPLETED: "yes"}, volumeName=_name(volume), accessModes=spec.get("accessModes"))
        volume["spec"]["claimRef"] = {"namespace": HOME, "name": _name(claim)}
        return claim

    def _mount(self, spec, claim):
        volume = {"name": self._unique("volume"), "persistentVolumeClaim": {"claimName": _name(claim)}}
        spec.setdefault("volumes", []).append(volume)


@dataclass(frozen=True)
class Constraint:
    add: object
    refusal: str  # A pattern for kube-scheduler's words.
    cases: int = 32


CONSTRAINTS = {
    "init containers": Constraint(Case.init_containers, "Insufficient cpu", 44),
    "sidecars": Constraint(Case.sidecars, "Insufficient cpu", 60),
    "overhead": Constraint(Case.overhead, "Insufficient cpu"),
    "node affinity": Constraint(Case.node_affinity, "", 0),
    "taints": Constraint(Case.taints, "", 0),
    "preferences": Constraint(Case.preferences, "", 0),
    "scheduling gates": Constraint(Case.gates, "scheduling gates", 56),
    "host ports": Constraint(Case.host_ports, "free ports"),
    "pod affinity": Constraint(Case.pod_affinity, "pod affinity rules", 44),
    "pod anti-affinity": Constraint(Case.pod_anti_affinity, "match pod anti-affinity"),
    "other pods' anti-affinity": Constraint(Case.anti_affinity_of_others, "existing pods anti-affinity"),
    "topology spread": Constraint(Case.spread, "topology spread", 44),
    "volume node affinity": Constraint(Case.volume_affinity, "PersistentVolume's node affinity"),
    "volume zones": Constraint(Case.volume_zones, "volume zone", 40),
    "attach limits": Constraint(Case.attach_limits, "max volume count", 40),
    "ReadWriteOncePod": Constraint(Case.one_pod_claims, "ReadWriteOncePod", 56),
    "unbound claims": Constraint(Case.unbound_claims, "unbound immediate|not found", 56),
    "ephemeral volumes": Constraint(Case.ephemeral_volumes, "ephemeral volume|not created for pod|volumes to bind", 36),
    "provisioning": Constraint(Case.provisioning, "volumes to bind"),
    "storage capacity": Constraint(Case.storage_capacity, "free storage"),
    "local volumes": Constraint(Case.local_volumes, "volumes to bind"),
}
MIXED_CASES = 60
# One that refuses every node would hide the others.
UNMIXED = ("scheduling gates", "ReadWriteOncePod", "unbound claims")


def cases(first_seed=0):
    """Most try one constraint, so that a refusal is known to be by that one. The rest try three at once."""
    random, mixable = Random(first_seed), [name for name in CONSTRAINTS if name not in UNMIXED]
    single = [[name] for name, constraint in CONSTRAINTS.items() for _ in range(constraint.cases)]
    mixed = [random.sample(mixable, 3) for _ in range(MIXED_CASES)]
    return [Case(seed, constraints) for seed, constraints in enumerate(single + mixed, first_seed)]


def _tolerating(key, effect="NoSchedule"):
    return {"key": key, "operator": "Exists", "effect": effect}


def _name(found):
    return found["metadata"]["name"]


def _present(fields):
    return {key: value for key, value in fields.items() if value is not None}
