import datetime as dt

import pytest
from django.core.exceptions import PermissionDenied
from django.db import connection
from django.template.loader import render_to_string
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from depots.access import access_to
from depots.errors import Refusal
from maintenance.planning.failures import services
from maintenance.planning.failures.models import Failure
from maintenance.planning.failures.register import failed_orders, register_url
from maintenance.planning.orders import services as orders
from tests.planning.failures.scene import as_failure, explained, stored, with_action
from tests.screens import exported, rows_of, soup_of, text_of, words_in


@pytest.fixture
def failure(shop):
    return as_failure(shop.raised(), raised_at=timezone.now() - dt.timedelta(5))


def url(name, failure, *more):
    return reverse(f"planning:{name}", args=[failure.order.depot_id, failure.order_id, *more])


def test_the_register_has_every_failure_that_is_not_cancelled(shop, failure):
    shop.raised("A running repair")
    as_failure(orders.cancel(shop.dispatcher, shop.raised("Twice"), "Duplicate"))
    assert list(failed_orders(shop.depot, "open")) == [failure.order]
    assert not failed_orders(shop.depot, "closed")
    assert not Failure.objects.exists()


def test_it_stays_open_after_release_until_a_dispatcher_closes_it(shop):
    order = orders.accept(shop.inspector, shop.closed(blocking=True))
    failure = explained(shop.worker, as_failure(order))
    orders.release(shop.dispatcher, shop.locomotive)
    assert list(failed_orders(shop.depot, "open")) == [order]
    with pytest.raises(PermissionDenied):
        services.close(shop.foreman, failure)
    assert services.close(shop.dispatcher, failure).closed_on == shop.today
    assert not failed_orders(shop.depot, "open")


def test_closing_needs_the_findings_and_every_action_settled(shop, failure):
    with pytest.raises(Refusal, match="cause and its responsibility"):
        services.close(shop.dispatcher, failure)
    failure = with_action(shop.worker, explained(shop.worker, failure))
    failure = with_action(shop.worker, failure, text="A mistake")
    first, second = failure.all_actions()
    failure = services.change_action(shop.worker, failure, first.pk, done_on=shop.day(-1))
    with pytest.raises(Refusal, match="Mark each action"):
        services.close(shop.dispatcher, failure)
    failure = services.withdraw_action(shop.dispatcher, failure, second.pk, "Not needed")
    for day, cause in ((-6, "before the failure"), (-2, "last action"), (1, "not come yet")):
        with pytest.raises(Refusal, match=cause):
            services.close(shop.dispatcher, failure, shop.day(day))
    assert services.close(shop.dispatcher, failure, shop.day(-1)).closed_on == shop.day(-1)


def test_a_correction_needs_a_reason_and_keeps_the_old_value(shop, failure):
    failure = services.describe(shop.worker, failure, train="K101", delay_minutes=0)
    with pytest.raises(Refusal, match="reason"):
        services.describe(shop.worker, failure, delay_minutes=30)
    failure = services.describe(shop.worker, failure, delay_minutes=30, reason="Traffic's log")
    entry = failure.trail()[-1]
    assert (entry.change, entry.reason) == ("Delay in minutes: 0 → 30", "Traffic's log")
    assert stored(failure.order).train == "K101"


def test_a_closed_failure_is_a_dispatchers_to_correct_or_reopen(shop, failure):
    failure = services.close(shop.dispatcher, explained(shop.worker, failure))
    with pytest.raises(PermissionDenied):
        services.describe(shop.worker, failure, train="K1", reason="Late news")
    with pytest.raises(Refusal, match="is closed"):
        with_action(shop.dispatcher, failure)
    with pytest.raises(Refusal, match="its cause"):
        services.describe(shop.dispatcher, failure, cause="", reason="Wrong")
    failure = services.describe(shop.dispatcher, failure, train="K1", reason="Late news")
    with pytest.raises(Refusal, match="reason"):
        services.reopen(shop.dispatcher, failure, " ")
    assert not stored(failure.order).is_open
    assert services.reopen(shop.dispatcher, failure, "It came back").is_open


