"""Each release stored a small database. Every later one must open it whole."""

import lzma

import pytest
from django.urls import reverse

from depots.models import Depot
from maintenance.planning.orders.models import WorkOrder
from maintenance.project.menu import MENU
from maintenance.records.models import Record
from tests.factories import PASSWORD, make_record
from tests.project.backup_files import RELEASES, contents

# Django rebuilds these from the models.
DERIVED = {"django_content_type", "auth_permission"}
HOURS_BY_TEAM = [
    ("planning_plan", "fault_hours", "planning_faulthours", "plan_id"),
    ("planning_plannedrepair", "hours", "planning_repairhours", "repair_id"),
]


@pytest.fixture(params=sorted(RELEASES.glob("*.xz")), ids=lambda path: path.name)
def stored(request, installed, run_json, tmp_path):
    (file := tmp_path / "stored").write_bytes(lzma.decompress(request.param.read_bytes()))
    run_json("restore", file)
    return file


def test_there_is_a_stored_release():
    assert list(RELEASES.glob("*.xz"))


def test_every_value_survives_a_restore_and_a_backup(stored, run_json, tmp_path):
    """On PostgreSQL, this is also the move from SQLite and back."""
    run_json("backup", tmp_path / "again")
    before, after = contents(stored), contents(tmp_path / "again")
    assert after["depots_auditentry"].pop()["action"] == "Restored a backup"
    assert len(before["records_record"]) >= 60
    # A release that renames or rewrites a stored column must say here what it becomes.
    for table, column, rows, owner in HOURS_BY_TEAM:
        for old in before[table]:
            moved = {
                str(row["team_id"]): row["hours"] for row in after[rows] if row[owner] == old["id"]
            }
            assert moved == old.pop(column, moved)
    teams = {team["id"]: team["name"] for team in after["depots_team"]}
    for old in before["planning_shortfall"]:
        rows = after["planning_shortteam"]
        moved = [teams[row["team_id"]] for row in rows if row["shortfall_id"] == old["id"]]
        assert moved == old.pop("teams", moved)
    for old, new in zip(before["imports_batch"], after["imports_batch"], strict=True):
        versions = [
            row["id"] for row in after["records_recordversion"] if row["batch"] == old["id"]
        ]
        assert versions == old.pop("version_ids", versions)
        assert old.pop("layout")["mapping"] == new["layout"]["mapping"]
    for table in before.keys() - DERIVED:
        assert len(after[table]) == len(before[table]), table
        for old, new in zip(before[table], after[table], strict=True):
            assert {column: new[column] for column in old} == old, table


def test_its_admin_signs_in_opens_the_pages_and_saves(stored, client, settings):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.PBKDF2PasswordHasher"]
    answer = client.post(reverse("sign_in"), {"username": "admin", "password": PASSWORD})
    assert answer.status_code == 302
    depot = Depot.objects.get(name="北段")
    changed = Record.with_voided.filter(depot=depot, edition__gt=0)
    urls = [order.get_absolute_url() for order in WorkOrder.objects.filter(depot=depot)]
    urls += [reverse("records:detail", args=[depot.pk, record.pk]) for record in changed]
    urls += [reverse(name, args=[depot.pk]) for _title, entries in MENU for name, _label in entries]
    for url in urls:
        assert client.get(url, follow=True).status_code == 200, url
    newest = Record.with_voided.latest("pk").pk
    assert make_record(depot).pk > newest
