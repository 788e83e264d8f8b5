"""Every form, and every way of saving one, gives the same files."""

import json
import random

import pytest

from tests.importing.commands import CAPACITY, capacity, xml

TREE = capacity(
    {
        "root.queues": "café,b",
        "root.acl_submit_applications": " ",
        "root.acl_administer_queue": " ",
        "root.café.capacity": "70",
        "root.café.acl_submit_applications": " prod",
        "root.b.capacity": "30",
        "root.b.acl_submit_applications": "prod",
    }
)
XML = xml(TREE)
BODY = XML.removeprefix("<configuration>\n").removesuffix("</configuration>\n")
PAIRS = [{"name": key, "value": value} for key, value in TREE.items()]
ATTRIBUTES = {"final": {f"{CAPACITY}root.queues": "true"}}
OTHER = {"yarn.scheduler.capacity.root.queues": "not,these"}


def declared(encoding):
    return f'<?xml version="1.0" encoding="{encoding}"?>\n{XML}'.encode(encoding, "xmlcharrefreplace")


FORMS = {
    "fragment.xml": BODY,
    "declared-fragment.xml": f'<?xml version="1.0"?>\n<!-- <queue> -->\n{BODY}',
    "crlf.xml": XML.replace("\n", "\r\n"),
    "cr.xml": XML.replace("\n", "\r"),
    "bom.xml": XML.encode("utf-8-sig"),
    "utf-16-but-declares-8.xml": f'<?xml version="1.0" encoding="UTF-8"?>{XML}'.encode("utf-16"),
    **{
        f"{name}.xml": declared(name) for name in ("ISO-8859-1", "windows-1252", "UTF-16", "UTF-32", "Shift_JIS", "GBK")
    },
    "cp037.xml": declared("cp037"),
    "commented.xml": XML.replace("\n", "\n\n<!-- <property> -->\n").replace("70", "7<!-- was 6 -->0"),
    "doctype.xml": f'<?xml-stylesheet href="configuration.xsl"?>\n<!DOCTYPE configuration>\n{XML}',
    "cdata.xml": XML.replace("> prod<", "><![CDATA[ prod]]><"),
    "padded.xml": XML.replace("<name>", "<name>\n  ").replace(">70<", ">\n  70.0\n<").replace("café,b", "b , café,"),
    "shuffled.xml": xml(random.Random(1).sample(list(TREE.items()), len(TREE))),
    "attributes.xml": "".join(f'<property name="{key}" value="{value}"/>' for key, value in TREE.items()),
    "ambari.txt": "# From the UI\r\n\r\n" + "".join(f"{key}={value}\r\n" for key, value in TREE.items()),
    "spaced.properties": "".join(f"{key} = {value}\n" for key, value in TREE.items()).encode("utf-16"),
    "ambari-rest.json": json.dumps(
        {"items": [{"type": "capacity-scheduler", "properties": TREE, "properties_attributes": ATTRIBUTES}]}
    ),
    "blueprint.json": json.dumps(
        {"configurations": [{"capacity-scheduler": {"properties": TREE}}, {"mapred-site": {"properties": OTHER}}]}
    ),
    "bare-blueprint.json": json.dumps({"capacity-scheduler": TREE}, ensure_ascii=False).encode("utf-8-sig"),
    "emr.json": json.dumps(
        [{"Classification": "capacity-scheduler", "Properties": TREE}, {"Classification": "spark", "Properties": OTHER}]
    ),
    "scheduler-conf.json": json.dumps({"property": PAIRS}),
}


def test_the_tree_is_read(run_import):
    queues = run_import({"queues.xml": XML}).queues
    assert queues["root.café"]["acl"] == {"submit": {"groups": ["prod"]}}
    assert queues["root.b"] == {"capacity": "30%", "acl": {"submit": {"users": ["prod"]}}, "maximumApplications": 3000}


@pytest.mark.parametrize("name", FORMS)
def test_a_form_gives_the_same_files(run_import, name):
    assert run_import({name: FORMS[name]}).files == run_import({"queues.xml": XML}).files


def test_a_conf_folder_is_read_as_the_resource_manager_would(run_import):
    result = run_import(
        {
            "capacity-scheduler.xml": XML,
            "capacity-scheduler-old.xml": capacity({"root.b.acl_administer_queue": "*"}),
            "capacity-scheduler.xml.template": "{{ queues }}",
            "hdfs-site.xml": "<broken",
            "log4j.properties": "yarn.ewma.cleanupInterval=300",
            "workers": "node-1\nnode-2\n",
            "keystore": b"\xfe\xed\xfe\xed\x80",
        }
    )
    assert result.files == run_import({"queues.xml": XML}).files
    assert "capacity-scheduler-old.xml" in result.printed.partition("Passed over")[2]


