"""The settings, NodeLabels and Queues, applied to the scheduler together."""

import asyncio
import logging
from collections.abc import Callable
from typing import TypeVar

import yaml
from pydantic import ValidationError

from yarnkube.api.fields import explain
from yarnkube.api.node_labels import NodeLabelSpec
from yarnkube.api.settings import Settings
from yarnkube.cluster.client import Json
from yarnkube.cluster.inventory import Inventory
from yarnkube.controllers import node_labels, queues
from yarnkube.controllers.declarations import Declaration
from yarnkube.controllers.node_labels import LabelObject
from yarnkube.controllers.queues import QueueObject
from yarnkube.core.books import Books
from yarnkube.core.scheduler import Scheduler

log = logging.getLogger(__name__)

D = TypeVar("D", bound=Declaration)

SETTINGS_KEY = "settings.yaml"


class Configuration:
    def __init__(self, scheduler: Scheduler, inventory: Inventory) -> None:
        self.settings = Settings()
        self.has_settings = asyncio.Event()  # Running on defaults instead could open what an administrator closed.
        self.labels: dict[str, NodeLabelSpec] = {}
        self.report: Callable[[Declaration], None] | None = None  # Set on the leader.
        self._scheduler = scheduler
        self._inventory = inventory
        self._queues: dict[str, QueueObject] = {}
        self._label_objects: dict[str, LabelObject] = {}
        self._stale = True
        self._described_with: object = None

    @property
    def objects(self) -> list[Declaration]:
        return [*self._queues.values(), *self._label_objects.values()]

    def is_in_force(self, label_uid: str) -> bool:
        self.apply()
        return label_uid not in self._label_objects or self._label_objects[label_uid].in_force

    def settings_changed(self, config_map: Json) -> None:
        try:
            self.settings = Settings.model_validate(yaml.safe_load(config_map.get("data", {}).get(SETTINGS_KEY, "")))
        except (ValidationError, yaml.YAMLError) as error:
            problem = explain(error, "scheduler") if isinstance(error, ValidationError) else error
            log.error("The settings in ConfigMap %s are not applied: %s", config_map["metadata"]["name"], problem)
        else:
            self._stale = True
            self.has_settings.set()

    def queue_changed(self, body: Json) -> None:
        self._put(self._queues, QueueObject, body)

    def label_changed(self, body: Json) -> None:
        self._put(self._label_objects, LabelObject, body)

    def removed(self, uid: str) -> None:
        if removed := self._queues.pop(uid, None) or self._label_objects.pop(uid, None):
            removed.gone = self._stale = True

    def apply(self) -> None:
        """Call before any use of the scheduler. Changes that arrive together are applied as one."""
        if not self._stale:
            return
        self._stale = False
        before = {each: each.problem for each in self.objects}
        self.labels = node_labels.in_force(self._label_objects.values())
        labels = [spec.config(name) for name, spec in self.labels.items()]
        self._scheduler.configure(self.settings.policy(), labels, queues.tree(self._queues.values()))
        if self._described_with != (self.settings, self.labels):
            self._described_with = self.settings, self.labels
            self._inventory.configure(self.settings, self.labels)
        for each, problem in before.items():
            if self.report and each.problem != problem:
                self.report(each)

    def _put(self, objects: dict[str, D], make: Callable[[Json, Books], D], body: Json) -> None:
        metadata = body["metadata"]
        is_new = metadata["uid"] not in objects
        each = objects[metadata["uid"]] = objects.get(metadata["uid"]) or make(body, self._scheduler.books)
        if is_new or not self.report:
            self._stale |= each.read_status(body.get("status", {}))
        if metadata["generation"] != each.generation:
            each.generation, self._stale = metadata["generation"], True
            each.read_spec(body.get("spec", {}))
            if self.report:
                self.report(each)
