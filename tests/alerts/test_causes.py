import numpy as np
import pytest

from depots.access import Access
from depots.models import Locomotive
from maintenance.alerts.models import Alert, AlertKind
from maintenance.alerts.services import acknowledge
from maintenance.alerts.wording import word
from maintenance.planning.fleet.logbook import record_reading, record_repair
from maintenance.planning.fleet.models import Rule
from maintenance.planning.plan.capacity import set_capacity
from tests.alerts.scenes import day, load, open_alerts
from tests.factories import make_record


def fault(depot, offset, locomotive="A", component="Pump", **more):
    return make_record(
        depot, date=day(depot, offset), locomotive=locomotive, component=component, **more
    )


def test_a_near_limit_becomes_a_passed_one_and_clears_with_the_repair(shop, days_pass):
    (near,) = open_alerts(shop.depot)
    assert (near.kind, word(near).title) == (AlertKind.NEAR, "HXN5B-0001 is due soon for C1")
    assert word(near).evidence.startswith("2,000 km left · 10 days left")
    acknowledge(shop.dispatcher, [near.pk])

    days_pass(11)
    record_reading(Access.of_command(shop.depot), shop.locomotive, shop.day(11), 169_000)
    (passed,) = open_alerts(shop.depot)
    assert (passed.kind, passed.is_new) == (AlertKind.OVERDUE, True)
    assert word(passed).evidence == "1 day late"

    record_repair(Access.of_command(shop.depot), shop.locomotive, shop.c1, shop.day(11), 169_000)
    assert open_alerts(shop.depot) == []


def test_km_past_the_limit_but_not_overdue_are_explained(shop):
    Rule.objects.update(tolerance_percent=10)
    record_reading(Access.of_command(shop.depot), shop.locomotive, shop.day(0), 170_500)
    (near,) = open_alerts(shop.depot)
    assert near.kind == AlertKind.NEAR
    assert word(near).evidence.startswith("500 km over, within the tolerance")


def test_several_overdue_levels_are_one_cause(shop, days_pass):
    days_pass(101)
    (alert,) = open_alerts(shop.depot, AlertKind.OVERDUE)
    assert alert.evidence["level"] == "C2"


@pytest.mark.parametrize(("days_ahead", "alerts"), [(1, 0), (5, 1)])
def test_an_order_clears_a_near_limit_only_if_it_is_in_time(shop, days_ahead, alerts):
    shop.planned(shop.c2, days_ahead)  # at 850 km a day, the km last two more days
    assert len(open_alerts(shop.depot, AlertKind.NEAR)) == alerts


def test_a_repeat_needs_the_same_locomotive_and_component_on_another_day(depot):
    fault(depot, -5)
    fault(depot, -5)
    fault(depot, -40)
    fault(depot, -3, locomotive="B")
    fault(depot, -3, component="Horn")
    fault(depot, -2, fault=False)
    fault(depot, -2, component="")
    fault(depot, -1, component="")
    assert open_alerts(depot) == []
    fault(depot, 0)
    (alert,) = open_alerts(depot)
    assert word(alert).title == "Pump failed again on A"
    assert (alert.evidence["days_with_fault"], alert.evidence["from"]) == (2, str(day(depot, -5)))


def test_a_further_fault_asks_for_a_new_acknowledgement_of_the_same_alert(shop, days_pass):
    depot = shop.depot
    fault(depot, -9)
    fault(depot, -5)
    (alert,) = open_alerts(depot, AlertKind.REPEAT)
    acknowledge(shop.dispatcher, [alert.pk])
    assert not open_alerts(depot, AlertKind.REPEAT)[0].is_new
    fault(depot, 0)
    (again,) = open_alerts(depot, AlertKind.REPEAT)
    assert (again.pk, again.is_new, again.evidence["days_with_fault"]) == (alert.pk, True, 3)
    days_pass(31)
    assert open_alerts(depot, AlertKind.REPEAT) == []


def test_a_large_fleet_that_fails_often_gives_few_repeats_and_the_real_one(depot):
    random = np.random.default_rng(0)
    rows = [
        (-age, f"L{number}", "Door", True)
        for age, number in zip(
            random.integers(365, size=12_000), random.integers(1500, size=12_000), strict=True
        )
    ]
    load(depot, rows + [(-age, "Lemon", "Door", True) for age in range(0, 27, 3)])
    alerts = open_alerts(depot, AlertKind.REPEAT)
    assert alerts[0].evidence["locomotive"] == "Lemon"
    assert len(alerts) <= 20  # some 350 have two faults within 30 days


def test_a_path_that_triples_raises_one_alert_that_follows_it_and_clears(depot, days_pass):
    steady = [(-age, f"L{age}", part, True) for age in range(200) for part in ("Pump", "Horn")]
    load(depot, steady)
    assert open_alerts(depot) == []
    load(depot, [(-age, f"M{age}-{n}", "Pump", True) for age in range(14) for n in range(2)])
    (alert,) = open_alerts(depot)
    assert word(alert).title == "Faults are rising: Diesel → Pump → unassigned"
    assert word(alert).evidence == "42 faults in 14 days, against a usual 14.0."
    days_pass(3)
    assert open_alerts(depot) == [alert]
    days_pass(40)
    assert open_alerts(depot) == []


def test_many_stale_meters_share_one_alert(shop, days_pass):
    depot = shop.depot
    others = [Locomotive.objects.obtain(depot, f"L{n}") for n in range(7)]
    for n, locomotive in enumerate(others):
        record_reading(Access.of_command(depot), locomotive, shop.day(-8 if n < 2 else -6), 1000)
    assert [each.locomotive for each in open_alerts(depot, AlertKind.STALE)] == others[:2]
    days_pass(2)
    (alert,) = open_alerts(depot, AlertKind.STALE)
    assert word(alert).title == "7 locomotives have no recent mileage"
    for locomotive in others[:3]:
        record_reading(Access.of_command(depot), locomotive, shop.day(2), 1500)
    assert open_alerts(depot, AlertKind.STALE) == [alert]
    for locomotive in others[3:]:
        record_reading(Access.of_command(depot), locomotive, shop.day(2), 1500)
    assert open_alerts(depot, AlertKind.STALE) == []


def test_a_team_over_capacity_clears_only_with_room_to_spare(shop):
    depot = shop.depot
    for age in range(1, 121):
        fault(depot, -age, f"L{age}", team="柴组装", hours=10)

    def alerts_with(hours_a_day):
        set_capacity(Access.of_command(depot), 2, range(7), {shop.diesel: (hours_a_day, None)})
        return open_alerts(depot, AlertKind.CAPACITY)

    assert alerts_with(10.3) == []
    (alert,) = alerts_with(8)
    assert alert.evidence["available_hours"] == 240
    assert alert.evidence["fault_hours"] == pytest.approx(300, rel=0.05)
    assert alerts_with(10.3) == [alert]
    shop.planned()
    assert alerts_with(8)[0].evidence["ordered_hours"] == 4
    assert alerts_with(13) == []
    assert Alert.objects.filter(kind=AlertKind.CAPACITY).count() == 1
