"""The fields of the fleet's tables, and the headers by which their columns are recognised."""

from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from maintenance.imports import locomotives
from maintenance.imports.kinds import Field


def _headers(text: str) -> list[str]:
    return text.split(",")


def _distances(text: str) -> list[str]:
    """Each also with its unit after a slash, as Chinese standards write it: 里程/万km."""
    units = ("", "/km", "/公里", "/万km", "/万公里", "/10^4km", "/10⁴km")
    return [name + unit for name in _headers(text) for unit in units]


LOCOMOTIVE = locomotives.LOCOMOTIVE._replace(headers=[*locomotives.LOCOMOTIVE.headers, "unit"])
MODEL = locomotives.MODEL._replace(headers=[*locomotives.MODEL.headers, "型号"])
# Only where a table must have a model can these be trusted to name it.
REQUIRED_MODEL = MODEL._replace(
    headers=[*MODEL.headers, "class", "type"], required=True, is_extra=False
)
LEVEL = Field(
    _("Repair level"),
    _headers("修程,检修修程,修程名称,检修级别,修别,上次修程,最近修程,repair level,inspection"),
    required=True,
)
DATE = Field(
    _("Date"),
    _headers(
        "日期,抄表日期,统计日期,竣工日期,完成日期,检修日期,交车日期,时间,"
        "修竣日期,上次检修日期,最近检修日期,reading date,repair date,completed,day"
    ),
    required=True,
    holds="date",
)
METER_KM = Field(
    _("Meter km"),
    _distances(
        "meter km,表显公里,累计走行公里,累计走行,累计公里,累计里程,"
        "总走行公里,总走行,总里程,里程表读数,"
        "累计走行万公里,累计万公里,走行公里,走行里程,里程,公里数,"
        "公里,走行,走行万公里,里程万公里,万公里,"
        "修时公里,修时走行公里,检修时公里,检修时走行公里,检修时里程,竣工里程,km at repair,"
        "odometer,mileage,reading,total km,kilometres,kilometers,miles"
    ),
    holds="number",
)
RUN_HEADERS = _distances(
    "当日走行公里,当日走行,当日公里,当日里程,日走行公里,日走行,日里程,"
    "日车公里,本日走行公里,本日走行,今日走行公里,本月走行公里,本月走行,月走行公里,"
    "km run that day,km run,daily km,km today,distance run,"
    "daily mileage,distance"
)
RULE_FIELDS = {
    "model": REQUIRED_MODEL,
    "level": LEVEL,
    "rank": Field(
        pgettext_lazy("repair level", "Rank"),
        _headers("等级,级别,级次,顺序,层级"),
        required=True,
        holds="number",
    ),
    "km": Field(
        _("Distance (km)"),
        _distances(
            "distance,里程周期,公里周期,周期公里,定检公里,走行公里,走行里程,里程,公里数,公里,走行万公里,"
            "万公里,周期(万公里),周期(公里),周期(km),检修周期(万公里),检修周期(公里),"
            "interval km,mileage,kilometres,kilometers,miles"
        ),
        holds="number",
    ),
    "tolerance_percent": Field(
        _("Tolerance (%)"),
        _headers("tolerance,tolerance %,允差,容差,公差,允许偏差,允差%,浮动"),
        holds="number",
    ),
    "days": Field(
        _("Time (days)"),
        _headers("time (days),时间周期(天),周期(天),时间(天),天数,周期天数,天"),
        holds="number",
    ),
    "months": Field(
        _("Time (months)"),
        _headers("time (months),时间周期(月),周期(月),时间(月),月数,周期月数,月"),
        holds="number",
    ),
    "period": Field(
        _("Time (with its unit)"),
        _headers(
            "time,time limit,time interval,years,weeks,interval (weeks),"
            "时间周期,时间间隔,时间,期限,"
            "检修期限,周期(年),周期(个月),周期(周),周期(星期),周期(日),年,周,周数"
        ),
        holds="number",
    ),
    "pause_days": Field(
        _("Pause when stored (days)"),
        _headers(
            "pause when stored (days),pause,封存顺延(天),封存顺延天数,封存天数,顺延天数,暂停天数"
        ),
        holds="number",
    ),
    "shop_days": Field(
        _("Days in the shop"),
        _headers("days in the shop,在修天数,停时天数,停时,库停"),
        holds="number",
    ),
}
