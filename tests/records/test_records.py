import datetime as dt

import pytest
from django.urls import reverse

from depots.access import Access, access_to
from depots.errors import Refusal
from depots.models import Component, Locomotive, Subgroup, Team
from maintenance.records.models import Record
from maintenance.records.services import add_records, correct_record, void_record
from maintenance.records.suggestions import likely_crew
from tests.factories import make_record, make_records, record_values
from tests.screens import confirmation_in


@pytest.fixture
def client(client_of, staff):
    return client_of(staff)


def typed(depot, **changes):
    locomotive = Locomotive.objects.obtain(depot, "DF4B-1001")
    return {"date": "2026-09-01", "locomotive": locomotive.pk, "fault": "True", **changes}


def listed(client, depot, **query):
    table = client.get(reverse("records:list", args=[depot.pk]), query).context["table"]
    return [row.record for row in table.paginated_rows]


def test_a_date_a_locomotive_and_a_fault_state_are_enough(depot, client):
    url = reverse("records:new", args=[depot.pk])
    assert set(client.post(url, {"ticket": "1"}).context["form"].errors) == {
        "date",
        "locomotive",
        "fault",
    }
    assert client.post(url, typed(depot)).status_code == 302
    assert Record.objects.get().team is None


def test_a_likely_duplicate_waits_for_a_second_save(depot, client):
    url = reverse("records:new", args=[depot.pk])
    client.post(url, typed(depot))
    warning = client.post(url, typed(depot))
    assert "may be a duplicate" in warning.text
    assert Record.objects.count() == 1
    client.post(url, typed(depot, confirmed=confirmation_in(warning)))
    assert Record.objects.count() == 2


def test_bad_entries_are_refused_with_the_cause(paper, other_depot, client):
    foreign = Locomotive.objects.obtain(other_depot, "X")
    mismatch = {
        "team": Team.objects.find(paper, "台车").pk,
        "subgroup": Subgroup.objects.get(name="底部组").pk,
    }
    for changes, cause in [
        ({"date": paper.today() + dt.timedelta(1)}, "in the future"),
        ({"date": "0026-09-01"}, "1950-01-01"),
        ({"locomotive": foreign.pk}, "matches nothing"),
        ({"hours": "-1"}, "greater than or equal to 0"),
        (mismatch, "another team"),
    ]:
        assert (
            cause
            in client.post(reverse("records:new", args=[paper.pk]), typed(paper, **changes)).text
        )
    assert Record.objects.count() == 60


def test_one_bad_row_stores_none(depot):
    rows = [record_values(depot), record_values(depot, hours=float("nan"))]
    with pytest.raises(Refusal):
        add_records(Access.of_command(depot), rows)
    assert not Record.objects.exists()


def test_a_correction_shows_who_changed_what(depot, client):
    record = make_record(depot, content="Replace seal")
    data = typed(depot, content="Replace pump", edition=0, reason="misread")
    page = client.post(reverse("records:correct", args=[depot.pk, record.pk]), data, follow=True)
    (change,) = page.context["changes"]
    assert [tuple(map(str, each)) for each in change["fields"]] == [
        ("Repair content", "Replace seal", "Replace pump")
    ]
    assert (str(change["version"].changed_by), change["version"].reason) == ("staff", "misread")


def test_a_correction_never_overwrites_a_colleagues(depot, dispatcher, client):
    record = make_record(depot)
    correct_record(access_to(depot.pk, dispatcher), record, {"ticket": "theirs"})
    url = reverse("records:correct", args=[depot.pk, record.pk])
    assert "Someone changed" in client.post(url, typed(depot, ticket="mine", edition=0)).text
    assert Record.objects.get().ticket == "theirs"


def test_voiding_needs_a_reason_and_can_be_taken_back(depot, client):
    record = make_record(depot)
    url = reverse("records:void", args=[depot.pk, record.pk])
    client.post(url, {"edition": 0, "reason": " "})
    assert listed(client, depot) == [record]
    client.post(url, {"edition": 0, "reason": "entered twice"})
    assert (listed(client, depot), listed(client, depot, voided="on")) == ([], [record])
    client.post(url, {"edition": 1, "reinstate": ""})
    assert listed(client, depot) == [record]


def test_search_needs_every_word_in_a_name_or_the_ticket(depot, other_depot, staff, client):
    pump = make_record(depot, content="Replace WATER pump", ticket="T-77")
    seal = make_record(depot, content="Replace seal", locomotive="HXD3-0101")
    void_record(access_to(depot.pk, staff), make_record(depot, ticket="T-77"), "wrong")
    make_record(other_depot, content="Replace water pump", ticket="T-77")
    for words, found in [
        ("water", [pump]),
        ("replace", [seal, pump]),
        ("replace ｈｘｄ", [seal]),
        ("t-77", [pump]),
        ("%", []),
    ]:
        assert listed(client, depot, q=words) == found


def test_the_list_sorts_by_name_and_pages(depot, client):
    make_records(depot, 50, component="b")
    first = make_record(depot, component="A")
    oldest = make_record(depot, component="b", date=dt.date(2020, 1, 1))
    assert listed(client, depot, sort="date")[0] == listed(client, depot, page=2)[-1] == oldest
    assert listed(client, depot, sort="component")[0] == first
    assert listed(client, depot, sort="-component", page=2)[-1] == first
    assert len(listed(client, depot, page="nonsense", sort="nonsense")) == 50


def test_an_inactive_team_is_not_suggested(depot):
    make_records(depot, 3, component="Pump", team="Old")
    record = make_record(depot, component="Pump", team="New", subgroup="Bench")
    Team.objects.filter(name="Old").update(is_active=False)
    crew = likely_crew(depot, Component.objects.get().pk)
    assert crew == {"team": record.team_id, "subgroup": record.subgroup_id}
