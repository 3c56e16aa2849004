from django.urls import reverse
from playwright.sync_api import expect

from depots.models import Team


def test_a_printed_list_names_its_filters(page_of, paper, staff):
    tab, team = page_of(staff), Team.objects.find(paper, "台车")
    url = reverse("records:list", args=[paper.pk])
    tab.goto(f"{url}?from=2026-09-05&to=&team={team.pk}&fault=0&voided=on")
    words = tab.get_by_text("From: 2026-09-05 · Team: 台车 · Fault state: No fault · Voided only")
    expect(words).to_be_hidden()
    tab.emulate_media(media="print")
    expect(words).to_be_visible()
