from django.urls import path

from maintenance.reports import views
from maintenance.reports.compare import compare

app_name = "reports"

urlpatterns = [
    path("reliability/", views.reliability, name="reliability"),
    path("reliability/lives/", views.lives, name="lives"),
    path("compare/", compare, name="compare"),
]
