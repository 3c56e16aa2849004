import os
import secrets
from urllib.parse import urlsplit

import pytest
from django.db import connection

from tests.project.installation import Installation


@pytest.fixture
def site(tmp_path):
    """An empty installation, on the kind of database that the tests run on."""
    if connection.vendor == "sqlite":
        with Installation(tmp_path / "site") as site:
            yield site
        return
    import psycopg

    cluster, name = urlsplit(os.environ["DATABASE_URL"]), f"test_site_{secrets.token_hex(4)}"
    with psycopg.connect(cluster._replace(path="/postgres").geturl(), autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name}")
        with Installation(tmp_path / "site", cluster._replace(path=f"/{name}").geturl()) as site:
            yield site
        admin.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture
def installed(transactional_db, settings, tmp_path):
    """The tests' own database, with real transactions and a data folder to itself."""
    settings.DATA_DIR = tmp_path / "data"
    settings.DATA_DIR.mkdir()
    return settings.DATA_DIR
