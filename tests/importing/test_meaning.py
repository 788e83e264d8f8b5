"""Settings that the comparison with Hadoop does not try, and what the report says of each."""

import pytest

from tests.importing.commands import capacity
from tests.importing.inspection import ESTATES

LEAF = {"root.queues": "a", "root.a.capacity": 100}
NODE = "yarn.nodemanager."
CGROUPS = {f"{NODE}container-executor.class": "a.LinuxContainerExecutor", f"{NODE}resource.cpu.enabled": "true"}
LIMIT = {
    f"{NODE}resource.percentage-physical-cpu-limit": 40,
    f"{NODE}linux-container-executor.cgroups.strict-resource-usage": "true",
}
MONITOR = {"yarn.resourcemanager.scheduler.monitor.enable": "true"}
PREEMPTION = "yarn.resourcemanager.monitor.capacity.preemption."
FAIR = "yarn.scheduler.fair."
FAIR_CLASS = {"yarn.resourcemanager.scheduler.class": "org.apache.hadoop.FairScheduler"}
POOL = '<allocations><queue name="pool"/></allocations>'


@pytest.fixture
def convert(run_import):
    """Imports one leaf, `root.a`, with more of the Capacity Scheduler's keys and of yarn-site's."""
    return lambda keys=None, site=None: run_import(
        {"capacity-scheduler.xml": capacity(LEAF | (keys or {})), "yarn-site.xml": site or {}}
    )


def test_yarns_defaults_are_written_where_ours_differ(convert):
    result = convert()
    assert result.settings == {
        "acl": {"enable": False},
        "minimumAllocation": {"memory": "1Gi", "cpu": 1},
        "maximumAllocation": {"memory": "8Gi", "cpu": 4},
        "userLimitFactor": 1,
        "maxApplicationPriority": 0,
    }
    assert result.queues["root"] == {"acl": {"submit": {"users": ["*"]}, "administer": {"users": ["*"]}}}


@pytest.mark.parametrize(
    ("key", "value", "spec"),
    [
        ("user-limit-factor", "2.5", {"userLimitFactor": 2.5}),
        ("minimum-user-limit-percent", "25", {"minimumUserLimitPercent": 25}),
        ("maximum-am-resource-percent", "10", {"maximumAmResourcePercent": 1}),
        ("maximum-capacity", "-1", {}),
        ("maximum-capacity", "[memory=10Gi,vcores=4]", {"maximumCapacityByResource": {"memory": "10Gi"}}),
        (
            "maximum-allocation",
            "memory-mb=1500, yarn.io/gpu=2",
            {"maximumAllocation": {"memory": "1500Mi", "nvidia.com/gpu": 2}},
        ),
        ("maximum-allocation-vcores", "2", {"maximumAllocation": {"cpu": 2}}),
        ("maximum-application-lifetime", "-1", {}),
        ("default-application-lifetime", "600", {"defaultApplicationLifetime": 600}),
        ("max-parallel-apps", "0", {"maxParallelApps": 0}),
        ("user-settings.first.last.weight", "1.5", {"userWeights": {"first.last": 1.5}}),
        ("ordering-policy", "fair", {"orderingPolicy": "fair"}),
        ("disable_preemption", "False", {"disablePreemption": False}),
        ("intra-queue-preemption.disable_preemption", "true", {"disableIntraQueuePreemption": True}),
        ("default-application-priority", "3", {"defaultApplicationPriority": 3}),
        (
            "acl_application_max_priority",
            "[user=b,a group=g max_priority=5 default_priority=3]",
            {
                "acl": {
                    "applicationMaxPriority": [
                        {"users": ["a", "b"], "groups": ["g"], "maxPriority": 5, "defaultPriority": 3}
                    ]
                }
            },
        ),
    ],
)
def test_a_leafs_setting(convert, key, value, spec):
    result = convert({f"root.a.{key}": value})
    assert result.queues["root.a"] == {"capacity": "100%"} | spec
    assert result.verdicts(f"root.a.{key}") == ["Kept"]


@pytest.mark.parametrize(
    ("written", "who", "warning"),
    [
        ("alice, bob", {"users": ["alice"], "groups": ["bob"]}, "every name after it is a group's"),
        ("\n  alice\n", {"groups": ["alice"]}, "every name after it is a group's"),
        ("alice,*", {"users": ["alice"]}, "* admitted nobody"),
        ("%user ops", {"users": ["%user"], "groups": ["ops"]}, "letter for letter"),
        ("alice", {"users": ["alice"]}, "acl.submit restricts nobody in root.a"),
    ],
)
def test_an_acl_that_surprises(convert, written, who, warning):
    result = convert({"root.a.acl_submit_applications": written}, {"yarn.acl.enable": "true"})
    assert result.queues["root.a"]["acl"] == {"submit": who}
    assert warning in result.warnings
    assert "anybody may kill" in result.warnings


