"""Who is asking, and the lists that admit them."""

from dataclasses import dataclass

EVERYBODY = "*"


@dataclass(frozen=True, slots=True)
class Identity:
    user: str
    groups: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f'user "{self.user}"' + (f" (groups: {', '.join(self.groups)})" if self.groups else "")


@dataclass(frozen=True, slots=True)
class Acl:
    """Admits nobody by default. There are no entries that deny."""

    users: frozenset[str] = frozenset()
    groups: frozenset[str] = frozenset()

    def admits(self, caller: Identity) -> bool:
        return (
            caller.user in self.users
            or EVERYBODY in self.users
            or EVERYBODY in self.groups
            or not self.groups.isdisjoint(caller.groups)
        )


@dataclass(frozen=True, slots=True)
class PriorityAcl:
    who: Acl
    maximum: int
    default: int | None = None
