from django.urls import path

from maintenance.analysis.views import paths, tree, tuning

app_name = "analysis"
urlpatterns = [
    path("paths/", paths.paths, name="paths"),
    path("paths/rules/", paths.rules, name="rules"),
    path("tree/", tree.tree, name="tree"),
    path("tuning/", tuning.tuning, name="tuning"),
    path("tuning/preview/", tuning.preview, name="preview"),
    path("tuning/plain/", tuning.plain_preview, name="plain_preview"),
    path("tuning/<int:version>/activate/", tuning.activate, name="activate"),
]
