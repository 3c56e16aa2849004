"""Locks between the processes of an installation. A process that dies loses its own."""

import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from pathlib import Path
from time import sleep
from zlib import crc32

from django.db import DatabaseError, connection, connections
from django.utils.translation import gettext as _

from depots.errors import Refusal

RETRY_SECONDS = 0.2


@contextmanager
def one_at_a_time() -> Iterator[None]:
    """Held while migrating or restoring. Whoever else wants to do either waits."""
    while True:
        with _try_lock("starting") as held:
            if held:
                yield
                return
        sleep(RETRY_SECONDS)


def serving() -> AbstractContextManager[bool]:
    """Held by every running server. Take it under `one_at_a_time`."""
    return _try_lock("serving", shared=True)


def refuse_while_serving() -> None:
    """Call under `one_at_a_time`, so that no server can start meanwhile."""
    with _try_lock("serving") as held:
        if not held:
            raise Refusal(_("A Roundhouse server is using this data. Stop it first."))


@contextmanager
def _try_lock(name: str, *, shared: bool = False) -> Iterator[bool]:
    if connection.vendor == "postgresql":
        function = "pg_try_advisory_lock" + ("_shared" if shared else "")
        with closing(connections.create_connection("default")) as own, own.cursor() as cursor:
            cursor.execute(f"SELECT {function}(%s)", [crc32(f"roundhouse {name}".encode())])
            try:
                yield cursor.fetchone()[0]
            finally:
                # Closing alone would free it a moment later. A restarted database has already.
                with suppress(DatabaseError):
                    cursor.execute("SELECT pg_advisory_unlock_all()")
        return
    # An empty SQLite file gives shared and exclusive locks that also work on Windows.
    path = Path(connection.settings_dict["NAME"]).with_suffix(f".{name}.lock")
    with closing(sqlite3.connect(path, timeout=0, isolation_level=None)) as file:
        try:
            file.execute("PRAGMA journal_mode=OFF")
            file.execute("BEGIN" if shared else "BEGIN EXCLUSIVE")
            file.execute("SELECT * FROM sqlite_master").fetchall()
        except sqlite3.OperationalError as cause:
            if cause.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise
        yield file.in_transaction
