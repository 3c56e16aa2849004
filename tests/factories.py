"""Short ways to set a scene, through the product's own write functions where there are any."""

import csv
import datetime as dt

from django.conf import settings

from depots.access import Access
from depots.models import Component, Level, Locomotive, Membership, Subgroup, Team, User
from maintenance.records.services import add_records

PASSWORD = "turntable-shed-9"


def make_member(depot, username, role, **extra):
    user = User.objects.create_user(username, password=PASSWORD)
    Membership.objects.create(user=user, depot=depot, role=role, **extra)
    return user


def record_values(depot, locomotive="DF4B-1001", team="", subgroup="", component="", **rest):
    team = Team.objects.obtain(depot, team)
    return {
        "date": dt.date(2026, 9, 1),
        "fault": True,
        "locomotive": Locomotive.objects.obtain(depot, locomotive),
        "team": team,
        "subgroup": Subgroup.objects.obtain(depot, subgroup, team=team),
        "component": Component.objects.obtain(depot, component),
        "level": Level.objects.obtain(depot, rest.pop("level", "")),
        **rest,
    }


def make_records(depot, count=1, **values):
    """Names are given as text, and created as needed."""
    return add_records(Access.of_command(depot), [record_values(depot, **values)] * count)


def make_record(depot, **values):
    return make_records(depot, **values)[0]


def load_paper_example(depot):
    with (settings.EXAMPLES_DIR / "paper_example.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.reader(file))[1:]
    return add_records(
        Access.of_command(depot),
        [
            record_values(
                depot,
                locomotive,
                team,
                subgroup,
                component,
                date=dt.date.fromisoformat(date),
                content=content,
                fault=state == "有故障",
            )
            for date, locomotive, component, team, subgroup, content, state in rows
        ],
    )
