"""`submit` finds the blocks that Hadoop's own client finds."""

import json
import re
from collections import Counter

import pytest
import yaml

from tests.commands.hdfs import ODD_NAME, large_listing, serving

DRY_RUN = ("submit", "--image=busybox", "--dry-run")
LOCATED = ("-files", "-blocks", "-locations")
READ = ["/data/logs/a.txt", ODD_NAME, "/data/logs/deep/c.txt"]
RACKS = {"dn1.example.com": "dc1.a", "dn2.example.com": "dc1.a", "dn3.example.com": "dc1.b", "dn4.example.com": "dc1.b"}


def task(yarn, *arguments, stdin=None):
    return yarn.json(*DRY_RUN, *arguments, stdin=stdin)["items"][-1]["spec"]["tasks"][0]


def blocks(hdfs):
    return {f"{path}:{block['offset']}+{block['length']}": block for path in READ for block in hdfs.blocks[path]}


def apart(text):
    """The minicluster's DataNodes differ only in their ports. This gives each an address."""
    return re.sub(r"127\.0\.0\.1:([0-9]+)", lambda port: f"10.0.{int(port[1]) >> 8}.{int(port[1]) % 256}:9866", text)


def test_webhdfs_gives_each_block_its_hosts_and_racks(yarn, hdfs):
    assert len(blocks(hdfs)) == 5
    assert task(yarn, "--input", hdfs.url("/data/logs/"))["splits"] == [
        {"input": what, "hosts": sorted(block["hosts"]), "racks": sorted({RACKS[host] for host in block["hosts"]})}
        for what, block in blocks(hdfs).items()
    ]


@pytest.mark.parametrize("option", ["-locations", "-racks"])
def test_fsck_gives_each_block_its_addresses(yarn, hdfs, option):
    printed = apart(hdfs.fsck("/data/logs", "-files", "-blocks", option))
    assert task(yarn, "--fsck=-", stdin=printed)["splits"] == [
        {"input": what, "hosts": sorted(apart(name).partition(":")[0] for name in block["names"])}
        | ({"racks": sorted({RACKS[host] for host in block["hosts"]})} if option == "-racks" else {})
        for what, block in blocks(hdfs).items()
    ]


def test_fsck_is_read_however_it_was_saved(yarn, hdfs, tmp_path):
    printed = hdfs.fsck("/data/logs", *LOCATED)
    (tmp_path / "saved").write_bytes(printed.replace("\n", "\r\n").encode("utf-8-sig"))
    assert task(yarn, "--fsck", tmp_path / "saved") == task(yarn, "--fsck=-", stdin=f"Connecting\n{printed}{printed}")


def test_a_file_that_is_named_is_read_even_if_hidden(yarn, hdfs):
    by_web = task(yarn, "--input", hdfs.url("/data/logs/_SUCCESS"), "--input", hdfs.url(ODD_NAME))
    assert [split["input"] for split in by_web["splits"]] == ["/data/logs/_SUCCESS:0+1", f"{ODD_NAME}:0+1024"]
    by_fsck = task(yarn, "--fsck=-", stdin=hdfs.fsck("/data/logs/_SUCCESS", *LOCATED))
    assert [split["input"] for split in by_fsck["splits"]] == ["/data/logs/_SUCCESS:0+1"]


def test_a_whole_file_prefers_the_hosts_with_most_of_it(yarn, hdfs):
    splits = task(yarn, "--input", hdfs.url("/data/logs"), "--whole-files")["splits"]
    assert [split["input"] for split in splits] == READ
    held = Counter()
    for block in hdfs.blocks[READ[0]]:
        held.update(dict.fromkeys(block["hosts"], block["length"]))
    assert sorted(held[host] for host in splits[0]["hosts"]) == sorted(held.values())[-3:]


