"""The properties that the conversion did not read. Each that bears on scheduling still gets a verdict."""

import re
from collections.abc import Collection
from difflib import get_close_matches
from functools import cache
from typing import NamedTuple

from yarnkube.core.config import ROOT
from yarnkube.hadoop import capacity_queues, fair
from yarnkube.hadoop.properties import Properties
from yarnkube.hadoop.settings import Verdict

CAPACITY = re.escape(capacity_queues.PREFIX)
FAIR = re.escape(fair.PREFIX)
MANAGER = r"yarn\.resourcemanager\."
NODE = r"yarn\.nodemanager\."
QUEUE = rf"{CAPACITY}root\.(.*\.)?"
PREEMPTION = rf"{MANAGER}monitor\.capacity\.preemption\."


class Known(NamedTuple):
    keys: str
    verdict: Verdict
    note: str
    harmless: str = ""  # The values at which nothing is lost.


KNOWN = [
    Known(
        rf"{CAPACITY}(schedule-asynchronously|per-node-heartbeat|multi-node|user-metrics|application\.fail-fast"
        r"|queue\.auto\.refresh|skip-allocate-on|reservations-continue|lazy-preemption|legacy-queue-mode).*"
        rf"|{QUEUE}(multi-node-sorting\.policy|allow-zero-capacity-sum|auto-create-child-queue\.fail-on.*)"
        rf"|{FAIR}(assignmultiple|(dynamic\.)?max\.assign|update-interval-ms|continuous-scheduling-sleep-ms|reservable-nodes"
        r"|waitTimeBeforeNextStarvationCheck|preemptionInterval|no-terminal-rule.*|migration\.mode|eventlog.*)"
        r"|yarn\.scheduler\.(reservation-threshold|include-port-in-node-name|queue-placement-rules|skip\.node"
        r"|configuration\.(?!store\.class)|app-placement-allocator|autocorrect).*",
        Verdict.UNNEEDED,
        "This tunes YARN's own machinery, such as its heartbeats.",
    ),
    Known(
        r"yarn\.node-labels\.(enabled|configuration-type)",
        Verdict.UNNEEDED,
        "Node labels are always on, and a node may be listed by its label or name it itself.",
    ),
    Known(
        rf"{CAPACITY}rack-locality-full-reset",
        Verdict.UNNEEDED,
        "Only a node-local container resets the count of missed offers.",
    ),
    Known(
        rf"{PREEMPTION}.*|{CAPACITY}ordering-policy\.priority-utilization\..*",
        Verdict.APPROXIMATED,
        "Preemption takes just the containers that let a waiting one start, so it has no such setting.",
        "false",
    ),
    Known(
        rf"{QUEUE}(reserva.*|acl_\w+_reservations|average-capacity|instantaneous-max-capacity|show-reservations.*)"
        rf"|{MANAGER}reservation-system\.enable",
        Verdict.UNSUPPORTED,
        "There is no ReservationSystem.",
        "false",
    ),
    Known(
        rf"{QUEUE}auto-queue-creation-v2\.(parent-template\..*|queue-auto-removal\.enable)|{QUEUE}\*\..*"
        rf"|{QUEUE}auto-create-child-queue\.management-policy",
        Verdict.UNSUPPORTED,
        "A parent has one template for all the queues that it makes, and each expires when it is empty.",
    ),
    Known(
        rf"{CAPACITY}workflow-priority-mappings.*",
        Verdict.UNSUPPORTED,
        "Applications have no tags. Set spec.priority.",
        "|false",
    ),
    Known(
        r"yarn\.scheduler\.configuration\.store\.class",
        Verdict.UNSUPPORTED,
        "The live queues are in this store, not in a file. Import the reply of /ws/v1/cluster/scheduler-conf.",
        "file",
    ),
    Known(
        r"yarn\.authorization-provider",
        Verdict.UNSUPPORTED,
        "The rights that this provider grants, such as Ranger's policies, are lost. Add them to the queues' ACLs.",
        r"|.*\.ConfiguredYarnAuthorizer",
    ),
    Known(
        rf"{NODE}resource\.(memory-mb|system-reserved-memory-mb)|{NODE}resource-type\..*",
        Verdict.APPROXIMATED,
        "A node offers what Kubernetes calls allocatable, less what other pods request.",
        "-1",
    ),
    Known(
        rf"{MANAGER}am\.(global\.)?max-attempts",
        Verdict.UNSUPPORTED,
        "Each application sets its own master.maxAttempts, which is 2 by default.",
        "|2",
    ),
    Known(
        rf"{NODE}node-labels\.provider(\.configured-node-partition)?|{MANAGER}node-labels\.provider",
        Verdict.UNSUPPORTED,
        "A node joins a partition by its own label yarnkube.dev/node-label, or by a NodeLabel's selector.",
    ),
    Known(
        rf"{MANAGER}(node-labels\.am\.allow-non-exclusive-allocation|am-scheduling\.node-blacklisting-enabled"
        r"|opportunistic-container-allocation\.enabled|application-tag-based-placement\.enable"
        r"|placement-constraints\.handler)|yarn\.node-labels\.exclusive-enforced-partitions"
        r"|yarn\.resource-types\..*\.units",
        Verdict.UNSUPPORTED,
        "yarnkube has no such feature.",
        "|false|disabled",
    ),
    Known(
        r"net\.topology\.(script|table)\.file\.name",
        Verdict.UNNEEDED,
        "A node's rack is its label yarnkube.dev/rack. Import the table of racks, for a script that sets them.",
    ),
    Known(
        rf"{QUEUE}acl_(submit|administer)_jobs|mapred\.(capacity-scheduler|queue|fairscheduler|acls)\..*",
        Verdict.DEAD,
        "This is a name from Hadoop 1, which YARN does not read.",
    ),
    Known(
        rf"{QUEUE}(auto-queue-creation-v2|auto-create-child-queue|leaf-queue-template)\..*"
        rf"|{CAPACITY}auto-queue-creation-v2\..*",
        Verdict.DEAD,
        "No queue is made from this: the kind of creation is off there, or has no such setting.",
    ),
    Known(
        r"yarn\.scheduler\.increment-allocation-.*|yarn\.resource-types\..*\.increment-allocation",
        Verdict.DEAD,
        "Only the Fair Scheduler reads this.",
    ),
]

