import csv
import datetime as dt
import io

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from depots.access import access_to
from depots.models import Component, Level, LocomotiveModel, Subgroup, Team
from maintenance.planning.due.tables import DueTable
from maintenance.planning.fleet.models import DueSettings, Rule
from maintenance.planning.fleet.rulebook import EXAMPLES
from maintenance.planning.orders.services import raise_order, schedule_repair
from tests.factories import make_record
from tests.imports.wizard import submit
from tests.planning.fleet.scene import AS_OF, Engine, load


def url(depot, name, *args):
    return reverse(name if ":" in name else f"planning:{name}", args=[depot.pk, *args])


def shown(response):
    return [row.record for row in response.context["table"].page.object_list]


def test_the_due_list_filters_sorts_and_exports(fleet, client_of, staff):
    client, address, every = client_of(staff), url(fleet, "due"), {"levels": "on"}
    assert len(shown(client.get(address, every | {"status": "overdue"}))) == 3
    assert shown(client.get(address, {"as_of": "nonsense"})) == []
    for column in DueTable.base_columns:
        assert len(shown(client.get(address, every | {"sort": column}))) == 14
    left = [item.due.km_left for item in shown(client.get(address, every | {"sort": "-km_left"}))]
    assert (left[0], left[7], left[8]) == (209_000, -16_000, None)
    response = client.get(address, every | {"export": "csv", "status": "soon"})
    [row] = csv.DictReader(io.StringIO(b"".join(response).decode("utf-8-sig")))
    assert (row["Locomotive"], row["Time limit"], row["Days left"]) == (
        "ES44-7001",
        "2026-12-06",
        "5",
    )


def test_the_due_list_starts_with_one_row_for_each_locomotive(fleet, client_of, staff):
    client, address = client_of(staff), url(fleet, "due")
    page = client.get(address)
    rows = shown(page)
    assert len(rows) == len({item.locomotive for item in rows}) == 5
    for item in rows:
        overdue = [each.rule.rank for each in item.standing.items if each.due.status == "overdue"]
        assert item.rule.rank == max(overdue, default=item.rule.rank)
    for status, _label, count in page.context["counts"]:
        assert len(shown(client.get(address, {"status": status}))) == count
    assert len(b"".join(client.get(address, {"export": "csv"})).splitlines()) == 1 + 5


def test_an_open_order_shows_on_the_levels_it_will_reset(engine, client_of, dispatcher):
    depot = engine.depot
    level = Level.objects.find(depot, "C2")
    order = schedule_repair(access_to(depot.pk, dispatcher), engine.locomotive, level, AS_OF)
    page = client_of(dispatcher).get(url(depot, "due"), {"q": "hxd3-0101", "levels": "on"}).text
    assert (page.count(f">{order}<"), page.count(">Schedule<")) == (2, 1)


def test_the_grid_keeps_what_was_typed_and_saves_all_or_none(engine, client_of, staff):
    other = Engine(engine.depot, "HXD3-0102")
    client, address = client_of(staff), url(engine.depot, "mileage")
    typed = {"date": AS_OF, "unit": 10_000, f"km-{engine.pk}": "56.1", f"km-{other.pk}": "4.47"}
    page = client.post(address, typed).text
    assert "goes backward from 446,000" in page and 'value="56.1"' in page
    assert engine.readings()[-1] == 560_000
    assert "is not a number" in client.post(address, typed | {f"km-{other.pk}": "x"}).text
    assert client.post(address, typed | {f"km-{other.pk}": "４４.７"}).status_code == 302
    assert (engine.readings()[-1], other.readings()[-1]) == (561_000, 447_000)


def test_the_grids_export_imports_again(fleet, client_of, staff):
    response = client_of(staff).get(url(fleet, "mileage"), {"export": "xlsx"})
    assert load(fleet, "mileage", b"".join(response)).tally == (0, 0, 4)


def test_another_depots_locomotive_cannot_be_reached(engine, other_depot, client_of, outsider):
    client = client_of(outsider)
    client.post(url(other_depot, "mileage"), {"date": AS_OF, "unit": 1, f"km-{engine.pk}": 561_000})
    assert engine.readings()[-1] == 560_000
    for name in ("logbook", "reading", "past_repair", "meter_change", "dashboard:locomotive"):
        assert client.get(url(other_depot, name, engine.pk)).status_code == 404


