"""Bringing the database up to this release."""

from pathlib import Path

from maintenance.project.backups import schema
from maintenance.project.backups.saving import safety_copy_path, write_backup


def back_up_before_upgrade() -> Path | None:
    """Where the backup is, if the database has tables and is behind this release."""
    if not (schema.applied_migrations() and schema.needs_migrating()):
        return None
    write_backup(kept := safety_copy_path("upgrade"))
    return kept
