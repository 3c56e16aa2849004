"""Bringing the database up to this release when a server starts."""

from pathlib import Path

from django.core.management import call_command
from django.db import connection

from maintenance.project.backups import schema
from maintenance.project.backups.saving import safety_copy_path, write_backup


def upgrade() -> Path | None:
    """Migrate if need be. Returns the backup taken first, which a SQLite database gets."""
    has_tables = bool(schema.applied_migrations())
    if not schema.needs_migrating():
        return None
    kept = None
    if has_tables and connection.vendor == "sqlite":
        write_backup(kept := safety_copy_path("upgrade"))
    call_command("migrate", verbosity=0, skip_checks=True)
    return kept
