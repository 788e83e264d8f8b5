"""The random scenarios on which we deliberately disagree with Hadoop, each with a check of the cause named.

Where it can, a check takes the difference away, from one side or the other, and demands that all else agrees.
"""

from collections.abc import Callable
from typing import NamedTuple
from unittest.mock import patch

from tests.hadoop.answers import hadoop_answer
from tests.hadoop.comparison import ACTIVATED, disagreements
from tests.hadoop.play import Cluster, play
from yarnkube.core import master_limits, user_limits
from yarnkube.core.master_limits import CapacityLimits
from yarnkube.core.queues import User
from yarnkube.core.resources import NOTHING


class Excuse(NamedTuple):
    written: str  # the scenario that shows the difference by itself
    check: Callable
    family: str
    numbers: list[int]


def _agree(scenario, hadoop, ours):
    return not any(disagreements(scenario, hadoop, ours))


def within_the_reach_of_a_snapshot(scenario, hadoop):
    """Hadoop's master limits rest on what a leaf could reach, and how many users wanted more, at some earlier time."""
    return _agrees_given_close_calls(scenario, hadoop, lambda app: [app.owner.user])


def within_another_users_weight(scenario, hadoop):
    return _agrees_given_close_calls(scenario, hadoop, lambda app: app.queue.users)


def _agrees_given_close_calls(scenario, hadoop, whose_weights):
    """Activate as Hadoop did, but only where the strictest reading of the limits refuses and the loosest allows."""
    cluster, excess = Cluster(scenario), CapacityLimits.excess

    def close_call(limits, app, share, size):
        weights = [user_limits.weight(app.queue, user) for user in whose_weights(app)]
        least = max(user_limits.minimum_percent(app.queue, limits.policy) / 100, 1 / len(app.queue.users))

        def given(reach, portion):
            with patch.multiple(master_limits, reach=lambda _: reach, portion=lambda *_: min(1, portion)):
                return excess(CapacityLimits(limits.policy), app, share, size)

        if hadoop.states[len(cluster.states)].stages[app.order] in ACTIVATED:
            return given(share.maximum, max(weights))
        return given(NOTHING, least * min(weights))

    with patch.object(CapacityLimits, "excess", close_call):
        return _agree(scenario, hadoop, cluster.answer())


def agrees_with_cores_to_spare(scenario, hadoop):
    def without_vcores(share):
        return share | {"vcores": "100%"} if isinstance(share, dict) else share

    nodes = [node.model_copy(update={"size": node.size._replace(vcores=10_000)}) for node in scenario.nodes]
    queues = [
        queue.model_copy(update={"maximum": {name: without_vcores(most) for name, most in queue.maximum.items()}})
        for queue in scenario.queues
    ]
    ours = play(scenario.model_copy(update={"nodes": nodes, "queues": queues}))
    return not scenario.dominant and _agree(scenario, hadoop, ours._replace(limits=hadoop.limits))


def agrees_if_hadoop_reserves_nothing(scenario, _):
    unreserved = scenario.model_copy(update={"reservations": False})
    return _agree(scenario, hadoop_answer("unreserved", unreserved), play(scenario))


def begins_with_room_that_hadoop_left_idle(scenario, hadoop):
    """At the first step that differs at all, no application has fewer containers with us."""
    (theirs, ours), *_ = (pair for pair in zip(hadoop.states, play(scenario).states, strict=True) if pair[0] != pair[1])
    return theirs.stages == ours.stages and all(
        there <= here
        for partition, counts in theirs.containers.items()
        for there, here in zip(counts, ours.containers[partition], strict=True)
    )


def begins_with_a_user_overlooked(scenario, hadoop):
    """The first disagreement goes if one user is not counted, at that step, among those who want more."""
    step, wants_more = next(disagreements(scenario, hadoop, play(scenario))).step, User.wants_more

    def agrees_without(name):
        cluster = Cluster(scenario)

        def overlooking(user, besides=None):
            return wants_more(user, besides) and (user.name, len(cluster.states)) != (name, step)

        with patch.object(User, "wants_more", overlooking):
            return all(found.step != step for found in disagreements(scenario, hadoop, cluster.answer()))

    return any(map(agrees_without, scenario.users))


def differs_only_in_a_maximum_of_nothing(scenario, hadoop):
    found = list(disagreements(scenario, hadoop, play(scenario)))
    empty = {each.subject[:2] for each in found if each.topic == "limit" and each.ours.vcores == 0}
    return all(each.topic == "limit" and each.subject[:2] in empty for each in found)


EXCUSES = [
    Excuse(
        "master-limit-snapshot",
        within_the_reach_of_a_snapshot,
        "capacity",
        [5, 7, 16, 24, 29, 47, 65, 77, 116, 128, 141, 159, 170, 181, 208, 225, 256, 280, 301, 318],
    ),
    Excuse("master-limit-user-weight", within_another_users_weight, "capacity", [236, 245, 277, 278, 306]),
    Excuse("short-of-cores", agrees_with_cores_to_spare, "capacity", [10, 147, 148, 214, 215, 248, 310]),
    Excuse("fair-reservation", agrees_if_hadoop_reserves_nothing, "fair", [12, 23, 33, 70, 96]),
    Excuse("capacity-reservation", begins_with_room_that_hadoop_left_idle, "capacity", [3]),
    Excuse("over-the-headroom", begins_with_room_that_hadoop_left_idle, "capacity", [18]),
    Excuse("forgotten-user", begins_with_a_user_overlooked, "capacity", [124, 137]),
    Excuse("maximum-of-nothing", differs_only_in_a_maximum_of_nothing, "capacity", [121]),
]
EXCUSED = {f"{excuse.family}-{number}": excuse for excuse in EXCUSES for number in excuse.numbers}
