import datetime as dt

import pytest

from maintenance.planning.orders import figures, services
from maintenance.planning.orders.models import Stay, WorkOrder
from tests.planning.orders.shop import fresh


def listed(client, url):
    return client.get(url).context["table"].paginator.count


def test_downtime_counts_only_the_hours_in_the_depots_own_days(shop, client_of):
    shop.depot.time_zone = "Asia/Shanghai"
    shop.depot.save()
    shop.raised(blocking=True)
    # From 20:00 on 28 February to 06:00 on the leap day, by the depot's clock.
    Stay.objects.update(
        came_in_at=dt.datetime(2024, 2, 28, 12, tzinfo=dt.UTC),
        released_at=dt.datetime(2024, 2, 28, 22, tzinfo=dt.UTC),
    )
    leap_day = figures.downtime(shop.depot, dt.date(2024, 2, 29), dt.date(2024, 2, 29))
    assert (leap_day.hours, leap_day.availability) == pytest.approx((6, 0.75))
    assert listed(client_of(shop.worker.user), leap_day.url) == leap_day.stays == 1
    assert figures.downtime(shop.depot, dt.date(2024, 3, 1), dt.date(2024, 3, 9)).stays == 0


def test_moving_a_repair_does_not_make_the_plan_look_kept(shop, client_of):
    missed, _to_come = shop.planned(shop.c1), shop.planned(shop.c3, days_ahead=3)
    WorkOrder.objects.filter(pk=missed.pk).update(
        planned_date=shop.day(-2), first_planned_date=shop.day(-2)
    )
    assert figures.shop_counts(shop.depot).late == 1
    services.reschedule(shop.dispatcher, fresh(missed), shop.day(4))
    shop.in_shop()
    kept = figures.plan_kept(shop.depot, shop.day(-30), shop.day(30))
    assert (kept.good, kept.total, listed(client_of(shop.worker.user), kept.url)) == (1, 2, 2)


def test_first_time_acceptance_counts_each_acceptance_once(shop, client_of):
    assert figures.first_time_acceptance(shop.depot, shop.today, shop.today).share is None
    services.accept(shop.inspector, shop.closed())
    services.defer(shop.dispatcher, shop.raised())
    repair = services.reject(shop.inspector, shop.close_all(shop.in_shop()), "返工")
    services.accept(shop.inspector, shop.close_all(repair))
    passed = figures.first_time_acceptance(shop.depot, shop.today, shop.today)
    assert (passed.share, listed(client_of(shop.worker.user), passed.url)) == (0.5, 2)


def test_shop_counts(shop):
    shop.raised(blocking=True)
    shop.working()
    services.accept(shop.inspector, shop.closed())
    counts = figures.shop_counts(shop.depot)
    assert (counts.in_shop, counts.open, counts.blocking) == (1, 2, 1)
    assert counts.by_state == {"raised": 1, "working": 1}
