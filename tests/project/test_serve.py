"""The real server, in processes of its own."""

import re
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from subprocess import PIPE
from urllib.parse import urlsplit

import pytest
from django.conf import settings

from maintenance.project.server import THREADS_PER_LANE
from tests.project.backup_files import query
from tests.project.installation import PASSWORD, Visitor

PAPER = settings.EXAMPLES_DIR / "paper_example.csv"


def test_from_an_empty_folder_to_a_signed_in_admin_with_a_log(site):
    server = site.serve()
    assert server.url.startswith("http://127.0.0.1:")
    link, port = server.first_admin_path, urlsplit(server.url).port
    root = Visitor(server.url).become_first_admin(link)
    assert root.get("/health/").json() == {"status": "ok", "problems": []}
    assert root.get("/d/1/records/?q=private").ok
    assert root.get("/", headers={"Host": "elsewhere.invalid"}).status_code == 400

    second = site.run("serve", "--port", port)
    assert second.returncode == 1 and second.stderr.count("\n") == 1
    assert "Cannot listen" in second.stderr

    assert server.stop() == 0 or sys.platform == "win32"
    log = (site.folder / "logs" / f"server-{port}.log").read_text("utf-8")
    assert re.search(r"127.0.0.1 'root' GET '/d/1/records/' 200 \d+ ms", log)
    assert "Created the first admin" in log
    assert not any(secret in log for secret in (link, PASSWORD, "private"))
    assert not (site.folder / "backups").exists()


def test_servers_started_together_share_sessions_and_an_import(site):
    first, second = site.serve(), site.serve()
    root = Visitor(second.url).become_first_admin(first.first_admin_path)
    for server in (first, second):
        root.url = server.url
        assert "柴分解" not in root.get("/d/1/paths/").text
    started = root.upload(1, PAPER)
    root.url = first.url
    started = root.accept(root.follow_job(started))
    root.url = second.url
    assert root.follow_job(started).url.endswith("/imports/1/")
    for server in (first, second):
        root.url = server.url
        assert "柴分解" in root.get("/d/1/paths/").text
        assert "Traceback" not in server.said
    assert site.json("paths")["records"] == 60


def test_an_older_database_is_backed_up_then_migrated_and_a_newer_one_refused(site, tmp_path):
    assert site.run("migrate", "imports").returncode == 0
    assert not (site.folder / "backups").exists()
    said = site.run("migrate", "sessions").stdout
    (first,) = (site.folder / "backups").iterdir()
    tables = {name for (name,) in query(first, "SELECT name FROM sqlite_master")}
    assert first.name in said and "imports_batch" in tables and "django_session" not in tables
    first.unlink()
    site.json("backup", older := tmp_path / "older")
    has_plans = "SELECT count(*) > 0 FROM sqlite_master WHERE name LIKE 'planning%'"
    assert query(older, has_plans) == [(0,)]

    server = site.serve()
    assert Visitor(server.url).become_first_admin(server.first_admin_path).get("/d/1/due/").ok
    server.stop()
    (kept,) = (site.folder / "backups").iterdir()
    assert kept.name in server.said and query(kept, has_plans) == [(0,)]

    assert site.json("restore", older, "--replace")["depots"] == []
    assert site.run("migrate", "--check").returncode == 0

    later = "MigrationRecorder(connection).record_applied('records', '9999_later')"
    prelude = "from django.db.migrations.recorder import MigrationRecorder"
    site.run("shell", "-c", f"{prelude}; from django.db import connection; {later}")
    assert "newer release" in site.run("serve", "--port", 0).stderr
    assert "newer release" in site.run("migrate").stderr


def test_numpy_gets_one_thread_unless_told_otherwise(site):
    site.environment = {k: v for k, v in site.environment.items() if "_NUM_THREADS" not in k}
    count = "import numpy, threadpoolctl; print(threadpoolctl.threadpool_info()[0]['num_threads'])"
    assert site.run("shell", "-v", 0, "-c", count).stdout == "1\n"


def test_saves_that_wait_for_a_long_write_hold_up_no_reader(site):
    server = site.serve()
    root = Visitor(server.url).become_first_admin(server.first_admin_path)
    hold = (
        "from depots.models import Depot\n"
        "with Depot.objects.get().writing(): print('held'); input()"
    )
    holder = site.start("shell", "-v", 0, "-c", hold, stdin=PIPE, stdout=PIPE)
    assert holder.stdout.readline() == "held\n"

    def add_team(number):
        data = {"name": f"Team {number}", "is_active": "on"}
        return root.post("/d/1/settings/names/team/new/", data, allow_redirects=False).status_code

    count = 2 * THREADS_PER_LANE + 1
    with ThreadPoolExecutor(count) as pool:
        saves = [pool.submit(add_team, number) for number in range(count)]
        try:
            for _visit in range(5):
                assert root.session.get(f"{server.url}/d/1/records/", timeout=60).ok
            assert not any(save.done() for save in saves)
        finally:
            holder.communicate("\n")
    assert [save.result() for save in saves] == [302] * count


def test_a_malformed_or_oversized_request_is_refused_at_once(site):
    address = urlsplit(site.serve().url)
    too_large = b"POST / HTTP/1.1\r\nHost: localhost\r\nContent-Length: 5000000000\r\n\r\n"
    for request, status in ((b"nonsense\r\n\r\n", b" 400 "), (too_large, b" 413 ")):
        with socket.create_connection((address.hostname, address.port), timeout=60) as line:
            line.sendall(request)
            assert status in line.recv(100)


@pytest.mark.parametrize(
    "name, value, cause",
    [
        ("DATABASE_URL", "localhost/roundhouse", "postgres://"),
        ("ROUNDHOUSE_HTTPS", "1", "ROUNDHOUSE_HOSTS"),
        ("ROUNDHOUSE_DATA_DIR", str(PAPER), "paper_example.csv"),
        ("ROUNDHOUSE_TIME_ZONE", "Beijing", "Asia/Shanghai"),
    ],
)
def test_a_wrong_setting_gets_one_line_that_names_it(site, name, value, cause):
    site.environment[name] = value
    result = site.run("serve", "--port", 0)
    assert result.returncode == 1 and result.stderr.count("\n") == 1, result.stderr
    assert cause in result.stderr
