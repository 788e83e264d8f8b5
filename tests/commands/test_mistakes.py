"""What goes wrong before a cluster answers is told in a line."""

import socket

import pytest
import yaml

from lab.paths import ROOT


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("application -lst", "Did you mean '-list'?"),
        ("application -list -nme", "No such option '-nme'"),
        ("application", "Give one of -list, -status, -kill"),
        ("application -list -kill a", "Give one of"),
        ("application -status", "-status needs a value"),
        ("application -kill ,", "-kill needs a value"),
        ("application -list=yes", "-list takes no value"),
        ("application -list extra", "unexpected extra argument"),
        ("application -updatePriority 3", "-appId goes with"),
        ("application -appId a -updatePriority high", "not a valid integer"),
        ("application -appId a -updateLifetime 60", "spec.lifetime is fixed"),
        ("application -movetoqueue a", "go together"),
        ("application -status a -appStates ALL", "go with -list"),
        ("application -list -n ../x", "not the name of a namespace"),
        ("application -list --as-group g", "needs --as"),
        ("queue -list", "needs a value"),
        ("node -list -o yaml", "'yaml' is not one of"),
        ("cluster", "--list-node-labels"),
        ("logs", "Give -applicationId or -containerId"),
        ("rmadmin -refreshNodes", "No such option"),
    ],
)
def test_misuse(yarn, words, cause):
    assert cause in yarn.fails(255, *words.split())


@pytest.mark.parametrize(
    ("words", "exit_code", "cause"),
    [
        ("--count=2 --input=x", 2, "only one of"),
        ("--whole-files", 2, "need --input"),
        ("--timeout=1", 2, "needs --wait"),
        ("--memory=1GB", 1, '"1GB" is not like'),
        ("--node-label=a.b", 1, "spec.nodeLabel"),
    ],
)
def test_a_bad_submission(yarn, words, exit_code, cause):
    assert cause in yarn.fails(exit_code, "submit", "--image=busybox", *words.split())


@pytest.mark.parametrize(
    ("words", "cure"),
    [
        ("-n analytics application -list", "The command comes before -n"),
        ("jar wordcount.jar", "Use `yarnkube submit`"),
        ("container -list a", "Containers are pods"),
        ("version", "Use --version"),
    ],
)
def test_a_habit_of_yarn_or_kubectl(yarn, words, cure):
    assert cure in yarn.fails(2, *words.split())


def test_an_option_of_submit_after_the_command_is_passed_on_with_a_note(yarn):
    result = yarn.run("submit", "--image=busybox", "--dry-run", "count", "--queue=eng", "--input", "x")
    assert "- --queue=eng\n" in result.stdout
    assert result.stderr == "--queue comes after COMMAND, so it is COMMAND's. Options of submit go before.\n"


@pytest.mark.parametrize("name", ["", "yarn-site.xml"])
def test_check_sends_hadoops_files_to_import(yarn, name):
    assert "`yarnkube import`" in yarn.fails(1, "check", ROOT / "examples" / "migration" / "hadoop-conf" / name)


def test_check_shows_how_a_time_is_written(yarn, tmp_path):
    (tmp_path / "values.yaml").write_text("scheduler: {maxLocalityWait: 10sec}")
    assert '"10sec" is not like 90, 1m30s or 2d' in yarn.fails(1, "check", tmp_path / "values.yaml")


def test_clean_up_with_no_kubeconfig(yarn):
    assert "Set KUBECONFIG" in yarn.fails(1, "clean-up", "--namespace=yarnkube-system")


@pytest.mark.parametrize("flag", ["-help", "--help", "-h"])
def test_help(yarn, flag):
    assert "-appStates" in yarn("app", flag)
    assert "Commands:" in yarn(flag)


@pytest.fixture
def server():
    """A port of ours that refuses connections."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"https://127.0.0.1:{held.getsockname()[1]}"


def kubeconfig(server, user=None, current="c"):
    return yaml.safe_dump(
        {
            "clusters": [{"name": "c", "cluster": {"server": server}}],
            "users": [{"name": "u", "user": user or {"token": "t"}}],
            "contexts": [{"name": "c", "context": {"cluster": "c", "user": "u"}}],
            "current-context": current,
        }
    )


def test_no_cluster(yarn, server):
    assert "There is no cluster to talk to" in yarn.fails(1, "application", "-list")
    yarn.kubeconfig.write_text(kubeconfig(server))
    assert f"The cluster at {server} does not answer" in yarn.fails(1, "application", "--list", "-ojson")
    assert "Check that it is up" in yarn.fails(1, "why", "a")
    assert 'no context "other". Name one with --context: c.' in yarn.fails(1, "application", "-list", "--context=other")
    yarn.kubeconfig.write_text(kubeconfig(server, current=""))
    assert "has no current context" in yarn.fails(255, "rmadmin", "-refreshQueues")


@pytest.mark.parametrize(
    "text", ["", "a: [", "- 1", "words", "current-context: c", "{current-context: c, clusters: [1]}"]
)
def test_a_broken_kubeconfig(yarn, text):
    yarn.kubeconfig.write_text(text)
    assert "The kubeconfig cannot be used" in yarn.fails(1, "queue", "-list", "all")


def test_a_login_that_fails_does_not_go_on_as_nobody(yarn, server):
    plugin = {
        "apiVersion": "client.authentication.k8s.io/v1",
        "command": "sh",
        "args": ["-c", "echo expired >&2; exit 3"],
    }
    yarn.kubeconfig.write_text(kubeconfig(server, {"exec": plugin}))
    assert "Logging in to the cluster failed: exec: process returned 3. b'expired'" in yarn.fails(1, "top")
