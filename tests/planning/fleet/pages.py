import datetime as dt

from depots.access import Access
from depots.models import Role
from depots.state_changes import save_state
from maintenance.planning.fleet.models import Rule
from tests.planning.fleet.scene import Engine, load

MARKUP = "<i>x</i> fleet"


def pages(depot, user):
    earlier = depot.today() - dt.timedelta(30)
    load(depot, "rules", f"model,level,rank,km,months\n{MARKUP},{MARKUP},1,70000,3")
    load(depot, "locomotives", f"locomotive,model\n{MARKUP},{MARKUP}")
    engine = Engine(depot, MARKUP)
    engine.repair(MARKUP, str(earlier), 1000)
    engine.swap(str(earlier + dt.timedelta(10)), 9000)
    engine.read(str(earlier + dt.timedelta(15)), 4000)
    rule = Rule.objects.get(model=engine.locomotive.model)
    reserve = save_state(Access.of_command(depot), engine.locomotive, earlier, "reserve", MARKUP)
    return [
        ("planning:roster", [], Role.STAFF, "GET"),
        ("planning:states", [engine.pk], Role.STAFF, "GET"),
        ("planning:state_new", [engine.pk], Role.DISPATCHER, "GET"),
        ("planning:state_correct", [engine.pk, reserve.pk], Role.DISPATCHER, "GET"),
        ("planning:move", [engine.pk], Role.ADMIN, "GET"),
        ("dashboard:locomotive", [engine.pk], Role.STAFF, "GET"),
        ("planning:due", [], Role.STAFF, "GET"),
        ("planning:due_settings", [], Role.ADMIN, "GET"),
        ("planning:x_table", [], Role.ADMIN, "GET"),
        ("planning:mileage", [], Role.STAFF, "GET"),
        ("planning:mileage_paste", [], Role.STAFF, "POST"),
        ("planning:logbook", [engine.pk], Role.STAFF, "GET"),
        ("planning:reading", [engine.pk], Role.STAFF, "GET"),
        ("planning:past_repair", [engine.pk], Role.DISPATCHER, "GET"),
        ("planning:meter_change", [engine.pk], Role.STAFF, "GET"),
        ("planning:rules", [], Role.STAFF, "GET"),
        ("planning:rule", [rule.pk], Role.STAFF, "GET"),
        ("planning:rule_new", [], Role.ADMIN, "GET"),
        ("planning:rule_edit", [rule.pk], Role.ADMIN, "GET"),
        ("planning:rule_delete", [rule.pk], Role.ADMIN, "POST"),
        ("planning:rules_start", [], Role.ADMIN, "GET"),
    ]
