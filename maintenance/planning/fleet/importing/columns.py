"""What each fleet table holds, and the headers by which its columns are recognised."""

from typing import Any, NamedTuple

from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from depots.models import Role

LABELS = {
    "locomotive": _("Locomotive"),
    "model": _("Model"),
    "level": _("Repair level"),
    "rank": pgettext_lazy("repair level", "Rank"),
    "date": _("Date"),
    "km": _("Km"),
    "tolerance_percent": _("Tolerance (%)"),
    "days": _("Time (days)"),
    "months": _("Time (months)"),
    "period": _("Time (with its unit)"),
    "shop_days": _("Days in the shop"),
    "condition": _("Condition"),
    "route": _("Route"),
}


def _headers(text: str) -> list[str]:
    return text.split(",")


def _distances(text: str) -> list[str]:
    """Each also with its unit after a slash, as Chinese standards write it: 里程/万km."""
    units = ("", "/km", "/公里", "/万km", "/万公里", "/10^4km", "/10⁴km")
    return [name + unit for name in _headers(text) for unit in units]


LOCOMOTIVE = _headers(
    "机车,机车号,车号,机车编号,车型车号,机车号码,loco,locomotive no,locomotive number,loco no,unit,"
    "unit number,road number,vehicle"
)
MODEL = _headers("车型,机型,机车型号,型号,locomotive model,class,type")
LEVEL = _headers("修程,检修修程,修程名称,检修级别,修别,上次修程,最近修程,repair level,inspection")
DATE = _headers(
    "日期,抄表日期,统计日期,竣工日期,完成日期,检修日期,交车日期,时间,"
    "修竣日期,上次检修日期,最近检修日期,reading date,repair date,completed,day"
)
METER_KM = _distances(
    "meter km,表显公里,累计走行公里,累计走行,累计公里,累计里程,总走行公里,总走行,总里程,里程表读数,"
    "累计走行万公里,累计万公里,走行公里,走行里程,里程,公里数,公里,走行,走行万公里,里程万公里,万公里,"
    "修时公里,修时走行公里,检修时公里,检修时走行公里,检修时里程,竣工里程,km at repair,"
    "odometer,mileage,reading,total km,kilometres,kilometers,miles"
)
RULE_KM = _distances(
    "distance,里程周期,公里周期,周期公里,定检公里,走行公里,走行里程,里程,公里数,公里,走行万公里,"
    "万公里,周期(万公里),周期(公里),周期(km),检修周期(万公里),检修周期(公里),"
    "interval km,mileage,kilometres,kilometers,miles"
)


class TableKind(NamedTuple):
    name: str
    label: Any
    role: Role
    synonyms: dict[str, list[str]]
    required: tuple[str, ...]


RULES = TableKind(
    "rules",
    _("Repair rules"),
    Role.ADMIN,
    {
        "model": MODEL,
        "level": LEVEL,
        "rank": _headers("等级,级别,级次,顺序,层级"),
        "km": RULE_KM,
        "tolerance_percent": _headers("tolerance,tolerance %,允差,容差,公差,允许偏差,允差%,浮动"),
        "days": _headers("time (days),时间周期(天),周期(天),时间(天),天数,周期天数,天"),
        "months": _headers("time (months),时间周期(月),周期(月),时间(月),月数,周期月数,月"),
        "period": _headers(
            "time,time limit,time interval,years,时间周期,时间间隔,时间,期限,检修期限,"
            "周期(年),周期(个月),周期(日),年"
        ),
        "shop_days": _headers("days in the shop,在修天数,停时天数,停时,库停"),
    },
    ("model", "level", "rank"),
)
LOCOMOTIVES = TableKind(
    "locomotives",
    _("Locomotives"),
    Role.DISPATCHER,
    {
        "locomotive": LOCOMOTIVE,
        "model": MODEL,
        "condition": _headers("车况,机车状况,机车状态,技术状态,状况,状态"),
        "route": _headers("线路,路况,线路状况,线路条件,线况,交路"),
    },
    ("locomotive", "model"),
)
REPAIRS = TableKind(
    "repairs",
    _("Past repairs"),
    Role.DISPATCHER,
    {"locomotive": LOCOMOTIVE, "level": LEVEL, "date": DATE, "km": METER_KM},
    ("locomotive", "level", "date"),
)
MILEAGE = TableKind(
    "mileage",
    _("Mileage"),
    Role.STAFF,
    {"locomotive": LOCOMOTIVE, "date": DATE, "km": METER_KM},
    ("locomotive", "date", "km"),
)
# In the order in which a new depot imports them.
KINDS = {kind.name: kind for kind in (RULES, LOCOMOTIVES, REPAIRS, MILEAGE)}
