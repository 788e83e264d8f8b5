"""What Queues and NodeLabels share: each claims a name, the older claim wins, and each is Ready or says why."""

from abc import abstractmethod
from collections.abc import Iterable
from typing import TypeVar

from yarnkube.api.fields import Condition
from yarnkube.cluster.client import Json
from yarnkube.cluster.events import Event
from yarnkube.controllers.statuses import Subject, find_condition
from yarnkube.core.books import Books
from yarnkube.core.reasons import Reason

READY = "Ready"


class Declaration(Subject):
    def __init__(self, kind: str, plural: str, body: Json, books: Books, spelling: str) -> None:
        super().__init__(kind, plural, body)
        self.claim: str = body.get("spec", {}).get(spelling) or self.reference.name
        self.books = books
        self.problem: Reason | None = None
        self.in_force = False

    @abstractmethod
    def read_spec(self, spec: Json) -> None: ...

    def read_status(self, status: Json) -> bool:
        """Take what the leader wrote. Returns whether that bears on the scheduler."""
        self.written = status
        self.in_force = find_condition(status, READY).get("reason", "NameTaken") != "NameTaken"
        return False

    def ready(self) -> list[Condition]:
        problem = self.problem or Reason("Applied", "")
        return [self.condition(READY, self.problem is None, problem.kind, problem.text)]

    def news(self, before: Json) -> Iterable[Event]:
        old, new = find_condition(before, READY), find_condition(self.written, READY)
        if new["message"] != old.get("message", ""):
            yield Event(new["reason"], new["message"] or "The spec is applied.", warning=new["status"] != "True")


D = TypeVar("D", bound=Declaration)


def winners(declarations: Iterable[D]) -> dict[str, D]:
    """By the name that each claims, oldest first. Timestamps are whole seconds, so a tie goes to the one in force."""
    won: dict[str, D] = {}
    for each in sorted(declarations, key=lambda each: (each.created, not each.in_force, each.reference.name)):
        older = won.setdefault(each.claim, each).reference
        each.in_force = older is each.reference
        text = f'the older {older.kind} "{older.name}" is also {each.claim}. Delete one of them.'
        each.problem = None if each.in_force else Reason("NameTaken", text)
    return won
