from django.urls import reverse

from depots.installation import first_admin_path
from depots.models import AuditEntry, Depot, Membership, Role, User
from tests.factories import PASSWORD

NEW = {"new_password1": "coaling-stage-4", "new_password2": "coaling-stage-4", "action": "password"}


def signs_in(client, username, password):
    client.logout()
    return (
        client.post(reverse("sign_in"), {"username": username, "password": password}).status_code
        == 302
    )


def member_url(user, depot):
    return reverse("depots:member", args=[depot.pk, user.memberships.get(depot=depot).pk])


def test_the_first_admins_link_works_once(db, client):
    data = {"username": "chief", "password1": PASSWORD, "password2": PASSWORD}
    data |= {"depot-name": "North", "depot-time_zone": "Asia/Shanghai"}
    link = first_admin_path()
    assert client.post(reverse("first_admin", args=["admin.guess"]), data).status_code == 404
    assert client.post(link, data, follow=True).context["depot"] == Depot.objects.get(name="North")
    assert User.objects.get().is_superuser
    assert client.post(link, data | {"username": "second"}).status_code == 404


def test_the_sign_in_page_says_when_there_is_no_admin_yet(db, client):
    assert "no admin yet" in client.get(reverse("sign_in")).text
    User.objects.create_superuser("chief")
    assert "no admin yet" not in client.get(reverse("sign_in")).text


def test_a_weak_password_is_refused_in_chinese(db, client):
    data = {"username": "王主任", "password1": "123456", "password2": "123456"}
    page = client.post(first_admin_path(), data, headers={"accept-language": "zh-hans"})
    assert page.context["account"].errors["password2"][0] == "密码太短，至少要 8 位。"


def test_an_admin_adds_a_user_who_can_then_sign_in(depot, admin, client_of, client):
    data = {
        "username": "new",
        "password1": PASSWORD,
        "password2": PASSWORD,
        "role": Role.DISPATCHER,
    }
    client_of(admin).post(reverse("depots:new_member", args=[depot.pk]), data)
    assert signs_in(client, "new", PASSWORD)
    assert Membership.objects.get(user__username="new").role == Role.DISPATCHER
    assert AuditEntry.objects.get().user == admin


def test_wrong_passwords_lock_one_name_until_an_admin_resets_it(
    depot, admin, staff, client_of, client
):
    for _ in range(5):
        assert not signs_in(client, "staff", "guess")
    assert not signs_in(client, "staff", PASSWORD)
    assert signs_in(client, "admin", PASSWORD)
    client_of(admin).post(member_url(staff, depot), NEW)
    assert signs_in(client, "staff", NEW["new_password1"])


def test_an_admin_cannot_take_over_someone_who_works_in_another_depot(
    depot, admin, outsider, client_of
):
    client = client_of(admin)
    add = reverse("depots:new_member", args=[depot.pk]) + "?existing"
    assert "outsider" not in client.get(add).text
    client.post(add, {"user": outsider.pk, "role": Role.STAFF})
    assert outsider.memberships.count() == 1

    Membership.objects.create(user=outsider, depot=depot)
    client.post(member_url(outsider, depot), NEW)
    assert User.objects.get(pk=outsider.pk).check_password(PASSWORD)


def test_an_admin_keeps_their_own_role(depot, admin, client_of):
    for data in ({"role": Role.STAFF}, {"action": "remove"}):
        client_of(admin).post(member_url(admin, depot), data)
    assert admin.memberships.get().role == Role.ADMIN


def test_a_removed_user_loses_the_depot(depot, admin, staff, client_of):
    client_of(admin).post(member_url(staff, depot), {"action": "remove"})
    assert "no depot yet" in client_of(staff).get("/").text


def test_changing_ones_password_needs_the_old_one_and_signs_out_elsewhere(staff, client_of):
    here, elsewhere = client_of(staff), client_of(staff)
    here.post(reverse("account"), NEW | {"old_password": "guess"})
    assert elsewhere.get(reverse("account")).status_code == 200
    here.post(reverse("account"), NEW | {"old_password": PASSWORD})
    assert [each.get(reverse("account")).status_code for each in (here, elsewhere)] == [200, 302]


def test_the_browser_picks_the_language_and_the_user_can_switch(db, client):
    assert "登录" in client.get(reverse("sign_in"), headers={"accept-language": "zh-TW"}).text
    client.post(reverse("set_language"), {"language": "en"})
    assert "Sign in" in client.get(reverse("sign_in"), headers={"accept-language": "zh-CN"}).text
