from typing import Any

from django.core.management.base import CommandParser
from django.utils.crypto import get_random_string
from django.utils.translation import gettext as _

from depots.errors import Refusal
from depots.models import User
from depots.people import set_password
from depots.toolkit import commands

# None that can be mistaken for another, since the password is read off a console.
CHARACTERS = "abcdefghjkmnpqrstuvwxyz23456789"


class Command(commands.Command):
    help = "Give a user a new password and lift their lock-out."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("username", nargs="?", help="by default the installation's admin")

    def result(self, **options: Any) -> dict[str, str]:
        commands.require_tables()
        user = _user(options["username"])
        password = get_random_string(14, CHARACTERS)
        set_password(None, user, password)
        return {"username": user.username, "password": password}

    def describe(self, result: dict[str, str]) -> str:
        return _("Sign in as %(username)s with the password %(password)s, then change it.") % result


def _user(username: str | None) -> User:
    admins = User.objects.filter(is_superuser=True)
    users = list(User.objects.filter(username=username) if username else admins)
    if len(users) == 1:
        return users[0]
    if not admins:
        raise Refusal(_("There is no admin yet. Run serve, and open the link that it prints."))
    names = ", ".join(admin.username for admin in admins)
    raise Refusal(_("Name an existing user. The installation's admins are: %s") % names)
