"""Copying every table between PostgreSQL and a SQLite file."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from django.apps import apps
from django.db import connection, models, transaction
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.utils import CursorWrapper
from django.db.migrations.executor import MigrationExecutor

from maintenance.project.backups.schema import (
    LEFT_OUT,
    applied_migrations,
    stored_models,
    working_on,
)

CHUNK_ROWS = 10_000
CHUNK_FILES = 50  # rows that hold a file, such as a photo
# Both drivers hand these over as they are stored. Django leaves JSON as text in either.
_SAME_IN_BOTH = (
    models.IntegerField,
    models.FloatField,
    models.BooleanField,
    models.CharField,
    models.TextField,
    models.BinaryField,
    models.JSONField,
)


def copy_to_file(path: Path) -> None:
    """The file gets the tables of the release that the database is at, and one moment's rows."""
    migrations = applied_migrations()
    with working_on(path) as file:
        executor = MigrationExecutor(file)
        plan = executor.migration_plan(executor.loader.graph.leaf_nodes(), clean_start=True)
        plan = [step for step in plan if (step[0].app_label, step[0].name) in migrations]
        tables = stored_models(executor.migrate(None, plan).apps)
    with (
        closing(sqlite3.connect(path)) as target,
        target,
        transaction.atomic(),
        connection.cursor() as cursor,
    ):
        cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
        target.execute("PRAGMA cache_size=-200000")
        for model in tables:
            if model._meta.db_table not in LEFT_OUT:
                _table_to_file(model, target, file)
        for table, sequence in _sequences(cursor, tables):
            cursor.execute(f"SELECT CASE WHEN is_called THEN last_value ELSE 0 END FROM {sequence}")
            target.execute("DELETE FROM sqlite_sequence WHERE name = ?", [table])
            target.execute("INSERT INTO sqlite_sequence VALUES (?, ?)", [table, *cursor.fetchone()])


def replace_from_file(path: Path) -> None:
    """All or nothing. The file and the database must both be at this release."""
    tables = stored_models(apps)
    names = [_table(model) for model in tables]
    with closing(sqlite3.connect(path)) as source, connection.cursor() as cursor:
        with transaction.atomic(), foreign_keys_checked_last(cursor, names):
            cursor.execute(f"TRUNCATE {', '.join(names)}")
            for model in tables:
                table, columns = _table(model), _columns(model)
                # PostgreSQL reads SQLite's form of each value, and Django's sessions are in UTC.
                with (
                    connection.wrap_database_errors,
                    cursor.copy(f"COPY {table} ({columns}) FROM STDIN (FREEZE)") as copy,
                ):
                    for row in source.execute(f"SELECT {columns} FROM {table}"):
                        copy.write_row(row)
            # Imports remember ranges of ids, so the ids of removed rows must stay used.
            last_ids = dict(source.execute("SELECT name, seq FROM sqlite_sequence"))
            for table, sequence in _sequences(cursor, tables):
                cursor.execute(f"ALTER SEQUENCE {sequence} RESTART {last_ids.get(table, 0) + 1:d}")
        cursor.execute(f"ANALYZE {', '.join(names)}")


@contextmanager
def foreign_keys_checked_last(cursor: CursorWrapper, tables: list[str]) -> Iterator[None]:
    """One join for each key, rather than a look-up for each row."""
    cursor.execute(
        "SELECT conrelid::regclass::text, quote_ident(conname), pg_get_constraintdef(oid) "
        "FROM pg_constraint WHERE contype = 'f' AND conrelid = ANY(%s::regclass[])",
        [tables],
    )
    keys = cursor.fetchall()
    for table, name, _definition in keys:
        cursor.execute(f"ALTER TABLE {table} DROP CONSTRAINT {name}")
    yield
    for table, name, definition in keys:
        cursor.execute(f"ALTER TABLE {table} ADD CONSTRAINT {name} {definition}")


def _table_to_file(
    model: type[models.Model], target: sqlite3.Connection, file: BaseDatabaseWrapper
) -> None:
    table, columns = _table(model), _columns(model)
    converters = [_converter(field, file) for field in model._meta.concrete_fields]
    insert = f"INSERT INTO {table} ({columns}) VALUES ({', '.join('?' * len(converters))})"
    target.execute(f"DELETE FROM {table}")  # whatever a migration put there
    has_files = any(isinstance(f, models.BinaryField) for f in model._meta.concrete_fields)
    with connection.chunked_cursor() as cursor:
        cursor.execute(f"SELECT {columns} FROM {table}")
        while rows := cursor.fetchmany(CHUNK_FILES if has_files else CHUNK_ROWS):
            values = [
                map(convert, column) if convert else column
                for convert, column in zip(converters, zip(*rows, strict=True), strict=True)
            ]
            target.executemany(insert, zip(*values, strict=True))


def _converter(field: models.Field, file: BaseDatabaseWrapper) -> Callable[[Any], Any] | None:
    if isinstance(field, models.ForeignKey):
        return _converter(field.target_field, file)
    if isinstance(field, _SAME_IN_BOTH):
        return None
    return lru_cache(CHUNK_ROWS)(partial(field.get_db_prep_save, connection=file))


def _sequences(cursor: CursorWrapper, tables: list[type[models.Model]]) -> list[tuple[str, str]]:
    return [
        (found["table"], connection.ops.quote_name(found["name"]))
        for model in tables
        for found in connection.introspection.get_sequences(cursor, model._meta.db_table)
    ]


def _table(model: type[models.Model]) -> str:
    return connection.ops.quote_name(model._meta.db_table)


def _columns(model: type[models.Model]) -> str:
    return ", ".join(connection.ops.quote_name(str(f.column)) for f in model._meta.concrete_fields)
