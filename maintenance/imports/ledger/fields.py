"""A record's fields as an import sees them, and the headers that mean each."""

from typing import Any

from django.utils.translation import gettext_lazy as _

from maintenance.imports.kinds import Field
from maintenance.imports.locomotives import LOCOMOTIVE, MODEL
from maintenance.records.models import CLASSES_AS_LEVELS, Form, Record, WorkClass
from maintenance.tabular import Column, parse_words

# Teams come before subgroups, whose names are unique only within a team.
NAME_FIELDS = [
    "locomotive",
    "component",
    "team",
    "subgroup",
    "content",
    "level",
    "symptom",
    "cause",
]
FORM_WORDS = {str(word): form.value for form in Form for word in (form.label, form.value)}
CLASS_WORDS = {
    **{word: each.value for word, each in CLASSES_AS_LEVELS.items()},
    **dict.fromkeys(["定修", "计划修", "scheduled", "scheduled repair"], WorkClass.SCHEDULED.value),
    **dict.fromkeys(["running", "running repair"], WorkClass.RUNNING.value),
    **dict.fromkeys(["unplanned", "unplanned repair"], WorkClass.UNPLANNED.value),
    **dict.fromkeys(["failure", "failure in service"], WorkClass.FAILURE.value),
}


def model_field(name: str) -> Any:
    return Record._meta.get_field(name)


def name_model(name: str) -> Any:
    return model_field(name).related_model


def _field(name: str, headers: str, **more: Any) -> Field:
    return Field(model_field(name).verbose_name, headers.split(", "), **more)


def _has_classes(column: Column) -> bool:
    """In other logs, “class” is the locomotive's and 类别 the part's."""
    parsed = parse_words(column, CLASS_WORDS)
    return int(parsed.values.astype(bool).sum()) >= int(parsed.bad.sum())


FIELDS = {
    "date": _field(
        "date",
        "日期, 检修日期, 维修日期, 修理日期, 故障日期, 发生日期, 提票日期, 报活日期, 登记日期, "
        "检修时间, 维修时间, 故障时间, 发生时间, repair date, date of repair, work date, "
        "fault date, date time, 时间",
        required=True,
        holds="date",
    ),
    "locomotive": LOCOMOTIVE,
    "component": _field(
        "component",
        "部件, 部件名称, 故障部件, 检修部件, 故障部位, 检修部位, 部位, 零部件, 配件名称, "
        "component name, part, part name",
    ),
    "team": _field(
        "team",
        "班组, 施修班组, 检修班组, 维修班组, 责任班组, 承修班组, 班组名称, team name, "
        "repair team, crew",
    ),
    "subgroup": _field(
        "subgroup", "小组, 施修小组, 检修小组, 维修小组, 作业小组, 小组名称, 工组, sub team, group"
    ),
    "content": _field(
        "content",
        "检修内容, 维修内容, 修理内容, 施修内容, 作业内容, 处理方法, 处理措施, 施修方法, 活项, "
        "内容, 处理情况, 处理结果, repair content, work done, remedy, action taken, "
        "corrective action, description",
    ),
    "fault": _field(
        "fault",
        "故障状态, 是否故障, 有无故障, 是否有故障, fault state, fault status, is fault, faulty, "
        "故障, 检查结果",
        required=True,
        words=[_("Fault"), _("No fault")],
    ),
    "ticket": _field(
        "ticket",
        "票号, 活票号, 活票编号, 工单号, 工单编号, 单号, ticket no, ticket number, ticket id, "
        "work order, work order no, work order number, work order id",
    ),
    "form": _field("form", "表单, 表单类型, 票据类型", words=Form.labels),
    "level": _field("level", "修程, 检修等级, 检修级别, repair level"),
    "hours": _field(
        "hours",
        "工时, 检修工时, labour hours, labor hours, man hours, 工时/小时, 工时/h, 工时/分钟, "
        "工时/min, 分钟, minutes, labour minutes, labor minutes",
        holds="amount",
    ),
    "model": MODEL,
    "symptom": _field(
        "symptom",
        "故障现象, 故障描述, 故障情况, 不良状态, 破损状态, 现象, symptoms, fault description, "
        "complaint, problem",
        is_extra=True,
    ),
    "cause": _field(
        "cause",
        "原因分析, 故障原因, 原因, root cause, cause of fault, failure cause",
        is_extra=True,
    ),
    "class": _field(
        "work_class",
        "修理类别, 检修类别, 故障类别, 修别, 类别, 故障性质, class of work, work class, work type",
        words=WorkClass.labels,
        confirms=_has_classes,
        is_extra=True,
    ),
    "worker": _field(
        "worker",
        "施修人, 施修人员, 检修人, 检修人员, 维修人, 维修人员, 作业人, 作业人员, 处理人, 修理人, "
        "fitter, mechanic, technician, done by",
        is_extra=True,
    ),
    "cost": _field(
        "cost",
        "费用, 检修费用, 维修费用, 修理费用, 费用合计, 总费用, 金额, 成本, 费用/元, total cost, "
        "repair cost",
        holds="amount",
        is_extra=True,
    ),
}
