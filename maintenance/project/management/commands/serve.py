import logging
import signal
import socket
import sys
from contextlib import ExitStack
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db import connection
from django.utils.translation import gettext as _

from depots.errors import Refusal
from depots.installation import first_admin_path, needs_first_admin
from maintenance.project import locks, server
from maintenance.project.backups import schema
from maintenance.project.logs import start_log_file
from maintenance.project.upgrade import back_up_before_upgrade
from maintenance.project.watcher import start_watcher

logger = logging.getLogger("roundhouse.server")

LOOPBACK = "127.0.0.1"
EVERY_ADDRESS = ("0.0.0.0", "::")


class Command(BaseCommand):
    help = "Migrate the database, then run the production server."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--host", default=LOOPBACK, help="0.0.0.0 serves the depot's LAN")
        parser.add_argument("--port", type=int, default=8000)

    def handle(self, *args: Any, host: str, port: int, **options: Any) -> None:
        try:
            self.serve(host, port, options)
        except Refusal as refusal:
            raise CommandError(str(refusal)) from refusal

    def serve(self, host: str, port: int, options: dict[str, Any]) -> None:
        _allow_hosts(host)
        with server.listen(host, port) as listener, ExitStack() as until_stopped:
            port = listener.getsockname()[1]
            with locks.one_at_a_time():
                self.prepare(**options)
                until_stopped.enter_context(locks.serving())
            # This sets Django's logging up afresh, so it comes before the log file.
            web_server = server.create_server(listener)
            log_file = start_log_file(port)
            signal.signal(signal.SIGTERM, lambda *_details: sys.exit())
            logger.info("Started on %s:%d with %s", host, port, connection.display_name)
            self.stdout.write(_("The log is %s") % log_file)
            self.announce(_address(host, port))
            start_watcher()
            # This thread's connection stays open. SQLite's last one to close removes files that
            # a full disk would keep it from making again, and then nobody could even read.
            web_server.run()
            logger.info("Stopped")

    def prepare(self, **options: Any) -> None:
        if kept := back_up_before_upgrade():
            self.stdout.write(_("The database from before the upgrade is kept as %s") % kept)
        schema.migrate()

    def announce(self, address: str) -> None:
        if connection.vendor == "sqlite":
            self.stdout.write(_("The data is in %s") % settings.DATA_DIR)
        elif not settings.GIVEN_SECRET_KEY:
            self.stdout.write(_("Servers that share this database need one ROUNDHOUSE_SECRET_KEY."))
        self.stdout.write(_("Roundhouse is running at %s/ (Ctrl+C stops it).") % address)
        if needs_first_admin():
            self.stdout.write(_("Create the first admin with this link, which works once:"))
            self.stdout.write(f"  {address}{first_admin_path()}")


def _allow_hosts(host: str) -> None:
    if settings.NAMED_HOSTS:
        return
    if settings.HTTPS:
        raise Refusal(_("With ROUNDHOUSE_HTTPS, set ROUNDHOUSE_HOSTS to the site's name."))
    if host not in (LOOPBACK, "localhost", "::1"):
        # A LAN reaches this PC under names and addresses that it cannot list.
        settings.ALLOWED_HOSTS = ["*"]


def _address(host: str, port: int) -> str:
    if settings.HTTPS:
        return f"https://{settings.NAMED_HOSTS[0]}"
    if host in EVERY_ADDRESS:
        host = [*settings.NAMED_HOSTS, socket.gethostname()][0]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
