"""Replacing an installation's data with a backup's: all of it, or nothing."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from django.apps import apps
from django.conf import settings
from django.db import DatabaseError, connection
from django.db.migrations.exceptions import InconsistentMigrationHistory
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from depots.audit import audit
from depots.errors import Refusal
from depots.models import Depot, User
from maintenance.project import locks
from maintenance.project.backups import postgres, schema
from maintenance.project.backups.saving import safety_copy_path, sqlite_files, write_backup

SQLITE_HEADER = b"SQLite format 3\0"


def restore(path: Path, *, replace: bool = False) -> Path | None:
    """Returns where the replaced data is kept, if there was any."""
    with path.open("rb") as file:
        if file.read(len(SQLITE_HEADER)) != SQLITE_HEADER:
            raise _not_a_backup(path)
    with locks.one_at_a_time(), TemporaryDirectory(dir=settings.DATA_DIR) as folder:
        locks.refuse_while_serving()
        occupied = _holds_data()
        if occupied and not replace:
            raise Refusal(
                _("This installation has data. Add --replace to replace it; a copy is kept.")
            )
        draft = Path(folder, "draft.sqlite3")
        _prepare_draft(path, draft)
        kept = _keep_present_data() if occupied else None
        if connection.vendor == "postgresql":
            schema.migrate()
            postgres.replace_from_file(draft)
        else:
            connection.ensure_connection()
            with closing(sqlite3.connect(draft)) as source, connection.wrap_database_errors:
                # SQLite does this in one transaction on the live file.
                source.backup(connection.connection)
    return kept


def _prepare_draft(path: Path, draft: Path) -> None:
    """Check a copy and bring it up to this release. The backup itself is only read."""
    try:
        with (
            closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as source,
            closing(sqlite3.connect(draft)) as copy,
        ):
            source.backup(copy)
        with schema.working_on(draft) as file, file.cursor() as cursor:
            for check, sound in (("integrity_check(1)", ("ok",)), ("foreign_key_check", None)):
                if (found := cursor.execute(f"PRAGMA {check}").fetchone()) != sound:
                    raise _unusable(path, found[0])
            if Depot._meta.db_table not in file.introspection.table_names():
                raise _not_a_backup(path)
            schema.applied_migrations()
            schema.migrate()
            for model in schema.stored_models(apps):
                model._base_manager.first()  # fails if the table or a column is missing
            audit(None, None, gettext_noop("Restored a backup"), path.name)
    except (sqlite3.Error, DatabaseError, InconsistentMigrationHistory) as cause:
        raise _unusable(path, cause) from cause


def _holds_data() -> bool:
    try:
        tables = connection.introspection.table_names()
        return any(m._meta.db_table in tables and m.objects.exists() for m in (Depot, User))
    except DatabaseError as cause:
        if not _is_corruption(cause):
            raise
        return True


def _keep_present_data() -> Path:
    kept = safety_copy_path("restore")
    try:
        write_backup(kept)
    except DatabaseError as cause:
        if not _is_corruption(cause):
            raise
        # A damaged database cannot be read out or written over, so its files are moved whole.
        connection.close()
        live = sqlite_files()
        for file in filter(Path.exists, live):
            shutil.move(file, f"{kept}{file.name.removeprefix(live[0].name)}")
    return kept


def _is_corruption(error: DatabaseError) -> bool:
    name = getattr(error.__cause__, "sqlite_errorname", "")
    return name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB"))


def _not_a_backup(path: Path) -> Refusal:
    return Refusal(_("%s is not a Roundhouse backup. If it is zipped, unpack it first.") % path)


def _unusable(path: Path, cause: object) -> Refusal:
    return Refusal(
        _("%(file)s failed its check, and nothing was changed: %(cause)s")
        % {"file": path, "cause": cause}
    )
