import pytest
from django.urls import reverse
from playwright.sync_api import expect

from depots.access import access_to
from maintenance.analysis.forms import FactorsForm
from maintenance.analysis.models import Profile
from maintenance.analysis.profiles import Factors, active_factors, save_profile

UNCORRECTED = Factors().overridden(alpha={"subgroup": 0})


def test_saving_makes_a_new_active_version(paper, admin, client_of):
    client = client_of(admin)
    for factors in (UNCORRECTED, Factors()):
        client.post(reverse("analysis:tuning", args=[paper.pk]), FactorsForm.data_for(factors))
        assert active_factors(paper) == factors
    client.post(reverse("analysis:activate", args=[paper.pk, 1]))
    assert active_factors(paper) == UNCORRECTED
    saved = Profile.objects.values_list("version", "author", "is_active")
    assert list(saved) == [(2, admin.pk, False), (1, admin.pk, True)]


@pytest.mark.parametrize(
    "field, value",
    [
        ("alpha_team", "2"),
        ("alpha_team", "nan"),
        ("beta_team", "inf"),
        ("beta_team", "x"),
        ("threshold", ""),
    ],
)
def test_a_bad_factor_gets_a_field_error_and_is_not_saved(paper, admin, client_of, field, value):
    data = FactorsForm.data_for(Factors()) | {field: value}
    response = client_of(admin).post(reverse("analysis:tuning", args=[paper.pk]), data)
    assert list(response.context["form"].errors) == [field]
    assert not Profile.objects.exists()


def test_the_preview_follows_the_slider_and_shows_where_the_root_changes(page_of, paper, admin):
    page = page_of(admin)
    page.goto(reverse("analysis:tuning", args=[paper.pk]))
    expect(page.locator(".previews section").first).to_contain_text("0.9710")
    expect(page.locator("#preview")).to_contain_text("0.0393")

    page.get_by_role("slider", name="α Subgroup").fill("60")
    expect(page.locator("#id_alpha_subgroup")).to_have_value("0.01")
    expect(page.locator("#preview")).to_contain_text("Root: Team → Subgroup")
    assert not Profile.objects.exists()


def test_one_click_proposes_the_smallest_alpha_that_puts_team_back(page_of, paper, admin):
    save_profile(access_to(paper.pk, admin), UNCORRECTED)
    page = page_of(admin)
    page.goto(reverse("analysis:tree", args=[paper.pk]))
    page.get_by_role("link", name="Put Team back").click()
    expect(page.locator("#preview")).to_contain_text("Root: Subgroup → Team")
    page.get_by_role("button", name="Save as the active version").click()
    expect(page.get_by_text("Version 2 is saved")).to_be_visible()
    assert active_factors(paper).alpha["subgroup"] == pytest.approx(0.0393, abs=0.00011)


def test_a_node_shows_its_gains_and_opens_its_records(page_of, paper, staff):
    page = page_of(staff)
    page.goto(reverse("analysis:tree", args=[paper.pk]))
    page.get_by_role("link", name="2 more branches").first.click()
    expect(page.get_by_role("link", name="右侧组").first).to_be_visible()
    page.get_by_role("link", name="台车").first.click()
    expect(page.locator(".node-facts h2")).to_contain_text("台车")
    expect(page.locator(".node-facts tbody tr")).to_have_count(2)
    page.get_by_role("link", name="Open its records").click()
    expect(page.get_by_text("1–18 of 18")).to_be_visible()
