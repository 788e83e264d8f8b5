"""An import, from the files to a result that has passed the same checks as `yarnkube check` makes."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import TypeVar

from pydantic import ValidationError

from yarnkube.api.fields import Model, explain
from yarnkube.api.node_labels import NodeLabelSpec
from yarnkube.api.queues import QueueSpec
from yarnkube.api.settings import Settings
from yarnkube.api.templates import Object
from yarnkube.core.config import ROOT
from yarnkube.hadoop import capacity, capacity_queues, fair, gathering, leftovers, site
from yarnkube.hadoop.drafts import Draft, given
from yarnkube.hadoop.estate import Estate
from yarnkube.hadoop.markup import Element
from yarnkube.hadoop.report import Report
from yarnkube.hadoop.settings import Setting, Verdict
from yarnkube.offline import findings
from yarnkube.offline.setups import Declared, Setup
from yarnkube.offline.sources import InputError, Place

SCHEDULER_CLASS = "yarn.resourcemanager.scheduler.class"
LABEL_SWITCH = "yarn.node-labels.enabled"

M = TypeVar("M", bound=Model)


@dataclass(frozen=True, slots=True)
class Result:
    settings: Object
    queues: dict[str, Object]  # Specs, by path.
    labels: dict[str, Object]
    racks: dict[str, str]  # By host.
    report: Report


def convert(paths: Sequence[Path], defined: Mapping[str, str]) -> Result:
    """`defined` are properties that win over the files'."""
    estate = gathering.gather(paths, defined)
    report, properties = estate.report, estate.properties
    if not (properties.has_source("yarn-site") or any(_is_of_site(key) for key in properties if key not in defined)):
        report.warnings.append(
            "No file is a yarn-site.xml, so YARN's defaults are assumed: ACLs off, no preemption, and containers "
            "from 1Gi to 8Gi. Import it too; or -D overrides each, as in -D yarn.acl.enable=true."
        )
    allocations = _live_allocations(estate)
    draft = fair.convert(properties, allocations) if allocations else capacity.convert(estate)
    labels = _labels(estate, draft, is_fair=bool(allocations))
    if not allocations:
        capacity.count_applications(estate, draft, _setup(draft, labels))
    found = findings.examine(_setup(draft, labels))
    if found.errors:
        raise InputError(Place(), found.errors[0])
    leftovers.account_for(properties, bool(allocations), draft.queues)
    report.warnings = [*found.warnings, *report.warnings, *_about_names(draft)]
    racks = estate.hosts.racks
    report.made = (
        f"{'Fair' if allocations else 'Capacity'} Scheduler. Queues: {len(draft.queues)}. Node labels: {len(labels)}. "
        f"Placement rules: {len(draft.settings.get('placementRules', ()))}. Racks: {len(set(racks.values()))}."
    )
    return Result(draft.settings, draft.queues, labels, racks, report)


def _is_of_site(key: str) -> bool:
    return key.startswith(("yarn.nodemanager.", "yarn.resourcemanager.", site.ACL_SWITCH))


def _live_allocations(estate: Estate) -> Element | None:
    """The allocation file, if the Fair Scheduler is in use. Without a scheduler class, the only tree given is live."""
    properties, files = estate.properties, estate.allocations
    chosen = properties.get(SCHEDULER_CLASS)
    if not chosen:
        is_fair = bool(files) and f"{capacity_queues.PREFIX}{ROOT}.queues" not in properties
    elif chosen.text.endswith(("FairScheduler", ".CapacityScheduler")):
        is_fair = chosen.text.endswith("FairScheduler")
    else:
        raise chosen.error(
            f"only the Capacity and Fair Schedulers can be imported. Choose one with -D {SCHEDULER_CLASS}=."
        )
    live = _allocation_file(estate, chosen) if is_fair else None
    for unused in (each for each in files if each is not live):
        why = (
            "Another allocation file is the live one."
            if is_fair
            else f"The Fair Scheduler is not the {SCHEDULER_CLASS}."
        )
        estate.report.add(Setting("<allocations>", "", unused.place, Verdict.DEAD, why))
    for unused_rules in estate.rule_files if is_fair else ():
        estate.report.add(
            Setting(unused_rules.key, "", unused_rules.place, Verdict.DEAD, "The Fair Scheduler is in use.")
        )
    return live


def _allocation_file(estate: Estate, chosen: Setting | None) -> Element:
    named = estate.properties.get(f"{fair.PREFIX}allocation.file")
    name = PurePosixPath(named.text).name if named else "fair-scheduler.xml"
    fitting = [each for each in estate.allocations if Path(each.place.file).name == name] or estate.allocations
    if len(fitting) > 1:
        raise InputError(fitting[0].place, f"{fitting[1].place} is also an allocation file. Leave one out.")
    if not fitting and named:
        raise named.error("give that file to the import too.")
    if not fitting:
        estate.report.warnings.append(f"There is no {name}, so the tree is the Fair Scheduler's default: only root.")
    return fitting[0] if fitting else Element("allocations", {}, chosen.place if chosen else Place())


def _labels(estate: Estate, draft: Draft, is_fair: bool) -> dict[str, Object]:
    hosts, warnings = estate.hosts, estate.report.warnings
    named = {*draft.labels, *hosts.exclusive, *hosts.labels.values(), draft.settings.get("amDefaultNodeLabel")}
    labels = sorted(filter(None, named))
    if labels and is_fair:
        warnings.append("The Fair Scheduler ignores node labels, so no NodeLabel is made.")
        return {}
    if labels and not estate.properties.flag(LABEL_SWITCH):
        warnings.append(
            f"{LABEL_SWITCH} is not true in these files, so YARN may have ignored the labels. They now hold."
        )
    if guessed := [label for label in labels if label not in hosts.exclusive]:
        warnings.append(
            f"No file says whether {', '.join(guessed)} is exclusive, so it is, as by default. "
            "Import the output of `yarn cluster --list-node-labels` too."
        )
    if hosts.labels:
        warnings.append("A NodeLabel lists YARN's host names. Correct any that are not the names of the Nodes.")
    members = defaultdict(list)
    for host, label in sorted(hosts.labels.items()):
        members[label].append(host)
    return {
        label: given({"exclusive": hosts.exclusive.get(label, True), "nodes": members.get(label)}) for label in labels
    }


def _about_names(draft: Draft) -> list[str]:
    acls = [who for spec in draft.queues.values() for who in spec.get("acl", {}).values()]
    if not draft.settings["acl"]["enable"] or all(who == {"users": ["*"]} for who in acls):
        return []
    return [
        "Users and groups are now those that Kubernetes authenticates. If it spells them otherwise, "
        "as oidc:alice, edit the ACLs and placement rules: `kubectl auth whoami` shows a user's."
    ]


def _setup(draft: Draft, labels: Mapping[str, Object]) -> Setup:
    queues = {}
    for path, spec in draft.queues.items():
        place = draft.places.get(path, Place())
        queues[path] = Declared(_checked(QueueSpec, spec | {"path": path}, place, f"queue {path}"), place)
    return Setup(
        _checked(Settings, draft.settings, Place(), "the settings"),
        queues,
        {name: Declared(NodeLabelSpec.model_validate(spec), Place()) for name, spec in labels.items()},
    )


def _checked(model: type[M], fields: Object, place: Place, what: str) -> M:
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        raise InputError(place, f"{what} cannot be expressed: {explain(error)}.") from error
