from django.contrib.auth import views as auth
from django.contrib.auth.decorators import login_not_required
from django.urls import path
from django.views.i18n import set_language

from depots.views import jobs, merging, names, people, site

site_patterns = [
    path("", site.start, name="start"),
    path("sign-in/", site.sign_in, name="sign_in"),
    path("sign-out/", auth.LogoutView.as_view(), name="sign_out"),
    path("language/", login_not_required(set_language), name="set_language"),
    path("first-admin/<token>/", site.first_admin, name="first_admin"),
    path("account/", people.account, name="account"),
    path("installation/", site.installation_page, name="installation"),
]

app_name = "depots"
urlpatterns = [
    path("jobs/<uuid:job_id>/", jobs.job_progress, name="job"),
    path("settings/", site.depot_settings, name="settings"),
    path("settings/audit/", site.audit_log, name="audit"),
    path("settings/users/", people.member_list, name="members"),
    path("settings/users/new/", people.new_member, name="new_member"),
    path("settings/users/<int:pk>/", people.edit_member, name="member"),
    path("settings/users/removed/<int:pk>/", people.bring_back, name="bring_back"),
    path("settings/names/<slug:kind>/", names.name_list, name="names"),
    path("settings/names/<slug:kind>/new/", names.edit_name, name="new_name"),
    path("settings/names/<slug:kind>/<int:pk>/", names.edit_name, name="name"),
    path("settings/names/<slug:kind>/<int:pk>/merge/", merging.merge_name, name="merge"),
    path("settings/names/<slug:kind>/<int:pk>/free/", names.free_name, name="free_name"),
]
