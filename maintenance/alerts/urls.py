from django.urls import path

from maintenance.alerts import views

app_name = "alerts"

urlpatterns = [
    path("alerts/", views.alert_list, name="list"),
    path("alerts/acknowledge/", views.acknowledge, name="acknowledge"),
    path("alerts/check/", views.check, name="check"),
]
