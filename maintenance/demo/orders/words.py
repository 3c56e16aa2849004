from typing import NamedTuple


class Words(NamedTuple):
    """What the simulated people type. It fits any component."""

    symptoms: tuple[str, ...]
    inspection: str
    repaired: str
    parts: str
    watch: str
    deferral: str
    rework: str
    duplicate: str


ENGLISH = Words(
    symptoms=(
        "Driver reports poor working on the last trip",
        "Found out of limits at servicing",
        "Failed its function test",
        "Loose fastening found on the walk-round",
        "Damage found at the crew handover",
        "Early signs of deterioration",
    ),
    inspection="Check after repeated faults",
    repaired="Worn part replaced",
    parts="Replacement part ordered from the central store",
    watch="Check at each servicing, and repair if it gets worse",
    deferral="Needs stripping down, and is safe to run until then",
    rework="The fault came back on the test run",
    duplicate="Reported twice",
)
CHINESE = Words(
    symptoms=(
        "乘务员报：上趟运行中作用不良",
        "整备检查发现超限",
        "机能试验不合格",
        "地面检查发现紧固件松动",
        "交接班检查发现破损",
        "有劣化迹象",
    ),
    inspection="重复故障后专项检查",
    repaired="更换磨耗件",
    parts="配件已向材料库请领，尚未到货",
    watch="每趟整备时检查，如有发展立即处理",
    deferral="需解体处理，不影响运用",
    rework="试验时故障再现",
    duplicate="重复提票",
)