def test_roots_maximum_counts_only_in_legacy_mode(convert):
    assert convert({"root.maximum-capacity": 80}).queues["root"]["maximumCapacity"] == "80%"
    assert convert({"root.maximum-capacity": 80, "legacy-queue-mode.enabled": "false"}).files == convert().files


def test_an_empty_acl_on_root_is_everybody(convert):
    result = convert({"root.acl_submit_applications": "", "root.acl_administer_queue": " "})
    assert result.queues["root"] == {"acl": {"submit": {"users": ["*"]}}}
    assert result.verdicts("root.acl_submit_applications") == ["Dead in YARN too"]


def test_acls_that_were_off_stay_off_and_stay_written(convert):
    result = convert({"root.a.acl_administer_queue": "alice"})
    assert result.settings["acl"] == {"enable": False}
    assert result.queues["root.a"]["acl"] == {"administer": {"users": ["alice"]}}
    assert "everybody may submit and kill" in result.warnings


@pytest.mark.parametrize(
    ("key", "value", "verdict"),
    [
        ("root.a.acl_submit_jobs", "*", "Dead in YARN too"),
        ("root.a.maximum_capacity", "50", "Dead in YARN too"),
        ("root.b.capacity", "50", "Dead in YARN too"),
        ("root.user-limit-factor", "2", "Dead in YARN too"),
        ("root.ordering-policy", "fair", "Dead in YARN too"),
        ("root.a.leaf-queue-template.capacity", "5", "Dead in YARN too"),
        ("root.a.reservable", "true", "Unsupported"),
        ("root.a.reservable", "false", "Kept"),
        ("workflow-priority-mappings", "w:root.a:2", "Unsupported"),
        ("root.a.ordering-policy", "fifo-with-partitions", "Approximated"),
        ("root.a.acl_administer_queue", "~oozie", "Approximated"),
        ("rack-locality-additional-delay", "-1", "Approximated"),
        ("schedule-asynchronously.enable", "true", "Not needed here"),
    ],
)
def test_a_key_that_changes_nothing_has_a_verdict(convert, key, value, verdict):
    result = convert({key: value})
    assert result.verdicts(key) == [verdict]
    assert result.files == convert().files


@pytest.mark.parametrize("estate", ESTATES, ids=lambda path: path.name)
def test_every_key_of_the_schedulers_is_accounted_for(run_import, estate):
    files = {file.name: file.read_text() for file in estate.iterdir()}
    text, report = "".join(files.values()), (run_import(files).out / "report.txt").read_text()
    for marker in ("yarn.scheduler.capacity.root.", "<weight>", "<aclSubmitApps>"):
        listed = report[report.index("\n\n", report.index("Warnings")) :]
        assert sum(marker in line.partition(" = ")[0] for line in listed.splitlines()) == text.count(marker)


def test_plumbing_is_one_line_and_its_values_are_not_shown(convert):
    site = {f"yarn.timeline-service.key-{number}": "secret" for number in range(170)} | {"yarn.acl.enabled": "true"}
    result = convert(site=site)
    assert "not its scheduling: 170" in result.printed
    assert "secret" not in (result.out / "report.txt").read_text()
    assert "It resembles yarn.acl.enable." in result.printed


def test_names_that_collide_once_lower_cased_stay_apart(convert):
    result = convert({"root.queues": "a,QE,qe,Q_E,y,1e3"})
    names = {each["spec"].get("path"): each["metadata"]["name"] for each in result.objects}
    assert names["root.Q_E"] == "root.q-e"
    assert names["root.QE"].startswith("root.qe-")
    assert len({each["metadata"]["name"] for each in result.objects}) == 7
    assert "every application is refused" in result.warnings


def test_a_name_that_kubectl_would_take_for_a_boolean_is_quoted(convert):
    assert 'users: ["1e3", "y"]' in convert({"root.a.acl_submit_applications": "y,1e3"}).files["queues.yaml"]


def test_a_default_label_is_not_inherited_by_a_queue_with_fewer_labels(convert):
    result = convert(
        {
            "root.a.queues": "all,some",
            "root.a.all.capacity": 100,
            "root.a.accessible-node-labels": "x,y",
            "root.a.default-node-label-expression": "x",
            "root.a.some.accessible-node-labels": "x",
        }
    )
    assert [result.queues[f"root.a{name}"].get("defaultNodeLabel") for name in ("", ".all", ".some")] == ["x", None, ""]
    assert list(result.labels) == ["x", "y"]
    assert "No node is known for the label x, y" in result.warnings
    assert 'Work for the label "x" would wait for ever in root.a.all, root.a.some' in result.warnings


