from django.urls import path

from maintenance.dashboard.locomotive import locomotive_page
from maintenance.dashboard.today import home

app_name = "dashboard"

urlpatterns = [
    path("", home, name="home"),
    path("locomotives/<int:pk>/", locomotive_page, name="locomotive"),
]
