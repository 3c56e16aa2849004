import pytest
from django.urls import reverse
from playwright.sync_api import expect

from depots.models import Locomotive, LocomotiveModel
from maintenance.alerts.models import Alert
from maintenance.planning.orders import services
from tests.alerts.scenes import day, load, open_alerts


@pytest.fixture
def home_of(depot, client_of):
    return lambda user: client_of(user).get(reverse("dashboard:home", args=[depot.pk]))


def test_an_empty_depot_says_what_to_do_next(depot, admin, staff, home_of):
    link = f'class="alert-title" href="{reverse("imports:list", args=[depot.pk])}"'
    assert link in home_of(admin).text
    page = home_of(staff).text
    assert link not in page and "Ask an admin" in page


def test_imported_locomotives_are_still_to_be_given_a_model(paper, admin, home_of):
    def left():
        return [step.title for step in home_of(admin).context["set_up"] if not step.done]

    assert left()[0] == "Give each locomotive its model"
    Locomotive.objects.update(model=LocomotiveModel.objects.obtain(paper, "DF4B"))
    assert left()[0] == "Set the repair rules"


def test_each_role_sees_its_own_work(shop, home_of):
    def queues(access):
        return {each.title: each.total for each in home_of(access.user).context["queues"]}

    shop.raised()
    shop.assigned()
    shop.working()
    shop.closed()
    shop.planned(shop.c1)
    assert queues(shop.dispatcher) == {
        "Assign a team": 1,
        "Bring the locomotive in": 1,
        "Inspect and accept": 1,
    }
    assert queues(shop.foreman) == {
        "Assign a subgroup": 1,
        "Your team is working on": 1,
        "Inspect and accept": 1,
    }
    assert queues(shop.other_foreman) == {"Inspect and accept": 1}
    assert queues(shop.worker) == {"In work, to be closed": 1, "You raised or worked on": 4}


def test_a_locomotive_with_all_work_accepted_waits_for_release(shop, home_of):
    services.accept(shop.inspector, shop.closed(), "")
    (queue,) = home_of(shop.dispatcher.user).context["queues"]
    assert (queue.title, queue.first[0][1]) == ("Ready for release", "HXN5B-0001")


def test_what_is_due_offers_to_schedule_until_it_is_ordered(shop, home_of):
    page = home_of(shop.dispatcher.user)
    assert page.context["due"].counts == {"soon": 1, "ok": 2}
    assert "?locomotive=HXN5B-0001&amp;level=C1" in page.text
    shop.planned(shop.c2, 1)
    page = home_of(shop.dispatcher.user).text
    assert f"Planned for {shop.day(1)}" in page and "level=C1" not in page


def test_the_top_paths_are_those_of_the_paths_page(paper, staff, home_of, run_json):
    shown = [(each["steps"], each["faults"]) for each in home_of(staff).context["paths"]]
    ranked = [(list(each["steps"].values()), each["faults"]) for each in run_json("paths")["paths"]]
    assert shown and shown == ranked[:5]


def test_one_kind_of_alert_does_not_crowd_out_another(shop, home_of, days_pass):
    days_pass(8)
    load(shop.depot, [(-age, f"L{n}", f"Part {n}", True) for n in range(8) for age in (1, 3)])
    open_alerts(shop.depot)
    alerts = home_of(shop.dispatcher.user).context["alerts"]
    kinds = [alert.get_kind_display() for alert, _wording in alerts]
    assert kinds == ["Repeat fault"] * 3 + ["Stale mileage"]


def test_an_old_log_is_not_taken_for_a_quiet_week(depot, staff, home_of):
    load(depot, [(-100, "A", "Pump", True)])
    assert f"The latest record is from {day(depot, -100)}" in home_of(staff).text


def test_the_page_checks_by_itself_and_a_click_acknowledges(depot, dispatcher, page_of):
    load(depot, [(-3, "A", "Pump", True), (-1, "A", "Pump", True)])
    page = page_of(dispatcher)
    page.goto(reverse("dashboard:home", args=[depot.pk]))
    expect(page.locator("#alert-count strong")).to_have_text("1")
    page.get_by_role("button", name="Pump failed again on A").click()
    expect(page.get_by_text("Acknowledged 1 alert.")).to_be_visible()
    expect(page.get_by_role("heading", level=1)).to_contain_text("Today")
    assert Alert.objects.get().acknowledged_by == dispatcher
