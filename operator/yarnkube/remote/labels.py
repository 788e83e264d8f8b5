"""`yarn cluster` and the label commands of `yarn rmadmin`, as edits of NodeLabels.

Each checks all that it is given before it writes anything. `-replaceLabelsOnNode` edits `spec.nodes`, so it needs no
right to edit Nodes, and as in YARN it may name a host that has yet to join.
"""

import re
from collections.abc import Collection
from dataclasses import replace

from yarnkube.api import names, spellings
from yarnkube.api.fields import LABEL_NAME
from yarnkube.cluster.client import Json
from yarnkube.core.partitions import Topology
from yarnkube.remote import nodes
from yarnkube.remote.caller import OURS, Caller
from yarnkube.remote.errors import Failure
from yarnkube.remote.reports import Report

LABELS = f"{OURS}/{names.NODE_LABELS}"
DECLARATION = re.compile(rf"({LABEL_NAME})\s*(?:\(\s*(?:exclusive\s*=\s*(true|false)\s*)?\))?")
ASSIGNMENT = re.compile(rf"([a-z0-9][-.a-z0-9]*)(?::[0-9]+)?(?:[=,]({LABEL_NAME})?)?", re.IGNORECASE)


async def listing(caller: Caller) -> Report:
    found = [
        {"name": name, "exclusivity": _is_exclusive(body), "nodes": body.get("status", {}).get("nodes")}
        for name, body in sorted((await nodes.labels_in_force(caller)).items())
    ]
    spelt = (f"<{each['name']}:exclusivity={str(each['exclusivity']).lower()}>" for each in found)
    return Report(found, [f"Node Labels: {','.join(spelt)}"])


async def add(caller: Caller, written: str) -> Report:
    present = await nodes.labels_in_force(caller)
    wanted = {name: _is_exclusive(body) for name, body in present.items()}
    for each in _items(written):
        if not (found := DECLARATION.fullmatch(each)):
            raise Failure(f'"{each}" is not like gpu or gpu(exclusive=false).')
        if wanted.setdefault(found[1], found[2] != "false") != (found[2] != "false"):
            raise Failure(
                f'The label "{found[1]}" exists with the other exclusivity. Edit its NodeLabel to change that.'
            )
    bodies = spellings.manifests("NodeLabel", {name: {"exclusive": exclusive} for name, exclusive in wanted.items()})
    added = [name for name in wanted if name not in present]
    for trial in ({"dryRun": "All"}, {}):
        for name in added:
            await caller.create(LABELS, bodies[name], **trial)
    return Report({"added": added}, [])


async def remove(caller: Caller, written: str) -> Report:
    present, doomed = await nodes.labels_in_force(caller), list(dict.fromkeys(_items(written)))
    _check_known(doomed, present)
    for trial in (["All"], None):
        for name in doomed:
            await caller.send("DELETE", _path(present[name]), {"dryRun": trial})
    return Report({"removed": doomed}, [])


async def assign(caller: Caller, written: str, fail_on_unknown: bool) -> Report:
    fleet, wanted, notes = await nodes.survey(caller), {}, []
    for host, label in _assignments(written):
        if not (machine := fleet.find(host)):
            if fail_on_unknown:
                raise Failure(f"Failed to replace labels on nodes: no node is known as {host}.")
            notes.append(f"No node is known as {host}. This applies once one has exactly that name.")
        elif not label and (other := _label_without_lists(fleet, machine)):
            raise Failure(
                f'{host} is in "{other}" by its own label {names.NODE_LABEL} or by that NodeLabel\'s nodeSelector. '
                "Change that with kubectl."
            )
        wanted[machine.info.name if machine else host] = label
    _check_known([label for label in wanted.values() if label], fleet.labels)
    # Additions come first, so that a node that changes partitions is never in the default one on the way.
    for name, body in sorted(fleet.labels.items(), key=lambda pair: pair[0] not in wanted.values()):
        before = body.get("spec", {}).get("nodes", [])
        after = [node for node in dict.fromkeys([*before, *wanted]) if wanted.get(node, name) == name]
        if after != before:
            await _set_nodes(caller, body, after)
    return Report({"nodes": wanted}, [], notes)


async def _set_nodes(caller: Caller, body: Json, after: list[str]) -> None:
    """It fails if somebody else has edited the spec meanwhile. A write of the status makes no difference."""
    steps: list[Json] = [
        {"op": "test", "path": "/metadata/generation", "value": body["metadata"]["generation"]},
        {"op": "add", "path": "/spec", "value": body.get("spec", {}) | {"nodes": after}},
    ]
    await caller.patch_steps(_path(body), steps)


def _assignments(written: str) -> list[tuple[str, str]]:
    pairs = []
    for each in written.split():
        if found := ASSIGNMENT.fullmatch(each):
            pairs.append((found[1].lower(), found[2] or ""))
        elif not each.startswith("#"):
            raise Failure(f'"{each}" is not like host=label, or host alone to clear it. A node has at most one label.')
    if not pairs:
        raise Failure("No node-to-labels mappings are specified.")
    return pairs


def _label_without_lists(fleet: nodes.Fleet, machine: nodes.Machine) -> str:
    topology = Topology()
    topology.define([replace(each, nodes=frozenset()) for each in fleet.topology.labels.values()])
    return topology.label_of(machine.info, accept_unknown=False)


def _items(written: str) -> list[str]:
    if not (items := [each.strip() for each in written.split(",") if each.strip()]):
        raise Failure("No cluster node-labels are specified.")
    return items


def _check_known(labels: Collection[str], present: Collection[str]) -> None:
    if unknown := [label for label in labels if label not in present]:
        raise Failure(f'There is no node label "{unknown[0]}". The labels are: {", ".join(present) or "none"}.')


def _is_exclusive(body: Json) -> bool:
    return bool(body.get("spec", {}).get("exclusive", True))


def _path(body: Json) -> str:
    return f"{LABELS}/{body['metadata']['name']}"
