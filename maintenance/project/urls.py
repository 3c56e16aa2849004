from django.urls import include, path

from depots.urls import site_patterns
from maintenance.api.root import api_urls

APPS = [
    *("demo", "api", "dashboard", "alerts", "reports", "planning", "diagnosis"),
    *("forecasts", "analysis", "imports", "records"),
]

urlpatterns = [
    *site_patterns,
    path("", include("maintenance.project.views")),
    path("api/v1/", api_urls()),
    path("d/<int:depot_id>/", include("depots.urls")),
    *(path("d/<int:depot_id>/", include(f"maintenance.{app}.urls")) for app in APPS),
]
