from depots.access import access_to
from depots.models import Role
from maintenance.records.services import correct_record
from tests.factories import make_records

MARKUP = "<i>x</i>"


def pages(depot, user):
    names = dict.fromkeys(("locomotive", "team", "subgroup", "component", "content"), MARKUP)
    record = make_records(depot, 4, **names)[0]
    correct_record(access_to(depot.pk, user), record, {"ticket": MARKUP}, MARKUP)
    return [
        ("records:list", [], Role.STAFF, "GET"),
        ("records:new", [], Role.STAFF, "GET"),
        ("records:suggest", [], Role.STAFF, "GET"),
        ("records:detail", [record.pk], Role.STAFF, "GET"),
        ("records:correct", [record.pk], Role.STAFF, "GET"),
        ("records:void", [record.pk], Role.STAFF, "POST"),
    ]