@pytest.mark.parametrize(
    ("text", "unit"),
    [
        ("HXD3-0101\t561000\r\n", "1"),
        ("HXD3-0101   561,000", "1"),
        ("HXD3-0101,561000", "1"),
        ("HXD3-0101\t56.1", "10000"),
        ("HXD3-0101\t2026/12/1\t561000", "1"),
        ("车号\t里程(万公里)\nHXD3-0101\t56.1", "1"),
    ],
)
def test_pasted_rows_are_checked_and_then_saved(engine, client_of, staff, text, unit):
    client = client_of(staff)
    pasted = {"text": text, "date": AS_OF, "unit": unit}
    check = client.post(url(engine.depot, "mileage_paste"), pasted, follow=True)
    assert check.context["check"]["added"] == 1
    assert engine.readings()[-1] == 560_000
    assert "The file is imported." in submit(check, accept=1).text
    assert engine.readings()[-1] == 561_000


def test_what_is_accepted_is_stored_under_the_day_on_the_screen(engine, client_of, staff):
    pasted = {"text": "HXD3-0101\t559000", "date": "2026-11-29"}
    check = client_of(staff).post(url(engine.depot, "mileage_paste"), pasted, follow=True)
    check = submit(check, accept=1, date="2026-11-28")
    assert check.context["check"]["first_rows"][0]["cells"][1] == "2026-11-28"
    assert len(engine.readings()) == 2
    submit(check, accept=1)
    assert engine.locomotive.readings.get(km=559_000).date == dt.date(2026, 11, 28)


def test_only_an_admin_imports_rules_and_columns_can_be_chosen(fleet, client_of, dispatcher, admin):
    def upload(client):
        file = SimpleUploadedFile("r.csv", b"model,level,order,days\nM,A,1,30")
        return client.post(url(fleet, "imports:list"), {"kind": "rules", "file": file}, follow=True)

    assert upload(client_of(dispatcher)).context["form"].has_error("kind")
    check = upload(client_of(admin))
    assert "No column was found for “Rank”" in check.text
    done = submit(submit(check, **{"column-rank": "order"}), accept=1)
    assert Rule.objects.get(model__name="M").days == 30
    undo = url(fleet, "imports:undo", done.context["batch"].pk)
    assert client_of(dispatcher).post(undo).status_code == 403


@pytest.mark.parametrize("language", ["en", "zh-hans"])
def test_the_locomotive_lists_own_export_imports_again(fleet, client_of, admin, language):
    address = url(fleet, "depots:names", "locomotive")
    response = client_of(admin, language).get(address, {"export": "xlsx"})
    assert load(fleet, "locomotives", response.getvalue()).tally == (0, 0, 5)


def test_the_grid_takes_km_run_and_then_offers_that(engine, client_of, staff):
    client, address = client_of(staff), url(engine.depot, "mileage")
    fleet = {f"km-{Engine(engine.depot, f'HXD3-010{n}').pk}": "400" for n in (1, 2, 3)}
    client.post(address, {"date": AS_OF, "unit": 1, "km": "run", **fleet})
    assert engine.readings()[-1] == 560_400
    assert client.get(address).context["form"].initial["km"] == "run"


def test_a_reading_is_corrected_and_removed_in_the_logbook(engine, client_of, staff):
    reading = engine.locomotive.readings.latest("date")
    client, address = (
        client_of(staff),
        f"{url(engine.depot, 'reading', engine.pk)}?entry={reading.pk}",
    )
    assert "goes backward" in client.post(address, {"km": 5}).text
    client.post(address, {"km": 555_000})
    assert engine.readings() == [520_000, 555_000]
    client.post(address, {"remove": ""})
    assert engine.readings() == [520_000]


def test_a_rule_is_made_with_its_checklist_and_copied(depot, client_of, admin):
    team, other = (Team.objects.obtain(depot, name) for name in "AB")
    line = {
        "form-TOTAL_FORMS": 2,
        "form-INITIAL_FORMS": 0,
        "form-0-component": Component.objects.obtain(depot, "Bogie").pk,
        "form-0-team": other.pk,
        "form-0-subgroup": Subgroup.objects.obtain(depot, "S", team=team).pk,
        "form-0-hours": 2.5,
    }
    rule = {"model": "M", "level": "L", "rank": 1, "tolerance_percent": 0, "shop_days": 1} | line
    client, address = client_of(admin), url(depot, "rule_new")
    assert "needs a distance" in client.post(address, rule).text
    rule["days"] = 92
    assert "is not a subgroup" in client.post(address, rule).text
    assert not LocomotiveModel.objects.exists()
    rule["form-0-team"] = team.pk
    client.post(address, rule)
    assert "already a rule" in client.post(address, rule).text
    client.post(url(depot, "rules_start"), {"model": "N", "source": Rule.objects.get().model_id})
    assert [rule.checklist.get().hours for rule in Rule.objects.all()] == [2.5, 2.5]


