"""Calls to the web port, as a monitoring tool makes them."""

from dataclasses import dataclass, replace

import requests
from prometheus_client.parser import text_string_to_metric_families

from tests.waiting import eventually

REST = "/ws/v1/cluster"


@dataclass(frozen=True)
class Caller:
    url: str
    token: str = ""
    user: str = ""

    def __call__(self, request):
        """It serves as the `auth` of `requests`."""
        if self.token:
            request.headers["Authorization"] = f"Bearer {self.token}"
        return request

    def at(self, url):
        return replace(self, url=url)

    def send(self, method, path, body=None, **options):
        return requests.request(method, self.url + path, json=body, auth=self, timeout=60, **options)

    def get(self, path):
        response = self.send("GET", REST + path)
        assert response.ok, response.text
        return response.json()

    def put(self, path, **body):
        return self.send("PUT", REST + path, body)

    def apps(self, query=""):
        return {app["name"]: app for app in self.get(f"/apps?{query}")["apps"].get("app", ())}

    def await_app(self, name, **fields):
        def listed():
            app = self.apps()[name]
            assert fields.items() <= app.items(), app
            return app

        return eventually(listed)

    def metric(self, name, **labels):
        """The sum of the samples that have these labels."""
        families = text_string_to_metric_families(self.send("GET", "/metrics").text)
        samples = (sample for family in families for sample in family.samples if sample.name == f"yarnkube_{name}")
        values = [sample.value for sample in samples if labels.items() <= sample.labels.items()]
        assert values, f"no {name} with {labels}"
        return sum(values)
