from typing import Any

import waitress
from django.conf import settings
from django.core.management import call_command
from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.core.wsgi import get_wsgi_application
from django.utils.translation import gettext as _

from depots.installation import first_admin_path, needs_first_admin

LOOPBACK = "127.0.0.1"
# On SQLite, saves wait while an import writes, and each holds a thread that readers then lack.
THREADS = 64


class Command(BaseCommand):
    help = "Migrate the database, then run the production server."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--host", default=LOOPBACK, help="0.0.0.0 serves the depot's LAN")
        parser.add_argument("--port", type=int, default=8000)

    def handle(self, *args: Any, host: str, port: int, **options: Any) -> None:
        if host not in (LOOPBACK, "localhost", "::1") and not settings.NAMED_HOSTS:
            # A LAN reaches this PC under names and addresses that it cannot list.
            settings.ALLOWED_HOSTS = ["*"]
        try:
            server = waitress.create_server(
                get_wsgi_application(), host=host, port=port, threads=THREADS, ident="Roundhouse"
            )
        except (OSError, ValueError) as cause:
            raise CommandError(f"Cannot listen on {host}:{port}: {cause}") from cause
        self.prepare(**options)
        shown = LOOPBACK if host == "0.0.0.0" else host
        self.announce(f"http://{shown}:{getattr(server, 'effective_port', port)}")
        server.run()

    def prepare(self, **options: Any) -> None:
        call_command("migrate", verbosity=0)

    def announce(self, address: str) -> None:
        self.stdout.write(_("Roundhouse is running at %s/ (Ctrl+C stops it).") % address)
        self.stdout.write(_("Its data is in %s") % settings.DATA_DIR)
        if needs_first_admin():
            self.stdout.write(_("Create the first admin with this link, which works once:"))
            self.stdout.write(f"  {address}{first_admin_path()}")
