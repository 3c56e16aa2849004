"""Looking up and creating the names in a file, many at a time."""

from collections.abc import Iterable
from itertools import chain

import numpy as np
from django.db.models import F
from django.db.models.functions import Coalesce

from depots.models import Depot, Subgroup
from maintenance.imports import bulk
from maintenance.imports.names import last_id
from maintenance.records.models import TEXT_FIELDS
from maintenance.tabular.table import renumber

from .fields import NAME_FIELDS, name_model
from .rows import Cells, Rows

KEYS_PER_QUERY = 5000


def known_ids(depot: Depot, name: str, keys: Iterable[str]) -> dict[str, int]:
    """The id of each key that the depot has. An alias gives the name that it was merged into."""
    names = name_model(name).objects.filter(depot=depot.pk).order_by()
    found: dict[str, int] = {}
    for chunk in bulk.chunks(keys, KEYS_PER_QUERY) if names.exists() else ():
        found.update(
            names.filter(key__in=_copies(chunk)).values_list("key", Coalesce("merged_into", "pk"))
        )
    return found


def known_subgroups(depot: Depot) -> dict[tuple[int | None, str], int]:
    rows = Subgroup.objects.filter(depot=depot.pk).values_list("team", "key", "merged_into", "pk")
    return {(team, key): target or pk for team, key, target, pk in rows}


def crews(rows: Rows) -> Cells:
    """The distinct pairs of a team's code and a subgroup's code. Code 0 is no name."""
    subgroups = rows["subgroup"]
    teams = rows["team"].codes.astype(np.int64) if "team" in rows else 0
    pairs, codes = renumber(teams * len(subgroups.values) + subgroups.codes)
    return Cells([divmod(pair, len(subgroups.values)) for pair in pairs.tolist()], codes)


def new_names(depot: Depot, rows: Rows) -> dict[str, list[tuple[str, str]]]:
    """For each field, the names that storing these rows would create, each after its team."""
    new = {}
    for name in NAME_FIELDS:
        if name in rows and name != "subgroup":
            cells = rows[name]
            _ids, missing = _look_up(depot, name, cells)
            new[name] = [("", cells.values[code]) for code in missing]
    if "subgroup" in rows:
        teams, subgroups = rows.get("team", Cells([""], np.zeros(0), [""])), rows["subgroup"]
        team_ids, known = known_ids(depot, "team", teams.keys), known_subgroups(depot)
        wanted = {
            (team_ids.get(teams.keys[team], -team or None), subgroups.keys[subgroup]): (
                teams.values[team],
                subgroups.values[subgroup],
            )
            for team, subgroup in crews(rows).values
            if subgroup
        }
        new["subgroup"] = [names for key, names in wanted.items() if key not in known]
    texts = chain.from_iterable(new.pop(name, ()) for name in TEXT_FIELDS)
    new["content"] = list(dict.fromkeys(texts))
    return {name: new[name] for name in NAME_FIELDS if new.get(name)}


def obtain_ids(depot: Depot, rows: Rows) -> Rows:
    """The rows with ids in place of names, creating what is new. Call inside `depot.writing()`."""
    resolved = dict(rows)
    for name in NAME_FIELDS:
        if name == "subgroup" and name in rows:
            team_ids = resolved["team"].values if "team" in rows else [None]
            resolved[name] = _obtain_subgroups(depot, rows, team_ids)
        elif name in rows:
            resolved[name] = Cells(_obtain(depot, name, rows[name]), rows[name].codes)
    return resolved


def _obtain(depot: Depot, name: str, cells: Cells) -> list[int | None]:
    known, missing = _look_up(depot, name, cells)
    ids, model = list(map(known.get, cells.keys)), name_model(name)
    # In the order of their index, so that a small cache will do for any number of them.
    for codes in bulk.chunks(sorted(missing, key=cells.keys.__getitem__), KEYS_PER_QUERY):
        columns = {
            field: _copies([texts[code] for code in codes])
            for field, texts in (("name", cells.values), ("key", cells.keys))
        }
        newest = last_id(model)
        bulk.insert(model, columns, depot=depot)
        # Ids rise in the order of insertion. The sum keeps the planner on the primary key.
        created = model.objects.alias(owner=F("depot") + 0).filter(owner=depot.pk, pk__gt=newest)
        for code, pk in zip(
            codes, created.order_by("pk").values_list("pk", flat=True), strict=True
        ):
            ids[code] = pk
    return ids


def _copies(texts: list[str]) -> list[str]:
    """The driver leaves each text that it is given holding its UTF-8 as well."""
    return "\0".join(texts).split("\0")


def _look_up(depot: Depot, name: str, cells: Cells) -> tuple[dict[str, int], list[int]]:
    """The ids of the names in use, and the codes of those that have none."""
    used = [code for code in cells.used() if code]
    ids = known_ids(depot, name, (cells.keys[code] for code in used))
    return ids, [code for code in used if cells.keys[code] not in ids]


def _obtain_subgroups(depot: Depot, rows: Rows, team_ids: list[int | None]) -> Cells:
    subgroups, pairs, known = rows["subgroup"], crews(rows), known_subgroups(depot)
    wanted = [(team_ids[team], subgroups.keys[subgroup]) for team, subgroup in pairs.values]
    missing = {
        key: subgroups.values[subgroup]
        for key, (_team, subgroup) in zip(wanted, pairs.values, strict=True)
        if subgroup and key not in known
    }
    if missing:
        teams, keys = zip(*missing, strict=True)
        bulk.insert(
            Subgroup, {"team": teams, "key": keys, "name": [*missing.values()]}, depot=depot
        )
        known = known_subgroups(depot)
    return Cells(list(map(known.get, wanted)), pairs.codes)
