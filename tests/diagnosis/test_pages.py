import json
from urllib.parse import parse_qs, urlsplit

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from depots.access import access_to
from depots.errors import Refusal
from depots.models import Component, Locomotive
from maintenance.demo.diagnosis import load_demo
from maintenance.diagnosis.models import Finding, SavedModel
from maintenance.imports.models import Batch
from maintenance.imports.undo import undo_batch
from maintenance.mining.classifier import Classifier
from tests.diagnosis.pages import diagnose_file
from tests.imports.wizard import submit


def url(name, depot, *args):
    return reverse(f"diagnosis:{name}", args=[depot.pk, *args])


def train(client, depot, start, **changes):
    """Go through both steps, keeping what the form proposes."""
    page = client.post(url("new", depot), start, follow=True)
    if "file" in start:
        page = submit(page, accept=1)
    proposed = {field.name: field.value() for field in page.context["form"]}
    chosen = {name: value for name, value in proposed.items() if value is not None}
    chosen |= {"method": "default", "scheme": "cross-validation", **changes}
    return client.post(page.request["PATH_INFO"], chosen, follow=True)


def upload(text):
    return {"file": SimpleUploadedFile("bearings.csv", text.encode())}


@pytest.fixture
def client(client_of, dispatcher):
    return client_of(dispatcher)


@pytest.fixture
def model(client, depot):
    rows = "".join(f"\n{n},{'hot' if n > 60 else 'normal'}" for n in range(20, 100, 2))
    axle = Component.objects.obtain(depot, "Axle box")
    train(client, depot, upload("temperature,finding" + rows), component=axle.pk)
    return SavedModel.objects.get()


def test_training_stores_versioned_json_and_shows_the_rules(client, depot, model):
    assert "temperature &gt; 61</span>" in client.get(model.get_absolute_url()).text
    stored = json.loads(client.get(url("model_file", depot, model.pk)).content)
    assert Classifier.from_json(stored).classes == ("hot", "normal")


def test_a_refused_table_stores_nothing_and_keeps_the_choices(client, depot):
    page = train(client, depot, upload("temperature,finding\n1,hot\n2,hot"), name="Mine")
    assert "only one class" in page.text
    assert not SavedModel.objects.exists()
    assert 'value="Mine"' in client.get(page.context["job"].back_url).text


def test_the_repair_records_can_be_the_table(client, paper):
    train(client, paper, {"records": "1"})
    report = SavedModel.objects.get().report
    assert (report["target"], report["training_rows"]) == ("Fault state", 60)


def test_without_records_the_page_says_so(client, depot):
    assert "no repair records" in client.post(url("new", depot), {"records": "1"}, follow=True).text


def test_a_typed_case_links_to_a_prefilled_work_order(client, depot, model):
    locomotive = Locomotive.objects.obtain(depot, "DF4B-1001")
    page = client.get(url("case", depot, model.pk), {"c0": "88", "locomotive": locomotive.pk})
    assert parse_qs(urlsplit(page.context["order_url"]).query) == {
        "locomotive": ["DF4B-1001"],
        "component": ["Axle box"],
        "description": ["hot, found by the model “bearings”: IF temperature > 61 THEN hot"],
    }


def test_a_typed_case_may_be_empty_but_not_mistyped(client, depot, model):
    case = url("case", depot, model.pk)
    assert client.get(case, {"c0": ""}).context["flags"] == ["“temperature” is missing"]
    assert client.get(case, {"c0": "8o"}).context["form"].errors == {"c0": ["Enter a number."]}


def test_a_file_of_cases_is_listed_filtered_and_exported(client, depot, model):
    cases = upload("样品编号,机车号,temperature\nA1,DF4B-7,90\n=A2,DF4B-8,\nA3,DF4B-9,30")
    check = client.post(url("files", depot, model.pk), cases, follow=True)
    assert check.context["check"]["first_rows"][0]["cells"] == ["90", "hot"]
    page = client.get(submit(check, accept=1).context["results_url"])
    assert page.text.count("Raise an order") == 1
    assert "locomotive=DF4B-7" in page.text
    exported = client.get(page.request["PATH_INFO"], {"flagged": "1", "export": "csv"})
    _header, row = exported.getvalue().decode().splitlines()
    assert row.startswith("3,'=A2,DF4B-8,normal,")
    assert row.endswith("“temperature” is missing")


def test_a_run_and_then_its_model_are_undone_like_any_import(model, dispatcher):
    access = access_to(model.depot_id, dispatcher)
    diagnose_file(access, model, "x", b"temperature\n1")
    for batch, left in zip(Batch.objects.all(), (1, 0), strict=True):
        undo_batch(access, batch)
        assert (Finding.objects.count(), SavedModel.objects.count()) == (0, left)


def test_too_many_cases_are_refused(model, dispatcher):
    with pytest.raises(Refusal, match="100,000"):
        diagnose_file(
            access_to(model.depot_id, dispatcher), model, "x", b"temperature" + b"\n1" * 100_001
        )


@pytest.mark.parametrize("node", ["1", "999", "-1", "x", "²"])
def test_any_node_in_the_url_gives_a_page(client, model, node):
    title = client.get(model.get_absolute_url(), {"node": node}).context["node"]["title"]
    assert title == ("temperature ≤ 61" if node == "1" else "All rows")


def test_rules_export_in_the_order_asked_for(client, model):
    exported = client.get(model.get_absolute_url(), {"sort": "label", "export": "csv"})
    assert exported.getvalue().decode().splitlines()[1] == "2,temperature > 61,hot,19,1.0"


def test_another_depots_model_is_out_of_reach(client_of, outsider, other_depot, model, dispatcher):
    run = diagnose_file(access_to(model.depot_id, dispatcher), model, "x", b"temperature\n1")
    client = client_of(outsider)
    for name in ("rules", "steps", "accuracy", "model_file", "case", "files"):
        assert client.get(url(name, other_depot, model.pk)).status_code == 404
    assert client.get(url("run", other_depot, run.pk)).status_code == 404
    assert client.post(url("delete", other_depot, model.pk)).status_code == 404


def test_deleting_a_model_takes_its_findings(client, depot, model, dispatcher):
    diagnose_file(access_to(model.depot_id, dispatcher), model, "x", b"temperature\n1")
    client.post(url("delete", depot, model.pk))
    assert not SavedModel.objects.exists()
    assert not Finding.objects.exists()


@pytest.mark.parametrize(("language", "defect"), [("en", "Bearing wear"), ("zh-hans", "轴瓦磨损")])
def test_the_demo_model_finds_the_planted_patterns(depot, dispatcher, language, defect):
    model = load_demo(access_to(depot.pk, dispatcher), language)
    assert model.simulated
    assert [item["why"] for item in model.report["ignored"]] == ["identifier", "date", "identifier"]
    assert defect in {rule.label for rule in model.rule_book.rules()}
    assert model.report["evaluation"]["accuracy"] > 0.85
    assert all(finding.case and finding.locomotive for finding in Finding.objects.all())
