from depots.access import Access
from depots.models import Subgroup, Team
from depots.people import revoke_role
from tests.factories import make_record

PAIR = {"kind": "team", "source": "a", "target": "B"}


def test_a_merge_is_previewed_done_once_and_its_old_name_freed(depot, admin, api_of):
    api = api_of(admin)
    for team in "ABC":
        make_record(depot, team=team, subgroup="Wheels")
    preview = api.post("/merges/preview", **PAIR).json()
    assert (preview["moved"]["Records"], Team.objects.of(depot).count()) == (1, 3)
    assert api.post("/merges", **PAIR).json() == preview
    assert api.post("/merges", **PAIR | {"target": "C"}).status_code == 409
    assert Team.objects.of(depot).count() == 2
    old = {"kind": "team", "name": "A"}
    assert api.post("/old-names/free", **old).json() == {"name": "A", "stood_for": "B"}
    assert api.post("/old-names/free", **old).status_code == 409
    (entry,) = api.get("/audit", q="freed").json()["items"]
    assert (entry["user"], entry["changes"]) == ("admin", ["Team", "Stands for: B → –"])


def test_subgroups_are_merged_within_their_team(depot, admin, api_of):
    for team, subgroup in ("A1", "A2", "B1", "B2"):
        make_record(depot, team=team, subgroup=subgroup)
    api_of(admin).post("/merges", kind="subgroup", team="B", source="1", target="2")
    left = Subgroup.objects.of(depot).values_list("team__name", "name")
    assert sorted(left) == [("A", "1"), ("A", "2"), ("B", "2")]


def test_only_this_depots_admin_brings_a_user_back(depot, admin, staff, outsider, api_of):
    revoke_role(Access.of_command(depot), staff.memberships.get())
    api, stranger = api_of(admin), api_of(outsider)
    assert stranger.get("/removed-users").json()["count"] == 0
    assert stranger.get("/audit", q="staff").json()["count"] == 0
    assert stranger.post("/removed-users/bring-back", username="staff").status_code == 409
    (listed,) = api.get("/removed-users").json()["items"]
    assert api.post("/removed-users/bring-back", username="staff").json() == listed
    assert (listed["role"], staff.memberships.count()) == ("staff", 1)


def test_a_dispatcher_may_do_none_of_it(dispatcher, api_of):
    api = api_of(dispatcher)
    answers = [
        *(api.get(path) for path in ("/audit", "/removed-users")),
        *(api.post(path, **PAIR) for path in ("/merges", "/merges/preview")),
        api.post("/old-names/free", kind="team", name="A"),
        api.post("/removed-users/bring-back", username="staff"),
    ]
    assert {answer.status_code for answer in answers} == {403}
