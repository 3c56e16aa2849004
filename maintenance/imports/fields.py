"""A record's fields as an import sees them, and the headers that mean each."""

from typing import Any

from maintenance.records.models import VALUE_FIELDS, Record

FIELDS = VALUE_FIELDS
# Teams come before subgroups, whose names are unique only within a team.
NAME_FIELDS = ["locomotive", "component", "team", "subgroup", "content", "level"]

_HEADERS = {
    "date": "日期, 检修日期, 维修日期, 修理日期, 故障日期, 发生日期, 提票日期, 报活日期, 登记日期, "
    "检修时间, 维修时间, 故障时间, 发生时间, repair date, date of repair, work date, fault date, "
    "date time, 时间",
    "locomotive": "机车号, 机车, 机车编号, 机车号码, 车号, 车型车号, 车辆编号, loco, "
    "locomotive no, locomotive number, locomotive id, loco no, loco number, loco id, vehicle, "
    "vehicle id, vehicle number, unit number, asset, asset id",
    "component": "部件, 部件名称, 故障部件, 检修部件, 故障部位, 检修部位, 部位, 零部件, 配件名称, "
    "component name, part, part name",
    "team": "班组, 施修班组, 检修班组, 维修班组, 责任班组, 承修班组, 班组名称, team name, "
    "repair team, crew",
    "subgroup": "小组, 施修小组, 检修小组, 维修小组, 作业小组, 小组名称, 工组, sub team, group",
    "content": "检修内容, 维修内容, 修理内容, 施修内容, 作业内容, 活项, 内容, 处理情况, 故障描述, "
    "故障现象, repair content, work done, description",
    "fault": "故障状态, 是否故障, 有无故障, 是否有故障, fault state, fault status, is fault, "
    "faulty, 故障, 检查结果",
    "ticket": "票号, 活票号, 活票编号, 工单号, 工单编号, 单号, ticket no, ticket number, "
    "ticket id, work order, work order no, work order number, work order id",
    "form": "表单, 表单类型, 票据类型",
    "level": "修程, 检修等级, 检修级别, repair level",
    "hours": "工时, 检修工时, labour hours, labor hours, man hours",
}
SYNONYMS = {name: headers.split(", ") for name, headers in _HEADERS.items()}


def model_field(name: str) -> Any:
    return Record._meta.get_field(name)


def label(name: str) -> str:
    return str(model_field(name).verbose_name)


def name_model(name: str) -> Any:
    return model_field(name).related_model
