import datetime as dt
from typing import Any, NamedTuple

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponseBase, QueryDict
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST

from depots.access import DepotRequest, depot_view
from depots.errors import Refusal
from depots.models import Depot, Role
from depots.toolkit.fields import refusals_as_messages
from depots.toolkit.jobs import Progress, start_job
from depots.toolkit.listing import ALL_ROWS, MOST_PRINTED, render_lists
from depots.toolkit.spreadsheets import Sheet, workbook_download
from maintenance.planning.plan import services
from maintenance.planning.plan.capacity import each_day, team_names
from maintenance.planning.plan.forms import HORIZONS, IssueFilter, MoveForm, PlanFilter, SolveForm
from maintenance.planning.plan.load import Load
from maintenance.planning.plan.models import Plan, PlannedRepair, ShopCapacity, Shortfall
from maintenance.planning.plan.situation import Situation
from maintenance.planning.plan.tables import PlanTable, RepairTable, ShortfallTable, hours_text
from maintenance.planning.plan.timeline import Timeline

DEFAULT_HORIZON = 60
TIMELINE_ROWS = 300
ISSUE_AHEAD = dt.timedelta(days=7)


def plan_url(depot: Depot) -> str:
    return reverse("planning:plan", args=[depot.pk])


def _shortfalls(plan: Plan) -> list[Shortfall]:
    return list(
        plan.shortfalls.select_related("locomotive", "level").prefetch_related("teams__team")
    )


def _tables(*tables: PlanTable, outdated: list[str]) -> tuple[PlanTable, ...]:
    for table in tables if outdated else ():
        table.warning = " ".join([_("This plan is out of date."), *outdated])
    return tables


@depot_view(Role.STAFF)
def plan_page(request: DepotRequest, depot: Depot) -> HttpResponseBase:
    plan = services.plan_of(depot)
    context: dict[str, Any] = {
        "title": _("Shop plan"),
        "plan": plan,
        "has_capacity": ShopCapacity.objects.filter(depot=depot).exists(),
        "horizons": HORIZONS,
        "horizon": plan.days if plan else DEFAULT_HORIZON,
    }
    if plan is None:
        return render(request, "planning/plan/plan.html", context)

    form = PlanFilter(request.GET, depot=depot)
    form.is_valid()
    repairs, shortfalls, teams = services.repairs_of(plan), _shortfalls(plan), team_names(depot)
    situation = Situation(depot, plan.fault_hours)
    first, last = form.days_shown(plan, situation.today)
    shown = [repair for repair in repairs if form.admits(repair, first, last)]
    outdated = situation.outdated(plan, repairs)
    table, late = _tables(RepairTable(shown, teams), ShortfallTable(shortfalls), outdated=outdated)
    timeline = Timeline(first, last, Load(situation.shop, repairs))
    rows = timeline.rows(shown, filter(form.admits_shortfall, shortfalls))
    context |= {
        "form": form,
        "table": table,
        "shortfalls": late,
        "timeline": timeline,
        "load_rows": timeline.load_rows(teams),
        "rows": Paginator(
            rows, MOST_PRINTED if ALL_ROWS in request.GET else TIMELINE_ROWS
        ).get_page(request.GET.get("rows")),
        "today": situation.today,
        "may_move": request.access.is_dispatcher,
        "limit_label": _("Last day to come in"),
        "outdated": outdated,
        "overbooked": timeline.load.overbooked_days(),
        "totals": {
            "repairs": len(repairs),
            "ordered": sum(bool(each.order_id) for each in repairs),
            "late": len(shortfalls),
            "overdue_days": sum(each.overdue_days for each in shortfalls),
            "km_given_up": sum(each.km_given_up or 0 for each in repairs),
        },
    }
    return render_lists(request, "planning/plan/plan.html", context)


@depot_view(Role.STAFF)
def workbook(request: DepotRequest, depot: Depot) -> HttpResponseBase:
    plan = services.plan_of(depot)
    if plan is None:
        return redirect(plan_url(depot))
    repairs, teams = services.repairs_of(plan), team_names(depot)
    situation = Situation(depot, plan.fault_hours)
    lists = RepairTable(repairs, teams), ShortfallTable(_shortfalls(plan))
    outdated = situation.outdated(plan, repairs)
    sheets = [table.sheet(table.title) for table in _tables(*lists, outdated=outdated)]
    load = Load(situation.shop, repairs)
    timeline = Timeline(plan.start, plan.last, load)
    resources = timeline.load_rows(teams)
    days = [
        [day.date, *(round(load.used(each.resource, day.date), 2) for each in resources)]
        for day in timeline.days
        if day.working
    ]
    available = [_("Can be planned"), *(each.available for each in resources)]
    header = [_("Date"), *(each.name for each in resources)]
    sheets.append(Sheet(_("Load by day"), header, [available, *days]))
    return workbook_download(_("Shop plan"), sheets)


