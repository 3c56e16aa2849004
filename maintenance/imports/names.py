"""The names that an import creates: showing them beforehand, and removing them on undo."""

from collections.abc import Iterator
from contextlib import ExitStack
from functools import reduce
from operator import or_
from typing import Any

from django.db.models import Max, Min, QuerySet

from depots.models import Component, Depot, Level, Locomotive, LocomotiveModel, Subgroup, Team
from depots.names import name_key
from depots.references import references
from maintenance.records.models import Content

from . import bulk
from .lookalikes import find_lookalikes
from .models import Batch

# Each comes before those that refer to it.
NAME_MODELS: dict[str, Any] = {
    "model": LocomotiveModel,
    "locomotive": Locomotive,
    "component": Component,
    "team": Team,
    "subgroup": Subgroup,
    "content": Content,
    "level": Level,
}
NAMES_SHOWN = 100
NAMES_COMPARED = 20_000
# With no index on a foreign key, the database reads its whole table for each row deleted.
MOST_ROWS_READ = 10_000_000


def last_id(model: Any) -> int:
    return model._base_manager.order_by("-pk").values_list("pk", flat=True).first() or 0


def ids_after(model: Any, newest: int) -> list[int] | None:
    """The first and the last. In this form each is read from the primary key, with no scan."""
    ids = model._base_manager.filter(pk__gt=newest)
    ends = [ids.aggregate(end=end("pk"))["end"] for end in (Min, Max)]
    return ends if ends[0] else None


def created_by(batch: Batch) -> dict[str, QuerySet[Any]]:
    return {
        name: model.objects.filter(depot=batch.depot_id, pk__range=batch.id_ranges[name])
        for name, model in NAME_MODELS.items()
        if name in batch.id_ranges
    }


def describe_created(batch: Batch) -> list[dict[str, Any]]:
    described = []
    for name, names in created_by(batch).items():
        first = names.order_by("pk")[: NAMES_SHOWN if name == "content" else NAMES_COMPARED]
        texts = list(first.values_list("name", *["team__name"] * (name == "subgroup")))
        new = [("".join(filter(None, team)), text) for text, *team in texts]
        before = batch.id_ranges[name][0]
        described.append(describe(batch.depot, name, new, names.count(), before_id=before))
    return described


def describe(
    depot: Depot, name: str, new: list[tuple[str, str]], count: int, before_id: int = 2**62
) -> dict[str, Any]:
    """`new` holds the first names, each after its team. Those that look like another are paired."""
    model = NAME_MODELS[name]
    existing = model.objects.filter(depot=depot.pk, merged_into=None, pk__lt=before_id)
    alike = [] if name == "content" else list(_lookalikes(existing, new[:NAMES_COMPARED]))
    return {
        "field": name,
        "label": str(model._meta.verbose_name_plural),
        "count": count,
        "names": [" › ".join(filter(None, pair)) for pair in new[:NAMES_SHOWN]],
        "lookalikes": alike[:NAMES_SHOWN],
    }


def _lookalikes(existing: QuerySet[Any], new: list[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    by_team: dict[str, tuple[list[str], list[str]]] = {}
    for team, text in new:
        by_team.setdefault(name_key(team), ([], []))[0].append(text)
    for text, *team in existing.values_list("name", *["team__key"] * (existing.model is Subgroup)):
        by_team.get("".join(filter(None, team)), ([], []))[1].append(text)
    for texts, others in by_team.values():
        yield from find_lookalikes(texts, others).items()


def delete_unused_names(depot: Depot) -> None:
    """Of every undone import, since a name outlives its own for as long as another uses it."""
    undone = Batch.objects.filter(depot=depot, undone_at__isnull=False).only("depot", "id_ranges")
    created = [created_by(batch) for batch in undone]
    for name, model in reversed(NAME_MODELS.items()):
        untouched = {
            field.name: field.get_default()
            for field in model._meta.concrete_fields
            if field.name not in ("id", "depot", "name", "key", "team")
        }
        ranges = [names[name] for names in created if name in names and names[name].exists()]
        for part in bulk.chunks(ranges, 200):
            delete_unused(reduce(or_, part).filter(**untouched))


def delete_unused(things: QuerySet[Any]) -> None:
    """Those that nothing refers to. Django would load each one to find that out."""
    referring = references(things.model)
    for model, name in referring:
        things = things.exclude(pk__in=model._base_manager.exclude(**{name: None}).values(name))
    if count := things.count():
        with ExitStack() as indexes:
            for model, name in referring:
                if count * last_id(model) > MOST_ROWS_READ:
                    indexes.enter_context(bulk.indexed(model, name))
            things._raw_delete(things.db)
