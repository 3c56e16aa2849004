from depots.access import access_to
from depots.models import Role
from maintenance.planning.orders import services
from tests.planning.orders.shop import Shop


def pages(depot, user):
    shop = Shop(depot)
    defect = shop.closed(description="<i>x</i>", blocking=True)
    services.defer(shop.dispatcher, shop.raised("<i>y</i>", component=shop.horn))
    repair = shop.in_shop()
    unassigned = shop.raised("<i>z</i>")
    own = services.raise_order(access_to(depot.pk, user), shop.locomotive, "<i>w</i>")
    return [
        ("planning:board", [], Role.STAFF, "GET"),
        ("planning:board_print", [], Role.STAFF, "GET"),
        ("planning:stays", [], Role.STAFF, "GET"),
        ("planning:release", [shop.locomotive.pk], Role.DISPATCHER, "POST"),
        ("planning:orders", [], Role.STAFF, "GET"),
        ("planning:order_new", [], Role.DRIVER, "GET"),
        ("planning:order_report", [own.pk], Role.DRIVER, "GET"),
        ("planning:order_paper", [], Role.DISPATCHER, "GET"),
        ("planning:order_step", [defect.steps.first().pk], Role.DISPATCHER, "GET"),
        ("planning:stay", [shop.locomotive.stays.get().pk], Role.DISPATCHER, "GET"),
        ("planning:order_schedule", [], Role.DISPATCHER, "GET"),
        *(("planning:order", [o.pk], Role.STAFF, "GET") for o in (defect, repair, unassigned)),
        ("planning:order_print", [repair.pk], Role.STAFF, "GET"),
    ]
