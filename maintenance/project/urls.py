from django.urls import include, path

from depots.urls import site_patterns

APPS = ["dashboard", "planning", "diagnosis", "analysis", "imports", "records"]

urlpatterns = [
    *site_patterns,
    path("", include("maintenance.project.views")),
    path("d/<int:depot_id>/", include("depots.urls")),
    *(
        path("d/<int:depot_id>/", include(f"maintenance.{app}.urls"))
        for app in APPS
        if __import__("importlib.util").util.find_spec(f"maintenance.{app}.urls")
    ),
]
