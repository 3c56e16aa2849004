"""What an import wrote and what it found as it was, key by key, so that it can be taken back.

A key that a later import also has passes to that import. So a fact stays for as long as any
standing import holds it, whatever the order of undoing.
"""

import json
import zlib
from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import Any, Protocol

from django.db.models import Model
from django.utils.translation import gettext as _

from depots.access import Access
from depots.toolkit.registry import Registry

from . import bulk
from .kinds import Kept
from .models import Batch, Trace
from .names import delete_unused

Entries = dict[str, list[Any]]  # for each key, its value before and after, as plain JSON
MOST_IDS = 20_000
_GONE = object()


class Facts(Protocol):
    """One table of keyed values. A `group` is a part of it small enough to handle at once."""

    def current(self, group: int, keys: Collection[str]) -> dict[str, Any]: ...

    def restore(
        self, access: Access, group: int, values: dict[str, Any], changed: Collection[str]
    ) -> Iterator[Kept]:
        """Write `values`, and name what stays. People have `changed` those keys since."""


FACTS = Registry[Facts]()


class Journal:
    def __init__(self, batch: Batch) -> None:
        self.batch = batch
        self._instances: dict[str, Entries] = defaultdict(dict)

    def note(self, table: str, group: int, entries: Entries) -> None:
        if entries:
            Trace.objects.create(batch=self.batch, table=table, group=group, data=_packed(entries))

    def save(self, instance: Any, values: dict[str, Any]) -> dict[str, Any]:
        """Give a new or stored instance these values. Returns the ones that they replace."""
        is_new = instance.pk is None
        before = {name: getattr(instance, name) for name in values}
        replaced = {name: old for name, old in before.items() if old != values[name]}
        for name, value in values.items():
            setattr(instance, name, value)
        if is_new or replaced:
            instance.save()
        entries = self._instances[instance._meta.label_lower]
        entries.setdefault(f"{instance.pk}:", [None if is_new else True, True])
        for name, value in values.items():
            entries[f"{instance.pk}:{name}"] = [value if is_new else before[name], value]
        return {} if is_new else replaced

    def close(self) -> None:
        for table, entries in self._instances.items():
            self.note(table, 0, entries)


class Instances:
    """The facts that `Journal.save` notes: "7:" says that instance 7 exists, and "7:km" its km."""

    def __init__(self, model: type[Model]) -> None:
        self.model: Any = model

    def current(self, group: int, keys: Collection[str]) -> dict[str, Any]:
        stored = self._stored(keys)
        parts = {key: key.split(":") for key in keys}
        return {
            key: getattr(stored[int(pk)], name) if name else True
            for key, (pk, name) in parts.items()
            if int(pk) in stored
        }

    def restore(
        self, access: Access, group: int, values: dict[str, Any], changed: Collection[str]
    ) -> Iterator[Kept]:
        stored, edited = self._stored([*values, *changed]), {_pk(key) for key in changed}
        for pk in sorted(edited):
            yield Kept(None, _("%s has been changed since.") % stored[pk])
        created = []
        for key, value in values.items():
            pk, name = _pk(key), key.partition(":")[2]
            if name and self._can_refer(name, value):
                self.model._base_manager.filter(pk=pk).update(**{name: value})
            elif not name and pk not in edited:
                created.append(pk)
        for part in bulk.chunks(created, MOST_IDS):
            delete_unused(self.model._base_manager.filter(pk__in=part))
        for left in self.model._base_manager.in_bulk(created).values():
            yield Kept(None, _("%s is in use.") % left)

    def _can_refer(self, name: str, value: Any) -> bool:
        target = self.model._meta.get_field(name).related_model
        return not (target and value) or target._base_manager.filter(pk=value).exists()

    def _stored(self, keys: Collection[str]) -> dict[int, Any]:
        return self.model._base_manager.in_bulk({_pk(key) for key in keys})


def keys_by_batch(batch: Batch, table: str) -> dict[Batch, set[tuple[int, str]]]:
    """What each standing import of this batch's kind holds, by group and key."""
    held: dict[Batch, set[tuple[int, str]]] = defaultdict(set)
    traces = Trace.objects.filter(batch__depot=batch.depot_id, batch__kind=batch.kind, table=table)
    for trace in traces.select_related("batch").iterator(chunk_size=100):
        held[trace.batch] |= {(trace.group, key) for key in _unpacked(trace.data)}
    return held


def take_back(access: Access, batch: Batch) -> list[Kept]:
    """Undo what the journals of the batch and of its corrected bad rows hold, newest first."""
    kept: list[Kept] = []
    own = Trace.objects.filter(batch__in=batch.family(), table__in=list(FACTS))
    # Instances go last, once nothing of this import refers to them.
    for pk in own.order_by("-batch", "-group", "-pk").values_list("pk", flat=True):
        trace = Trace.objects.get(pk=pk)
        entries, facts = _unpacked(trace.data), FACTS[trace.table]
        later = Trace.objects.filter(
            batch__depot=batch.depot_id, table=trace.table, group=trace.group, pk__gt=pk
        )
        for heir in later.order_by("pk").iterator(chunk_size=20):
            _hand_over(entries, heir)
        current = facts.current(trace.group, entries)
        due, changed = {}, []
        for key, (before, after) in entries.items():
            now = current.get(key, None if after is None else _GONE)
            is_ours = after != before or f"{key.partition(':')[0]}:" in due
            if now == after != before:
                due[key] = before
            elif is_ours and now not in (_GONE, after):
                changed.append(key)
        kept += facts.restore(access, trace.group, due, changed)
        trace.delete()
    return kept


def _hand_over(entries: Entries, heir: Trace) -> None:
    theirs = _unpacked(heir.data)
    if shared := entries.keys() & theirs.keys():
        for key in shared:
            before, after = entries.pop(key)
            if theirs[key][0] == after:
                theirs[key][0] = before
        heir.data = _packed(theirs)
        heir.save(update_fields=["data"])


def _pk(key: str) -> int:
    return int(key.partition(":")[0])


def _packed(entries: Entries) -> bytes:
    return zlib.compress(json.dumps(entries, separators=(",", ":")).encode(), 1)


def _unpacked(data: Any) -> Entries:
    return json.loads(zlib.decompress(data))
