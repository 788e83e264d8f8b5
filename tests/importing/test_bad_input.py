"""What is broken or ambiguous gets the file, the line and the cause, and nothing is written."""

import pytest

from tests.importing.commands import capacity, xml, yarnkube

TREE = capacity({"root.queues": "a", "root.a.capacity": 100})  # A third property is on line 4.


def with_third(key, value):
    return xml(TREE | capacity({key: value}))


def allocations(text):
    return f"<allocations>\n{text}\n</allocations>"


BROKEN = [
    ("<configuration>\n<property>\n<name>a</name>\n</configuration>", 4, "<property> of line 2 is not closed"),
    (xml(TREE)[:-30], 3, "not well-formed XML"),
    ("<configuration>\n<property><value>1</value></property></configuration>", 2, "has one <name>"),
    ("<configuration>\n<propery/></configuration>", 2, "<propery> is not expected"),
    (xml(TREE).replace("100", "<%= @capacity %>"), 3, "unrendered template"),
    (xml(TREE).replace("<property>", "{% if big %}<property>"), 1, "unrendered template"),
    (with_third("root.a.acl_submit_applications", "{{ users }}"), 4, "unrendered template"),
    (with_third("root.{{ queue }}.capacity", 1), 4, "unrendered template"),
    (with_third("root.a.acl_submit_applications", "${team}"), 4, "no file defines ${team}. Give -D team=VALUE"),
    (with_third("root.a.priority", "${yarn.scheduler.capacity.root.a.priority}"), 4, "go in a circle"),
    ('<!DOCTYPE c [\n<!ENTITY e "100">]>\n' + xml(TREE).replace("100", "&e;"), 2, 'the entity "e" is not expanded'),
    ('<!DOCTYPE c SYSTEM "c.dtd">\n' + xml(TREE).replace("100", "&e;"), 4, 'the entity "e" is not expanded'),
    ('<configuration>\n<xi:include href="ftp:queues.xml"/></configuration>', 2, "is not a local file"),
    ('<configuration>\n<xi:include href="gone.xml"/></configuration>', 2, "gone.xml does not exist"),
    ('<configuration>\n<xi:include href="file"/></configuration>', 2, "go in a circle"),
    (b'<?xml version="1.0" encoding="klingon"?><configuration/>', 1, 'the encoding "klingon" is unknown'),
    (with_third("root.a.acl_submit_applications", "José").encode("latin-1"), 4, "this is not utf-8 text"),
    ("<a>" * 200, 1, "nested more than"),
    ('{\n"capacity-scheduler": {,}}', 2, "not valid JSON"),
    ('{"nodeToLabels": {"entry": [7]}}', 1, "not shaped like the reply"),
    ("yarn.acl.enable=true\nand so on\n", 2, "not KEY=VALUE"),
    (with_third("root.a.acl_submit_applications", "\N{NO-BREAK SPACE}prod"), 4, "invisible character U+00A0"),
    (with_third("root.a.\N{ZERO WIDTH SPACE}state", "STOPPED"), 4, "invisible character U+200B"),
    ("", 1, "an empty file is none of the forms"),
    ("Some notes on our cluster.", 1, "none of the forms"),
    (xml(TREE).replace("100", "12,5"), 3, "must be a number from 0 to 100"),
    (xml(TREE).replace("100", "[memory]"), 3, "is not like vcores=2"),
    (xml(TREE).replace(">a<", ">a b<"), 2, '"a b" cannot name a queue'),
    (xml(TREE | capacity({"root.queues": "a,b", "root.b.capacity": 1})), 2, "sum to 101%"),
    (with_third("root.a.state", "PAUSED"), 4, "must be RUNNING or STOPPED"),
    (with_third("root.a.user-limit-factor", 0), 4, "above 0, or -1"),
    (with_third("root.a.max-parallel-apps", 1.5), 4, "whole number"),
    (with_third("root.a.accessible-node-labels", "a&&b"), 4, "is no node label"),
    (with_third("root.a.acl_application_max_priority", "[user=a]"), 4, "max_priority=5"),
    (with_third("queue-mappings", "u:alice"), 4, '"u:alice" is not like u:USER:QUEUE'),
    (xml({"yarn.acl.enable": "yes"}), 2, "must be true or false"),
    (xml({"yarn.resourcemanager.scheduler.class": "a.FifoScheduler"}), 2, "only the Capacity and Fair"),
    (xml(capacity({"mapping-rule-format": "json", "mapping-rule-json-file": "/etc/r.json"})), 3, "give that file"),
    ('{"rules": [\n{"policy": "user"},\n{"policy": "custom"}]}', 3, "needs customPlacement"),
    (allocations('<queue name="a.b"/>'), 2, '"a.b" cannot name a queue'),
    (allocations('<queue name="root"/><queue name="a"/>'), 2, "no queue may stand beside root"),
    (allocations('<queue name="a"><aclSubmitApps/></queue>'), 2, "nobody is one space"),
    (allocations('<queue name="a"><maxResources>8 gb, 2 vcores</maxResources></queue>'), 2, "is not like"),
    (allocations('<queuePlacementPolicy><rule name="magic"/></queuePlacementPolicy>'), 2, 'no placement rule "magic"'),
    ("a /r1\nb /r1\na /r2\n", 3, "a has two racks"),
    ('<topology>\n<node name="a;b" rack="/r"/></topology>', 2, "neither a host name nor an address"),
    ("a /r1\nb /r$1\n", 2, "cannot be the value of a Kubernetes label"),
]


@pytest.mark.parametrize(("content", "line", "cause"), BROKEN, ids=[cause for *_, cause in BROKEN])
def test_a_broken_file(refusal, content, line, cause):
    error = refusal({"file": content})
    assert error.startswith(f"file:{line}: ")
    assert cause in error


def test_two_files_that_disagree_with_no_order_between_them(refusal):
    error = refusal({"a.xml": TREE, "b.xml": capacity({"root.a.capacity": 50})})
    assert error.startswith("b.xml:2: yarn.scheduler.capacity.root.a.capacity has another value at a.xml:3")


def test_strict_fails_on_a_loss_but_not_on_what_was_dead(refusal, folder):
    assert "1 approximated or unsupported" in refusal({"a.xml": with_third("root.a.reservable", "true")}, "--strict")
    dead = folder({"a.xml": with_third("root.gone.capacity", 1)})
    assert yarnkube("import", dead, "--out", dead / "out", "--strict").exit_code == 0


def test_an_edited_file_is_replaced_only_by_force(folder, tmp_path):
    conf, other, out = folder({"a.xml": TREE}), folder({"a.xml": with_third("root.a.priority", 7)}), tmp_path / "out"
    assert yarnkube("import", other, "--out", out).exit_code == 0
    assert yarnkube("import", conf, "--out", out).exit_code == 0
    (out / "values.yaml").write_text((out / "values.yaml").read_text() + "image: {tag: mine}\n")
    refused = yarnkube("import", other, "--out", out)
    assert refused.exit_code == 1
    assert "values.yaml: this file has been edited" in refused.stderr
    assert "priority" not in (out / "queues.yaml").read_text()
    assert yarnkube("import", other, "--out", out, "--force").exit_code == 0
    assert "mine" not in (out / "values.yaml").read_text()
