"""What the load and fault benchmarks share: a loaded installation, and what its users do."""

import csv
import datetime as dt
import os
import re
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from multiprocessing import get_context

from benchmarks.site import open_site, simulated_columns, simulated_depot
from tests.project.installation import PASSWORD, Visitor


def load_installation(site, rows, users):
    """Give `site` a simulated depot and its dispatchers, unless it has them. Returns its id."""
    # Django is set up once in a process, and a benchmark may load several databases.
    with ProcessPoolExecutor(1, get_context("spawn")) as child:
        url = site.environment["DATABASE_URL"]
        return child.submit(_load, str(site.folder), url, rows, users).result()


def _load(folder, database_url, rows, users):
    os.environ.update(ROUNDHOUSE_BENCHMARK_DIR=folder, ROUNDHOUSE_TIME_ZONE="UTC")
    open_site(database_url)
    from django.contrib.auth.hashers import make_password
    from django.db import connection

    from depots.access import Access
    from depots.models import Depot, Role, User
    from depots.people import grant_role
    from maintenance.project.backups.postgres import foreign_keys_checked_last

    with ExitStack() as loading:
        if database_url and not Depot.objects.exists():
            cursor = loading.enter_context(connection.cursor())
            loading.enter_context(foreign_keys_checked_last(cursor, ["records_record"]))
        depot = simulated_depot(rows)
    password = make_password(PASSWORD)
    for number in range(users):
        user, _created = User.objects.get_or_create({"password": password}, username=f"u{number}")
        grant_role(Access.of_command(depot), user, Role.ADMIN)
    return depot.pk


def write_ledger(path, rows, label):
    """A file of new records, whose locomotives' names and tickets start with `label`."""
    columns = simulated_columns(rows, yesterday())
    columns["locomotive"] = f"{label} " + columns["locomotive"]
    columns["ticket"] = [f"{label}-{row}" for row in range(rows)]
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([columns, *zip(*columns.values(), strict=True)])
    return path


def yesterday():
    return dt.datetime.now(dt.UTC).date() - dt.timedelta(1)


class User(Visitor):
    """Signed in, and keeping count of the tickets that the server said it had saved."""

    def __init__(self, url, depot_id, number):
        super().__init__(url)
        if not self.sign_in(f"u{number}"):
            raise RuntimeError("Signing in failed")
        self.home, self.number = f"/d/{depot_id}/", number
        self.attempts, self.acknowledged = 0, []
        form = self.get(f"{self.home}records/new/").text
        # A long list comes as JSON rows rather than as options.
        self.choices = {
            name: re.findall(r'(?:value="|\[)(\d+)[",]', options)
            for name, options in re.findall(r'<select name="(\w+)"(.*?)</select>', form, re.S)
        }

    def record(self, ticket):
        chosen = {
            name: self.choices[name][self.attempts % len(self.choices[name])]
            for name in ("locomotive", "component", "team")
        }
        return chosen | {"date": yesterday(), "fault": True, "ticket": ticket, "content": ticket}

    def save(self):
        """Enter a record. Returns the path of its page, or None if the server did not save it."""
        self.attempts += 1
        ticket = f"saved-{self.number}-{self.attempts}"
        values = self.record(ticket) | {"finish": ""}
        response = self.post(f"{self.home}records/new/", values, allow_redirects=False)
        if warned := re.search(r'name="confirmed"\s+value="(\w+)"', response.text):
            values["confirmed"] = warned[1]
            response = self.post(f"{self.home}records/new/", values, allow_redirects=False)
        if not re.search(r"/records/\d+/$", response.headers.get("Location", "")):
            return None
        self.acknowledged.append(ticket)
        return response.headers["Location"]

    def menu(self):
        """The address of each page in the side menu, by its label."""
        menu = re.search(r'<nav[^>]*id="menu".*?</nav>', self.get(self.home + "paths/").text, re.S)
        links = re.findall(rf'href="({self.home}[^"]*)"[^>]*>([^<]+)<', menu[0])
        return {label.strip(): path for path, label in links}
