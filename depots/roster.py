"""Which locomotive a text means. Its model and its number together identify it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from django.utils.translation import gettext as _

from depots.errors import Refusal
from depots.models import Depot, Locomotive, LocomotiveModel
from depots.names import name_key

_NUMBER = r"\d{1,6}[a-z]?"  # the letter is a section's
_BARE = re.compile(_NUMBER)
_AFTER_MODEL = re.compile(rf"型?[-‐–—_ #]*({_NUMBER})")


class Identity(NamedTuple):
    pk: int | None  # None for one that the depot does not have yet
    name: str


class Roster:
    """`named` holds each (locomotive, model) of a file, since its models count as known too."""

    def __init__(self, depot: Depot, named: Iterable[tuple[str, str]] = ()) -> None:
        models = LocomotiveModel.objects.filter(depot=depot.pk)
        self._models = {
            key: target or key for key, target in models.values_list("key", "merged_into__key")
        }
        self._models_in_file = defaultdict(set)
        for name, model in named:
            if model:
                canonical = self._models.setdefault(key := name_key(model), key)
                self._models_in_file[name_key(name)].add(canonical)
        fleet = Locomotive.objects.filter(depot=depot.pk).order_by("pk")
        rows = list(fleet.values_list("pk", "name", "key", "model__key", "merged_into"))
        self._model_of = {pk: model for pk, _name, _key, model, _target in rows}
        identities = {pk: Identity(pk, name) for pk, name, *_rest in rows}
        self._by_key: dict[str, Identity] = {}
        self._by_number: dict[str, dict[str, Identity]] = defaultdict(dict)
        for pk, _name, key, _model, target in rows:
            self._add(key, identities[target or pk], self._model_of[target or pk])

    @property
    def has_models(self) -> bool:
        return any(self._model_of.values())

    def has_model(self, identity: Identity) -> bool:
        return bool(identity.pk and self._model_of[identity.pk])

    def identify(self, name: str, model: str = "", *, keep_bare: bool = False) -> Identity:
        """A new one is named MODEL-NUMBER, or with `keep_bare` as it is if no number is shared."""
        key, model_key = name_key(name), self._models.get(name_key(model), "")
        exact = self._by_key.get(key)
        if not _BARE.fullmatch(key):
            spelt = (self._by_number[number].get(each) for each, number in self._splits(key))
            return exact or next(filter(None, spelt), None) or self._new(name, model_key)
        namesakes = self._by_number[key]
        if not model_key:
            if not exact and len(set(namesakes.values())) > 1:
                names = ", ".join(sorted({each.name for each in namesakes.values()}))
                raise Refusal(_("This number could be any of %s. Give its model.") % names)
            return exact or next(iter(namesakes.values()), None) or self._new(name, "")
        if model_key in namesakes:
            return namesakes[model_key]
        is_alone = not namesakes and len(self._models_in_file[key]) <= 1
        if exact and is_alone and not self.has_model(exact):
            return exact
        is_bare = keep_bare and is_alone and not exact and not self._shares_numbers
        return self._new(name if is_bare else f"{model}-{name}", model_key)

    def spelt_twice(self) -> Iterator[tuple[Identity, Identity]]:
        """Pairs of the depot's locomotives that have one model and one number."""
        for key, identity in self._by_key.items():
            for model, number in self._splits(key):
                first = self._by_number[number][model]
                if identity.pk and first.pk and first != identity:
                    yield identity, first

    @cached_property
    def _shares_numbers(self) -> bool:
        return any(len(m) > 1 and _BARE.fullmatch(key) for key, m in self._models_in_file.items())

    def _splits(self, key: str) -> Iterator[tuple[str, str]]:
        """Each known model that the name starts with, and the number after it."""
        for end in range(len(key) - 1, 0, -1):
            if key[:end] in self._models and (match := _AFTER_MODEL.fullmatch(key, end)):
                yield self._models[key[:end]], match[1]

    def _new(self, name: str, model_key: str) -> Identity:
        self._add(name_key(name), identity := Identity(None, name), model_key)
        return identity

    def _add(self, key: str, identity: Identity, model_key: str | None) -> None:
        self._by_key[key] = identity
        parts = [(model_key, key)] if model_key and _BARE.fullmatch(key) else self._splits(key)
        for model, number in parts:
            self._by_number[number].setdefault(model, identity)


def find_locomotive(depot: Depot, text: str) -> Locomotive | None:
    """By its name, or else by its model and number in another spelling, or its number alone."""
    if (found := Locomotive.objects.find(depot, text)) or not name_key(text):
        return found
    return Locomotive.objects.filter(pk=Roster(depot).identify(text).pk or 0).first()
