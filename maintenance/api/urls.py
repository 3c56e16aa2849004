from django.urls import path

from maintenance.api import views

app_name = "tokens"
urlpatterns = [
    path("tokens/", views.tokens, name="list"),
    path("tokens/<int:pk>/revoke/", views.revoke, name="revoke"),
]
