import pytest
from django.urls import reverse

from depots.access import Access
from depots.catalogue import delete_name, free_old_name, merge_names, save_name
from depots.errors import Refusal
from depots.models import Locomotive, Reading, Subgroup, Team
from depots.names import clean_name, name_key
from maintenance.imports.services import import_columns
from maintenance.imports.undo import undo_batch
from maintenance.records.models import Record
from tests.factories import make_record


@pytest.mark.parametrize(
    "one, other",
    [("DF4B-1001", " ｄｆ４ｂ－１００１"), ("台车", "台　车\u200b"), ("Oil pump", "OIL \n PUMP")],
)
def test_spellings_of_one_name_share_a_key(one, other):
    assert name_key(one) == name_key(other)


@pytest.mark.parametrize("one, other", [("0123", "123"), ("1 23", "12 3"), ("x" * 300, "x" * 301)])
def test_different_names_do_not(one, other):
    assert name_key(one) != name_key(other)


def test_a_joiner_is_kept_inside_a_word_but_makes_no_other_name():
    assert clean_name("👨\u200d🔧 pump\u200d \u200c") == "👨\u200d🔧 pump"
    assert name_key("oil\u200cpump") == name_key("oilpump")


def test_placeholders_are_empty():
    assert [clean_name(text) for text in ("NA", " n/a", "／", "-", "NAV")] == [
        "",
        "",
        "",
        "",
        "NAV",
    ]


def test_a_renamed_team_still_answers_to_its_old_name_and_can_take_it_back(depot):
    team = Team.objects.obtain(depot, "Bogies")
    for name in ("Trucks", "Bogies"):
        team.name = name
        save_name(Access.of_command(depot), team)
        assert Team.objects.find(depot, "bogies") == Team.objects.find(depot, "trucks") == team
        assert list(Team.objects.of(depot)) == [team]


def test_a_name_cannot_be_added_twice(depot, admin, client_of):
    Team.objects.obtain(depot, "Bogies")
    page = client_of(admin).post(
        reverse("depots:new_name", args=[depot.pk, "team"]), {"name": "BOGIES"}
    )
    assert 'role="alert"><div>“Bogies” exists already.' in page.text
    assert Team.objects.count() == 1


def test_names_are_added_one_after_another_on_a_chinese_page(depot, admin, client_of):
    url = reverse("depots:new_name", args=[depot.pk, "team"])
    page = client_of(admin, "zh-hans").post(url, {"name": "台车", "another": ""}, follow=True)
    assert (page.request["PATH_INFO"], page.context["title"]) == (url, "添加班组")
    assert Team.objects.find(depot, "台车")


def test_a_subgroup_is_added_to_a_team_and_deactivated_in_the_browser(depot, admin, client_of):
    client, team = client_of(admin), Team.objects.obtain(depot, "Bogies")
    data = {"name": "Wheels", "team": team.pk, "is_active": "on"}
    client.post(reverse("depots:new_name", args=[depot.pk, "subgroup"]), data)
    subgroup = Subgroup.objects.active(depot).get(team=team)
    client.post(
        reverse("depots:name", args=[depot.pk, "subgroup", subgroup.pk]), {"name": "Wheels"}
    )
    assert Subgroup.objects.filter(team=team, is_active=False).count() == 1


def test_merging_teams_moves_records_and_joins_subgroups_of_one_name(
    depot, admin, client_of, run_json
):
    kept = make_record(depot, team="Bogies", subgroup="Wheels")
    gone = make_record(depot, team="Bogie shop", subgroup="wheels")
    make_record(depot, team="Bogie shop", subgroup="Springs")
    assert len(run_json("paths")["paths"]) == 3

    url = reverse("depots:merge", args=[depot.pk, "team", gone.team_id])
    client_of(admin).post(f"{url}?target={kept.team_id}")
    paths = [
        (p["steps"]["team"], p["steps"]["subgroup"], p["faults"])
        for p in run_json("paths")["paths"]
    ]
    assert paths == [("Bogies", "Wheels", 2), ("Bogies", "Springs", 1)]
    assert all(record.subgroup.team == record.team for record in Record.objects.all())
    assert Team.objects.find(depot, "bogie shop") == kept.team


def test_aliases_follow_a_second_merge(depot):
    a, b, c = (Team.objects.obtain(depot, name) for name in "abc")
    merge_names(Access.of_command(depot), a, b)
    merge_names(Access.of_command(depot), b, c)
    assert Team.objects.find(depot, "a") == c
    with pytest.raises(Refusal):
        merge_names(Access.of_command(depot), c, a)


def test_only_an_unused_name_can_be_deleted(depot):
    with pytest.raises(Refusal, match="in use"):
        delete_name(Access.of_command(depot), make_record(depot, team="Used").team)
    delete_name(Access.of_command(depot), Team.objects.obtain(depot, "Typo"))
    assert [team.name for team in Team.objects.all()] == ["Used"]


@pytest.mark.parametrize("how", ["renamed", "merged"])
def test_an_old_name_is_freed_and_given_to_something_else(depot, admin, client_of, how):
    client, access = client_of(admin), Access.of_command(depot)
    record = make_record(depot, team="Freed hands")
    if how == "renamed":
        (team := record.team).name = "Bogies"
        save_name(access, team)
    else:
        merge_names(access, record.team, team := Team.objects.obtain(depot, "Bogies"))
    add = reverse("depots:new_name", args=[depot.pk, "team"])
    assert "an old name of “Bogies”" in client.post(add, {"name": "Freed hands"}).text

    (alias,) = client.get(reverse("depots:name", args=[depot.pk, "team", team.pk])).context[
        "aliases"
    ]
    page = client.post(reverse("depots:free_name", args=[depot.pk, "team", alias.pk]), follow=True)
    assert not page.context["aliases"]
    assert Team.objects.find(depot, "Freed hands") is None
    client.post(add, {"name": "Freed hands"})
    assert Team.objects.find(depot, "Freed hands") not in (None, team)
    assert Record.objects.get().team == team


def test_a_name_in_use_cannot_be_freed(depot):
    with pytest.raises(Refusal, match="not an old name"):
        free_old_name(Access.of_command(depot), Team.objects.obtain(depot, "Bogies"))


def test_an_import_is_still_undone_after_its_name_was_merged_and_freed(depot, run_json, tmp_path):
    access = Access.of_command(depot)
    (file := tmp_path / "km.csv").write_text("locomotive,date,km\nA,2026-09-01,100000")
    mileage = run_json("import_fleet", "mileage", file)["batch"]
    batch = import_columns(
        access, "x", {"date": [depot.today()], "locomotive": ["A"], "fault": [True]}
    )
    old = Locomotive.objects.find(depot, "A")
    merge_names(access, old, Locomotive.objects.obtain(depot, "B"))
    free_old_name(access, old)
    undo_batch(access, batch)
    run_json("undo_import", mileage)
    assert (Record.objects.count(), Reading.objects.count()) == (0, 0)
