import csv
import io

import pytest
from django.urls import reverse

from depots.models import Depot, Membership
from tests.factories import make_records


@pytest.fixture
def compare(depot, other_depot, staff, client_of):
    hidden = Depot.objects.create(name="Hidden")
    Membership.objects.create(user=staff, depot=other_depot)
    make_records(hidden, 9, team="Secret", component="Pump")
    make_records(depot, 3, team="Diesel", component="Pump")
    make_records(depot, 1, team="Diesel", component="Horn")
    make_records(other_depot, 1, team="DIESEL", component="Ｐｕｍｐ")
    make_records(other_depot, 3, team="DIESEL", component="Ｐｕｍｐ", fault=False)
    make_records(other_depot, 1, team="Bogie", component="Fan")
    url = reverse("reports:compare", args=[depot.pk])
    return lambda **query: client_of(staff).get(url, query)


def test_paths_match_by_name_in_any_spelling(compare):
    text = compare(export="csv").getvalue().decode("utf-8-sig")
    header, *rows = csv.reader(io.StringIO(text))
    assert (header[3], header[6]) == ("North: Faults", "South: Faults")
    assert rows == [
        ["Diesel", "Pump", "", "3", "0.75", "1.0", "1", "0.5", "0.25"],
        ["Bogie", "Fan", "", "0", "0", "", "1", "0.5", "1.0"],
        ["Diesel", "Horn", "", "1", "0.25", "1.0", "0", "0", ""],
    ]


def test_fault_rates_stand_side_by_side(compare):
    rows = compare().context["summary"].data
    assert [(row["name"], row["faults"], row["fault_share"]) for row in rows] == [
        ("North", 4, 1),
        ("South", 2, 0.4),
    ]


def test_a_depot_that_the_user_is_not_in_never_shows(compare):
    hidden = Depot.objects.get(name="Hidden").pk
    for page in (compare(), compare(depots=hidden), compare(depots=hidden, export="csv")):
        assert "Hidden" not in page.text and "Secret" not in page.text


@pytest.mark.parametrize("query", [{"sort": "path"}, {"to": "2001-01-01"}, {"depots": 10**30}])
def test_odd_filters_get_a_page(compare, query):
    assert compare(**query).status_code == 200


def test_a_member_of_one_depot_is_told_why_there_is_nothing(other_depot, outsider, client_of):
    page = client_of(outsider).get(reverse("reports:compare", args=[other_depot.pk]))
    assert "You belong to this depot only" in page.text and "North" not in page.text
