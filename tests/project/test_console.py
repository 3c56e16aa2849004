import pytest
from django.core.management import CommandError
from django.db import connection
from django.urls import reverse

from depots.models import User
from maintenance.project import views
from tests.factories import PASSWORD


def signs_in(client, username, password):
    data = {"username": username, "password": password}
    return client.post(reverse("sign_in"), data).status_code == 302


def test_a_locked_out_admin_gets_back_in_from_the_console(client, run_json):
    User.objects.create_superuser("root", password=PASSWORD)
    for _attempt in range(5):
        signs_in(client, "root", "wrong")
    assert not signs_in(client, "root", PASSWORD)
    assert signs_in(client, **run_json("reset_password"))


def test_reset_password_says_whom_it_could_be_for(run_json, staff):
    with pytest.raises(CommandError, match="no admin yet"):
        run_json("reset_password")
    for name in ("first", "second"):
        User.objects.create_superuser(name)
    for arguments in ([], ["nobody"]):
        with pytest.raises(CommandError, match="first, second"):
            run_json("reset_password", *arguments)
    assert run_json("reset_password", "staff")["username"] == "staff"


def test_the_command_lists_what_it_does(site):
    listed = site.run().stdout
    assert all(f"  {name} " in listed for name in ("serve", "backup", "import_records", "migrate"))
    assert "flush" not in listed


def test_health_fails_when_the_database_does(client, db):
    assert client.get(reverse("health")).status_code == 200
    with connection.cursor() as cursor:
        cursor.execute("ALTER TABLE depots_depot RENAME TO gone")
    answer = client.get(reverse("health"))
    assert (answer.status_code, answer.json()["problems"]) == (503, ["database"])


def test_health_watches_the_disk_only_where_it_holds_the_database(client, db, monkeypatch):
    monkeypatch.setattr(views, "LEAST_FREE_BYTES", 2**70)
    expected = ["disk"] if connection.vendor == "sqlite" else []
    assert client.get(reverse("health")).json()["problems"] == expected
