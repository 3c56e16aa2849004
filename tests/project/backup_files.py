"""Looking inside backups, and spoiling them."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

RELEASES = Path(__file__).parent / "releases"


def query(path, sql):
    with closing(sqlite3.connect(path)) as file, file:
        return file.execute(sql).fetchall()


def contents(path):
    """Each table's rows, as dictionaries in a fixed order."""
    names = query(path, "SELECT name FROM sqlite_master WHERE type = 'table'")
    tables = {}
    for table in {name for (name,) in names} - {"sqlite_sequence", "django_migrations"}:
        columns = [column[1] for column in query(path, f"PRAGMA table_info({table})")]
        rows = query(path, f"SELECT * FROM {table} ORDER BY 1")
        tables[table] = [dict(zip(columns, map(_comparable, row), strict=True)) for row in rows]
    return tables


def _comparable(value):
    # PostgreSQL respells JSON: it sorts the keys and drops the escapes.
    if isinstance(value, str) and value.startswith(("{", "[")):
        return json.loads(value)
    return value
