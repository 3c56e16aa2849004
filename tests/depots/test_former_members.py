from importlib import import_module
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.core.exceptions import PermissionDenied
from django.db import connection
from django.urls import reverse

from depots import people
from depots.access import Access, access_to
from depots.catalogue import merge_names
from depots.errors import Refusal
from depots.models import AuditEntry, FormerMember, Role, Team
from maintenance.api.tokens import find_token, issue_token
from tests.factories import PASSWORD, make_member


def remove(depot, user):
    people.revoke_role(Access.of_command(depot), user.memberships.get(depot=depot))
    return FormerMember.objects.get(depot=depot, user=user)


def test_a_removed_user_comes_back_with_what_they_had(depot, admin, client_of):
    own, led, new = (Team.objects.obtain(depot, name) for name in ("Own", "Led", "New"))
    user = make_member(depot, "li", Role.DISPATCHER, team=own, foreman_of=led, is_inspector=False)
    former, client = remove(depot, user), client_of(admin)
    merge_names(Access.of_command(depot), own, new)
    url = reverse("depots:bring_back", args=[depot.pk, former.pk])
    assert url in client.get(reverse("depots:members", args=[depot.pk])).text
    client.post(url)
    back = access_to(depot.pk, user)
    assert (back.role, back.team_id, back.foreman_of_id) == (Role.DISPATCHER, new.pk, led.pk)
    assert not back.is_inspector
    assert AuditEntry.objects.first().action == "Brought back a user"
    with pytest.raises(Refusal, match="back already"):
        people.bring_back(Access.of_command(depot), former)


def test_another_depots_removed_people_are_out_of_sight(
    depot, admin, other_depot, outsider, client_of
):
    former, client = remove(other_depot, outsider), client_of(admin)
    assert "outsider" not in client.get(reverse("depots:members", args=[depot.pk])).text
    assert client.post(reverse("depots:bring_back", args=[depot.pk, former.pk])).status_code == 404
    with pytest.raises(PermissionDenied):
        people.bring_back(access_to(depot.pk, admin), former)


def test_old_tokens_stay_dead_and_those_of_another_depot_alive(depot, other_depot, staff):
    people.grant_role(Access.of_command(other_depot), staff, Role.STAFF)
    here, there = (
        issue_token(access_to(each.pk, staff), "x", may_write=True) for each in (depot, other_depot)
    )
    people.bring_back(Access.of_command(depot), remove(depot, staff))
    assert find_token(here) is None
    assert find_token(there)


def test_a_change_of_role_leaves_tokens_alone(depot, staff):
    secret = issue_token(access_to(depot.pk, staff), "x", may_write=True)
    people.grant_role(Access.of_command(depot), staff, Role.DISPATCHER)
    assert find_token(secret)


def test_adding_them_anew_points_to_the_way_back(depot, admin, staff, client_of):
    remove(depot, staff)
    data = {"username": "staff", "password1": PASSWORD, "password2": PASSWORD, "role": Role.STAFF}
    page = client_of(admin).post(reverse("depots:new_member", args=[depot.pk]), data)
    assert "Bring them back" in page.text


def test_someone_removed_by_the_first_release_can_come_back_too(depot, dispatcher, staff):
    secret = issue_token(access_to(depot.pk, dispatcher), "x", may_write=True)
    dispatcher.memberships.all().delete()
    for action, subject in [
        ("Set a role", "dispatcher: Admin"),
        ("Set a role", "dispatcher: 调度员"),
        ("Removed a user from the depot", "dispatcher"),
        ("Removed a user from the depot", "staff"),  # who has been let in again since
    ]:
        AuditEntry.objects.create(depot=depot, action=action, subject=subject)
    migration = import_module("depots.migrations.0008_users_removed_before")
    migration.list_removed_users(apps, SimpleNamespace(connection=connection))
    member = people.bring_back(Access.of_command(depot), FormerMember.objects.get())
    assert (member.user, member.role) == (dispatcher, Role.DISPATCHER)
    assert find_token(secret) is None
