from django.contrib.auth import views as auth
from django.contrib.auth.decorators import login_not_required
from django.urls import path
from django.views.i18n import set_language

from depots.views import jobs, site

site_patterns = [
    path("", site.start, name="start"),
    path("sign-in/", auth.LoginView.as_view(template_name="depots/sign_in.html"), name="sign_in"),
    path("sign-out/", auth.LogoutView.as_view(), name="sign_out"),
    path("language/", login_not_required(set_language), name="set_language"),
]

app_name = "depots"
urlpatterns = [
    path("jobs/<uuid:job_id>/", jobs.job_progress, name="job"),
]
