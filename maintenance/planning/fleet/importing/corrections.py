"""Which rows of a table of past repairs correct a stored repair, rather than add another."""

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from depots.references import references
from maintenance.imports.journal import keys_by_batch
from maintenance.imports.models import Batch
from maintenance.planning.fleet.importing.entries import TABLE, key_of
from maintenance.planning.fleet.lines import Entry
from maintenance.planning.fleet.models import CompletedRepair, Rule

# Two repairs of one level are not this close: as a share of its interval, or failing that in days.
TOO_CLOSE, TOO_CLOSE_DAYS = 0.25, 7


def likely_corrections(
    batch: Batch, groups: Sequence[Sequence[Entry]]
) -> dict[int, CompletedRepair]:
    """By row. Each is one that the file lacks, and that no work order stands behind."""
    stored = defaultdict(list)
    repairs = CompletedRepair.objects.filter(locomotive__depot=batch.depot_id)
    for key, day, level, km, pk in repairs.values_list("locomotive", "date", "level", "km", "pk"):
        stored[key].append(Entry(pk, key, day, km, level))
    on_orders = {
        pk
        for model, name in references(CompletedRepair)
        for pk in model._base_manager.filter(**{f"{name}__in": repairs}).values_list(
            name, flat=True
        )
    }
    in_file = {(each.locomotive, each.mark) for own in groups for each in own}
    judge = _Judge(
        batch,
        in_file,
        {
            (r.locomotive, key_of(r.mark))
            for own in stored.values()
            for r in own
            if r.place not in on_orders
        },
    )
    found: dict[int, int] = {}
    for own in groups:
        theirs = stored[own[0].locomotive]
        marks = {each.mark for each in theirs}
        missing = [
            r for r in theirs if (r.locomotive, r.mark) not in in_file and r.place not in on_orders
        ]
        new = [entry for entry in own if entry.mark not in marks]
        pairs = [(row, old) for row in new for old in missing if judge.corrects(row, old)]
        taken = set()
        for row, old in sorted(pairs, key=lambda pair: abs(pair[0].day - pair[1].day)):
            if row.place not in found and old.place not in taken:
                found[row.place] = old.place
                taken.add(old.place)
    wrong = repairs.select_related("locomotive", "level").in_bulk(found.values())
    return {row: wrong[pk] for row, pk in found.items()}


class _Judge:
    def __init__(self, batch: Batch, in_file: set[Any], stored: set[tuple[int, str]]) -> None:
        self.batch, self.in_file, self.stored = batch, in_file, stored
        rules = Rule.objects.filter(depot=batch.depot_id)
        self.intervals: dict[int | None, float] = {}
        for level, days, months in rules.values_list("level", "days", "months"):
            interval = min(days or math.inf, 30 * months if months else math.inf)
            self.intervals[level] = min(interval, self.intervals.get(level, math.inf))

    def corrects(self, row: Entry, old: Entry) -> bool:
        if row.day == old.day or (row.km and row.km == old.km):
            return True
        if row.level != old.level:
            return False
        interval = self.intervals.get(row.level, math.inf)
        gap = (old.day - row.day).days
        if abs(gap) <= (TOO_CLOSE * interval if interval < math.inf else TOO_CLOSE_DAYS):
            return True
        # A later repair is simply the next one. An earlier one may be older history.
        return gap > 0 and (old.locomotive, key_of(old.mark)) in self._superseded

    @cached_property
    def _superseded(self) -> set[tuple[int, str]]:
        """Those of earlier files that this one largely repeats, or has the name or size of."""
        ours = {(locomotive, key_of(mark)) for locomotive, mark in self.in_file}
        held = keys_by_batch(self.batch, TABLE)
        found = set()
        for earlier, keys in held.items():
            is_namesake = earlier.file_name == self.batch.file_name
            if is_namesake or len(keys) == len(ours) or 2 * len(keys & ours) >= len(keys):
                found |= keys
        # Those that were typed in, or imported before imports were noted, count as one file.
        others = self.stored.difference(*held.values())
        return (
            found | others
            if len(others) == len(ours) or 2 * len(others & ours) >= len(others)
            else found
        )
