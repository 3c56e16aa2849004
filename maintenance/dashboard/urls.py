from django.urls import path

from maintenance.dashboard.locomotive import locomotive_page
from maintenance.dashboard.morning_page import morning_page
from maintenance.dashboard.today import home

app_name = "dashboard"

urlpatterns = [
    path("", home, name="home"),
    path("morning/", morning_page, name="morning"),
    path("paths/briefing/", morning_page, name="briefing"),  # its address in 0.1.0
    path("locomotives/<int:pk>/", locomotive_page, name="locomotive"),
]
