import threading

import pytest
from django.core import mail
from django.core.exceptions import PermissionDenied
from django.db import connection
from django.urls import reverse

from depots.access import Access, access_to
from depots.catalogue import merge_names
from depots.models import Component, Locomotive, Team, User
from maintenance.alerts import services
from maintenance.alerts.mail import email_new_alerts
from maintenance.alerts.models import Alert, AlertKind
from maintenance.alerts.wording import word
from maintenance.planning.fleet.logbook import record_reading
from maintenance.planning.orders.services import cancel
from maintenance.project.watcher import Watcher
from tests.alerts.scenes import day, load, open_alerts
from tests.factories import make_record


def repeat(depot, locomotive="A", component="<i>Pump</i>"):
    for offset in (-4, -1):
        make_record(depot, date=day(depot, offset), locomotive=locomotive, component=component)


@pytest.fixture
def email(settings, dispatcher, staff, outsider):
    settings.EMAIL_HOST = "unused"
    for user in User.objects.all():
        user.email = f"{user.username}@example.org"
        user.save()


def test_a_cause_that_comes_straight_back_reopens_its_alert(shop, days_pass):
    (alert,) = open_alerts(shop.depot)
    services.acknowledge(shop.dispatcher, [alert.pk])
    order = shop.planned(shop.c1)
    assert open_alerts(shop.depot) == []
    cancel(shop.dispatcher, order, "no bay")
    (again,) = open_alerts(shop.depot)
    assert (again.pk, again.acknowledged_by) == (alert.pk, shop.dispatcher.user)


def test_a_cause_that_comes_back_later_is_a_new_alert(shop, days_pass):
    days_pass(8)
    (first,) = open_alerts(shop.depot, AlertKind.STALE)
    record_reading(Access.of_command(shop.depot), shop.locomotive, shop.day(8), 169_000)
    assert open_alerts(shop.depot, AlertKind.STALE) == []
    days_pass(8)
    (second,) = open_alerts(shop.depot, AlertKind.STALE)
    assert second.pk != first.pk


def test_only_this_depots_dispatchers_acknowledge(shop, other_depot, outsider, client_of):
    (alert,) = open_alerts(shop.depot)
    with pytest.raises(PermissionDenied):
        services.acknowledge(shop.worker, [alert.pk])
    url = reverse("alerts:acknowledge", args=[other_depot.pk])
    for value in (alert.pk, "x", 10**30):
        response = client_of(outsider).post(url, {"alert": value, "next": "//example.org/"})
        assert response.url == reverse("alerts:list", args=[other_depot.pk])
    assert Alert.objects.new().count() == 1
    assert services.acknowledge(shop.dispatcher, [alert.pk]) == 1
    assert services.acknowledge(shop.dispatcher, [alert.pk]) == 0


def test_each_reader_gets_their_language_and_names_stay_text(depot, staff, client_of):
    repeat(depot)
    open_alerts(depot)
    url = reverse("alerts:list", args=[depot.pk])
    assert "&lt;i&gt;Pump&lt;/i&gt; failed again on A" in client_of(staff).get(url).text
    assert "A 重复故障：&lt;i&gt;Pump&lt;/i&gt;" in client_of(staff, "zh-hans").get(url).text
    exported = client_of(staff).get(url, {"export": "csv"}).getvalue().decode()
    assert "Repeat fault,<i>Pump</i> failed again on A" in exported


def test_the_evidence_opens_exactly_its_records(depot, staff, client_of):
    repeat(depot)
    repeat(depot, "B", "Horn")
    page = client_of(staff).get(word(open_alerts(depot)[0]).url)
    assert page.context["table"].paginator.count == 2


def test_a_merge_leaves_one_alert(depot):
    repeat(depot, "A")
    repeat(depot, "A1")
    assert len(open_alerts(depot)) == 2
    merge_names(
        Access.of_command(depot), *(Locomotive.objects.find(depot, name) for name in ("A1", "A"))
    )
    assert [each.evidence["locomotive"] for each in open_alerts(depot)] == ["A"]


@pytest.mark.parametrize("both_have_one", [False, True])
@pytest.mark.parametrize("kind", [Locomotive, Component])
def test_an_alert_stays_mailed_and_acknowledged_through_a_merge(
    depot, email, dispatcher, kind, both_have_one
):
    names = {"locomotive": "A", "component": "Pump"}
    repeat(depot, **names)
    (first,) = open_alerts(depot)
    services.acknowledge(access_to(depot.pk, dispatcher), [first.pk])
    if both_have_one:
        repeat(depot, **names | {kind._meta.model_name: "Other"})
        Watcher().look()
    source = kind.objects.find(depot, names[kind._meta.model_name])
    merge_names(Access.of_command(depot), source, kind.objects.obtain(depot, "Other"))
    (alert,) = open_alerts(depot)
    assert "Other" in word(alert).title
    assert (alert.acknowledged_by, email_new_alerts(depot)) == (dispatcher, 0)


