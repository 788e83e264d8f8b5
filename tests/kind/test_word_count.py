"""Each file is on one node only, so a container that is placed anywhere else finds nothing to read."""

import random
from collections import Counter

import pytest

from tests.kind import work
from yarnkube.api import names

WORDS = ("queue", "node", "rack", "split", "label", "master", "container", "vcore")
HOLDERS = ("node-2", "node-1", "node-2", "node-2", "node-1", "node-2")
COUNT_WORDS = 'tr " " "\\n" < "$YARNKUBE_INPUT" | sort | uniq -c'


@pytest.fixture
def folder(cluster, kubectl):
    path = f"/var/tmp/{kubectl.namespace}"
    yield path
    for node in set(HOLDERS):
        cluster.on_node(node, f"rm -rf {path}")


@pytest.mark.parametrize(
    ("relax_locality", "share_of_a_node"),
    [
        pytest.param(True, 0.1, id="every split fits at once"),
        pytest.param(False, 0.4, id="splits wait for their node while another has room"),
    ],
)
def test_words_are_counted_where_they_are_stored(cluster, kubectl, folder, relax_locality, share_of_a_node):
    chance = random.Random(1)
    files = [chance.choices(WORDS, k=5000) for _ in HOLDERS]
    for index, (node, words) in enumerate(zip(HOLDERS, files, strict=True)):
        cluster.on_node(node, f"mkdir -p {folder}; cat > {folder}/part-{index}", stdin=" ".join(words))
    cores = int(kubectl.get("node", "node-2")["status"]["allocatable"]["cpu"])
    spec = work.pod_spec(f"set -o pipefail; {COUNT_WORDS}", f"{1000 * cores * share_of_a_node:.0f}m", folder)
    splits = [{"hosts": [node], "input": f"/data/part-{index}"} for index, node in enumerate(HOLDERS)]

    work.submit(kubectl, work.application("wordcount", spec, splits=splits, relaxLocality=relax_locality))

    status = work.succeeded(kubectl, "wordcount")
    pods = sorted(work.pods(kubectl, "wordcount"), key=lambda pod: int(pod["metadata"]["labels"][names.INDEX]))
    counted = Counter()
    for pod in pods:
        for count, word in map(str.split, kubectl("logs", pod["metadata"]["name"]).splitlines()):
            counted[word] += int(count)
    assert counted == Counter(word for words in files for word in words)
    assert tuple(pod["spec"]["nodeName"] for pod in pods) == HOLDERS
    assert status["locality"] == {"nodeLocal": len(HOLDERS), "rackLocal": 0, "offSwitch": 0}
