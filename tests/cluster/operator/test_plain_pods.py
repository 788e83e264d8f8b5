"""Pods that others make: Jobs, Deployments, Spark, Flink and bare pods, through the real controllers."""

from dataclasses import replace

import pytest

from lab.provider import NAMESPACE
from tests.cluster.manifests import node, nodes, queue, template
from tests.cluster.observing import await_state, declare, end, events, name, refusal, spread, status, uids
from tests.waiting import consistently, eventually
from yarnkube.api import names

SPARK = "spark"


@pytest.fixture
def alice(kubectl):
    declare(kubectl, queue("root.eng", 50, {"submit": {"groups": ["eng"]}}), queue("root.default", 50))
    return kubectl.as_user("alice", "eng")


def ours(in_queue="eng", labels=None, annotations=None, **settings):
    """A pod template."""
    named = {names.QUEUE: in_queue} if in_queue else {}
    made = template(annotations=named | (annotations or {}), **{"schedulerName": names.SCHEDULER, **settings})
    made["metadata"]["labels"] = labels or {}
    return made


def pod(pod_name, owner=None, **settings):
    made = {"apiVersion": "v1", "kind": "Pod", **ours(restartPolicy="Never", **settings)}
    made["metadata"]["name"] = pod_name
    if owner:
        reference = {key: owner[key] for key in ("apiVersion", "kind")} | {"controller": True}
        made["metadata"]["ownerReferences"] = [reference | {key: owner["metadata"][key] for key in ("name", "uid")}]
    return made


def job(job_name, parallelism=1, completions=None, **settings):
    spec = {"parallelism": parallelism, "completions": completions or parallelism}
    return _workload("batch/v1", "Job", job_name, spec | {"template": ours(restartPolicy="Never", **settings)})


def replicated(kind, workload_name, replicas=1, labels=None, **settings):
    labels = {"app": workload_name, **(labels or {})}
    spec = {"replicas": replicas, "selector": {"matchLabels": labels}, "template": ours(labels=labels, **settings)}
    return _workload("apps/v1", kind, workload_name, spec)


def _workload(api_version, kind, workload_name, spec):
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": workload_name}, "spec": spec}


def driver(driver_name, **settings):
    return pod(driver_name, labels={"spark-role": "driver"}, serviceAccountName=SPARK, **settings)


