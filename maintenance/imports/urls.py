from django.urls import path

from . import views

app_name = "imports"
urlpatterns = [
    path("imports/", views.import_list, name="list"),
    path("imports/template/<slug:name>/", views.template, name="template"),
    path("imports/uploads/<uuid:upload_id>/", views.upload_preview, name="preview"),
    path("imports/uploads/<uuid:upload_id>/bad-rows/", views.bad_rows, name="bad_rows"),
    path("imports/<int:pk>/", views.batch_detail, name="batch"),
    path("imports/<int:pk>/undo/", views.undo, name="undo"),
]
