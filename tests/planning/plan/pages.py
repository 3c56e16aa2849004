from depots.access import access_to
from depots.models import Level, Locomotive, LocomotiveModel, Role, Team
from maintenance.planning.fleet.logbook import record_repair
from maintenance.planning.fleet.models import Rule
from maintenance.planning.fleet.rulebook import save_rule
from maintenance.planning.plan import capacity, services


def pages(depot, user):
    today = depot.today()
    model = LocomotiveModel.objects.obtain(depot, "<i>planned</i>")
    level = Level.objects.obtain(depot, "<i>fortnightly</i>")
    save_rule(access_to(depot.pk, user), Rule(model=model, level=level, rank=1, days=14))
    locomotive = Locomotive.objects.create(depot=depot, name="<i>P-1</i>", model=model)
    record_repair(access_to(depot.pk, user), locomotive, level, today)
    team = Team.objects.obtain(depot, "<i>fitters</i>")
    capacity.set_capacity(access_to(depot.pk, user), 5, range(7), {team: (16, 2)})
    holiday = capacity.add_special_days(
        access_to(depot.pk, user), today, today, False, "<i>holiday</i>"
    )
    plan = services.make_plan(access_to(depot.pk, user), 30, seconds=1)
    repair = plan.repairs.filter(locomotive=locomotive).first()
    return [
        ("planning:plan", [], Role.STAFF, "GET"),
        ("planning:plan_workbook", [], Role.STAFF, "GET"),
        ("planning:plan_repair", [repair.pk], Role.STAFF, "GET"),
        ("planning:plan_issue", [], Role.DISPATCHER, "GET"),
        ("planning:capacity", [], Role.DISPATCHER, "GET"),
        ("planning:plan_solve", [], Role.DISPATCHER, "POST"),
        ("planning:plan_move", [repair.pk], Role.DISPATCHER, "POST"),
        ("planning:plan_unpin", [repair.pk], Role.DISPATCHER, "POST"),
        ("planning:capacity_add_days", [], Role.DISPATCHER, "GET"),
        ("planning:capacity_remove_days", [holiday.pk], Role.DISPATCHER, "POST"),
    ]
