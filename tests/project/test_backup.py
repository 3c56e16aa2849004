import threading

import pytest
from django.apps import apps
from django.core.management import CommandError, call_command
from django.db import DatabaseError, connection
from django.urls import reverse

from depots.models import AuditEntry, Depot, User
from maintenance.project import locks
from maintenance.project.backups import postgres, schema
from maintenance.records.models import Record
from tests.factories import make_record, make_records
from tests.project.backup_files import contents, query

pytestmark = pytest.mark.usefixtures("installed")


@pytest.fixture
def backup(paper, run_json, tmp_path):
    file = tmp_path / "周一 #1 50%.bak"
    assert run_json("backup", file)["bytes"] == file.stat().st_size
    return file


def refusal(*arguments):
    with pytest.raises(CommandError) as caught:
        call_command(*map(str, arguments))
    return str(caught.value)


def test_a_backup_is_one_file_with_the_name_given_and_no_session(
    paper, admin, client_of, run_json, tmp_path
):
    key = client_of(admin).session.session_key
    (folder := tmp_path / "out").mkdir()
    run_json("backup", folder / "monday")
    assert query(folder / "monday", "SELECT count(*) FROM records_record") == [(60,)]
    assert [file.name for file in folder.iterdir()] == ["monday"]
    assert key.encode() not in (folder / "monday").read_bytes()


def test_nothing_in_a_backup_points_to_what_it_leaves_out():
    models = schema.stored_models(apps)
    assert set(schema.LEFT_OUT) <= {model._meta.db_table for model in models}
    for model in models:
        targets = {f.related_model._meta.db_table for f in model._meta.fields if f.is_relation}
        assert model._meta.db_table in schema.LEFT_OUT or not targets & set(schema.LEFT_OUT)


def test_a_backup_is_of_one_moment_while_people_write(depot, run_json, tmp_path):
    over, writing = threading.Event(), threading.Event()

    def write():
        while not over.wait(0.002):
            with depot.writing():
                make_records(depot, 3)
                AuditEntry.objects.create(action="Three more")
            writing.set()
        connection.close()

    (writer := threading.Thread(target=write)).start()
    try:
        assert writing.wait(60)
        run_json("backup", tmp_path / "busy")
    finally:
        over.set()
        writer.join()
    tables = contents(tmp_path / "busy")
    assert len(tables["records_record"]) == 3 * len(tables["depots_auditentry"]) > 0


def test_a_backup_writes_over_nothing_unless_told_to(backup, paper, run_json, tmp_path):
    before = backup.read_bytes()
    make_record(paper)
    assert "--replace" in refusal("backup", backup)
    assert backup.read_bytes() == before
    assert "not a file" in refusal("backup", tmp_path, "--replace")
    assert "no folder" in refusal("backup", tmp_path / "absent" / "file")
    if connection.vendor == "sqlite":
        assert "live" in refusal("backup", connection.settings_dict["NAME"], "--replace")
    run_json("backup", backup, "--replace")
    assert len(contents(backup)["records_record"]) == 61


def test_restore_replaces_data_only_when_told_to_and_keeps_it(backup, paper, run_json):
    make_record(paper)
    assert "--replace" in refusal("restore", backup)
    assert Record.objects.count() == 61
    result = run_json("restore", backup, "--replace")
    assert result["depots"] == [{"depot": "North", "records": 60}]
    assert AuditEntry.objects.first().action == "Restored a backup"
    assert run_json("restore", result["kept"], "--replace")["depots"][0]["records"] == 61


def test_the_ids_of_removed_rows_are_not_used_again_after_a_restore(depot, run_json, tmp_path):
    removed = make_records(depot, 3)[-1].pk
    Record.objects.filter(pk=removed).delete()
    run_json("backup", tmp_path / "file")
    run_json("restore", tmp_path / "file", "--replace")
    assert make_record(depot).pk == removed + 1


def overwrite_a_page(file):
    ((page,),) = query(file, "SELECT rootpage FROM sqlite_master WHERE name = 'record_by_date'")
    with file.open("r+b") as content:
        content.seek((page - 1) * 4096)
        content.write(bytes(4096))


def test_a_bad_file_is_refused_with_its_cause_and_changes_nothing(backup, paper, installed):
    whole = backup.read_bytes()
    make_record(paper)

    def spoil(sql):
        return lambda file: query(file, sql)

    newer = "INSERT INTO django_migrations VALUES (999, 'records', '9999_later', '2099-01-01')"
    for harm, cause in [
        (lambda file: file.unlink(), "No such file"),
        (lambda file: file.write_bytes(b""), "not a Roundhouse backup"),
        (lambda file: file.write_text("date,locomotive\n"), "not a Roundhouse backup"),
        (lambda file: (file.unlink(), query(file, "CREATE TABLE t (a)")), "not a Roundhouse"),
        (lambda file: file.write_bytes(whole[: len(whole) // 2]), "failed its check"),
        (overwrite_a_page, "failed its check"),
        (spoil("DELETE FROM depots_locomotive"), "records_record"),
        (spoil("DROP TABLE imports_batch"), "imports_batch"),
        (spoil(newer), "newer release"),
    ]:
        backup.write_bytes(whole)
        harm(backup)
        assert cause in refusal("restore", backup, "--replace")
        assert Record.objects.count() == 61
    assert list(installed.iterdir()) == []


def test_a_copy_that_postgresql_rejects_halfway_leaves_the_data_as_it_was(backup):
    if connection.vendor != "postgresql":
        pytest.skip("needs PostgreSQL")
    query(backup, "UPDATE records_record SET date = 'never' WHERE id % 50 = 0")
    with pytest.raises(DatabaseError, match="never"):
        postgres.replace_from_file(backup)
    assert Record.objects.count() == 60
    with connection.cursor() as cursor:
        assert "team_id" in connection.introspection.get_relations(cursor, "records_record")


def test_restore_waits_for_the_servers_to_be_stopped(backup, run_json):
    with locks.serving():
        assert "Stop it first" in refusal("restore", backup, "--replace")
    assert run_json("restore", backup, "--replace")["kept"]


def test_restore_needs_no_flag_on_an_empty_installation(backup, site):
    assert site.json("restore", backup)["kept"] is None
    assert site.json("paths")["faults"] == 36


def test_a_ruined_database_can_be_restored_over_and_is_kept(backup, site):
    if connection.vendor != "sqlite":
        pytest.skip("needs SQLite")
    (site.folder / "roundhouse.sqlite3").write_bytes(ruin := b"ruined" * 5000)
    assert "--replace" in site.run("restore", backup).stderr
    result = site.json("restore", backup, "--replace")
    assert result["depots"][0]["records"] == 60
    assert (site.folder / result["kept"]).read_bytes() == ruin


def test_only_the_installations_admin_downloads_a_backup(
    paper, admin, client_of, installed, tmp_path
):
    assert client_of(admin).post(reverse("backup")).status_code == 403
    root = client_of(User.objects.create_superuser("root"))
    response = root.post(reverse("backup"))
    (file := tmp_path / response.filename).write_bytes(response.getvalue())
    assert "no-store" in response["Cache-Control"]
    assert query(file, "SELECT name FROM depots_depot") == [(Depot.objects.get().name,)]
    assert AuditEntry.objects.first().action == "Downloaded a backup"
    assert list(installed.iterdir()) == []


def test_the_button_downloads_it(paper, page_of):
    page = page_of(User.objects.create_superuser("root"), "zh-hans")
    page.goto(reverse("installation"))
    with page.expect_download() as download:
        page.get_by_role("button", name="下载备份").click()
    assert len(contents(download.value.path())["records_record"]) == 60
