"""A pod template. Only the parts that yarnkube reads or edits are modelled: a dry run has the API server check all."""

from typing import Annotated, Any

from pydantic import ConfigDict, Field, field_validator

from yarnkube.api import names
from yarnkube.api.fields import Model, Quantity

Object = dict[str, Any]


class Partial(Model):
    model_config = ConfigDict(extra="allow", validate_by_name=False)


class Requirements(Partial):
    requests: dict[str, Quantity] = {}
    limits: dict[str, Quantity] = {}


class Container(Partial):
    name: str
    resources: Requirements = Requirements()
    env: list[Object] = []
    """YARNKUBE_INDEX and YARNKUBE_INPUT are put before these."""
    ports: list[Object] = []


class PodSpec(Partial):
    """As in a Pod. Its requests are the container's size, and a `cpu` of 1 is one vcore."""

    containers: Annotated[list[Container], Field(min_length=1)]
    init_containers: list[Container] = []
    restart_policy: str = "Never"
    """With Never, a failed container uses up one of its attempts and is placed afresh."""
    scheduler_name: str = names.SCHEDULER
    node_name: str = ""
    """Not allowed. Use `hosts` with `relaxLocality: false`."""
    affinity: Object = {}
    volumes: list[Object] = []
    resources: Requirements = Requirements()
    overhead: dict[str, Quantity] = {}

    def written(self) -> Object:
        return self.model_dump(exclude_unset=True)

    @field_validator("node_name")
    @classmethod
    def _unbound(cls, node: str) -> str:
        if node:
            raise ValueError("it would bypass the queue: use `hosts` with `relaxLocality: false` instead")
        return node

    @field_validator("scheduler_name")
    @classmethod
    def _ours(cls, scheduler: str) -> str:
        if scheduler != names.SCHEDULER:
            raise ValueError(f'an application\'s pods cannot go to "{scheduler}": remove it')
        return scheduler


class PodMetadata(Model):
    name: str = ""
    """Ignored, as in a Job."""
    labels: dict[str, str] = {}
    annotations: dict[str, str] = {}

    @field_validator("annotations")
    @classmethod
    def _unstamped(cls, annotations: dict[str, str]) -> dict[str, str]:
        if forged := sorted(names.STAMPS & annotations.keys()):
            raise ValueError(f"only yarnkube sets {forged[0]}: remove it")
        return annotations


class PodTemplate(Model):
    metadata: PodMetadata = PodMetadata()
    spec: PodSpec
