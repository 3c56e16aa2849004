"""How an upper app lends something to a lower one, which may not import it.

The lower app declares a `Registry`. The upper app fills it in its `registrations` module, which is
imported when any registry is first read, so that start-up does not pay for it.
"""

from collections.abc import Iterator, Mapping
from functools import cache
from typing import TypeVar

from django.utils.module_loading import autodiscover_modules

T = TypeVar("T")


@cache
def _discover() -> None:
    autodiscover_modules("registrations")


class Registry(Mapping[str, T]):
    def __init__(self) -> None:
        self._entries: dict[str, T] = {}

    def register(self, name: str, entry: T) -> None:
        self._entries[name] = entry

    def __getitem__(self, name: str) -> T:
        _discover()
        return self._entries[name]

    def __iter__(self) -> Iterator[str]:
        _discover()
        return iter(self._entries)

    def __len__(self) -> int:
        _discover()
        return len(self._entries)
