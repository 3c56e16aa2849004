"""The one cache. It lives in each process, and hands out its values uncopied: never change one.

A depot's revisions are in the database, so every server learns of a write with its next request.
"""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from depots.models import Depot

T = TypeVar("T")


@dataclass
class _Entry:
    value: Any = None
    lock: threading.RLock = field(default_factory=threading.RLock)


class Cache:
    """Drops what has gone unused longest. Values that have `nbytes` also share `most_bytes`."""

    def __init__(self, most_entries: int = 64, most_bytes: float = float("inf")) -> None:
        self.most_entries, self.most_bytes = most_entries, most_bytes
        self._entries: OrderedDict[Hashable, _Entry] = OrderedDict()
        self._lock = threading.Lock()

    def __contains__(self, key: Hashable) -> bool:
        return self._entries.get(key, _Entry()).value is not None

    def keep(self, key: Hashable, update: Callable[[T | None], T]) -> T:
        """Replace the value with `update(value)`. Whoever wants the same key meanwhile waits."""
        with self._lock:
            entry = self._entries.setdefault(key, _Entry())
            self._entries.move_to_end(key)
        with entry.lock:
            known, value = entry.value, update(entry.value)
            entry.value = value
        if value is not known:
            self._make_room()
        return value

    def remember(self, key: Hashable, compute: Callable[[], T]) -> T:
        def known_or_computed(known: T | None) -> T:
            return compute() if known is None else known

        return self.keep(key, known_or_computed)

    def clear(self) -> None:
        with self._lock:
            self._entries.clear()

    def _make_room(self) -> None:
        with self._lock:
            while len(self._entries) > self.most_entries:
                self._entries.popitem(last=False)
            total = 0
            for key, entry in reversed(list(self._entries.items())):
                size = getattr(entry.value, "nbytes", 0)
                if size and total and total + size > self.most_bytes:
                    del self._entries[key]
                else:
                    total += size


cache = Cache(most_entries=512, most_bytes=256 * 2**20)


def until_records_change(depot: Depot, key: Hashable, compute: Callable[[], T]) -> T:
    """For what rests on the depot's records and names alone."""
    return _shelf(depot, "records", depot.revision).remember(key, compute)


def until_work_changes(depot: Depot, key: Hashable, compute: Callable[[], T]) -> T:
    """For what rests on today's date, names, rules, mileage and orders, but not on the records."""
    return _shelf(depot, "work", (depot.work_revision, depot.today())).remember(key, compute)


def until_anything_changes(depot: Depot, key: Hashable, compute: Callable[[], T]) -> T:
    return _shelf(depot, "anything", depot.state()).remember(key, compute)


def _shelf(depot: Depot, name: str, version: Hashable) -> Cache:
    """The values of one version, which are all let go together when the next one comes."""

    def current(known: tuple[Hashable, Cache] | None) -> tuple[Hashable, Cache]:
        return known if known and known[0] == version else (version, Cache())

    return cache.keep((name, depot.pk), current)[1]