def test_local_only_names_no_racks(yarn, hdfs):
    strict = task(yarn, "--input", hdfs.url("/data/logs"), "--local-only")
    assert strict["relaxLocality"] is False
    assert {tuple(split) for split in strict["splits"]} == {("input", "hosts")}


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("/data/missing", "HDFS refuses /data/missing: File does not exist"),
        ("/data/private", "Permission denied: user=alice"),
        ("/data/logs/empty", "makes 0 splits"),
    ],
)
def test_what_hdfs_refuses(yarn, hdfs, path, cause):
    assert cause in yarn.fails(1, *DRY_RUN, "--input", hdfs.url(path))


@pytest.mark.parametrize(
    ("options", "damage", "cause"),
    [
        (LOCATED, lambda text: text[: text.index("/data/logs/deep")], "is cut short"),
        (LOCATED, lambda text: re.sub(r"(?m)^1\. .*\n", "", text), "2 of the 3 blocks of /data/logs/a.txt"),
        (LOCATED, lambda text: re.sub(r"Live_repl=2.*", "MISSING!", text), "no sound replica"),
        (
            LOCATED,
            lambda text: re.sub(r"(Total files:\t\d+)", r"\1 (Files currently being written: 1)", text),
            "being written",
        ),
        (LOCATED, lambda text: "\x00\x01 not fsck", "lists no files"),
        (("-files", "-blocks"), str, "has no locations"),
        (("-files",), str, "lists 0 of the"),
    ],
)
def test_fsck_output_that_would_lose_a_block_is_refused(yarn, hdfs, options, damage, cause):
    assert cause in yarn.fails(1, *DRY_RUN, "--fsck=-", stdin=damage(hdfs.fsck("/data/logs", *options)))


@pytest.mark.parametrize(
    ("reply", "cause"),
    [((401, ""), "wants Kerberos"), ((200, "<html>"), "no NameNode's web port"), ((200, "[]"), "as WebHDFS does")],
)
def test_a_server_that_is_no_open_name_node(yarn, reply, cause):
    with serving(lambda _: reply) as address:
        assert cause in yarn.fails(1, *DRY_RUN, f"--input=webhdfs://{address}/data")
    assert "does not answer" in yarn.fails(1, *DRY_RUN, f"--input=webhdfs://{address}/data")


def test_a_listing_that_never_gets_further_is_given_up(yarn, hdfs):
    with serving(lambda target: hdfs.get(target.partition("&startafter")[0])) as address:
        assert "repeats a page" in yarn.fails(1, *DRY_RUN, f"--input=webhdfs://{address}/data/logs")


@pytest.mark.parametrize("address", ["/data", "hdfs://127.0.0.1/data", "webhdfs:///data", "webhdfs://127.0.0.1:x/data"])
def test_an_address_that_is_not_webhdfs(yarn, address):
    assert "is not like webhdfs://" in yarn.fails(1, *DRY_RUN, "--input", address)


def test_many_splits_go_in_config_maps_that_each_fit(yarn):
    *stores, application = yarn.json(*DRY_RUN, "--fsck=-", stdin=large_listing(30_000))["items"]
    assert application["spec"]["tasks"][0]["splitsFrom"] == [store["metadata"]["name"] for store in stores]
    texts = [store["data"]["splits.json"] for store in stores]
    assert len(texts) > 1
    assert max(map(len, texts)) < 2**20
    assert [split["input"] for text in texts for split in json.loads(text)] == [f"/big:{n}+1" for n in range(30_000)]


def test_the_command_is_kept_from_expansion(yarn):
    printed = yarn(*DRY_RUN, "-e", "A=$(B)=c", "echo", "-n", "$(HOME) $$; *")
    (container,) = yaml.safe_load(printed)["spec"]["tasks"][0]["template"]["spec"]["containers"]
    assert container["command"] == ["echo", "-n", "$$(HOME) $$$$; *"]
    assert container["env"] == [{"name": "A", "value": "$$(B)=c"}]
