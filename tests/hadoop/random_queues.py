"""Random queue trees. Each setting is drawn by itself, with no regard to how either scheduler will take it."""

from itertools import pairwise
from typing import NamedTuple

from tests.hadoop.scenario import DEFAULT, Acl, PriorityRule, Queue, Size

USERS = {"alice": ["eng"], "bob": ["eng", "ops"], "carol": ["ops"], "dave": ["sales"]}
GROUPS = ["eng", "ops", "sales"]
KINDS = ["percent", "weight", "amount"]


class Bounds(NamedTuple):
    guarantee: Size  # roughly
    ceiling: Size


def _part(size, percent):
    return Size(*(int(amount * percent / 100) for amount in size))


class Tree:
    """Draws a tree for a cluster whose partitions have the sizes in `totals`."""

    def __init__(self, dice, totals, container):
        self.dice = dice
        self.totals = totals
        self.container = container

    def capacity_queues(self):
        root = self._shared_settings("root") | {"ordering": self.dice.maybe(0.25, "priority-utilization")}
        planned = self.dice.choice([100, 100, 100, 125])  # amounts may have been written for a larger cluster
        bounds = {name: Bounds(_part(total, planned), _part(total, planned)) for name, total in self.totals.items()}
        return [Queue(**root), *self._capacity_children("root", bounds)]

    def fair_queues(self):
        ordering = self.dice.choice(["fair", "drf"])
        return [Queue(**self._shared_settings("root"), ordering=ordering), *self._fair_children("root", ordering)]

    def _children(self, parent):
        """The paths of two to four children, each with whether it has children in turn."""
        depth = parent.count(".")
        names = "abcd"[: self.dice.randint(2, 3 if depth else 4)]
        return [(f"{parent}.{name}", self.dice.chance((0.35, 0.15, 0)[depth])) for name in names]

    def _acl(self):
        return Acl(users=self.dice.some(USERS, 0.4), groups=self.dice.some(GROUPS, 0.35))

    def _shared_settings(self, path):
        dice = self.dice
        if path == "root":
            return {"path": path, "submit": Acl(users=["*"]) if dice.chance(0.65) else self._acl()}
        return {
            "path": path,
            "submit": self._acl(),
            "administer": self._acl() if dice.chance(0.3) else Acl(),
            "max_parallel": dice.maybe(0.2, 1, 2, 3, 4),
            "maximum_allocation": dice.maybe(0.2, self.container, Size(6144, 3, 2 * self.container.gpus)),
        }

    def _capacity_children(self, parent, bounds):
        """`bounds` are the parent's, in the partitions where it has a capacity."""
        dice = self.dice
        children = self._children(parent)
        percents = {partition: self._percents(len(children)) for partition in bounds}
        modes = {partition: dice.choice(["percent", *KINDS, "mixed", "by resource"]) for partition in bounds}
        labels = [label for label in bounds if label != DEFAULT]
        for index, (path, is_parent) in enumerate(children):
            named = dice.some(labels, 0.6) if labels and dice.chance(0.5) else None
            usable = labels if named is None else named
            capacity, maximum, own = {}, {}, {}
            # Now and then a queue may use a label and has no capacity for it.
            for partition in [DEFAULT, *dice.some(usable, 0.9)]:
                whole, ceiling = bounds[partition]
                percent = percents[partition][index]
                capacity[partition] = self._capacity(modes[partition], percent, whole)
                own[partition] = Bounds(_part(whole, percent), ceiling)
                if dice.chance(0.35):
                    maximum[partition], own[partition] = self._maximum(own[partition])
            settings = self._shared_settings(path) | {
                "labels": named,
                "capacity": capacity,
                "maximum": maximum,
                "priority": dice.maybe(0.4, 1, 2),
                "stopped": dice.chance(0.02),
            }
            if is_parent:
                yield Queue(**settings, ordering=dice.maybe(0.3, "utilization", "priority-utilization"))
                yield from self._capacity_children(path, own)
            else:
                default_label = dice.maybe(0.25, *usable) if usable else None
                yield Queue(**settings, **self._capacity_leaf(), default_label=default_label)

    def _percents(self, count):
        """They sum to 100, unless one is struck out."""
        cuts = sorted(self.dice.sample(range(1, 40), count - 1))
        percents = [2.5 * (high - low) for low, high in pairwise([0, *cuts, 40])]
        if self.dice.chance(0.1):
            percents[self.dice.randrange(count)] = 0
        return percents

    def _capacity(self, mode, percent, whole):
        relative = {"percent": f"{percent:g}%", "weight": f"{percent / 5:g}w"}
        kind = self.dice.choice(KINDS) if mode == "mixed" else mode
        return relative.get(kind) or {
            field: relative.get(self.dice.choice(KINDS), amount) if kind == "by resource" else amount
            for field, amount in _part(whole, percent)._asdict().items()
            if getattr(self.container, field)
        }

    def _maximum(self, bounds):
        """A percentage, or amounts between the bounds, outside which Hadoop would not start; and the new bounds."""
        percent = self.dice.randrange(20, 100, 5)
        if self.dice.chance(0.7):
            return f"{percent}%", bounds
        ceiling = Size(*map(max, bounds.guarantee, _part(bounds.ceiling, percent), (1, 1, self.container.gpus)))
        return {field: amount for field, amount in ceiling._asdict().items() if amount}, bounds._replace(
            ceiling=ceiling
        )

    def _capacity_leaf(self):
        dice = self.dice
        ordering = dice.choice(["fifo", "fair"])
        percent = dice.maybe(0.55, 10, 20, 25, 34, 50)
        weights = (0.5, 0.75, 1.5, 2) if percent else (0.5, 0.75)  # Hadoop wants weight * percent <= 100
        return {
            "ordering": ordering,
            "size_based_weight": ordering == "fair" and dice.chance(0.25),
            "user_limit_factor": dice.choice([-1, -1, 0.5, 1, 1, 1.5, 2, 4]),
            "user_limit_percent": percent,
            "user_weights": {user: dice.choice(weights) for user in dice.some(USERS, 0.15)},
            "master_share": dice.maybe(0.8, 0.05, 0.2, 0.3, 0.5, 0.75, 1),
            "max_applications": dice.maybe(0.2, 2, 4, 6, 10) or 10000,
            "default_priority": dice.maybe(0.3, 1, 3, 5),
            "priority_rules": [self._priority_rule(most) for most in dice.some([2, 5, 8], 0.7)]
            if dice.chance(0.2)
            else [],
        }

    def _priority_rule(self, most):
        users = self.dice.sample(list(USERS), 2)
        return PriorityRule(
            users=users, groups=self.dice.some(GROUPS, 0.2), maximum=most, default=self.dice.randint(0, most)
        )

    def _fair_children(self, parent, parent_ordering):
        dice = self.dice
        total = self.totals[DEFAULT]
        for path, is_parent in self._children(parent):
            # Hadoop refuses drf below fair, and fifo on a parent.
            ordering = dice.choice(["fair", parent_ordering, parent_ordering, *([] if is_parent else ["fifo"])])
            minimum = _part(total, dice.randrange(5, 50, 5))
            maximum, _ = self._maximum(Bounds(Size(0, 0), total))
            yield Queue(
                **self._shared_settings(path),
                ordering=ordering,
                capacity={DEFAULT: f"{dice.choice([0, 0.5, 1, 1, 1, 1, 1.5, 2, 2, 3, 3, 5])}w"},
                minimum=dice.maybe(0.3, minimum),
                maximum={DEFAULT: maximum} if dice.chance(0.35) else {},
                master_share=None if is_parent else dice.maybe(0.7, -1, 0.1, 0.2, 0.3, 0.75, 1),
            )
            if is_parent:
                yield from self._fair_children(path, ordering)
