"""A table's locomotives, from its columns for the number and the model."""

from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from depots.errors import Refusal
from depots.models import Depot, Locomotive, LocomotiveModel
from depots.names import NAME_LENGTH, name_key
from depots.roster import Identity, Roster
from maintenance.tabular import Parsed
from maintenance.tabular.table import BadCell, parse_distinct, renumber

from .journal import Journal
from .kinds import Field
from .source import Source

LOCOMOTIVE_HEADERS = [
    "机车号",
    "机车",
    "机车编号",
    "机车号码",
    "车号",
    "车型车号",
    "车辆编号",
    "loco",
    "locomotive no",
    "locomotive number",
    "locomotive id",
    "loco no",
    "loco number",
    "loco id",
    "vehicle",
    "vehicle id",
    "vehicle number",
    "unit number",
    "road number",
    "asset",
    "asset id",
]
MODEL_HEADERS = ["车型", "机型", "机车型号", "locomotive model", "loco model", "loco type"]
LOCOMOTIVE = Field(gettext_lazy("Locomotive"), LOCOMOTIVE_HEADERS, required=True)
MODEL = Field(gettext_lazy("Model"), MODEL_HEADERS, is_extra=True)
# Each is saved on its own, and no railway has this many.
MOST_LOCOMOTIVES = 50_000
MOST_NAMED = 10


class Fleet:
    """`codes` holds each row's index into `identities`, which is -1 where its cell is bad."""

    def __init__(self, source: Source, *, keep_bare: bool = False) -> None:
        self.source = source
        numbers = source.names("locomotive", identifier=True)
        models = source.names("model", required=False) if source.has("model") else None
        width = len(models.names) + 1 if models else 1
        both = (numbers.values + 1).astype(np.int64) * width + (models.values + 1 if models else 0)
        distinct, self._pair_codes = renumber(both)
        names, model_names = ["", *numbers.names], ["", *(models.names if models else ())]
        self._pairs = [
            (names[code // width], model_names[code % width]) for code in distinct.tolist()
        ]
        if len(self._pairs) > MOST_LOCOMOTIVES:
            message = _(
                "Column “%(column)s” names more than %(limit)s locomotives. Is it the right one?"
            )
            raise Refusal(message % {"column": numbers.header, "limit": f"{MOST_LOCOMOTIVES:,}"})
        self._header, self._keep_bare = numbers.header, keep_bare
        self._parsed: Parsed | None = None
        self._model_ids: dict[str, int] = {}
        self.look_up(source.depot)

    def look_up(self, depot: Depot) -> None:
        """Call it again under the write lock, since others may have changed the names."""
        self.depot, self.roster = depot, Roster(depot, self._pairs)
        found: dict[Identity, int] = {}
        self.models: dict[int, str] = {}  # by code, the first that the file gives
        guessed: dict[tuple[str, str], Identity | Refusal] = {}
        # Rows that give their model go first, so that a bare number can find them.
        for name, model in sorted(self._pairs, key=lambda pair: not pair[1]):
            try:
                if name:
                    identity = self.roster.identify(name, model, keep_bare=self._keep_bare)
                    guessed[name, model] = identity
            except Refusal as refusal:
                guessed[name, model] = refusal

        def code_of(pair: tuple[str, str]) -> int:
            if isinstance(identity := guessed.get(pair), Refusal):
                raise BadCell(str(identity))
            if identity is None:
                return -1
            if len(identity.name) > NAME_LENGTH:
                raise BadCell(_("the model and the number are too long together."))
            code = found.setdefault(identity, len(found))
            if pair[1]:
                self.models.setdefault(code, pair[1])
            return code

        parsed = parse_distinct(
            self._header, (self._pairs, self._pair_codes), code_of, np.int32, -1
        )
        self.source.parsed = [each for each in self.source.parsed if each is not self._parsed]
        self._parsed = self.source.checked(parsed)
        self.codes, self.identities = parsed.values, list(found)
        self._read_as = {
            name: identity.name
            for (name, model), identity in guessed.items()
            if not model and isinstance(identity, Identity)
            if name_key(name) != name_key(identity.name)
        }

    def model_at(self, row: int) -> str:
        return self._pairs[self._pair_codes[row]][1]

    def name_at(self, row: int) -> str:
        return self.identities[self.codes[row]].name

    def used(self, rows: Any) -> list[int]:
        return renumber(self.codes[rows])[0].tolist()

    def obtain(
        self, code: int, journal: Journal, **values: Any
    ) -> tuple[Locomotive, dict[str, Any]]:
        """Created if it is new, and given its model if it has none. Also what `values` replaced."""
        pk, name = self.identities[code]
        locomotive = self._stored.get(pk) or Locomotive(depot=self.depot, name=name)
        if code in self.models and "model_id" not in values:
            values["model_id"] = locomotive.model_id or self.model_id(self.models[code])
        replaced = journal.save(locomotive, values)
        self._stored[locomotive.pk], self.identities[code] = (
            locomotive,
            Identity(locomotive.pk, name),
        )
        return locomotive, replaced

    def model_id(self, name: str) -> int:
        if name not in self._model_ids:
            model: Any = LocomotiveModel.objects.obtain(self.depot, name)
            self._model_ids[name] = model.pk
        return self._model_ids[name]

    @cached_property
    def _stored(self) -> dict[Any, Locomotive]:
        return Locomotive.objects.filter(depot=self.depot).in_bulk()

    def notes(self, rows: Any) -> Iterator[str]:
        if self._read_as:
            pairs = [f"{name} → {found}" for name, found in self._read_as.items()]
            yield _("Locomotives that were recognised under another name: %s.") % _some(pairs)
        if given := [
            f"{identity.name} ({self.models[code]})"
            for code in self.used(rows)
            if (identity := self.identities[code]).pk and code in self.models
            if not self.roster.has_model(identity)
        ]:
            yield _("Locomotives that get their model from this file: %s.") % _some(given)

    def merges(self) -> list[dict[str, Any]]:
        """Stored locomotives of this file that seem to be one, for an admin to merge."""
        return [
            {
                "name": one.name,
                "other": other.name,
                "url": reverse("depots:name", args=[self.depot.pk, "locomotive", one.pk]),
            }
            for one, other in islice(self.roster.spelt_twice(), 10 * MOST_NAMED)
            if one in self.identities or other in self.identities
        ]


def _some(texts: list[str]) -> str:
    return ", ".join(texts[:MOST_NAMED]) + (f", … ({len(texts)})" if texts[MOST_NAMED:] else "")