def as_spark(kubectl):
    kubectl.apply({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": SPARK}})
    return kubectl.as_user(f"system:serviceaccount:{kubectl.namespace}:{SPARK}")


def running(kubectl, count):
    def counted():
        found = [each for each in kubectl.items("pods") if each["status"]["phase"] == "Running"]
        assert len(found) == count
        return found or True

    return eventually(counted)


def record_of(a_pod):
    return a_pod["metadata"]["annotations"][names.CHARGED_TO].partition("/")[0]


def records(kubectl):
    """By the kind and name of its workload, the user and the queue of each."""
    return {
        "{kind}/{name}".format(**each["spec"]["workload"]): (each["status"]["user"], each["status"]["queue"])
        for each in kubectl.items("yapp")
    }


def scheduled(kubectl, pod_name):
    return {each["type"]: each for each in kubectl.get("pod", pod_name)["status"]["conditions"]}["PodScheduled"]


def test_each_workload_is_an_application_of_the_person_who_created_it(cluster, kubectl, alice):
    cluster.add_nodes(nodes(1))
    cron = _workload(
        "batch/v1", "CronJob", "nightly", {"schedule": "0 0 1 6 *", "jobTemplate": {"spec": job("")["spec"]}}
    )
    alice.apply(
        job("etl", 2), replicated("Deployment", "web", 2), replicated("StatefulSet", "db"), pod("a"), pod("b"), cron
    )

    running(kubectl, 7)
    expected = dict.fromkeys(["Job/etl", "Deployment/web", "StatefulSet/db", "Pods/pods"], ("alice", "root.eng"))
    eventually(lambda: records(kubectl) == expected)
    eventually(lambda: kubectl.get("queue", "root.eng")["status"]["partitions"][0]["used"]["memory"] == "7Gi")
    assert len(kubectl.items("replicasets")) == 1
    assert (
        kubectl.get("cronjob", "nightly")["spec"]["jobTemplate"]["spec"]["template"]["metadata"]["annotations"][
            names.USER
        ]
        == "alice"
    )


def test_a_job_is_held_to_its_queues_maximum_and_its_record_ends_with_it(cluster, kubectl, alice):
    cluster.add_nodes(nodes(1))
    declare(kubectl, queue("root.eng", 50, maximumCapacity=50))
    alice.apply(job("etl", 3, gb=4))
    first = running(kubectl, 2)
    (waiting,) = (each for each in kubectl.items("pods") if "nodeName" not in each["spec"])

    condition = eventually(lambda: scheduled(kubectl, name(waiting)))
    assert (condition["reason"], condition["status"]) == ("QueueMaximum", "False")
    eventually(lambda: "maximumCapacity" in events(kubectl, name(waiting))["FailedScheduling"])
    version = kubectl.get("pod", name(waiting))["metadata"]["resourceVersion"]
    consistently(lambda: kubectl.get("pod", name(waiting))["metadata"]["resourceVersion"] == version)

    end(kubectl, *first, waiting)
    assert await_state(kubectl, record_of(waiting), "FINISHED")["progress"] == "3/3"


def test_only_want_of_nodes_is_unschedulable(cluster, kubectl):
    cluster.add_nodes(nodes(1))
    kubectl.apply(pod("first", gb=16, in_queue=None), pod("second", gb=16, in_queue=None))
    eventually(lambda: scheduled(kubectl, "second")["reason"] == "Unschedulable")


def test_an_outsider_is_refused_whatever_they_type(kubectl, alice):
    mallory = kubectl.as_user("mallory")
    alices = {names.USER: "alice", names.GROUPS: '["eng"]'}
    for attempt in (
        pod("bare"),
        pod("typed", annotations=alices),
        job("job", annotations=alices),
        replicated("Deployment", "web"),
    ):
        assert 'user "mallory"' in refusal(mallory.apply, attempt)
    assert names.APPLICATION in refusal(
        mallory.apply, pod("labelled", annotations=alices, labels={names.APPLICATION: "x"})
    )
    record = _workload(names.API_VERSION, "YarnApplication", "fake", {"workload": {"kind": "Job", "name": "etl"}})
    assert "spec.workload" in refusal(mallory.apply, record)


def test_a_stamp_typed_into_another_schedulers_template_does_not_last(kubectl, alice):
    """It would be believed once the namespace sent all its pods through the queues."""
    forged = job(
        "sleeper", annotations={names.USER: "alice", names.GROUPS: '["eng"]'}, schedulerName="default-scheduler"
    )
    kubectl.as_user("mallory").apply(forged)
    assert names.USER not in kubectl.get("job", "sleeper")["spec"]["template"]["metadata"]["annotations"]


def test_whoever_changes_what_a_template_runs_becomes_its_user(cluster, kubectl, alice):
    cluster.add_nodes(nodes(1))
    alice.apply(replicated("Deployment", "web"))
    mallory = kubectl.as_user("mallory")
    assert "may not submit" in refusal(mallory, "set", "image", "deployment/web", "main=miner")

    mallory.patch("deployment", "web", {"spec": {"template": {"metadata": {"annotations": {names.USER: "bob"}}}}})
    kubectl("rollout", "restart", "deployment/web")
    kubectl("rollout", "status", "deployment/web")
    assert {each["metadata"]["annotations"][names.USER] for each in kubectl.items("pods")} == {"alice"}


def test_nobody_joins_anothers_application(cluster, kubectl, alice):
    cluster.add_nodes(nodes(1))
    as_spark(kubectl)
    alice.apply(job("etl"), driver("driver"))
    jobs_pod = next(each for each in running(kubectl, 2) if name(each) != "driver")
    mallory = kubectl.as_user("mallory")

    for owner in (kubectl.get("job", "etl"), kubectl.get("pod", "driver")):
        assert 'of user "alice"' in refusal(mallory.apply, pod("intruder", owner, in_queue="default"))
    charge = {names.CHARGED_TO: jobs_pod["metadata"]["annotations"][names.CHARGED_TO]}
    mallory.apply(pod("copycat", in_queue="default", annotations=charge, labels={"job-name": "etl"}))
    eventually(lambda: status(kubectl, record_of(kubectl.get("pod", "copycat")))["user"] == "mallory")


def test_a_drivers_executors_are_charged_to_its_user_and_queue_and_end_with_it(cluster, kubectl, alice):
    cluster.add_nodes(nodes(1))
    spark = as_spark(kubectl)
    alice.apply(driver("driver"))
    (master,) = running(kubectl, 1)

    spark.apply(*(pod(f"executor-{number}", master, in_queue="default") for number in range(3)))

    assert {record_of(each) for each in running(kubectl, 4)} == {record_of(master)}
    eventually(lambda: records(kubectl) == {"Spark/driver": ("alice", "root.eng")})
    end(kubectl, master)
    await_state(kubectl, record_of(master), "FINISHED")
    running(kubectl, 0)


def test_a_driver_cannot_add_to_another_that_shares_its_service_account(cluster, kubectl, alice):
    cluster.add_nodes(nodes(1))
    spark = as_spark(kubectl)
    alice.apply(driver("hers"))
    kubectl.as_user("mallory").apply(driver("his", in_queue="default"))
    running(kubectl, 2)
    token = kubectl("create", "token", SPARK, "--bound-object-kind=Pod", "--bound-object-name=his").strip()
    from_his_pod = replace(spark, identity=[f"--token={token}"])

    assert 'of user "alice"' in refusal(from_his_pod.apply, pod("executor", kubectl.get("pod", "hers")))
    from_his_pod.apply(pod("executor", kubectl.get("pod", "his")))
    assert kubectl.get("pod", "executor")["metadata"]["annotations"][names.USER] == "mallory"


def test_flinks_task_managers_join_its_job_manager(cluster, kubectl, alice):
    cluster.add_nodes(nodes(1))
    flink = as_spark(kubectl)
    labels = {"type": "flink-native-kubernetes", "component": "jobmanager"}
    alice.apply(replicated("Deployment", "session", labels=labels, serviceAccountName=SPARK))
    running(kubectl, 1)

    flink.apply(pod("task-manager", kubectl.get("deployment", "session"), in_queue=None))

    (record,) = {record_of(each) for each in running(kubectl, 2)}
    eventually(lambda: [task["name"] for task in status(kubectl, record)["tasks"]] == ["master", "pods"])


def test_fifty_spark_applications_finish_on_a_cluster_too_small_for_their_drivers(cluster, kubectl, configure):
    """Each driver asks for two executors once it runs, and ends when they have."""
    configure(maximumAmResourcePercent=0.5)
    cluster.add_nodes(nodes(2))
    spark = as_spark(kubectl)
    kubectl.create(*(driver(f"driver-{number}", in_queue=None) for number in range(50)))

    def all_finished():
        phases = {name(each): each for each in kubectl.items("pods")}
        drivers = [
            each for key, each in phases.items() if key.startswith("driver") and each["status"]["phase"] == "Running"
        ]
        if new := [each for each in drivers if f"a-{name(each)}" not in phases]:
            spark.create(*(pod(f"{part}-{name(each)}", each, gb=2, seconds=0) for each in new for part in "ab"))
        succeeded = {key for key, each in phases.items() if each["status"]["phase"] == "Succeeded"}
        if done := [each for each in drivers if {f"a-{name(each)}", f"b-{name(each)}"} <= succeeded]:
            end(kubectl, *done)
        return len(succeeded) == 150

    eventually(all_finished, seconds=240)
    eventually(lambda: [each["status"]["state"] for each in kubectl.items("yapp")] == ["FINISHED"] * 50)


def test_a_record_is_moved_and_killed_like_any_application(cluster, kubectl, alice):
    cluster.add_nodes(nodes(1))
    alice.apply(replicated("Deployment", "web", 2))
    before = running(kubectl, 2)
    record = record_of(before[0])
    await_state(kubectl, record, "RUNNING")

    alice.patch("yapp", record, {"spec": {"queue": "default"}})
    eventually(lambda: status(kubectl, record)["queue"] == "root.default")
    cluster.kill_operator()
    cluster.start_operator()
    alice("scale", "deployment/web", "--replicas=3")
    assert uids(before) < uids(running(kubectl, 3))
    eventually(lambda: kubectl.get("queue", "root.default")["status"]["partitions"][0]["used"]["memory"] == "3Gi")

    assert "may not kill" in refusal(kubectl.as_user("mallory").patch, "yapp", record, {"spec": {"kill": True}})
    alice.patch("yapp", record, {"spec": {"kill": True}})
    await_state(kubectl, record, "KILLED")
    running(kubectl, 0)
    alice("delete", "yapp", record)
    running(kubectl, 3)


def test_an_ended_record_cannot_be_moved_past_an_acl_for_a_new_pod_to_revive(cluster, kubectl, alice):
    cluster.add_nodes(nodes(1))
    bob = kubectl.as_user("bob")
    bob.apply(pod("first", in_queue="default"))
    record = record_of(*(first := running(kubectl, 1)))
    end(kubectl, *first)
    await_state(kubectl, record, "FINISHED")

    assert "root.eng" in refusal(bob.patch, "yapp", record, {"spec": {"queue": "eng"}})


def test_whoever_gives_a_suspended_job_another_queue_is_judged(kubectl, alice):
    suspended = job("later", in_queue="default")
    suspended["spec"]["suspend"] = True
    alice.apply(suspended)
    moved = {"spec": {"template": {"metadata": {"annotations": {names.QUEUE: "eng"}}}}}

    assert "root.eng" in refusal(kubectl.as_user("mallory").patch, "job", "later", moved)
    alice.patch("job", "later", moved)


def test_a_system_namespace_that_is_set_to_send_all_its_pods_takes_no_typed_stamp(kubectl, request):
    kubectl("label", "namespace", NAMESPACE, "yarnkube.dev/all-pods=true")
    request.addfinalizer(lambda: kubectl("label", "namespace", NAMESPACE, "yarnkube.dev/all-pods-"))
    forged, create = pod("forged", annotations={names.USER: "alice"}), kubectl.within(NAMESPACE).create

    assert "remove its label" in refusal(create, forged)


def test_killing_ownerless_pods_does_not_bar_later_ones(cluster, kubectl, alice):
    cluster.add_nodes(nodes(1))
    alice.apply(pod("first"))
    record = record_of(running(kubectl, 1)[0])
    eventually(lambda: alice.patch("yapp", record, {"spec": {"kill": True}}))
    running(kubectl, 0)
    alice.apply(pod("second"))
    assert record_of(running(kubectl, 1)[0]) != record


def test_a_namespace_can_send_all_its_pods_to_its_default_queue(cluster, kubectl, alice):
    cluster.add_nodes(nodes(1))
    kubectl("label", "namespace", kubectl.namespace, "yarnkube.dev/all-pods=true", f"{names.QUEUE}=root.eng")
    eventually(lambda: refusal(kubectl.as_user("mallory"), "run", "trial", "--image=busybox", "--dry-run=server"))

    alice("create", "job", "plain", "--image=busybox")

    eventually(lambda: records(kubectl) == {"Job/plain": ("alice", "root.eng")})
    assert running(kubectl, 1)[0]["spec"]["schedulerName"] == names.SCHEDULER


def test_locality_comes_from_annotations_and_from_preferred_affinity(cluster, kubectl, alice):
    cluster.add_nodes([*nodes(5, rack="a"), node("lone", rack="b")])
    term = {"matchExpressions": [{"key": "kubernetes.io/hostname", "operator": "In", "values": ["node-4"]}]}
    affinity = {
        "nodeAffinity": {"preferredDuringSchedulingIgnoredDuringExecution": [{"weight": 1, "preference": term}]}
    }
    alice.apply(
        pod("host", annotations={names.HOSTS: "absent, node-3"}),
        pod("rack", annotations={names.RACKS: "b", names.RELAX_LOCALITY: "false"}),
        pod("liking", affinity=affinity),
    )

    placed = {
        name(each): (each["spec"]["nodeName"], each["metadata"]["annotations"][names.LOCALITY])
        for each in running(kubectl, 3)
    }
    assert placed == {
        "host": ("node-3", "NODE_LOCAL"),
        "rack": ("lone", "RACK_LOCAL"),
        "liking": ("node-4", "NODE_LOCAL"),
    }
    assert "true or false" in refusal(alice.apply, pod("typo", annotations={names.RELAX_LOCALITY: "nope"}))


def test_a_gang_of_pods_is_bound_together_and_a_gated_pod_waits(cluster, kubectl, alice):
    cluster.add_nodes(nodes(1))
    gated = pod("gated", gb=0, schedulingGates=[{"name": "example.com/hold"}])
    alice.apply(job("mpi", 3, gb=8, annotations={names.GANG_SIZE: "3"}), gated)
    eventually(lambda: len(kubectl.items("pods")) == 4)
    consistently(lambda: spread(kubectl.items("pods")) == {None: 4})

    cluster.add_nodes(nodes(1, "more"))
    running(kubectl, 3)
    alice.patch("pod", "gated", {"spec": {"schedulingGates": None}})
    running(kubectl, 4)


def test_a_pod_that_cannot_be_honoured_is_held_with_the_reason(cluster, kubectl, alice):
    cluster.add_nodes(nodes(1))
    declare(kubectl, queue("root.eng", 50, maximumAllocation={"memory": "2Gi"}))
    alice.apply(pod("large", gb=4), pod("device", resourceClaims=[{"name": "gpu", "resourceClaimName": "gpu"}]))
    eventually(lambda: "resourceClaims" in scheduled(kubectl, "device")["message"])
    eventually(lambda: scheduled(kubectl, "large")["reason"] == "InvalidResourceRequest")

    declare(kubectl, queue("root.eng", 50))

    assert list(map(name, running(kubectl, 1))) == ["large"]
