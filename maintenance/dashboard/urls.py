from django.urls import path

from maintenance.dashboard import locomotive
from maintenance.dashboard.alerts import views as alerts
from maintenance.dashboard.home.views import home

app_name = "dashboard"
urlpatterns = [
    path("", home, name="home"),
    path("alerts/", alerts.alert_list, name="alerts"),
    path("alerts/acknowledge/", alerts.acknowledge, name="acknowledge"),
    path("alerts/check/", alerts.check, name="check_alerts"),
    *locomotive.urlpatterns,
]
