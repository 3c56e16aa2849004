from typing import Any

from django.core.management.base import CommandError
from django.core.management.commands import migrate
from django.utils.translation import gettext as _

from depots.errors import Refusal
from maintenance.project import locks
from maintenance.project.upgrade import back_up_before_upgrade

READ_ONLY_OPTIONS = ("plan", "check_unapplied")


class Command(migrate.Command):
    help = "Bring the database up to this release, after backing it up."

    def handle(self, *args: Any, **options: Any) -> None:
        if any(map(options.get, READ_ONLY_OPTIONS)):
            super().handle(*args, **options)
            return
        try:
            with locks.one_at_a_time():
                if kept := back_up_before_upgrade():
                    self.stdout.write(
                        _("The database from before the upgrade is kept as %s") % kept
                    )
                super().handle(*args, **options)
        except Refusal as refusal:
            raise CommandError(str(refusal)) from refusal
