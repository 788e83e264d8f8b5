"""A real Prometheus that scrapes the operator, with the chart's alerts made to fire without their waits."""

from contextlib import contextmanager

import requests
import yaml

from lab import tools
from lab.paths import TOOLS
from lab.simulated.control_plane import Ports, answers
from lab.simulated.services import Service


class Prometheus:
    def __init__(self, url):
        self._url = url

    def query(self, expression):
        return self._get("query", query=expression)["result"]

    def firing(self):
        return {alert["labels"]["alertname"] for alert in self._get("alerts")["alerts"]}

    def _get(self, path, **parameters):
        reply = requests.get(f"{self._url}/api/v1/{path}", parameters, timeout=60)
        assert reply.ok, reply.text
        return reply.json()["data"]


@contextmanager
def scraping(web_url, rules, folder):
    tools.install(TOOLS / "prometheus", ["prometheus ==2.34.0"])
    group = {"name": "yarnkube", "rules": [rule | {"for": "0s"} for rule in rules]}
    (folder / "rules.yaml").write_text(yaml.safe_dump({"groups": [group]}))
    configuration = {
        "global": {"scrape_interval": "1s", "evaluation_interval": "1s"},
        "rule_files": ["rules.yaml"],
        "scrape_configs": [{"job_name": "operator", "static_configs": [{"targets": [web_url.partition("//")[2]]}]}],
    }
    (folder / "prometheus.yaml").write_text(yaml.safe_dump(configuration))
    service = Service(folder, "prometheus")
    flags = {"config.file": folder / "prometheus.yaml", "storage.tsdb.path": folder / "data"}
    flags["web.listen-address"] = address = f"127.0.0.1:{Ports.free().web}"
    service.define([f"{TOOLS}/prometheus/bin/prometheus", *(f"--{name}={value}" for name, value in flags.items())])
    service.start()
    try:
        service.wait_until(lambda: answers(f"http://{address}/-/ready"))
        yield Prometheus(f"http://{address}")
    finally:
        service.stop()
