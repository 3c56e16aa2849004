"""Which release a database is from, and which of its tables a backup holds."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.apps.registry import Apps
from django.core.management import call_command
from django.core.management.commands.migrate import Command as MigrateCommand
from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.models import Model
from django.db.utils import ConnectionHandler
from django.utils.translation import gettext as _

from depots.errors import Refusal

# A session would sign in whoever reads the backup, and the rest is work in progress.
LEFT_OUT = [
    "django_session",
    "depots_job",
    "depots_submission",
    "imports_uploadpart",
    "imports_upload",
]

Migration = tuple[str, str]


def applied_migrations() -> set[Migration]:
    loader = MigrationLoader(connection)
    applied = set(loader.applied_migrations)
    known = set(loader.disk_migrations).union(
        *(migration.replaces for migration in loader.disk_migrations.values())
    )
    if applied - known:
        raise Refusal(_("This data is from a newer release of Roundhouse. Install that release."))
    return applied & set(loader.graph.nodes)


def needs_migrating() -> bool:
    executor = MigrationExecutor(connection)
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))


def migrate() -> None:
    """Django's own command, for callers that hold the lock and have seen to a backup."""
    if needs_migrating():
        call_command(MigrateCommand(), verbosity=0, skip_checks=True)


def stored_models(apps: Apps) -> list[type[Model]]:
    models = apps.get_models(include_auto_created=True)
    return [model for model in models if model._meta.can_migrate(connection)]


@contextmanager
def working_on(path: Path) -> Iterator[BaseDatabaseWrapper]:
    """Make a SQLite file this thread's default database, so no migration can reach the real one."""
    options = {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": path,
        # The file is a draft, thrown away on any failure.
        "OPTIONS": {"init_command": "PRAGMA synchronous=OFF; PRAGMA cache_size=-200000"},
    }
    real = connections[DEFAULT_DB_ALIAS]
    file = ConnectionHandler({DEFAULT_DB_ALIAS: options}).create_connection(DEFAULT_DB_ALIAS)
    connections[DEFAULT_DB_ALIAS] = file
    try:
        yield file
    finally:
        connections[DEFAULT_DB_ALIAS] = real
        file.close()
