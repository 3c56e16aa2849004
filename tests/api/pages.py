from depots.access import access_to
from depots.models import Role
from maintenance.api.models import Token
from maintenance.api.tokens import issue_token


def pages(depot, user):
    issue_token(access_to(depot.pk, user), "<i>x</i>", may_write=False)
    return [
        ("tokens:list", [], Role.STAFF, "GET"),
        ("tokens:revoke", [Token.objects.latest("pk").pk], Role.STAFF, "POST"),
    ]
