"""`/scheduler`: the queue tree as the Capacity Scheduler shows it, whichever model a queue lives by."""

import orjson
from aiohttp import web

from yarnkube.cluster.client import Json
from yarnkube.core import master_limits, user_limits, victims
from yarnkube.core.books import Books
from yarnkube.core.config import ANY_LABEL
from yarnkube.core.queues import Queue, Share, User
from yarnkube.core.resources import NOTHING
from yarnkube.web.callers import Sight
from yarnkube.web.census import Load, shares_of
from yarnkube.web.pacing import Stint
from yarnkube.web.rest.amounts import LARGEST_INT, offered, percent, taken
from yarnkube.web.visits import Visit


async def scheduler(visit: Visit) -> web.StreamResponse:
    sight, books = await visit.sight(), visit.books
    census = await visit.desk.census()

    async def work(stint: Stint) -> Json:
        root = books.tree.root
        below: dict[Queue | None, list[orjson.Fragment]] = {}
        # Children come before their parents, so that each queue is encoded once.
        async for queues in stint.batches(reversed(list(root.walk())), size=10):
            for queue in queues:
                row = _describe(books, queue, census.loads[queue], sight)
                if queue in below:
                    row["queues"] = {"queue": below[queue][::-1]}
                below.setdefault(queue.parent, []).append(orjson.Fragment(orjson.dumps(row)))
        return {"scheduler": {"schedulerInfo": below[None][0]}}

    return await visit.reply_kept(sight.user, work)


def _describe(books: Books, queue: Queue, load: Load, sight: Sight) -> Json:
    plain, shares = queue.share(books.topology.default), shares_of(books, queue)
    labels = queue.inherited(lambda config: config.accessible_node_labels)
    most = queue.config.max_parallel_apps
    most = books.policy.max_parallel_apps if most is None else most
    row = {
        "queueName": queue.name,
        "queuePath": queue.path,
        "state": queue.state,
        **_percentages(books, plain),
        "numApplications": queue.application_count,
        "maxParallelApps": LARGEST_INT if most is None else most,
        "resourcesUsed": taken(plain.used),
        "nodeLabels": [ANY_LABEL] if labels is None else sorted(labels),
        "allocatedContainers": load.containers,
        "reservedContainers": load.reserved,
        "pendingContainers": load.waiting.total(),
        "capacities": {"queueCapacitiesByPartition": [_capacities(books, share) for share in shares]},
        "resources": {"resourceUsagesByPartition": [_usage(share, load) for share in shares]},
        "minEffectiveCapacity": offered(plain.guarantee),
        "maxEffectiveCapacity": offered(plain.maximum),
        "queuePriority": queue.config.priority,
        "queueType": "leaf" if queue.is_leaf else "parent",
        "creationMethod": "dynamicFlexible" if queue.dynamic else "static",
    }
    if not queue.parent:
        return {"type": "capacityScheduler"} | row
    return (
        {"type": "capacitySchedulerLeafQueueInfo"} | row | _of_leaf(books, plain, load, sight) if queue.is_leaf else row
    )


def _percentages(books: Books, share: Share) -> Json:
    above, total = share.parent or share, share.partition.total
    return {
        "capacity": percent(books, share.guarantee, above.guarantee),
        "usedCapacity": percent(books, share.used, share.guarantee),
        "maxCapacity": percent(books, share.maximum, above.maximum),
        "absoluteCapacity": percent(books, share.guarantee, total),
        "absoluteMaxCapacity": percent(books, share.maximum, total),
        "absoluteUsedCapacity": percent(books, share.used, total),
    }


def _capacities(books: Books, share: Share) -> Json:
    return {
        "partitionName": share.partition.name,
        **_percentages(books, share),
        "effectiveMinResource": offered(share.guarantee),
        "effectiveMaxResource": offered(share.maximum),
    }


def _usage(share: Share, load: Load) -> Json:
    return {
        "partitionName": share.partition.name,
        "used": taken(share.used + share.borrowed),
        "reserved": taken(share.held),
        "pending": taken(load.pending.get(share.partition.name, NOTHING)),
    }


def _of_leaf(books: Books, share: Share, load: Load, sight: Sight) -> Json:
    queue, policy = share.queue, books.policy
    most = (
        policy.maximum_applications if queue.config.maximum_applications is None else queue.config.maximum_applications
    )
    percentage, factor = user_limits.minimum_percent(queue, policy), user_limits.factor(queue, policy)
    seen = [user for user in queue.users.values() if user.applications and sight.user in (None, user.name)]
    limit = books.user_limit(share) if seen else None

    def describe(user: User) -> Json:
        return {
            "username": user.name,
            "resourcesUsed": taken(user.used.get(share.partition, NOTHING)),
            "numActiveApplications": user.active_applications,
            "numPendingApplications": user.applications - user.active_applications,
            "AMResourceUsed": taken(user.masters.get(share.partition, NOTHING)),
            "userResourceLimit": offered(limit.of(user) if limit else share.maximum),
            "userWeight": float(user_limits.weight(queue, user.name)),
            "isActive": user.wants_more(),
        }

    return {
        "numActiveApplications": load.active,
        "numPendingApplications": load.inactive,
        "numContainers": load.containers,
        "maxApplications": most,
        "maxApplicationsPerUser": most if factor == user_limits.NO_FACTOR else int(most * percentage / 100 * factor),
        "userLimit": float(percentage),
        "userLimitFactor": float(factor),
        "users": {"user": [describe(user) for user in seen]} if seen else {},
        "AMResourceLimit": offered(master_limits.of_queue(share, policy)),
        "usedAMResource": taken(share.masters),
        "preemptionDisabled": not policy.preemption.enable or victims.is_protected(share),
        "defaultPriority": queue.config.default_application_priority,
        "isAutoCreatedLeafQueue": queue.dynamic,
    }
