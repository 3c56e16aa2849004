"""What history says about a component: who repairs it, and how."""

from typing import Any

from django.db.models import Count

from depots.models import Depot, Subgroup, Team
from maintenance.records.models import Content
from maintenance.records.selection import select

USUAL_CONTENTS = 30


def likely_crew(depot: Depot, component_id: int, team_id: int | None = None) -> dict[str, Any]:
    """The ids of the active team and subgroup that most often work on the component."""
    selection = {"component": component_id} | ({"team": team_id} if team_id else {})
    crews = select(depot, selection).values_list("team", "subgroup").annotate(n=Count("*"))
    teams = set(Team.objects.active(depot).values_list("pk", flat=True))
    subgroups = set(Subgroup.objects.active(depot).values_list("pk", flat=True))
    for team, subgroup, _count in sorted(crews, key=lambda crew: -crew[2]):
        if team in teams:
            return {"team": team, "subgroup": subgroup if subgroup in subgroups else None}
    return {"team": team_id, "subgroup": None}


def usual_contents(depot: Depot, component_id: int, fault: bool) -> list[str]:
    records = select(depot, {"component": component_id, "fault": fault}).exclude(content=None)
    counted = records.values_list("content").annotate(n=Count("*")).order_by("-n", "content")
    ids = [content for content, _count in counted[:USUAL_CONTENTS]]
    contents = Content.objects.in_bulk(ids)
    return [contents[pk].name for pk in ids]
