"""The demo: a simulated depot, and the paper's example as a second one."""

from dataclasses import replace

import numpy as np
from django.conf import settings
from django.contrib.auth.hashers import make_password
from django.utils import translation
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from depots.access import Access
from depots.models import Depot, Role, Team, User
from depots.people import grant_role
from maintenance.alerts.services import check_alerts
from maintenance.analysis.paths import PathReport
from maintenance.analysis.profiles import Factors, save_profile
from maintenance.analysis.trees import RepairTree
from maintenance.demo import diagnosis as diagnosis_demo
from maintenance.demo import failures as failures_demo
from maintenance.demo import fleet as fleet_demo
from maintenance.demo import orders as orders_demo
from maintenance.demo import photos as photos_demo
from maintenance.demo import plan as plan_demo
from maintenance.demo import states as states_demo
from maintenance.demo import upkeep as upkeep_demo
from maintenance.demo.history import create_fleet, simulate_records
from maintenance.imports.services import import_columns, import_file

DEMO_USERS = {
    "dispatcher": _("Dispatcher"),
    "foreman": _("Foreman"),
    "staff": _("Depot staff"),
    "fitter": _("Fitter"),
    "driver": _("Driver"),
    "admin": _("Admin"),
}
_ROLES = {"admin": Role.ADMIN, "dispatcher": Role.DISPATCHER, "driver": Role.DRIVER}


def load_demo(language: str, password: str) -> Depot:
    with translation.override(language):
        hashed = make_password(password)
        users = {
            name: User(username=name, name=str(role), password=hashed, is_superuser=name == "admin")
            for name, role in DEMO_USERS.items()
        }
        depot = Depot.objects.create(name=gettext("Demo depot"), simulated=True)
        paper = Depot.objects.create(name=gettext("The paper's example"), simulated=True)
        for each in (depot, paper):
            for name, user in users.items():
                grant_role(Access.of_command(each), user, _ROLES.get(name, Role.STAFF))

        admin, dispatcher = (Access(users[n], depot, _ROLES[n]) for n in ("admin", "dispatcher"))
        random = np.random.default_rng(1)
        with depot.writing():
            columns = simulate_records(create_fleet(depot, random), depot.today(), language, random)
        import_columns(dispatcher, gettext("Simulated history"), columns)
        bogie_shop = Team.objects.find(depot, "台车" if language == "zh-hans" else "Bogie shop")
        grant_role(admin, users["foreman"], Role.STAFF, bogie_shop)
        grant_role(admin, users["fitter"], Role.STAFF, team=bogie_shop, is_inspector=False)
        upkeep_demo.load_demo(admin, bogie_shop)
        # With this many components, team needs help to keep the root.
        alphas = RepairTree(PathReport(depot, {}, Factors())).alphas_for_team_root()
        save_profile(admin, Factors().overridden(alphas), gettext("Team at the root"))
        import_file(replace(dispatcher, depot=paper), settings.EXAMPLES_DIR / "paper_example.csv")

        fleet_demo.load_demo(admin, language)
        orders_demo.load_demo(depot, users, language)
        failures_demo.load_demo(dispatcher, language)
        photos_demo.load_demo(dispatcher)
        states_demo.load_demo(admin)
        plan_demo.load_demo(dispatcher, language)
        diagnosis_demo.load_demo(dispatcher, language)
    depot.refresh_from_db()
    check_alerts(depot)
    return depot
