import datetime as dt

import pytest
from django.urls import reverse
from django.utils import translation

from depots.access import Access, access_to
from depots.catalogue import save_name
from depots.installation import save_depot
from depots.models import AuditEntry, Depot, Grade, Role, Team
from depots.people import grant_role
from maintenance.analysis.profiles import Factors, save_profile
from maintenance.planning.fleet import rulebook
from maintenance.planning.fleet.models import DueSettings, Rule
from maintenance.planning.plan import capacity


def said(language="en"):
    return AuditEntry.objects.first().changes[language].splitlines()


def test_a_role_says_what_changed_in_each_language_whoever_wrote_it(depot, staff):
    team = Team.objects.obtain(depot, "Bogies")
    with translation.override("zh-hans"):
        grant_role(Access.of_command(depot), staff, Role.DISPATCHER, team=team, is_inspector=False)
    assert said() == ["Role: Depot staff → Dispatcher", "Team: – → Bogies", "Inspector: Yes → No"]
    assert said("zh-hans")[:2] == ["角色: 职工 → 调度员", "班组: – → Bogies"]


def test_a_name_does(shop):
    shop.locomotive.name, shop.locomotive.condition = "0001", Grade.POOR
    save_name(Access.of_command(shop.depot), shop.locomotive)
    assert said() == ["Locomotive", "Name: HXN5B-0001 → 0001", "Condition: Good → Poor"]


def test_a_rule_and_its_checklist_do(shop):
    rule = Rule.objects.get(level=shop.c1)
    engine, _bogie = rule.checklist.all()
    rule.km, engine.hours = 75_000, 4.5
    rulebook.save_rule(Access.of_command(shop.depot), rule, [engine])
    assert said() == [
        "Distance (km): 70000 → 75000",
        "柴油机 (柴组装) 底部组 · Labour hours: 4 → 4.5",
        "转向架 (台车) 分解组装组 · Labour hours: 4 → –",
    ]


def test_settings_do(depot):
    access, settings = Access.of_command(depot), DueSettings.of(depot)
    settings.soon_days, settings.x_table[0][1] = 21, 0.55
    rulebook.save_settings(access, settings)
    assert said() == [
        "Due soon means within (days): 14 → 21",
        "X · Condition Good · Route Medium: 0.5 → 0.55",
    ]
    depot.name = "East"
    save_depot(access)
    assert said() == ["Name: North → East"]
    save_profile(access, Factors().overridden({"team": 0.25}, {"model": 0}))
    assert said() == ["α Team: 0 → 0.25", "β Model: −∞ → 0"]


def test_capacity_and_the_calendar_do(depot):
    access, team = Access.of_command(depot), Team.objects.obtain(depot, "Bogies")
    capacity.set_capacity(access, 2, [0, 1], {team: (16, None)})
    capacity.set_capacity(access, 3, [0], {team: (16, 4)})
    assert said() == [
        "Bays: 2 → 3",
        "Working days: Monday, Tuesday → Monday",
        "Bogies · Own reserve: – → 4",
    ]
    days = capacity.add_special_days(access, depot.today(), depot.today(), working=False)
    capacity.remove_special_days(access, days)
    assert said() == ["Kind of day: Holiday → –"]


@pytest.fixture
def log(depot, admin, staff, outsider, other_depot, client_of):
    """Two entries: a role set at 07:30 on 1 March in Shanghai, and a name added by a command."""
    Depot.objects.update(time_zone="Asia/Shanghai")
    admin.name = "Wang Li"
    admin.save()
    grant_role(access_to(depot.pk, admin), staff, Role.DISPATCHER)
    AuditEntry.objects.update(at=dt.datetime(2020, 2, 29, 23, 30, tzinfo=dt.UTC))
    save_name(Access.of_command(depot), Team(depot=depot, name="<i>台车</i>"))
    AuditEntry.objects.filter(user=None).update(at=dt.datetime(2021, 6, 5, 4, tzinfo=dt.UTC))
    grant_role(Access.of_command(other_depot), staff, Role.DISPATCHER)
    url = reverse("depots:audit", args=[depot.pk])
    return lambda language="en", **query: client_of(admin, language).get(url, query)


def actions(page):
    return [entry.action for entry in page.context["table"].data]


@pytest.mark.parametrize("language", ["en", "zh-hans"])
def test_search_finds_each_cell_as_it_is_shown_in_either_language(log, language):
    for row in log(language).context["table"].rows:
        for column in ("user", "action", "subject", "changes"):
            assert row.record.action in actions(log(q=row.get_cell_value(column))), column


def test_search_finds_words_and_dates_and_nothing_else(log):
    dates = ["2020-03-01 07:30", "2020-03", "2020", "03-01", "2020年3月1日"]
    for words in ["wang", "admin", "set a ROLE", "调度员", "Li dispatcher", *dates]:
        assert actions(log(q=words)) == ["Set a role"], words
    for words in [
        "2020-02-29",
        "2020-13-45",
        "0000",
        "9999-12-31",
        "wang 台车",
        "%",
        "\\",
        "x" * 60_000,
    ]:
        assert actions(log(q=words)) == [], words


def test_changes_stay_text_and_are_exported(log):
    assert "Name: &lt;i&gt;台车&lt;/i&gt;" in log().text
    exported = log(export="csv").getvalue().decode()
    assert "Team\nName: <i>台车</i>" in exported
    assert "Role: Depot staff → Dispatcher" in exported