def test_templates_of_flexible_queues(convert):
    flexible = "root.a.auto-queue-creation-v2"
    keys = {"enabled": "true", "max-queues": 9, "template.capacity": "2w", "leaf-template.capacity": "3w"}
    keys |= {"template.acl_submit_applications": " g", "parent-template.capacity": "4w"}
    result = convert({f"{flexible}.{key}": value for key, value in keys.items()})
    template = {"capacity": "3w", "acl": {"submit": {"groups": ["g"]}}}
    assert result.queues["root.a"]["autoQueueCreation"] == {"template": template, "maxQueues": 9}
    assert result.verdicts("parent-template.capacity") == ["Unsupported"]


def test_the_cpu_limit_holds_only_if_cgroups_enforced_it(convert):
    assert convert(site=CGROUPS | LIMIT).settings["cpu"] == {"percentageLimit": 40, "strict": True, "vcores": 8}
    assert convert(site=CGROUPS | {f"{NODE}resource.cpu-vcores": 24}).settings["cpu"] == {"vcores": 24}
    idle = convert(site=LIMIT)
    assert "cpu" not in idle.settings
    assert idle.verdicts("cpu-limit") == idle.verdicts("strict-resource-usage") == ["Dead in YARN too"]
    detected = convert(site=LIMIT | {f"{NODE}resource.detect-hardware-capabilities": "true"})
    assert "cpu" not in detected.settings
    assert detected.verdicts("cpu-limit") == ["Approximated"]


def test_preemption(convert):
    tuned = {f"{PREEMPTION}max_wait_before_kill": 2500, f"{PREEMPTION}intra-queue-preemption.enabled": "true"}
    assert convert(site=MONITOR | tuned).settings["preemption"] == {
        "enable": True,
        "maxWaitBeforeKill": "2.5s",
        "intraQueuePreemption": {"enable": True},
    }
    for site in (tuned, MONITOR | tuned | {f"{PREEMPTION}observe_only": "true"}):
        result = convert(site=site)
        assert "preemption" not in result.settings
        assert result.verdicts("max_wait_before_kill") == ["Dead in YARN too"]


def test_the_scheduler_class_says_which_file_is_live(run_import):
    files = {"capacity-scheduler.xml": capacity(LEAF), "fair-scheduler.xml": POOL}
    by_default, fair = run_import(files), run_import(files | {"yarn-site.xml": FAIR_CLASS})
    assert list(by_default.queues) == ["root", "root.a"]
    assert by_default.verdicts("<allocations>") == ["Dead in YARN too"]
    assert list(fair.queues) == ["root", "root.pool"]
    assert fair.verdicts("root.a.capacity") == ["Dead in YARN too"]


def test_the_fair_schedulers_settings(run_import):
    site = FAIR_CLASS | {
        f"{FAIR}allocation.file": "/etc/hadoop/pools.xml",
        f"{FAIR}preemption": "true",
        f"{FAIR}locality.threshold.node": 0.5,
        f"{FAIR}locality.threshold.rack": 2,
        f"{FAIR}sizebasedweight": "true",
        "yarn.scheduler.increment-allocation-mb": 512,
        "yarn.scheduler.minimum-allocation-mb": 2048,
    }
    pools = """<allocations>
      <queue name="a"><maxRunningApps>3</maxRunningApps><minSharePreemptionTimeout>9</minSharePreemptionTimeout></queue>
      <queue name="a"><allowPreemptionFrom>false</allowPreemptionFrom><maxResource>1%</maxResource></queue>
      <queueMaxAMShareDefault>0.2</queueMaxAMShareDefault><userMaxAppsDefault>5</userMaxAppsDefault>
    </allocations>"""
    result = run_import({"yarn-site.xml": site, "pools.xml": pools, "fair-scheduler.xml": POOL})
    settings = {
        "preemption": {"enable": True},
        "localityThreshold": {"node": 0.5, "rack": 1},
        "minimumAllocation": {"memory": "512Mi", "cpu": 1},
        "userMaxParallelApps": {"*": 5},
    }
    assert result.settings.items() >= settings.items()
    assert result.queues["root"].items() >= {"maxAMShare": 0.2, "sizeBasedWeight": True}.items()
    assert result.queues["root.a"] == {
        "capacity": "1w",
        "maxParallelApps": 3,
        "disablePreemption": True,
        "minSharePreemptionTimeout": 9,
    }
    assert result.verdicts("minimum-allocation-mb") == ["Approximated"]
    assert result.verdicts("<maxResource>") == ["Dead in YARN too"]