@pytest.mark.parametrize("key", EXAMPLES)
def test_examples_are_marked_and_never_mix_with_a_models_own(depot, client_of, admin, key):
    client, chosen = client_of(admin), {"model": "M", "source": key}
    page = client.post(url(depot, "rules_start"), chosen, follow=True).text
    assert page.count(">Example<") == len(EXAMPLES[key].levels)
    assert "already has rules" in client.post(url(depot, "rules_start"), chosen).text


def test_the_x_table_is_a_setting_that_tuning_can_read(depot, client_of, admin):
    client, address = client_of(admin), url(depot, "due_settings")
    values = {field.name: field.value() for field in client.get(address).context["form"]}
    assert client.post(address, values | {"x_poor_good": 1.5}).status_code == 200
    client.post(address, values | {"x_poor_good": 0.77})
    assert DueSettings.of(depot).x_table[2] == [0.77, 0.8, 1.0]
    assert 'data-alpha="0.77"' in client.get(url(depot, "x_table")).text


@pytest.mark.parametrize(
    ("name", "query", "verdict"),
    [
        ("HXD3-0103", {"km": 28_000}, "yes"),
        ("HXD3-0103", {"km": 28_001}, "tolerance"),
        ("HXD3-0103", {"km": 35_000}, "tolerance"),
        ("HXD3-0103", {"km": 35_001}, "no"),
        ("HXD3-0101", {"km": 1}, "no"),
        ("HXD3-0104", {"km": 1}, "unknown"),
        ("ES44-7001", {"km": 900, "days": 6}, "yes"),
        ("ES44-7001", {"km": 900, "days": 7}, "no"),
        ("ES44-7001", {"km": 9000}, "no"),
    ],
)
def test_can_it_run_another_n_km(fleet, client_of, staff, name, query, verdict):
    address = url(fleet, "dashboard:locomotive", Engine(fleet, name).pk)
    assert client_of(staff).get(address, query).context["trip"].verdict == verdict


def test_the_locomotive_page_has_its_defects_and_repeats(fleet, client_of, staff):
    engine = Engine(fleet, "HXD3-0103")
    for component, ages in {"Pump": (1, 31, 62), "Fan": (5, 5, 50)}.items():
        for age in ages:
            make_record(
                fleet, locomotive="HXD3-0103", component=component, date=AS_OF - dt.timedelta(age)
            )
    found = access_to(fleet.pk, staff).entering(dt.datetime.combine(AS_OF, dt.time(), fleet.zone))
    raise_order(found, engine.locomotive, "Cracked wheel", blocking=True)
    response = client_of(staff).get(url(fleet, "dashboard:locomotive", engine.pk), {"km": 10})
    assert [(str(r.component), r.repeats, r.faults) for r in response.context["repeats"]] == [
        ("Pump", 1, 3)
    ]
    assert "Cracked wheel" in response.text and response.context["trip"].verdict == "no"


@pytest.mark.parametrize("language", ["en", "zh-hans"])
def test_exported_rules_import_unchanged(fleet, client_of, staff, language):
    response = client_of(staff, language).get(url(fleet, "rules"), {"export": "csv"})
    exported, before = b"".join(response), list(Rule.objects.values())
    Rule.objects.update(rank=9, km=5, tolerance_percent=5, days=5, months=5, shop_days=5)
    load(fleet, "rules", exported)
    assert sorted(Rule.objects.values(), key=before.index) == before


def test_editing_a_rule_replaces_its_checklist_and_keeps_its_level(fleet, client_of, admin):
    rule = Rule.objects.get(level__name="C1")
    team, part = Team.objects.obtain(fleet, "A"), Component.objects.obtain(fleet, "Bogie")
    lines = {"form-TOTAL_FORMS": 3, "form-INITIAL_FORMS": 2, "form-0-DELETE": "on"}
    for line in range(2):
        rule.checklist.create(component=part, team=team, hours=line)
        values = {"component": part.pk, "team": team.pk, "hours": line}
        lines |= {f"form-{line}-{name}": value for name, value in values.items()}
    typed = {"level": "Z", "rank": 1, "km": 80_000, "tolerance_percent": 5, "shop_days": 1}
    client_of(admin).post(url(fleet, "rule_edit", rule.pk), typed | lines)
    rule.refresh_from_db()
    assert (str(rule), rule.km, rule.checklist.get().hours) == ("HXD3 C1", 80_000, 1)


def test_emptying_a_repairs_km_does_not_pass_for_saved(engine, client_of, dispatcher):
    page = url(engine.depot, "past_repair", engine.pk)
    entry = engine.locomotive.completed_repairs.get()
    response = client_of(dispatcher).post(f"{page}?entry={entry.pk}", {"km": ""})
    assert response.context["form"].has_error("km")
