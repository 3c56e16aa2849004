from depots.access import access_to
from depots.models import Locomotive, Role
from maintenance.planning.failures import services
from maintenance.planning.orders.services import raise_order
from tests.planning.failures.scene import as_failure, with_action


def pages(depot, user):
    access, markup = access_to(depot.pk, user), "<i>x</i>"
    order = raise_order(access, Locomotive.objects.obtain(depot, "DF4B-1001"), markup)
    details = dict.fromkeys(("train", "place", "cause", "responsibility"), markup)
    failure = services.describe(access, as_failure(order), **details)
    (action,) = with_action(access, failure, text=markup, owner=markup).all_actions()
    return [
        ("planning:failures", [], Role.STAFF, "GET"),
        ("planning:failure", [order.pk], Role.STAFF, "GET"),
        ("planning:failure_details", [order.pk], Role.STAFF, "GET"),
        ("planning:failure_action_new", [order.pk], Role.STAFF, "GET"),
        ("planning:failure_action", [order.pk, action.pk], Role.STAFF, "GET"),
        ("planning:failure_action_withdraw", [order.pk, action.pk], Role.DISPATCHER, "GET"),
        ("planning:failure_close", [order.pk], Role.DISPATCHER, "GET"),
        ("planning:failure_reopen", [order.pk], Role.DISPATCHER, "GET"),
    ]