def test_an_include_is_read_once_and_in_its_place(run_import):
    include = '<xi:include xmlns:xi="http://www.w3.org/2001/XInclude" href="{}">{}</xi:include>'
    outer = xml(capacity({"root.b.capacity": 1})).replace(
        "</configuration>",
        f"{include.format('part.xml', '')}{include.format('gone.xml', '<xi:fallback/>')}</configuration>",
    )
    assert run_import({"part.xml": XML, "whole.xml": outer}).files == run_import({"queues.xml": XML}).files


def test_the_last_definition_wins_unless_an_earlier_is_final(run_import):
    twice = [*TREE.items(), *capacity({"root.b.priority": 1}).items(), *capacity({"root.b.priority": 2}).items()]
    result = run_import({"a.xml": twice})
    assert result.queues["root.b"]["priority"] == 2
    assert result.verdicts("root.b.priority") == ["Dead in YARN too", "Kept"]
    final = xml(twice).replace("<value>1</value>", "<value>1</value><final>true</final>")
    assert run_import({"a.xml": final}).queues["root.b"]["priority"] == 1


def test_a_later_file_of_hadoops_wins_and_the_command_line_over_all(run_import):
    files = {"yarn-site.xml": capacity({"root.b.capacity": 5, "root.b.priority": 3}), "capacity-scheduler.xml": TREE}
    assert run_import(files).queues["root.b"].items() >= {"capacity": "30%", "priority": 3}.items()
    assert run_import(files, capacity({"root.b.capacity": 20})).queues["root.b"]["capacity"] == "20%"


def test_variables_are_substituted_and_unused_ones_do_no_harm(run_import):
    site = {"team": "${prefix}-eng", "prefix": "big", "yarn.log.dir": "${unknown}/{{LOGS}}"}
    tree = TREE | capacity({"root.b.acl_submit_applications": " ${team}"})
    result = run_import({"core-site.xml": site, "capacity-scheduler.xml": tree})
    assert result.queues["root.b"]["acl"] == {"submit": {"groups": ["big-eng"]}}


RACKS = {
    "table.txt": "# host rack\nA.example.com\t/dc1/r1\n\n192.0.2.1  /dc1/r2\n",
    "table.csv": "a.example.com,/dc1/r1\r\n192.0.2.1,/dc1/r2\r\n",
    "topology_mappings.data": "[network_topology]\n192.0.2.1=/dc1/r2\na.example.com=/dc1/r1\n",
    "topology.map": '<topology><node name="a.example.com" rack="/dc1/r1"/>'
    '<node name="192.0.2.1" rack="/dc1/r2"/></topology>',
    "nodes.json": json.dumps(
        {
            "nodes": {
                "node": [
                    {"nodeHostName": "a.example.com", "rack": "/dc1/r1"},
                    {"nodeHostName": "192.0.2.1", "rack": "/dc1/r2"},
                ]
            }
        }
    ),
}


@pytest.mark.parametrize("name", RACKS)
def test_racks(run_import, name):
    script = run_import({name: RACKS[name]}).files["racks.sh"]
    assert script.endswith("\nrack dc1.r1 a.example.com\nrack dc1.r2 192.0.2.1\n")


SHARED = {"name": "SSD", "exclusivity": False}
OLDER = {"name": "SSD", "exclusivity": "false"}


@pytest.mark.parametrize(
    ("content", "nodes"),
    [
        ("INFO client.RMProxy: Connecting to ResourceManager\nNode Labels: <SSD:exclusivity=false>\n", None),
        ({"nodeLabelInfo": [SHARED]}, None),
        ({"nodeLabelInfo": OLDER}, None),
        ({"nodeToLabels": {"entry": [{"key": "a:8041", "value": {"nodeLabelInfo": [SHARED]}}]}}, ["a"]),
        ({"nodeToLabels": {"entry": {"key": "a:0", "value": {"nodeLabelInfo": OLDER}}}}, ["a"]),
        ({"labelsToNodes": {"entry": [{"key": SHARED, "value": {"nodes": ["b:1", "a:1", "a:0"]}}]}}, ["a", "b"]),
    ],
)
def test_labels(run_import, content, nodes):
    result = run_import({"labels.txt": content} if isinstance(content, str) else {"labels.json": json.dumps(content)})
    assert result.labels == {"ssd": {"name": "SSD", "exclusive": False} | ({"nodes": nodes} if nodes else {})}
    assert ("No node is known for the label SSD" in result.warnings) == (not nodes)
