import pytest
import yaml

from lab.paths import EXAMPLES
from tests.importing.commands import yarnkube
from tests.offline.builders import OPEN, answer, label, manifest, queue, values, work, workload

HEAD = "apiVersion: yarnkube.dev/v1alpha1\nkind: Queue\nmetadata:\n  name: root.a\nspec:\n"  # The spec is from line 6.
TREE = [
    queue("root", acl={"administer": {"groups": ["ops"]}}),
    queue("root.eng", capacity=60, maximumCapacity=80, acl={"submit": {"groups": ["eng"]}}),
    queue(
        "root.eng.ci",
        capacity=50,
        maximumCapacity=50,
        userLimitFactor=1.2,
        nodeLabelCapacities={"gpu": {"capacity": 100}},
    ),
    queue("root.eng.old", capacity=50, state="STOPPED"),
    queue("root.lab", capacity=40, nodeLabelCapacities={"gpu": {"capacity": 25}}, acl={"submit": {"users": ["bob"]}}),
    label("gpu", nodes=["g1"]),
    values(
        placementRules=[
            {"type": "user", "matches": "eve", "policy": "reject"},
            {"type": "group", "matches": "eng", "policy": "custom", "customPlacement": "ci"},
        ]
    ),
]


def node(name, memory, cpu):
    status = {
        "allocatable": {"memory": memory, "cpu": cpu, "pods": "110"},
        "conditions": [{"type": "Ready", "status": "True"}],
    }
    return {"apiVersion": "v1", "kind": "Node", "metadata": {"name": name}, "status": status}


def limits(*files):
    return {(row["partition"], row["queue"]): row for row in answer("check", *files)["limits"]}


def test_the_examples_are_clean():
    assert yarnkube("check", EXAMPLES, "--strict").exit_code == 0


def test_limits_are_percentages_of_each_partition(file):
    rows = limits(file(*TREE))
    figures = {name: rows["", "root.eng.ci"][name]["memory"] for name in ("guarantee", "maximum", "oneUser", "masters")}
    assert figures == {"guarantee": "30%", "maximum": "40%", "oneUser": "36%", "masters": "4%"}
    # root.eng has no entry for the label, so nothing below it can run there.
    assert [path for partition, path in rows if partition == "gpu"] == ["root", "root.lab"]
    assert rows["gpu", "root.lab"]["guarantee"] == {"memory": "25%", "cpu": "25%"}


def test_limits_are_amounts_where_the_nodes_are_given(file):
    nodes = {"apiVersion": "v1", "kind": "List", "items": [node("n1", "100Gi", "10"), node("g1", "8Gi", "4")]}
    rows = limits(file(*TREE), file(nodes))
    assert rows["", "root.eng.ci"]["guarantee"] == {"memory": "30Gi", "cpu": "3"}
    assert rows["gpu", "root.lab"]["guarantee"] == {"memory": "2Gi", "cpu": "1"}


def test_an_amount_is_not_shown_as_a_percentage(file):
    tree = file(
        queue("root.a", capacityByResource={"memory": "64Gi", "cpu": "50%"}, acl=OPEN), queue("root.a.b", capacity=25)
    )
    assert limits(tree)["", "root.a.b"]["guarantee"] == {"memory": "16Gi", "cpu": "12.5%"}
    assert "16Gi, 12.5% cpu" in yarnkube("check", tree).stdout


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (HEAD + "  capacity: 60\n  maximumCapcity: 80\n", 7, "Did you mean maximumCapacity?"),
        (HEAD + "  user_limit_factor: 2\n", 6, "Did you mean userLimitFactor?"),
        (HEAD + "  capacity: 160%\n", 6, 'spec.capacity: "160%" is not like'),
        (HEAD + "  maxParallelApps: '5'\n", 6, "valid integer"),
        (HEAD + "  acl:\n    submit:\n      users:\n        - a\n        - no\n", 10, "spec.acl.submit.users[1]"),
        (HEAD + "  capacity: 60\n  capacity: 70\n", 7, "also set at line 6"),
        (HEAD + "  capacity: [60\n", 7, "not valid YAML"),
        (HEAD + "capacity: 60\n", 6, "is it meant for spec?"),
        (HEAD.replace("root.a", "root.A"), 4, "YARN's spelling goes in spec.path"),
        (HEAD.replace("root.a", "eng"), 4, "is not a path"),
        (HEAD.replace("root.a", "root.a.b"), 4, "has no parent"),
        (HEAD.replace("v1alpha1", "v1"), 1, "apiVersion must be"),
        (HEAD.replace("Queue", "Queues"), 2, 'no kind "Queues"'),
        (HEAD.replace("kind: Queue\n", ""), 1, "kind is missing"),
        (f"{HEAD}---\n{HEAD}", 10, "is also at"),
        (f"{HEAD}---\n{HEAD.replace('root.a', 'other')}  path: root.a\n", 10, "is also root.a"),
        (f"{HEAD}  capacity: 60\n---\n{HEAD.replace('.a', '.b')}  capacity: 50\n", 11, "would sum to 110%"),
        ("scheduler:\n  preemption:\n    enabled: true\n", 3, "scheduler.preemption.enabled"),
        ("acl: {enable: false}\n", 1, "belongs under `scheduler:`"),
        ("- a\n", 1, "no manifest"),
    ],
)
def test_an_error_names_the_file_the_line_and_the_cause(file, text, line, cause):
    path = file(text)
    result = yarnkube("check", path)
    assert (result.exit_code, result.stdout) == (1, "")
    assert f"{path}:{line}: " in result.stderr
    assert cause in result.stderr


