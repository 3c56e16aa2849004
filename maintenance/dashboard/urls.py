from django.urls import path

from maintenance.dashboard import locomotive
from maintenance.dashboard.alerts import views as alerts
from maintenance.dashboard.compare import compare
from maintenance.dashboard.home.views import home
from maintenance.dashboard.reliability import views as reliability

app_name = "dashboard"
urlpatterns = [
    path("", home, name="home"),
    path("alerts/", alerts.alert_list, name="alerts"),
    path("alerts/acknowledge/", alerts.acknowledge, name="acknowledge"),
    path("alerts/check/", alerts.check, name="check_alerts"),
    path("reliability/", reliability.reliability, name="reliability"),
    path("reliability/lives/", reliability.lives, name="lives"),
    path("compare/", compare, name="compare"),
    *locomotive.urlpatterns,
]
