"""Seeded scenarios in which applications ask for two or three times what the cluster has.

The `capacity` and `fair` families use one container size that divides every node, and only exclusive labels:
otherwise Hadoop's own answer depends on the order of heartbeats. The `mixed` family drops both restrictions.
"""

import random

from tests.hadoop.random_queues import USERS, Tree
from tests.hadoop.scenario import DEFAULT, Application, Ask, Node, Scenario, Size, Step

OVERSIZED = [Size(5120, 2), Size(7168, 2), Size(9216, 2)]  # past some queues' maximum allocation, or the cluster's


class Dice(random.Random):
    def chance(self, probability):
        return self.random() < probability

    def maybe(self, probability, *values):
        return self.choice(values) if self.chance(probability) else None

    def some(self, values, probability):
        return [value for value in values if self.chance(probability)]


def generate(family, number):
    return _Generator(family, f"{family}-{number}").scenario()


class _Generator:
    def __init__(self, family, name):
        self.name = name
        self.dice = dice = Dice(name)
        self.mixed = family == "mixed"
        self.fair = family == "fair" or (self.mixed and dice.chance(0.25))
        self.dominant = not self.fair and dice.chance(0.5)
        self.step = dice.choice([512, 1024, 1024])
        gpus = int(self.dominant and dice.chance(0.3))
        self.container = Size(self.step * dice.choice([1, 2, 2, 3, 4]), dice.choice([1, 1, 2]), gpus)
        if self.mixed:
            self.container = Size(4096, 2, gpus)  # the largest; see _size
        names = [] if self.fair else dice.some(["x", "y"], 0.6 if self.mixed else 0.3)
        self.labels = {label: not self.mixed or dice.chance(0.25) for label in names}
        self.nodes = [node for partition in [DEFAULT, *names] for node in self._nodes(partition)]

    def scenario(self):
        dice = self.dice
        cluster = Scenario(name=self.name, nodes=self.nodes, queues=[], steps=[])
        tree = Tree(dice, {name: cluster.total(name) for name in [DEFAULT, *self.labels]}, self.container)
        queues = tree.fair_queues() if self.fair else tree.capacity_queues()
        return Scenario(
            name=self.name,
            scheduler="fair" if self.fair else "capacity",
            dominant=self.dominant,
            minimum_allocation=Size(self.step, 1),
            max_priority=dice.choice([0, 4, 10, 10]),
            max_applications=None if self.fair else dice.maybe(0.1, 8, 12),
            user_max_parallel={user: dice.randint(1, 4) for user in dice.some(USERS, 0.1)},
            users=USERS,
            labels=self.labels,
            nodes=self.nodes,
            queues=queues,
            steps=list(self._steps(queues)),
        )

    def _nodes(self, partition):
        """Nodes of one shape and several sizes. Any resource may be the one that runs out first."""
        dice = self.dice
        if self.fair or self.dominant:
            shape = dice.choice([(1, 1, 1), (1, 2, 1), (2, 1, 1), (1, 2, 2), (2, 1, 2), (2, 2, 1)])
        else:  # Those who count only memory seldom do so on machines that are short of cores.
            shape = (2, 1, 1) if dice.chance(0.02) else dice.choice([(1, 1, 1), (1, 2, 1), (1, 4, 1)])
        for _ in range(dice.randint(3, 8) if partition == DEFAULT else dice.randint(1, 3)):
            slots = dice.choice([4, 6, 8] if self.mixed else [4, 8, 8, 12, 16])
            size = Size(*(slots * spare * amount for spare, amount in zip(shape, self.container, strict=True)))
            yield Node(size=size, label=partition)

    def _steps(self, queues):
        """One to four waves of arrivals, and between them some departures."""
        dice = self.dice
        parents = {queue.parent for queue in queues}
        leaves = [queue for queue in queues if queue.path not in parents]
        popularity = [dice.choice([1, 1, 3]) for _ in leaves]
        waves, count, submitted = dice.randint(1, 4), dice.randint(12, 26), 0
        for _ in range(waves):
            arrivals = [self._application(leaf) for leaf in dice.choices(leaves, popularity, k=count // waves)]
            submitted += len(arrivals)
            yield Step(submit=arrivals)
            for _ in range(dice.choice([0, 0, 1, 2])):
                yield Step(kill=[dice.randrange(submitted)])

    def _application(self, leaf):
        dice = self.dice
        labels = [label for label in leaf.capacity if label != DEFAULT] if dice.chance(0.9) else list(self.labels)
        label = dice.maybe(0.25, *labels) if labels else None
        slots = sum(node.size.mb for node in self.nodes) // self.container.mb
        asks = [
            Ask(count=dice.randint(1, max(2, slots // 2)), size=self._size(), label=dice.maybe(0.1, DEFAULT))
            for _ in range(dice.choice([0, 1, 1, 1, 1, 2]))
        ]
        master = self._size()
        if dice.chance(0.05):
            limit = leaf.maximum_allocation.mb if leaf.maximum_allocation else 8192
            master = next(size for size in OVERSIZED if size.mb > limit)
        return Application(
            queue=leaf.path if dice.chance(0.98) else dice.choice([leaf.parent, "root.nowhere"]),
            user=dice.choice(list(USERS)),
            priority=dice.maybe(0.5, *range(9)),
            label=label,
            master=master,
            asks=asks,
        )

    def _size(self):
        """What is asked for may be a little less than what the minimum allocation rounds it up to."""
        dice = self.dice
        size = self.container
        if self.mixed:
            mb = dice.choice([1024, 1024, 2048, 3072, 4096, 4096])
            size = Size(mb, 1 if mb < 4096 else 2, size.gpus and int(dice.chance(0.4)))
        return size._replace(mb=size.mb - dice.choice([0, 0, 24, 300]))