@depot_view(Role.DISPATCHER)
@require_POST
def solve(request: DepotRequest, depot: Depot) -> HttpResponseBase:
    form = SolveForm(request.POST)
    if not form.is_valid():
        messages.error(request, _("A plan covers 30 to 90 days."))
        return redirect(plan_url(depot))
    return _solve_then(request, form.cleaned_data["days"], plan_url(depot))


def _solve_then(request: DepotRequest, days: int, url: str) -> HttpResponseBase:
    def work(progress: Progress) -> str:
        services.make_plan(request.access, days, progress)
        return url

    return start_job(request, _("Planning the shop's work"), work, plan_url(request.depot))


class DayChoice(NamedTuple):
    day: dt.date
    refusal: str
    short: str
    late: int
    note: str


@depot_view(Role.STAFF)
def repair_page(request: DepotRequest, depot: Depot, pk: int) -> HttpResponseBase:
    repair = PlannedRepair.objects.filter(plan__depot=depot, pk=pk).first()
    if repair is None:
        messages.warning(request, _("That repair is no longer on that day in the plan."))
        return redirect(plan_url(depot))
    movable = request.access.is_dispatcher and not repair.order_id
    context = {
        "title": str(repair),
        "repair": repair,
        "hours": hours_text(repair.hours, team_names(depot)),
        "weeks": _weeks(depot, repair) if movable else [],
    }
    return render(request, "planning/plan/repair.html", context)


def _weeks(depot: Depot, repair: PlannedRepair) -> list[list[DayChoice]]:
    openings, last = services.Openings(depot, repair), repair.plan.last
    monday = openings.today - dt.timedelta(openings.today.weekday())
    choices = []
    for day in each_day(monday, last + dt.timedelta(6 - last.weekday())):
        refusal, short = openings.refusal(day), openings.short(day)
        note = _("Short: %s") % short if short else _("Free")
        late = max((day - (repair.limit or day)).days, 0)
        choices.append(DayChoice(day, refusal, short, late, "—" if refusal else note))
    return [choices[n : n + 7] for n in range(0, len(choices), 7)]


@depot_view(Role.DISPATCHER)
@require_POST
def move(request: DepotRequest, depot: Depot, pk: int) -> HttpResponseBase:
    filters = QueryDict(request.POST.get("back", "")).urlencode()
    back = f"{plan_url(depot)}{'?' if filters else ''}{filters}#at=repair-{pk}"
    form = MoveForm(request.POST)
    try:
        if not form.is_valid():
            raise Refusal(_("Choose a day."))
        repair = services.pin(request.access, pk, form.cleaned_data["start"])
    except Refusal as refusal:
        messages.error(request, str(refusal))
        return redirect(back)
    if "again" in request.POST:
        return _solve_then(request, repair.plan.days, back)
    values = {"repair": repair, "day": repair.start, "limit": repair.limit}
    if repair.days_late:
        text = _("%(repair)s is pinned to %(day)s, after its limit of %(limit)s.")
        messages.warning(request, text % values)
    else:
        messages.success(request, _("%(repair)s is pinned to %(day)s.") % values)
    return redirect(back)


@depot_view(Role.DISPATCHER)
@require_POST
def unpin(request: DepotRequest, depot: Depot, pk: int) -> HttpResponseBase:
    with refusals_as_messages(request):
        repair = services.unpin(request.access, pk)
        messages.success(request, _("%s may move when you plan again.") % repair)
    return redirect(f"{plan_url(depot)}#at=repair-{pk}")


@depot_view(Role.DISPATCHER)
def issue(request: DepotRequest, depot: Depot) -> HttpResponseBase:
    plan = services.plan_of(depot)
    if plan is None:
        return redirect(plan_url(depot))
    if request.method == "POST":
        return _issue_ticked(request, depot)

    repairs = services.repairs_of(plan)
    waiting = [each for each in repairs if not each.order_id]
    usual = max([depot.today() + ISSUE_AHEAD, *(each.start for each in waiting[:1])])
    form = IssueFilter({"until": request.GET.get("until") or usual})
    until = form.cleaned_data["until"] if form.is_valid() else usual
    context = {
        "title": _("Issue work orders"),
        "plan": plan,
        "form": form,
        "repairs": [each for each in waiting if each.start <= until],
        "outdated": Situation(depot, plan.fault_hours).outdated(plan, repairs),
    }
    return render(request, "planning/plan/issue.html", context)


def _issue_ticked(request: DepotRequest, depot: Depot) -> HttpResponseBase:
    ticked = {int(pk) for pk in request.POST.getlist("repair") if pk.isdecimal() and len(pk) < 19}
    try:
        if not ticked:
            raise Refusal(_("Tick at least one repair."))
        services.issue_orders(request.access, ticked)
    except Refusal as refusal:
        messages.error(request, str(refusal))
        return redirect(request.get_full_path())
    text = ngettext(
        "%d repair now has a work order.", "%d repairs now have work orders.", len(ticked)
    )
    messages.success(request, text % len(ticked))
    return redirect(plan_url(depot))
