"""Store a small database from this release, which the tests of every later release must open.

    python -m tools.store_release

Its data is simulated: the paper's example, and what the walk over every page creates.
"""

import datetime as dt
import lzma
import os
import tomllib
from pathlib import Path
from tempfile import TemporaryDirectory

import django

from tests.project.backup_files import RELEASES, contents
from tests.project.installation import ROOT


def fill() -> None:
    from django.core.management import call_command

    from depots.access import access_to
    from depots.models import Depot, Role
    from maintenance.alerts.services import check_alerts
    from maintenance.api.models import Receipt
    from maintenance.imports.services import import_file
    from maintenance.planning.fleet.models import DueSettings
    from maintenance.planning.plan import capacity, services
    from tests.every_page import depot_pages
    from tests.factories import make_member

    call_command("migrate", verbosity=0)
    depot = Depot.objects.create(name="北段", time_zone="Asia/Shanghai", simulated=True)
    admin = make_member(depot, "admin", Role.ADMIN)
    import_file(access_to(depot.pk, admin), ROOT / "examples/paper_example.csv")
    depot_pages(depot, admin)
    Receipt.objects.create(depot=depot, request_id="stored", digest="0" * 64, record_ids=[1])
    DueSettings.objects.update_or_create({"stale_days": 10}, depot=depot)
    # With the shop shut, the plan has repairs that it cannot place.
    today = depot.today()
    capacity.add_special_days(
        access_to(depot.pk, admin), today, today + dt.timedelta(30), False, "Shut"
    )
    services.make_plan(access_to(depot.pk, admin), 30, seconds=1)
    check_alerts(depot)


def main() -> None:
    version = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["version"]
    with TemporaryDirectory() as folder:
        os.environ.update(
            DJANGO_SETTINGS_MODULE="maintenance.project.settings",
            ROUNDHOUSE_DATA_DIR=folder,
            DATABASE_URL="",
        )
        django.setup()
        from django.db import connection

        from maintenance.project.backups.saving import write_backup
        from maintenance.project.backups.schema import LEFT_OUT

        fill()
        write_backup(backup := Path(folder, "backup"))
        connection.close()
        RELEASES.mkdir(exist_ok=True)
        stored = RELEASES / f"{version}.sqlite3.xz"
        stored.write_bytes(lzma.compress(backup.read_bytes()))
        empty = {table for table, rows in contents(backup).items() if not rows} - set(LEFT_OUT)
    # Django's groups and the lock-out's notes hold nothing of a depot's.
    empty = {name for name in empty if not name.startswith(("auth_", "axes_", "depots_user_"))}
    print(f"Wrote {stored.relative_to(ROOT)}. Empty tables: {', '.join(sorted(empty)) or 'none'}")


if __name__ == "__main__":
    main()
