"""HDFS for the tests of `submit`: by default, a recording of the real one.

With YARNKUBE_HDFS=real it is Hadoop's minicluster, which needs Java and Maven. `record` also renews the recording.
"""

import json
import os
import subprocess
import threading
from contextlib import contextmanager
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import cycle
from pathlib import Path

import pytest

from lab.paths import ROOT

RECORDING = Path(__file__).with_name("hdfs.json")
ODD_NAME = "/data/logs/b +%41?é#$(HOME).txt"
# A block has 1,024 bytes, and a listing has two entries a page.
FILES = {
    "/data/logs/a.txt": 2500,
    ODD_NAME: 1024,
    "/data/logs/deep/c.txt": 10,
    "/data/logs/empty": 0,
    "/data/logs/_SUCCESS": 1,
    "/data/logs/.staging/d.txt": 1,
    "/data/private": 1,
}


class Hdfs:
    def __init__(self, answers, minicluster=None):
        self.answers = answers
        self.address = None
        self._minicluster = minicluster
        self._name_node = minicluster and minicluster.stdout.readline().strip().removeprefix("http://")
        assert self._name_node or not minicluster, "HDFS did not start"
        self.blocks = {
            path: self._ask(write=path, bytes=size, mode="600" if "private" in path else "644")
            for path, size in FILES.items()
        }
        """By file, as Hadoop's own client sees them."""

    def url(self, path):
        return f"webhdfs://{self.address}{path}"

    def fsck(self, *arguments):
        return self._ask(fsck=arguments)

    def get(self, target):
        if self._minicluster:
            connection = HTTPConnection(self._name_node)
            connection.request("GET", target)
            response = connection.getresponse()
            self.answers[target] = [response.status, response.read().decode()]
            connection.close()
        return self.answers[target]

    def _ask(self, **request):
        line = json.dumps(request)
        if self._minicluster:
            print(line, file=self._minicluster.stdin, flush=True)
            self.answers[line] = json.loads(self._minicluster.stdout.readline())["answer"]
        return self.answers[line]


def large_listing(blocks, addresses=("192.0.2.1",)):
    """What fsck would print of /big, whose blocks of one byte go round the addresses."""
    lines = (
        f"{n}. BP-1:blk_{n}_1 len=1 Live_repl=1  [DatanodeInfoWithStorage[{address}:9866,DS-1,DISK]]\n"
        for n, address in zip(range(blocks), cycle(addresses))
    )
    return (
        "FSCK started by hdfs (auth:SIMPLE) from /192.0.2.9 for path /big at Mon Jan 04 10:00:00 UTC 2027\n"
        f"/big {blocks} bytes, replicated: replication=1, {blocks} block(s):  OK\n{''.join(lines)}\nStatus: HEALTHY\n"
    )


@contextmanager
def serving(answer):
    """An HTTP server on loopback. `answer` gives the status and the body for a request's target."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            status, body = answer(self.path)
            self.send_response(status)
            self.end_headers()
            self.wfile.write(body.encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        try:
            yield f"127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


@contextmanager
def _started(folder):
    if not (mode := os.environ.get("YARNKUBE_HDFS")):
        yield Hdfs(json.loads(RECORDING.read_text()))
        return
    command, environment = [ROOT / "hack" / "hdfs" / "run", folder], os.environ | {"HADOOP_USER_NAME": "hdfs"}
    with subprocess.Popen(command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as java:
        yield (hdfs := Hdfs({}, java))
    if mode == "record":
        RECORDING.write_text(json.dumps(hdfs.answers, indent=0, sort_keys=True) + "\n")


@pytest.fixture(scope="module")
def hdfs(tmp_path_factory):
    with _started(tmp_path_factory.mktemp("hdfs")) as hdfs, serving(hdfs.get) as hdfs.address:
        yield hdfs
