from django.urls import path

from maintenance.reports import views

app_name = "reports"

urlpatterns = [
    path("reliability/", views.reliability, name="reliability"),
    path("reliability/lives/", views.lives, name="lives"),
    path("compare/", views.compare, name="compare"),
]