@pytest.mark.parametrize(
    "details", [{"delay_minutes": -1}, {"delay_minutes": 10**6}, {"train": "K" * 41}]
)
def test_bad_details_store_nothing(shop, failure, details):
    with pytest.raises(Refusal):
        services.describe(shop.worker, failure, place="K12", **details)
    assert not Failure.objects.exists()


def test_another_depot_cannot_touch_it(failure, other_depot, outsider):
    with pytest.raises(PermissionDenied):
        explained(access_to(other_depot.pk, outsider), failure)


def test_a_stale_form_shows_what_it_missed_and_keeps_what_was_typed(shop, failure, client_of):
    services.describe(shop.foreman, failure, place="Bridge 7")
    client, address = client_of(shop.worker.user), url("failure_details", failure)
    page = client.post(address, {"edition": 0, "train": "K101"})
    assert "Place: Bridge 7" in words_in(page)
    form = page.context["form"]
    assert (form["train"].value(), form["edition"].value()) == ("K101", "1")
    assert stored(failure.order).train == ""


def test_the_pages_take_a_failure_from_nothing_to_closed_and_back(shop, failure, client_of):
    client = client_of(shop.dispatcher.user)

    def post(name, *more, **data):
        data["edition"] = stored(failure.order).edition
        assert client.post(url(name, failure, *more), data).status_code == 302

    post("failure_details", cause="Loose bolt", responsibility="Works")
    action = {"text": "Check the fleet", "owner": "Office", "deadline": shop.day(-1)}
    post("failure_action_new", **action)
    assert "Past its date" in words_in(client.get(url("failure", failure)))
    post("failure_action", stored(failure.order).all_actions()[0].pk, **action, done_on=shop.today)
    post("failure_close", day=shop.today)
    post("failure_reopen", reason="It came back")
    events = [entry.event for entry in stored(failure.order).trail()]
    assert events == ["describe", "add_action", "change_action", "close", "reopen"]


def test_the_export_has_what_the_register_shows(shop, failure, client_of):
    failure = services.describe(shop.worker, failure, train="K101", delay_minutes=47, cause="a<b")
    failure = with_action(shop.worker, failure, deadline=shop.day(-1))
    with_action(shop.worker, failure, text="换型", done_on=shop.today)
    as_failure(shop.raised("Not yet described"))
    client, address = client_of(shop.worker.user), register_url(shop.depot, status="late")
    listing = soup_of(client, address).select_one(".listing")
    assert len(rows_of(listing)) == 1
    row = dict(zip(*exported(client, address, listing, "Excel"), strict=True))
    assert (row["Train"], row["Delay in minutes"], row["Cause"]) == ("K101", 47, "a<b")
    assert row["Defect reported"] == "柴油机 · 漏油"
    assert row["Actions"].splitlines() == [
        f"普查 技术科 · {shop.day(-1)} Past its date",
        f"换型 技术科 · {shop.today} Done {shop.today}",
    ]
    today = soup_of(client, register_url(shop.depot, **{"from": shop.today}))
    assert ["Not yet described" in text_of(each) for each in rows_of(today)] == [True]


@pytest.mark.parametrize("query", ["", "export=csv", "sort=train", "sort=-delay", "sort=status"])
def test_the_register_asks_no_query_for_each_row(shop, failure, client_of, query):
    client = client_of(shop.worker.user)

    def queries():
        with_action(shop.worker, as_failure(shop.raised()))
        as_failure(shop.raised())
        with CaptureQueriesContext(connection) as asked:
            assert b"WO-1" in client.get(register_url(shop.depot) + query).getvalue()
        return len(asked)

    assert queries() == queries()


def test_only_a_failures_order_has_the_panel(shop, failure):
    def panel(order):
        context = {"order": order, "access": shop.worker}
        return render_to_string("planning/failures/on_order.html", context).strip()

    assert url("failure_details", failure) in panel(failure.order)
    assert panel(shop.raised()) == ""
