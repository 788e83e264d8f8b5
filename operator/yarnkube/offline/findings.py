"""What is wrong with a setup as a whole, and what in it will surprise."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from yarnkube.api.settings import PlacementRule
from yarnkube.cluster import pod_specs
from yarnkube.core import placement, submission
from yarnkube.core.acl import Acl, Identity
from yarnkube.core.books import Books
from yarnkube.core.config import ANY_LABEL, DEFAULT_PARTITION
from yarnkube.core.errors import Refusal
from yarnkube.core.queues import Queue
from yarnkube.core.reasons import some
from yarnkube.offline import submitting
from yarnkube.offline.setups import Setup

STRANGER = Identity("")  # Whom only `*` admits.


@dataclass(frozen=True, slots=True)
class Findings:
    errors: list[str]
    warnings: list[str]


def examine(setup: Setup) -> Findings:
    """Warnings wait until there are no errors, since what an error leaves out would cause more of them."""
    scheduler, problems = setup.scheduler()
    books = scheduler.books
    if errors := setup.errors or [*problems, *_shared_nodes(setup)] or list(_refused(setup, books)):
        return Findings(errors, [])
    return Findings([], [*_about_rights(books), *_about_labels(setup, books), *_about_placement(setup, books)])


def _shared_nodes(setup: Setup) -> Iterator[str]:
    first: dict[str, str] = {}
    for name, label in setup.labels.items():
        if taken := [node for node in label.spec.nodes if first.setdefault(node, name) != name]:
            yield label.place.says(f'a node is in one partition, and "{first[taken[0]]}" also lists {taken[0]}')


def _refused(setup: Setup, books: Books) -> Iterator[str]:
    for each in {(each.place, each.name): each for each in setup.submissions}.values():
        if each.owner or not _placed_by_rule(setup, each.spec.queue):
            try:
                terms = submitting.vet(books, each.spec.plan(each.name), each.owner)
                for name, part in each.spec.parts.items():
                    submission.check_size(terms.queue, books.policy, name, pod_specs.size(part.template.spec.written()))
            except Refusal as refusal:
                yield each.place.says(f'"{each.name}" would be refused: {refusal}')


def _placed_by_rule(setup: Setup, named: str | None) -> bool:
    settings = setup.settings
    return bool(settings.placement_rules) and (settings.queue_mappings_override or named in (None, placement.DEFAULT))


def _listing(text: str, subjects: Iterable[object]) -> Iterator[str]:
    """One warning for all whom it concerns, or none."""
    if names := list(dict.fromkeys(map(str, subjects))):
        yield text.format(some(names))


def _about_rights(books: Books) -> Iterator[str]:
    queues = list(books.tree.root.walk())
    leaves = [queue for queue in queues if queue.is_leaf]
    yield from _listing(
        "maximumApplications is 0, so every application is refused, in {}.",
        (queue for queue in leaves if queue.config.maximum_applications == 0),
    )
    if not books.policy.acl_enable:
        yield from _listing(
            "acl.enable is false, so everybody may submit and kill, whatever the ACLs of {} say.",
            (queue for queue in queues if _names_some(queue.config.submit) or _names_some(queue.config.administer)),
        )
        return
    if books.policy.admins.admits(STRANGER):
        yield "acl.admins is everybody, so anybody may kill any application."
    yield from _listing(
        "acl.submit restricts nobody in {}: an ACL there or above admits everybody, and administer implies submit.",
        (queue for queue in queues if _names_some(queue.config.submit) and queue.admits_submitter(STRANGER)),
    )
    yield from _listing(
        "acl.administer restricts nobody in {}: one above it admits everybody.",
        (queue for queue in queues if _names_some(queue.config.administer) and queue.admits_administrator(STRANGER)),
    )
    closed = [queue for queue in leaves if _is_closed(queue)]
    yield from _listing("Nobody may submit to {}: set acl.submit there or above.", closed)


def _names_some(acl: Acl) -> bool:
    return acl != Acl() and not acl.admits(STRANGER)


def _is_closed(queue: Queue) -> bool:
    return all(above.config.submit == above.config.administer == Acl() for above in queue.lineage)


def _labels_named(queue: Queue) -> set[str]:
    config = queue.config
    named = {*config.allotments, *(config.accessible_node_labels or ()), config.default_node_label or ""}
    return named - {DEFAULT_PARTITION, ANY_LABEL}


def _about_labels(setup: Setup, books: Books) -> Iterator[str]:
    queues = list(books.tree.root.walk())
    named = sorted({label for queue in queues for label in _labels_named(queue)})
    if not setup.settings.accept_unknown_node_labels:
        yield from _listing(
            "Queues name {}, and these files have no such NodeLabel.",
            (label for label in named if label not in setup.labels),
        )
    yield from _listing(
        "No node is known for the label {}: list them in its spec.nodes, or label them yarnkube.dev/node-label.",
        (
            name
            for name, label in setup.labels.items()
            if not (label.spec.nodes or label.spec.node_selector or books.topology.partition(name).nodes)
        ),
    )
    for label in setup.labels:
        partition = books.topology.partition(label)
        yield from _listing(
            f'Work for the label "{label}" would wait for ever in {{}}: set nodeLabelCapacities there and above.',
            (
                queue
                for queue in queues
                if queue.is_leaf
                and queue.can_access(label)
                and any(label in _labels_named(above) for above in queue.lineage[:-1])
                and any(share.barred for share in queue.share(partition).lineage)
            ),
        )


def _about_placement(setup: Setup, books: Books) -> Iterator[str]:
    for number, rule in enumerate(setup.settings.placement_rules):
        if missing := _missing_queue(rule, books):
            yield f'placementRules[{number}] can place nothing: "{missing}" is no queue that could take it.'


def _missing_queue(rule: PlacementRule, books: Books) -> str | None:
    """Only what is the same for every user can be told here."""
    target = rule.custom_placement if rule.policy == "custom" else rule.value
    parent = rule.parent_queue
    try:
        if parent and "%" not in parent and not books.tree.find(parent):
            placement.leaf(books.tree, f"{parent}.any", rule.create)
        elif target and "%" not in target and not parent:
            placement.leaf(books.tree, target, rule.create)
    except Refusal:
        return parent or target
    return None