def test_a_limits_alert_is_not_mailed_again_after_a_merge(shop, email):
    (first,) = open_alerts(shop.depot)
    assert email_new_alerts(shop.depot) == 1
    for name in (shop.locomotive, shop.c1):
        target = type(name).objects.obtain(shop.depot, "Other")
        merge_names(Access.of_command(shop.depot), name, target)
        assert (open_alerts(shop.depot), email_new_alerts(shop.depot)) == ([first], 0)


def test_a_rising_path_keeps_its_alert_through_a_merge(depot):
    usual = [(-offset, f"L{offset}", "Pump", True) for offset in range(40, 800, 30)]
    load(depot, usual + [(-(n % 10), f"M{n}", "Pump", True) for n in range(20)])
    before = open_alerts(depot, AlertKind.RISING)
    assert before
    for kind, name in ((Team, "Diesel"), (Component, "Pump")):
        names = kind.objects.find(depot, name), kind.objects.obtain(depot, "Other")
        merge_names(Access.of_command(depot), *names)
        assert open_alerts(depot, AlertKind.RISING) == before


def test_a_slow_check_does_not_undo_a_newer_one(depot, monkeypatch):
    find_causes = services.find_causes

    def overtaken(depot):
        found = find_causes(depot)
        monkeypatch.undo()
        repeat(depot)
        assert services.check_alerts(depot)
        return found

    monkeypatch.setattr(services, "find_causes", overtaken)
    assert not services.check_alerts(depot)
    assert Alert.objects.open().count() == 1


def test_a_check_is_needed_after_each_kind_of_change(shop, days_pass):
    depot = shop.depot
    for change in (
        lambda: repeat(depot),
        lambda: record_reading(Access.of_command(depot), shop.locomotive, shop.day(-1), 167_500),
        lambda: record_reading(Access.of_command(depot), shop.locomotive, shop.day(-1), 167_600),
        shop.planned,
        lambda: days_pass(1),
    ):
        open_alerts(depot)
        assert not services.needs_check(depot)
        change()
        depot.refresh_from_db()
        assert services.needs_check(depot)


def test_the_command_checks_and_lists(depot, run_json):
    assert run_json("alerts")["items"] == []
    repeat(depot)
    (item,) = run_json("alerts")["items"]
    assert (item["kind"], item["evidence"]["days_with_fault"]) == ("repeat", 2)


def test_the_command_needs_no_depot(run_json):
    assert run_json("alerts", "--email") == {"items": [], "emailed": 0}


def test_no_email_unless_it_is_set_up(depot, dispatcher):
    User.objects.update(email="someone@example.org")
    repeat(depot)
    open_alerts(depot)
    assert (email_new_alerts(depot), mail.outbox) == (0, [])


def test_dispatchers_get_each_alert_once(depot, email):
    repeat(depot, "A")
    repeat(depot, "B", "Horn")
    Watcher().look()
    make_record(depot, date=depot.today(), locomotive="B", component="Horn")
    repeat(depot, "C", "Fan")
    Watcher().look()
    Watcher().look()
    first, second = mail.outbox
    assert (first.to, first.subject) == (["dispatcher@example.org"], "North: 2 new alerts")
    assert "Horn failed again on B" in first.body
    assert "Fan" in second.body and "Horn" not in second.body


def test_an_email_that_failed_is_sent_later(depot, email, monkeypatch, caplog):
    def refuse(message):
        raise OSError("mail server down")

    repeat(depot)
    with monkeypatch.context() as patch:
        patch.setattr(mail.EmailMessage, "send", refuse)
        Watcher().look()
    assert "mail server down" in caplog.text
    Watcher().look()
    assert len(mail.outbox) == 1


@pytest.mark.django_db(transaction=True)
def test_several_servers_raise_and_send_an_alert_once(depot, email, caplog):
    repeat(depot)
    together = threading.Barrier(4)

    def server():
        together.wait()
        Watcher().look()
        connection.close()

    servers = [threading.Thread(target=server) for _ in range(together.parties)]
    for step in (threading.Thread.start, threading.Thread.join):
        for each in servers:
            step(each)
    assert (Alert.objects.count(), len(mail.outbox)) == (1, 1)
    assert "ERROR" not in caplog.text


@pytest.mark.django_db(transaction=True)
def test_the_running_watcher_notices_a_new_record(depot, email, monkeypatch):
    sent = threading.Event()
    monkeypatch.setattr(mail.EmailMessage, "send", lambda message: sent.set())
    watcher = Watcher(pause=0.01)
    watcher.start()
    try:
        repeat(depot)
        assert sent.wait(120)
    finally:
        watcher.stop()
    assert Alert.objects.open().count() == 1
