"""Moving many rows to and from the database without making a model instance of each."""

import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from typing import Any

from django.db import connection
from django.db.models import Model, QuerySet

CHUNK_ROWS = 500
LEAST_CACHE_KIB, MOST_CACHE_KIB = 16_000, 200_000
RECORDS_PER_KIB = 5

Columns = Sequence[Sequence[Any]]


def chunks(items: Iterable[Any], size: int) -> Iterator[list[Any]]:
    iterator = iter(items)
    while chunk := list(islice(iterator, size)):
        yield chunk


def insert(model: type[Model], columns: Mapping[str, Sequence[Any]], **shared: Any) -> None:
    """`columns` holds values ready for the driver. Other fields get `shared` or their default."""
    template = model(**shared)
    fields = {field.name: field for field in model._meta.concrete_fields if not field.primary_key}
    constants = {
        name: field.get_db_prep_save(getattr(template, field.attname), connection)
        for name, field in fields.items()
        if name not in columns and getattr(template, field.attname) is not None
    }
    quote = connection.ops.quote_name
    names = ", ".join(quote(str(fields[name].column)) for name in [*constants, *columns])
    write = _copy if connection.vendor == "postgresql" else _insert_many
    with connection.cursor() as cursor, connection.wrap_database_errors:
        write(
            cursor,
            f"{quote(model._meta.db_table)} ({names})",
            tuple(constants.values()),
            list(columns.values()),
        )


def _copy(cursor: Any, target: str, constants: tuple[Any, ...], columns: Columns) -> None:
    with cursor.copy(f"COPY {target} FROM STDIN") as copy:
        for row in zip(*columns, strict=True):
            copy.write_row(constants + row)


def _insert_many(cursor: Any, target: str, constants: tuple[Any, ...], columns: Columns) -> None:
    """Many rows to a statement, which is about twice as fast as `executemany` on SQLite.

    OR FAIL spares it a journal for each statement. The caller's transaction undoes a failure.
    """
    room = connection.connection.getlimit(sqlite3.SQLITE_LIMIT_VARIABLE_NUMBER) - len(constants)
    head = f"INSERT OR FAIL INTO {target} SELECT {'?, ' * len(constants)}* FROM (VALUES "
    placeholders = f"({', '.join('?' * len(columns))})"
    for rows in chunks(zip(*columns, strict=True), min(CHUNK_ROWS, room // len(columns))):
        sql = f"{head}{', '.join([placeholders] * len(rows))})"
        cursor.connection.execute(sql, [*constants, *chain.from_iterable(rows)])


def fetch_columns(query: QuerySet[Any, Any]) -> Iterator[list[tuple[Any, ...]]]:
    """A `values_list` query in chunks, each as columns of the driver's own values."""
    with connection.cursor() as cursor:
        cursor.execute(*query.query.sql_with_params())
        while rows := cursor.fetchmany(CHUNK_ROWS):
            yield list(zip(*rows, strict=True))


@contextmanager
def indexes_rebuilt(model: type[Model]) -> Iterator[None]:
    """Sorting once is quicker than growing each index row by row. Use inside a transaction.

    SQLite only: its readers keep their snapshot meanwhile, while PostgreSQL's would have to wait.
    """
    names = [index.name for index in model._meta.indexes] if connection.vendor == "sqlite" else []
    definitions = []
    with connection.cursor() as cursor:
        for name in names:
            cursor.execute("SELECT sql FROM sqlite_master WHERE name = %s", [name])
            definitions.append(cursor.fetchone()[0])
            cursor.execute(f"DROP INDEX {connection.ops.quote_name(name)}")
        # After a failure, the rollback brings them back.
        yield
        for definition in definitions:
            cursor.execute(definition)


@contextmanager
def roomy_cache(stored_records: int) -> Iterator[None]:
    """With its usual 2 MB, SQLite writes an index page out again for nearly every new row."""
    if connection.vendor != "sqlite":
        yield
        return
    database = connection.connection
    (usual,) = database.execute("PRAGMA cache_size").fetchone()
    size = min(LEAST_CACHE_KIB + stored_records // RECORDS_PER_KIB, MOST_CACHE_KIB)
    database.execute(f"PRAGMA cache_size = -{size}")
    try:
        yield
    finally:
        database.execute(f"PRAGMA cache_size = {usual}")


@contextmanager
def indexed(model: type[Model], name: str) -> Iterator[None]:
    """An index on one field for the length of a block. Use inside a transaction."""
    field: Any = model._meta.get_field(name)
    quote = connection.ops.quote_name
    index, column = quote(f"briefly_{model._meta.db_table}_{name}"), quote(field.column)
    with connection.cursor() as cursor:
        _check_foreign_keys_now()
        cursor.execute(f"CREATE INDEX {index} ON {quote(model._meta.db_table)} ({column})")
        yield
        _check_foreign_keys_now()
        cursor.execute(f"DROP INDEX {index}")


def _check_foreign_keys_now() -> None:
    # PostgreSQL would wait for the commit, and changes no index of a table with checks pending.
    if connection.vendor == "postgresql":
        connection.check_constraints()


def update(model: type[Model], names: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    """Each row has a value for each of the fields `names`, and then its id."""
    quote = connection.ops.quote_name
    fields: list[Any] = [model._meta.get_field(name) for name in names]
    columns = ", ".join(f"{quote(field.column)} = %s" for field in fields)
    with connection.cursor() as cursor:
        cursor.executemany(
            f"UPDATE {quote(model._meta.db_table)} SET {columns} WHERE id = %s", rows
        )
