"""Free-text search: each word must be in a record's ticket or in one of its names."""

from django.db.models import Q, QuerySet

from depots.models import Depot, Named
from depots.names import name_key
from maintenance.records.models import TEXT_FIELDS, Content, Record
from maintenance.records.selection import DIMENSIONS

SEARCHED: dict[str, type[Named]] = {
    **{name: DIMENSIONS[name] for name in ("locomotive", "component", "team", "subgroup")},
    **dict.fromkeys(TEXT_FIELDS, Content),
}
MOST_WORDS = 8
FEW_MATCHES = 900


def search(depot: Depot, records: QuerySet[Record], text: str) -> QuerySet[Record]:
    words = text.split()[:MOST_WORDS]
    if not words:
        return records
    for word in words:
        candidates = {
            name: model.objects.filter(depot=depot, key__contains=name_key(word) or word)
            for name, model in SEARCHED.items()
        }
        tickets = Record.with_voided.filter(depot=depot, ticket__gt="", ticket__icontains=word)
        anywhere = Q(pk__in=[])
        for name, matches in {**candidates, "pk": tickets}.items():
            if matches.exists():
                anywhere |= Q(**{f"{name}__in": matches.values("pk")})
        records = records.filter(anywhere)
    # To fill a page with rare matches in date order, the database would read every record.
    found = list(records.values_list("pk", flat=True)[: FEW_MATCHES + 1])
    return Record.with_voided.filter(pk__in=found) if len(found) <= FEW_MATCHES else records
