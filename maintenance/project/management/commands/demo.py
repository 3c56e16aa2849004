import locale
import secrets
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError, CommandParser
from django.db import connection
from django.utils import translation
from django.utils.translation import gettext as _

from depots.toolkit.commands import text_table
from maintenance.demo.loading import DEMO_USERS, load_demo
from maintenance.project import locks
from maintenance.project.backups import schema
from maintenance.project.management.commands import serve


def _console_language() -> str:
    # Windows names the locale "Chinese (Simplified)_China"; other systems, "zh_CN".
    chinese = (locale.getlocale()[0] or "").lower().startswith(("zh", "chinese"))
    return "zh-hans" if chinese else settings.LANGUAGE_CODE


class Command(serve.Command):
    help = "Load a simulated depot into a folder of its own, afresh each time, and serve it."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument(
            "--language",
            choices=["en", "zh", "zh-hans"],
            default=_console_language(),
            help="of the simulated depot's names; by default the computer's",
        )

    def prepare(self, **options: Any) -> None:
        if not settings.DEMO:
            raise CommandError(
                "Run this as `roundhouse demo`, which keeps it apart from real data."
            )
        locks.refuse_while_serving()
        language = "en" if options["language"] == "en" else "zh-hans"
        translation.activate(language)
        self.stdout.write(_("Simulating a depot…"))
        connection.close()
        for file in settings.DATA_DIR.glob("roundhouse.sqlite3*"):
            file.unlink()
        schema.migrate()
        self.password = secrets.token_hex(4)
        load_demo(language, self.password)

    def announce(self, address: str) -> None:
        super().announce(address)
        rows = [[name, self.password, role] for name, role in DEMO_USERS.items()]
        self.stdout.write("\n" + text_table([_("Username"), _("Password"), _("Role")], rows))