def test_errors_in_several_objects_come_together(file):
    found = answer("check", file(queue("root.a", capacity="x"), queue("root.b", state="OFF")), status=1)
    assert len(found["errors"]) == 2


def test_a_node_in_two_partitions_is_an_error(file):
    found = answer("check", file(label("a", nodes=["n"]), label("b", nodes=["n"])), status=1)
    assert '"a" also lists n' in found["errors"][0]


@pytest.mark.parametrize(
    ("application", "cause"),
    [
        (work("job", 1, 1, queue="labb"), "Did you mean root.lab?"),
        (work("job", 1, 1, queue="lab", user="eve"), "may not submit"),
        (work("job", 1, 1, queue="lab", nodeLabel="ssd"), "does not exist"),
    ],
)
def test_an_application_that_would_be_refused_is_an_error(file, application, cause):
    assert cause in answer("check", file(*TREE, workload(application)), status=1)["errors"][0]


@pytest.mark.parametrize(
    ("documents", "warning"),
    [
        ([queue("root.a")], "Nobody may submit to root.a"),
        ([queue("root", acl=OPEN), queue("root.a", acl={"submit": {"users": ["a"]}})], "restricts nobody in root.a"),
        ([queue("root.a", acl=OPEN, accessibleNodeLabels=["gpu"])], "no such NodeLabel"),
        (
            [queue("root.a", acl=OPEN, accessibleNodeLabels=["gpu"]), label("gpu", nodes=["n"])],
            "wait for ever in root.a",
        ),
        ([label("gpu")], "No node is known"),
        ([values(placementRules=[{"policy": "user", "parentQueue": "root.users"}])], "can place nothing"),
    ],
)
def test_a_warning_fails_only_a_strict_check(file, documents, warning):
    (found,) = answer("check", file(*documents))["warnings"]
    assert warning in found
    assert yarnkube("check", file(*documents), "--strict").exit_code == 1


def test_other_objects_are_passed_over_but_are_not_enough(file):
    other = manifest("Queue", "q", {"weight": 1}) | {"apiVersion": "scheduling.volcano.sh/v1beta1"}
    assert answer("check", file(other, *TREE)) == answer("check", file(*TREE))
    assert "nothing of yarnkube's" in yarnkube("check", file(other)).stderr


def test_later_values_are_merged_over_earlier_ones(file):
    first, second = values(userLimitFactor=1, maximumAmResourcePercent=0.5), values(userLimitFactor=None)
    row = limits(file(queue("root.a", capacity=10, acl=OPEN), first), file(second))["", "root.a"]
    assert (row["oneUser"]["memory"], row["masters"]["memory"]) == ("100%", "50%")


def test_a_file_from_windows_means_the_same(file, tmp_path):
    (tmp_path / "windows.yaml").write_bytes(yaml.safe_dump_all(TREE).replace("\n", "\r\n").encode("utf-16"))
    assert answer("check", tmp_path / "windows.yaml") == answer("check", file(*TREE))


def test_where_a_user_lands_and_what_they_may_do(file):
    found = answer("check", file(*TREE), "--user=ann", "--group=eng")
    assert found["landing"]["queue"] == "root.eng.ci"
    assert found["landing"]["rule"].startswith("placementRules[1]")
    assert {each["queue"]: each["submit"]["because"] for each in found["rights"]} == {
        "root.eng.ci": "acl.submit of root.eng names the group eng",
        "root.eng.old": "the queue is stopped",
        "root.lab": "no ACL admits them",
    }
    assert not any(each["administer"]["allowed"] for each in found["rights"])


def test_an_administrator_may_submit_and_kill_below(file):
    found = answer("check", file(*TREE), "--user=olga", "--group=ops", "--queue=lab")
    because = {"allowed": True, "because": "acl.administer of root names the group ops"}
    assert found["rights"][-1] == {"queue": "root.lab", "submit": because, "administer": because}


@pytest.mark.parametrize(
    ("options", "refusal"),
    [
        (["--user=eve"], "placementRules[0] rejects"),
        (["--user=eve", "--queue=lab"], "may not submit to queue root.lab"),
    ],
)
def test_a_refusal_fails_the_check(file, options, refusal):
    result = yarnkube("check", file(*TREE), *options)
    assert result.exit_code == 1
    assert refusal in result.stdout
