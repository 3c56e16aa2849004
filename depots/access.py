"""Who may do what in a depot. Pages and the API both come through `access_to`."""

import datetime as dt
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import wraps
from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django_htmx.middleware import HtmxDetails

from depots.audit import audit
from depots.models import Depot, Membership, Role, User
from depots.names import clean_name

View = Callable[..., HttpResponseBase]


@dataclass(frozen=True)
class Access:
    """Who is acting, and where. Every function that writes takes one first, and checks it."""

    user: User | None  # None on the command line
    depot: Depot
    role: Role
    foreman_of_id: int | None = None
    team_id: int | None = None  # their own, which for a foreman is by default the one they lead
    is_inspector: bool = True
    # For entering a step afterwards, or for somebody else. Empty means now, and the user.
    happened_at: dt.datetime | None = None
    done_by: str = ""

    @classmethod
    def of_command(cls, depot: Depot) -> "Access":
        """Whoever can run a command has the data folder, so may do all that an admin may."""
        return cls(None, depot, Role.ADMIN)

    @property
    def person(self) -> User:
        """The user, for what must carry somebody's name."""
        if self.user is None:
            raise PermissionDenied
        return self.user

    def entering(self, happened_at: dt.datetime | None = None, done_by: str = "") -> "Access":
        return replace(self, happened_at=happened_at, done_by=clean_name(done_by))

    def moment(self) -> dt.datetime:
        return self.happened_at or timezone.now()

    def day(self) -> dt.date:
        return timezone.localdate(self.happened_at, self.depot.zone)

    def allows(self, role: Role) -> bool:
        return self.role >= role

    def require(self, role: Role) -> None:
        if not self.allows(role):
            raise PermissionDenied

    @contextmanager
    def writing(self, role: Role, *subjects: Any, only_records: bool = False) -> Iterator[None]:
        """The depot's write lock, for at least `role`, and only if `subjects` are its own."""
        self.require(role)
        if any(subject.depot_id != self.depot.pk for subject in subjects):
            raise PermissionDenied
        with self.depot.writing():
            yield
            if not only_records:
                self.depot.renew("work_revision")

    def audit(self, action: str, subject: object = "") -> None:
        audit(self.depot, self.user, action, subject)

    @property
    def is_dispatcher(self) -> bool:
        return self.allows(Role.DISPATCHER)

    @property
    def is_admin(self) -> bool:
        return self.allows(Role.ADMIN)


class DepotRequest(HttpRequest):
    """What a view under `depot_view` receives."""

    user: User
    depot: Depot
    access: Access
    htmx: HtmxDetails


def access_to(depot_id: int, user: User, role: Role = Role.STAFF) -> Access:
    """404 for an outsider, who should not learn that the depot exists; 403 for too low a role."""
    depot = get_object_or_404(Depot.objects.visible_to(user), pk=depot_id)
    if user.is_superuser:
        return Access(user, depot, Role.ADMIN)
    member = Membership.objects.get(user=user, depot=depot)
    team = member.team_id or member.foreman_of_id
    access = Access(user, depot, Role(member.role), member.foreman_of_id, team, member.is_inspector)
    access.require(role)
    return access


def depot_view(role: Role) -> Callable[[View], View]:
    """Admit members of at least `role`, and call `view(request, depot, ...)` in its time zone."""

    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: DepotRequest, depot_id: int, **kwargs: Any) -> HttpResponseBase:
            request.access = access_to(depot_id, request.user, role)
            request.depot = request.access.depot
            with timezone.override(request.depot.zone):
                return view(request, request.depot, **kwargs)

        guarded.required_role = role  # type: ignore[attr-defined]
        return guarded

    return decorate


def superuser_view(view: View) -> View:
    @wraps(view)
    def guarded(request: DepotRequest, **kwargs: Any) -> HttpResponseBase:
        if not request.user.is_superuser:
            raise PermissionDenied
        return view(request, **kwargs)

    return guarded
