"""Writing a backup while people go on working."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import mkstemp

from django.conf import settings
from django.db import connection
from django.utils import timezone
from django.utils.translation import gettext as _

from depots.errors import Refusal
from maintenance.project.backups import postgres
from maintenance.project.backups.schema import LEFT_OUT


def write_backup(path: Path, *, replace: bool = False) -> None:
    """The file appears whole or not at all, readable by its owner only."""
    _check_target(path, replace)
    handle, name = mkstemp(dir=path.parent, prefix="roundhouse-", suffix=".partial")
    os.close(handle)
    draft = Path(name)
    try:
        (postgres.copy_to_file if connection.vendor == "postgresql" else _copy_sqlite)(draft)
        with draft.open("r+b") as file:
            os.fsync(file.fileno())
        draft.replace(path)
    except sqlite3.Error as cause:
        raise Refusal(_("The backup could not be written: %s") % cause) from cause
    finally:
        draft.unlink(missing_ok=True)


def safety_copy_path(occasion: str) -> Path:
    folder = settings.DATA_DIR / "backups"
    folder.mkdir(mode=0o700, exist_ok=True)
    return folder / f"before-{occasion}-{timezone.localtime():%Y%m%d-%H%M%S-%f}.sqlite3"


def sqlite_files() -> list[Path]:
    """The live database and the two files that SQLite keeps beside it, if it is SQLite."""
    name = connection.settings_dict["NAME"]
    endings = ["", "-wal", "-shm"] if connection.vendor == "sqlite" else []
    return [Path(f"{name}{ending}").resolve() for ending in endings]


def _check_target(path: Path, replace: bool) -> None:
    if not path.parent.is_dir():
        raise Refusal(_("There is no folder %s.") % path.parent)
    if path.resolve() in sqlite_files():
        raise Refusal(_("%s is the live database. Name another file.") % path)
    if path.exists() and not path.is_file():
        raise Refusal(_("%s is not a file. Give the backup a file name.") % path)
    if path.exists() and path.stat().st_size and not replace:
        raise Refusal(_("%s exists already. Name another file, or add --replace.") % path)


def _copy_sqlite(draft: Path) -> None:
    with connection.cursor() as cursor:
        # One read transaction, which holds up no writer.
        cursor.execute("VACUUM INTO %s", [str(draft)])
    with closing(sqlite3.connect(draft, isolation_level=None)) as file:
        file.execute("PRAGMA journal_mode=OFF")
        file.execute("PRAGMA secure_delete=ON")
        for (table,) in file.execute("SELECT name FROM sqlite_master").fetchall():
            if table in LEFT_OUT:
                file.execute(f"DELETE FROM {table}")
