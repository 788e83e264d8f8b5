"""The CRDs, the settings in the chart's values schema, and the reference, from the models: `make generate`."""

import json
from collections.abc import Callable, Iterator
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path

import yaml

from lab.paths import CHART, ROOT
from yarnkube.api import names
from yarnkube.api.application_status import ApplicationStatus
from yarnkube.api.applications import ApplicationSpec
from yarnkube.api.fields import LABEL_NAME, Model
from yarnkube.api.node_labels import NodeLabelSpec, NodeLabelStatus
from yarnkube.api.queues import DEEPEST, PATH, QueueSpec, QueueStatus
from yarnkube.api.settings import Settings
from yarnkube.cluster.client import Json

DEFINITIONS = CHART / "definitions"  # crds/ holds links to these.
HEADER = "# Generated from operator/yarnkube/api by `make generate`.\n"
FREE_FORM = "x-kubernetes-preserve-unknown-fields"
READY = ".status.conditions[?(@.type=='Ready')]"


@dataclass(frozen=True)
class Resource:
    kind: str
    plural: str
    spec: type[Model]
    status: type[Model]
    rules: dict[str, str]  # In CEL, by message.
    columns: dict[str, str]
    wide_columns: dict[str, str]
    short_names: tuple[str, ...] = ()
    namespaced: bool = False
    selectable: tuple[str, ...] = ()  # What a field selector may name.


def _spelling_rules(field: str, pattern: str, advice: str) -> dict[str, str]:
    new, old = (f"has({it}.spec) && has({it}.spec.{field})" for it in ("self", "oldSelf"))
    return {
        f"{advice}, unless spec.{field} is set": f"{new} || self.metadata.name.matches(r'{pattern}')",
        f"spec.{field} cannot be edited": f"{new} ? {old} && self.spec.{field} == oldSelf.spec.{field} : !({old})",
    }


RESOURCES = (
    Resource(
        "Queue",
        names.QUEUES,
        QueueSpec,
        QueueStatus,
        _spelling_rules("path", PATH, f"a Queue's name is its path, such as root.eng, at most {DEEPEST} deep"),
        {
            "Ready": f"{READY}.status",
            "State": ".status.state",
            "Capacity": ".status.absoluteCapacity",
            "Maximum": ".status.absoluteMaximumCapacity",
            "Used": ".status.absoluteUsedCapacity",
            "Apps": ".status.applications",
        },
        {"Labels": ".spec.accessibleNodeLabels", "Message": f"{READY}.message"},
    ),
    Resource(
        "NodeLabel",
        names.NODE_LABELS,
        NodeLabelSpec,
        NodeLabelStatus,
        _spelling_rules("name", f"^{LABEL_NAME}$", "a NodeLabel's name is the label, which has no dots"),
        {
            "Ready": f"{READY}.status",
            "Exclusive": ".status.exclusive",
            "Nodes": ".status.nodes",
            "Memory": ".status.capacity.memory",
            "Vcores": ".status.capacity.cpu",
        },
        {"Message": f"{READY}.message"},
    ),
    Resource(
        "YarnApplication",
        names.APPLICATIONS,
        ApplicationSpec,
        ApplicationStatus,
        {"the name labels its pods, so it has at most 63 characters": "self.metadata.name.size() <= 63"},
        {
            "User": ".status.user",
            "Queue": ".status.queue",
            "State": ".status.state",
            "Progress": ".status.progress",
            "Waits for": ".status.conditions[?(@.status=='False')].reason",
        },
        {"ID": ".status.applicationId", "Priority": ".status.priority", "Diagnostics": ".status.diagnostics"},
        short_names=("yapp",),
        namespaced=True,
        selectable=(".status.applicationId", ".status.state"),
    ),
)


def files() -> dict[Path, str]:
    values = CHART / "values.schema.json"
    schema = json.loads(values.read_text())
    schema["properties"]["scheduler"] = _plain(Settings)
    generated = {
        DEFINITIONS / f"{resource.plural}.yaml": HEADER + yaml.safe_dump(_definition(resource), sort_keys=False)
        for resource in RESOURCES
    }
    generated[ROOT / "docs" / "reference.md"] = _reference()
    return generated | {values: json.dumps(schema, indent=2) + "\n"}


def _reference() -> str:
    sections = {"Settings, under Helm's value `scheduler`": _plain(Settings)}
    for resource in RESOURCES:
        sections |= {f"{resource.kind} spec": _plain(resource.spec), f"{resource.kind} status": _plain(resource.status)}
    text = "# Reference\n\nGenerated from the models by `make generate`. `kubectl explain` has the same.\n"
    for title, schema in sections.items():
        rows = "".join(f"| `{path}` | {kind} | {meaning} |\n" for path, kind, meaning in _fields(schema, "", {}))
        text += f"\n## {title}\n\n| Field | Type | Meaning |\n|---|---|---|\n{rows}"
    return text


