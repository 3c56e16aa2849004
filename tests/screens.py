"""Reading a page's lists, and the files that they export."""

import csv
import datetime as dt
import io
import re
from urllib.parse import urljoin

import openpyxl
from bs4 import BeautifulSoup


def soup_of(client, url):
    response = client.get(url)
    assert response.status_code == 200, (url, response)
    return BeautifulSoup(
        response.getvalue() if "html" in response["Content-Type"] else "", "html.parser"
    )


def text_of(element):
    return " ".join(element.get_text(" ").split())


def words_in(response):
    return text_of(BeautifulSoup(response.text, "html.parser"))


def total_of(listing):
    """How many rows a list says that it has."""
    foot = listing.select_one(".listing-foot > span")
    said = foot and re.search(r"of ([\d,]+)", foot.text)
    return int(said[1].replace(",", "")) if said else len(rows_of(listing))


def rows_of(listing):
    return [row for row in listing.select("tbody tr") if not row.select_one(".empty")]


def exported(client, url, listing, label):
    """The header and the rows behind a list's Excel or CSV button."""
    href = listing.find("a", string=re.compile(label))["href"]
    data = client.get(urljoin(url, href)).getvalue()
    if label == "CSV":
        return list(csv.reader(io.StringIO(data.decode("utf-8-sig"))))
    sheet = openpyxl.load_workbook(io.BytesIO(data), read_only=True).active
    return [list(row) for row in sheet.values]


def spellings(cell):
    """The ways in which a screen may show an exported cell."""
    if isinstance(cell, dt.datetime):
        return [f"{cell:%Y-%m-%d %H:%M}"]
    if isinstance(cell, int | float):
        forms = [f",.{digits}{style}" for digits in range(3) for style in "f%"]
        # Templates round a half up, and Python to the even digit.
        return [format(number, form) for number in (cell, cell + 1e-9) for form in forms]
    return [str(cell or "")]


def confirmation_in(warning):
    """What a form sends when it is saved in spite of this warning."""
    return BeautifulSoup(warning.text, "html.parser").select_one("[name=confirmed]")["value"]
