"""An index of selectors, which finds those that may match a set of labels without trying the rest."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Generic, TypeVar

from yarnkube.core.selectors import Selector

T = TypeVar("T")

_ANY = "", ""


class Catalogue(Generic[T]):
    """An item is filed under the values that one `In` of each of its selectors allows."""

    def __init__(self) -> None:
        self._filed: dict[str, dict[str, dict[T, None]]] = {}
        self._places: dict[T, set[tuple[str, str]]] = {}

    def add(self, item: T, alternatives: Iterable[Selector]) -> None:
        self._places[item] = {place for selector in alternatives for place in _places(selector)}
        for key, value in self._places[item]:
            self._filed.setdefault(key, {}).setdefault(value, {})[item] = None

    def discard(self, item: T) -> None:
        for key, value in self._places.pop(item, ()):
            values = self._filed[key]
            del values[value][item]
            if not values[value]:
                del values[value]
            if not values:
                del self._filed[key]

    def candidates(self, labels: Mapping[str, str], open_key: str = "") -> Iterator[T]:
        """The label `open_key` may have any value."""
        for key, value in (_ANY, *labels.items()):
            if key in self._filed:
                yield from self._filed[key].get(value, ())
        if open_key:
            for items in self._filed.get(open_key, {}).values():
                yield from items


def _places(selector: Selector) -> list[tuple[str, str]]:
    first = next((requirement for requirement in selector if requirement.operator == "In"), None)
    return [(first.key, value) for value in first.values] if first else [_ANY]