def _fields(node: Json, prefix: str, told: dict[str, str]) -> Iterator[tuple[str, str, str]]:
    """Each field once. An object whose fields have all been told points to where."""
    for name, field in node.get("properties", {}).items():
        path, inner = prefix + name, field
        kind = " or ".join(field["type"]) if isinstance(field["type"], list) else field["type"]
        if isinstance(field.get("additionalProperties"), dict):
            kind, inner = "map", field["additionalProperties"]
        inner = inner.get("items", inner)
        parts = [json.dumps([key, part.get("description")]) for key, part in inner.get("properties", {}).items()]
        is_told = len(parts) > 1 and all(part in told for part in parts)
        like = f" Its fields are as in `{told[parts[0]] or 'spec'}`." if is_told else ""
        yield (
            path,
            ", ".join(f"`{each}`" for each in field.get("enum", ())) or kind,
            field.get("description", "") + like,
        )
        told.setdefault(json.dumps([name, field.get("description")]), prefix.rstrip("."))
        if not is_told and name != "conditions":
            yield from _fields(inner, path + {"array": "[].", "map": ".*."}.get(kind, "."), told)


def _definition(resource: Resource) -> Json:
    spec, status = (_structural(_plain(model)) for model in (resource.spec, resource.status))
    schema = {
        "description": spec["description"],
        "type": "object",
        "properties": {
            "metadata": {"type": "object", "properties": {"name": {"type": "string", "maxLength": 253}}},
            "spec": spec,
            "status": {"description": "What the scheduler reports.", **status},
        },
        "required": ["spec"] * resource.namespaced,
        "x-kubernetes-validations": [{"rule": rule, "message": message} for message, rule in resource.rules.items()],
    }
    selectable = [{"jsonPath": path} for path in resource.selectable]
    columns = [
        *({"name": name, "type": "string", "jsonPath": path} for name, path in resource.columns.items()),
        {"name": "Age", "type": "date", "jsonPath": ".metadata.creationTimestamp"},
        *(
            {"name": name, "type": "string", "jsonPath": path, "priority": 1}
            for name, path in resource.wide_columns.items()
        ),
    ]
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{resource.plural}.{names.GROUP}"},
        "spec": {
            "group": names.GROUP,
            "scope": "Namespaced" if resource.namespaced else "Cluster",
            "names": {
                "kind": resource.kind,
                "plural": resource.plural,
                "singular": resource.kind.lower(),
                "shortNames": list(resource.short_names),
                "categories": [names.SCHEDULER],
            },
            "versions": [
                {
                    "name": names.VERSION,
                    "served": True,
                    "storage": True,
                    "subresources": {"status": {}},
                    "additionalPrinterColumns": columns,
                    **({"selectableFields": selectable} if selectable else {}),
                    "schema": {"openAPIV3Schema": schema},
                }
            ],
        },
    }


def _plain(model: type[Model]) -> Json:
    """JSON Schema with no references or nulls. Defaults are only described, so that stored objects stay as written."""
    whole = model.model_json_schema()
    definitions = whole.pop("$defs", {})

    def simplify(node: Json) -> Json:
        node = dict(node)
        for choice in node.pop("anyOf", ()):
            if choice.get("type") != "null":
                node = choice | node
        if reference := node.pop("$ref", None):
            node = definitions[reference.rpartition("/")[2]] | node
        for noise in ("title", "propertyNames"):
            node.pop(noise, None)
        default = node.pop("default", None)
        told = f" Default: {json.dumps(default)}." if default not in (None, "") and not _is_nested(default) else ""
        if description := " ".join((node.pop("description", "") + told).split()):
            node = {"description": description, **node}
        if patterns := node.pop("patternProperties", None):
            (node["additionalProperties"],) = patterns.values()
        return _descend(node, simplify)

    return simplify(whole)


def _structural(node: Json) -> Json:
    """Kubernetes' dialect: a field has one type or is free-form, and unknown fields are refused without being told."""
    node = dict(node)
    if isinstance(node.get("type"), list):
        del node["type"]
        node[FREE_FORM] = True
    if isinstance(node.get("additionalProperties"), bool) and node.pop("additionalProperties"):
        node[FREE_FORM] = True
    if "exclusiveMinimum" in node:
        node |= {"minimum": node["exclusiveMinimum"], "exclusiveMinimum": True}
    return _descend(node, _structural)


def _descend(node: Json, change: Callable[[Json], Json]) -> Json:
    if "properties" in node:
        node["properties"] = {name: change(child) for name, child in node["properties"].items()}
    for key in ("items", "additionalProperties"):
        if isinstance(node.get(key), dict):
            node[key] = change(node[key])
    return deepcopy(node)  # YAML would write a shared list as an alias.


def _is_nested(value: object) -> bool:
    return isinstance(value, dict | list)


if __name__ == "__main__":
    for path, text in files().items():
        path.write_text(text)
