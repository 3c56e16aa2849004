import datetime as dt
from typing import Any, Literal

from django.utils.translation import gettext as _
from ninja import Query, Router, Schema

from depots import catalogue, people
from depots.access import Access
from depots.audit_search import search
from depots.errors import Refusal
from depots.merging import Merge
from depots.models import AuditEntry, Role, Team
from depots.names import name_key
from depots.views.names import KINDS
from maintenance.api.endpoints.common import (
    ApiRequest,
    Body,
    Name,
    Page,
    Paging,
    Text,
    answers,
    known,
)

router = Router(tags=["Admin"])


class Scope(Body):
    kind: Literal["team", "subgroup", "component", "locomotive", "locomotivemodel", "level"]
    team: Name = ""  # of a subgroup


class Pair(Scope):
    source: Name
    target: Name


class OldName(Scope):
    name: Name


class Freed(Schema):
    name: str
    stood_for: str


class MergeOut(Schema):
    moved: dict[str, int]
    notes: list[str]


class Username(Body):
    username: Name


class MemberOut(Schema):
    username: str
    name: str
    role: str
    team: str | None
    foreman_of: str | None
    is_inspector: bool


class AuditOut(Schema):
    at: dt.datetime
    user: str | None
    action: str
    subject: str
    changes: list[str]


@router.post("/merges/preview", response=answers(MergeOut))
def preview_merge(request: ApiRequest, pair: Pair) -> dict[str, Any]:
    """What the merge would do, or why it would be refused. Nothing changes."""
    return _effect(catalogue.preview_merge(request.auth, *_both(request.auth, pair)))


@router.post("/merges", response=answers(MergeOut))
def merge(request: ApiRequest, pair: Pair) -> dict[str, Any]:
    """Move all that `source` has to `target`, for good. Neither may be an old name."""
    return _effect(catalogue.merge_names(request.auth, *_both(request.auth, pair)))


@router.post("/old-names/free", response=answers(Freed))
def free_old_name(request: ApiRequest, old: OldName) -> dict[str, Any]:
    alias = _spelt(request.auth, old, old.name)
    catalogue.free_old_name(request.auth, alias)
    return {"name": alias.name, "stood_for": alias.merged_into.name}


@router.get("/removed-users", response=answers(Page[MemberOut]))
def list_removed_users(request: ApiRequest, paging: Query[Paging]) -> dict[str, Any]:
    request.auth.require(Role.ADMIN)
    removed = request.auth.depot.former_members.select_related("user", "team", "foreman_of")
    page = paging.page(removed.order_by("-removed_at"))
    return page | {"items": [_member(each) for each in page["items"]]}


@router.post("/removed-users/bring-back", response=answers(MemberOut))
def bring_back(request: ApiRequest, who: Username) -> dict[str, Any]:
    request.auth.require(Role.ADMIN)
    former = request.auth.depot.former_members.filter(user__username=who.username).first()
    if former is None:
        raise Refusal(_("“%s” is not among this depot's removed users.") % who.username)
    return _member(people.bring_back(request.auth, former))


@router.get("/audit", response=answers(Page[AuditOut]))
def list_audit(request: ApiRequest, paging: Query[Paging], q: Text = "") -> dict[str, Any]:
    """This depot's entries, the newest first. `q` searches as the page does."""
    request.auth.require(Role.ADMIN)
    depot = request.auth.depot
    entries = search(AuditEntry.objects.filter(depot=depot), q, depot.zone)
    page = paging.page(entries.select_related("user"))
    return page | {"items": [_entry(each) for each in page["items"]]}


def _spelt(access: Access, scope: Scope, text: str) -> Any:
    """The row with that very name. Following an old name could merge what nobody meant."""
    access.require(Role.ADMIN)
    model = KINDS[scope.kind]
    names = model.objects.filter(depot=access.depot, key=name_key(text))
    if scope.kind == "subgroup":
        names = names.filter(**{"team": known(Team, access.depot, scope.team)})
    if found := names.first():
        return found
    kind = model._meta.verbose_name
    raise Refusal(_("%(kind)s “%(name)s” is not known.") % {"kind": kind, "name": text})


def _both(access: Access, pair: Pair) -> list[Any]:
    return [_spelt(access, pair, text) for text in (pair.source, pair.target)]


def _effect(merge: Merge) -> dict[str, Any]:
    moved = {str(label): count for label, count in merge.moved}
    return {"moved": moved, "notes": list(map(str, merge.notes))}


def _member(member: Any) -> dict[str, Any]:
    return {
        "username": member.user.username,
        "name": member.user.name,
        "role": Role(member.role).name.lower(),
        "team": member.team and member.team.name,
        "foreman_of": member.foreman_of and member.foreman_of.name,
        "is_inspector": member.is_inspector,
    }


def _entry(entry: AuditEntry) -> dict[str, Any]:
    return {
        "at": entry.at,
        "user": entry.user.username if entry.user else None,
        "action": _(entry.action),
        "subject": entry.subject,
        "changes": entry.what_changed.splitlines(),
    }
