"""In the demo, a number, its list, its printout and its export agree."""

import io
import re
from collections import Counter
from urllib.parse import urldefrag, urljoin, urlsplit

import pytest
from django.urls import reverse
from pypdf import PdfReader

from depots.models import Depot, User
from depots.toolkit.listing import MOST_PRINTED
from maintenance.demo.loading import DEMO_USERS, load_demo
from tests.screens import exported, rows_of, soup_of, spellings, text_of, total_of

# Of links that differ only in ids and dates, this many are followed from each kind of page.
MOST_ALIKE = 3


@pytest.fixture
def demo(transactional_db):
    depot = load_demo("en", "x")
    Depot.objects.update(time_zone="Asia/Shanghai")
    return depot


def kind_of(url):
    return re.sub(r"\d+|(?<==)[^&#]*(%|\+|DF|HX)[^&#]*", "0", url)


def walk(client, depot):
    """One page of each kind that links lead to from the menu."""
    home = reverse("dashboard:home", args=[depot.pk])
    waiting, seen = [home], {kind_of(home)}
    for url in waiting:
        yield url, (soup := soup_of(client, url))
        for anchor in soup.select("a[href]"):
            target = urldefrag(urljoin(url, anchor["href"])).url
            kind = kind_of(urlsplit(target).path)
            if target.startswith(home) and kind not in seen and "export=" not in target:
                seen.add(kind)
                waiting.append(target)


def linked_numbers(url, soup):
    """Each link that states a whole number, as opposed to a name, a date or a share."""
    for anchor in soup.select("main a[href]"):
        if anchor.find_parent(class_=["pagination", "diagram", "timeline"]) or anchor.find_parent(
            "thead"
        ):
            continue
        stated = anchor.select_one("strong, .tag, title") or anchor
        if stated.select_one(".tag"):
            stated = next(stated.children)
        text = text_of(stated).rpartition(": ")[2]
        if found := re.fullmatch(r"(?:Show all )?([\d,]+)(?: faults?| due dates? .*)?", text):
            yield int(found[1].replace(",", "")), urljoin(url, anchor["href"])


def figures_at(client, url):
    """What a number that leads here may be: a list's length, or the sum of one of its columns."""
    address, fragment = urldefrag(url)
    soup = soup_of(client, address)
    start = soup.find(id=fragment) if fragment else soup.main
    listing = start.select_one(".listing, table") or start.find_next(class_=["listing", "empty"])
    is_its_own = listing and (start.name != "h2" or listing.find_previous("h2") is start)
    yield total_of(listing) if is_its_own else 0
    if listing and listing.find("a", string=re.compile("Excel")):
        for column in zip(*exported(client, address, listing, "Excel")[1:], strict=False):
            yield round(sum(cell for cell in column if isinstance(cell, int | float)))


def test_every_linked_number_opens_that_many_rows(demo, client_of):
    wrong, followed = [], Counter()
    for name in DEMO_USERS:
        client = client_of(User.objects.get(username=name))
        for url, soup in walk(client, demo):
            for number, target in linked_numbers(url, soup):
                # These are a meter's km and the numbers of rules and lines, which count nothing.
                if re.search(r"/mileage/\d+/$|node=|/case/", target):
                    continue
                is_personal = urlsplit(url).path == reverse("dashboard:home", args=[demo.pk])
                kind = (name if is_personal else "", kind_of(url), kind_of(target))
                followed[kind] += 1
                if followed[kind] <= MOST_ALIKE and number not in figures_at(client, target):
                    wrong.append((name, url, number, target, next(figures_at(client, target))))
    assert not wrong, "\n".join(map(str, wrong))
    assert len(followed) > 70


def words_of(row):
    """What a row says, without its buttons and its small print."""
    for extra in row.select(".d-print-none, .btn, form, small, .hint, svg, .usual b"):
        extra.extract()
    return re.findall(r"(?<![>\d])[^\s→★⚠·–—();,>%]+(?:,\d{3})*(?:\.\d+)?", text_of(row))


def test_every_export_and_printout_has_the_rows_of_its_screen(demo, client_of, page_of):
    admin = User.objects.get(username="admin")
    client, tab, long_lists, wrong = client_of(admin), page_of(admin), 0, []
    tab.add_init_script("window.print = () => (document.body.dataset.printed = 1)")
    more = [
        f"records/?from={demo.today().replace(day=1, year=demo.today().year - 1)}&team=1&fault=1",
        "orders/?state=all",
    ]
    home = reverse("dashboard:home", args=[demo.pk])
    for url in [*(url for url, _soup in walk(client, demo)), *(home + each for each in more)]:
        whole = f"{url}{'&' if '?' in url else '?'}all_rows=1"
        lists = [
            each
            for each in soup_of(client, whole).select(".listing")
            if each.find("a", string=re.compile("CSV"))
        ]
        for listing in lists:
            header, *rows = exported(client, url, listing, "Excel")
            assert (
                len(rows) == len(exported(client, url, listing, "CSV")) - 1 == total_of(listing)
            ), url
            for shown, cells in zip(rows_of(listing), rows, strict=False):
                told = " ".join(text for cell in header + cells for text in spellings(cell))
                told += " unassigned" if None in cells else ""  # the screen's word for no name
                assert "<" not in re.sub(r" [<>]", "", told), url
                wrong += [(url, word) for word in words_of(shown) if word not in told][:1]
        printed = [each for each in lists if total_of(each) <= MOST_PRINTED]
        if not printed or len(printed) < len(lists):
            continue
        tab.goto(url)
        long_lists += tab.locator("[data-paged]").count()
        tab.locator("[data-print]").first.click()
        tab.wait_for_selector("[data-printed]")
        pages = PdfReader(io.BytesIO(tab.pdf())).pages
        on_paper = Counter(re.sub(r"\W", "", "".join(page.extract_text() for page in pages)))
        on_screen = Counter(
            re.sub(
                r"\W",
                "",
                "".join(w for each in lists for row in rows_of(each) for w in words_of(row)),
            )
        )
        assert all(len(rows_of(each)) == total_of(each) for each in lists), url
        assert not {char: n for char, n in (on_screen - on_paper).items() if char.isdigit()}, url
    assert not wrong, "\n".join(map(str, dict(wrong).items()))
    assert long_lists >= 8
