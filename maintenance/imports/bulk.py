"""Moving many rows to and from the database without making a model instance of each."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import islice, repeat
from typing import Any

from django.db import connection
from django.db.models import Model, QuerySet

CHUNK_ROWS = 500
SQLITE_CACHE_KIB = 200_000


def chunks(items: Iterable[Any], size: int) -> Iterator[list[Any]]:
    iterator = iter(items)
    while chunk := list(islice(iterator, size)):
        yield chunk


def insert(model: type[Model], columns: Mapping[str, Sequence[Any]], **shared: Any) -> None:
    """`columns` holds values ready for the driver. Other fields get `shared` or their default."""
    template = model(**shared)
    fields = [field for field in model._meta.concrete_fields if not field.primary_key]
    values = [
        columns[field.name]
        if field.name in columns
        else repeat(field.get_db_prep_save(getattr(template, field.attname), connection))
        for field in fields
    ]
    quote = connection.ops.quote_name
    target = f"{quote(model._meta.db_table)} ({', '.join(quote(str(f.column)) for f in fields)})"
    rows = zip(*values, strict=False)
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            with connection.wrap_database_errors, cursor.copy(f"COPY {target} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
        else:
            marks = ", ".join(["%s"] * len(fields))
            cursor.executemany(f"INSERT INTO {target} VALUES ({marks})", rows)


def fetch_columns(query: QuerySet[Any, Any]) -> Iterator[list[tuple[Any, ...]]]:
    """A `values_list` query in chunks, each as columns of the driver's own values."""
    with connection.cursor() as cursor:
        cursor.execute(*query.query.sql_with_params())
        while rows := cursor.fetchmany(CHUNK_ROWS):
            yield list(zip(*rows, strict=True))


@contextmanager
def roomy_cache() -> Iterator[None]:
    """With its usual 2 MB, SQLite writes an index page out again for nearly every new row."""
    if connection.vendor != "sqlite":
        yield
        return
    database = connection.connection
    (usual,) = database.execute("PRAGMA cache_size").fetchone()
    database.execute(f"PRAGMA cache_size = -{SQLITE_CACHE_KIB}")
    try:
        yield
    finally:
        database.execute(f"PRAGMA cache_size = {usual}")