_COMPILED = [(re.compile(known.keys), known) for known in KNOWN]
_QUEUE_KEY = re.compile(
    rf"{CAPACITY}(root\.[^*]*?)\.(accessible-node-labels|user-settings|auto-|leaf-queue-template|ordering-policy"
    r"|intra-queue-preemption|multi-node-sorting|[^.]+$)"
)


def account_for(properties: Properties, is_fair: bool, queues: Collection[str]) -> None:
    idle = capacity_queues.PREFIX if is_fair else fair.PREFIX
    of_site = sorted(key for key in properties.asked if not key.startswith(capacity_queues.PREFIX + ROOT))
    for key, value in properties.leftovers():
        queue = _QUEUE_KEY.match(key)
        known = next((known for pattern, known in _COMPILED if pattern.fullmatch(key)), None)
        if key.startswith(idle) or (is_fair and re.match(rf"{MANAGER}(monitor\.capacity|scheduler\.monitor)\.", key)):
            properties.dismiss(key, Verdict.DEAD, "This belongs to the scheduler that is not in use.")
        elif queue and queue[1] not in queues:
            properties.dismiss(key, Verdict.DEAD, "There is no such queue: only its parent's .queues makes one.")
        elif known and known.verdict not in (Verdict.DEAD, Verdict.UNNEEDED) and _is_harmless(known, value):
            properties.dismiss(key, Verdict.KEPT, "")
        elif known:
            properties.dismiss(key, known.verdict, known.note)
        elif key.startswith("yarn.scheduler."):
            properties.dismiss(key, Verdict.DEAD, f"YARN has no setting of this name.{_resembling(key.split('.')[-1])}")
        elif key.startswith("yarn.") and (similar := get_close_matches(key, of_site, 1, 0.96)):
            properties.dismiss(key, Verdict.DEAD, f"YARN has no setting of this name. It resembles {similar[0]}.")
        else:
            properties.report.plumbing += 1


def _is_harmless(known: Known, value: str) -> bool:
    return bool(re.fullmatch(known.harmless, value.strip(), re.IGNORECASE))


@cache
def _resembling(name: str) -> str:
    common = ("capacity", "maximum-capacity", "acl_submit_applications", "acl_administer_queue", "disable_preemption")
    similar = get_close_matches(name, [*common, *capacity_queues.OF_LEAVES], 1, 0.8)
    return f" It resembles {similar[0]}." if similar and similar[0] != name else ""
