import datetime as dt
import io
import re
from html import unescape
from xml.etree import ElementTree

import openpyxl
import pytest
from django.urls import reverse

from depots.access import Access, access_to
from depots.models import Locomotive, LocomotiveModel, Team
from maintenance.analysis.profiles import ATTRIBUTES, EXCLUDED, Factors, save_profile
from maintenance.records.services import void_record
from tests.factories import make_record, make_records
from tests.screens import words_in

REPORTS = ("paths", "tree", "rules")


@pytest.fixture
def get(depot, admin, client_of):
    client = client_of(admin)

    def fetch(name, **query):
        response = client.get(reverse(f"analysis:{name}", args=[depot.pk]), query)
        assert response.status_code == 200
        return response

    fetch.client = client
    return fetch


def shown(response):
    return [row.record for row in response.context["table"].paginated_rows]


def test_one_fault_is_not_plural(depot, get):
    make_record(depot, component="Pump")
    for name in REPORTS:
        words = words_in(get(name))
        assert re.search(r"\b1 fault\b", words), name
        assert not re.search(r"\b1 (faults|records|frequent paths)", words), name


def test_the_paths_page_ranks_the_papers_five(paper, get):
    page = get("paths")
    assert [path.faults for path in shown(page)] == [8, 8, 7, 6, 3]
    assert "of the busiest path&#x27;s 8 faults" in page.text
    assert shown(page)[0].contents[0][1] == 2


def test_threshold_and_basis_change_on_the_page(paper, get):
    assert len(shown(get("paths", threshold="0"))) == 9
    assert len(shown(get("paths", basis="all"))) == 2
    assert len(shown(get("rules"))) == 9


def test_every_number_opens_exactly_its_records(paper, get):
    make_records(paper, 5)  # with every step unassigned
    text = get("paths", **{"from": "2026-09-01", "to": "2026-10-20"}).text + get("tree").text
    links = re.findall(r'<a href="([^"]*/records/\?[^"]*)">(?:<strong>)?(\d+)<', text)
    assert len(links) > 20
    for url, number in links:
        assert get.client.get(unescape(url)).context["table"].paginator.count == int(number), url


def test_filters_narrow_the_counts(paper, get):
    locomotive = Locomotive.objects.find(paper, "DF4B-1001")
    locomotive.model = LocomotiveModel.objects.obtain(paper, "DF4B")
    locomotive.save()
    for query, records in [
        ({"locomotive": locomotive.pk}, 5),
        ({"model": locomotive.model_id}, 5),
        ({"model": "none"}, 55),
        ({"team": Team.objects.find(paper, "台车").pk}, 18),
        ({"to": "2026-09-10"}, 10),
    ]:
        assert get("paths", **query).context["report"].counts.records == records


def test_no_answer_is_stale(paper, get, admin):
    assert get("paths").context["report"].counts.faults == 36
    record = make_record(
        paper, team="台车", component="转向架", subgroup="分解组装组", content="new"
    )
    assert shown(get("paths"))[0].faults == 9
    void_record(access_to(paper.pk, admin), record, "wrong locomotive")
    assert shown(get("paths"))[0].faults == 8


def test_a_trend_needs_more_than_chance(depot, get):
    for team, earlier, recent in [("up", 5, 30), ("level", 12, 15), ("down", 20, 2)]:
        make_records(depot, earlier, team=team, date=dt.date(2026, 4, 4))
        make_records(depot, recent, team=team, date=dt.date(2026, 9, 30))
    trends = {path.steps["team"]: (path.earlier, path.trend) for path in shown(get("paths"))}
    assert trends == {"up": (5, 1), "level": (12, 0), "down": (20, -1)}


def test_the_forecast_ranks_a_recent_path_above_an_old_one(depot, get):
    for week in range(60):
        day = depot.today() - dt.timedelta(weeks=week)
        make_records(depot, 2, team="old" if week > 14 else "new", date=day)
    assert shown(get("paths"))[0].steps["team"] == "old"
    assert shown(get("paths", rank="forecast"))[0].steps["team"] == "new"
    assert "Clear: From" in get("paths", rank="forecast", **{"from": "2026-01-01"}).text


@pytest.mark.parametrize("name", REPORTS)
def test_degenerate_logs_say_what_is_going_on(depot, get, name):
    assert "no repair records yet" in get(name).text
    make_record(depot, fault=False)
    assert "None of these records is a fault" in get(name).text
    make_record(depot, team="Wheels")
    assert "Wheels" in get(name).text
    save_profile(
        Access.of_command(depot), Factors().overridden(beta=dict.fromkeys(ATTRIBUTES, EXCLUDED))
    )
    assert "Every attribute is excluded" in get(name).text


def test_a_log_of_faults_only_explains_why_alpha_does_nothing(depot, get):
    make_record(depot, team="Wheels")
    assert "α has no effect" in get("tree").text
    assert "α has no effect" in get("tuning").text
    assert "Fault rate</a>" not in get("paths").text


@pytest.mark.parametrize("name", REPORTS)
@pytest.mark.parametrize("threshold", ["1.1", "-1", "x", "nan", "inf", "1e-999999"])
def test_a_bad_threshold_gets_a_field_error(paper, get, name, threshold):
    assert list(get(name, threshold=threshold).context["form"].errors) == ["threshold"]


def test_another_depots_team_is_no_filter(paper, other_depot, get):
    team = Team.objects.obtain(other_depot, "Secret")
    page = get("paths", team=team.pk)
    assert list(page.context["form"].errors) == ["team"]
    assert "Secret" not in page.text


def test_paths_export_with_a_column_for_each_step(paper, get):
    sheet = openpyxl.load_workbook(io.BytesIO(get("paths", export="xlsx").getvalue())).active
    rows = list(sheet.values)
    assert rows[0][:5] == ("Rank", "Team", "Component", "Subgroup", "Faults")
    assert (len(rows), rows[1][:5]) == (6, (1, "柴分解", "柴油机", "前后端", 8))


def test_the_svg_download_is_well_formed_whatever_the_names(depot, get):
    make_record(depot, team="<script>&\x01")
    root = ElementTree.fromstring(get("tree", export="svg").content)
    assert "<script>&" in "".join(root.itertext())
    assert not [node for node in root.iter() if node.tag.endswith("script")]


def test_hundreds_of_components_stay_folded_until_asked_for(depot, get):
    make_records(depot, 20, team="A", component="busy")
    for number in range(300):
        make_record(depot, team="A", component=f"part {number}")
    boxes = get("tree").context["diagram"].boxes
    assert [box.caption.title for box in boxes if box.is_summary] == ["300 more branches"]
    unfolded = get.client.get(reverse("analysis:tree", args=[depot.pk]) + boxes[-1].url)
    assert len(unfolded.context["diagram"].boxes) == len(boxes) + 20
