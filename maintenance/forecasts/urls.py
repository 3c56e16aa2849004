from django.urls import path

from maintenance.forecasts import views

app_name = "forecasts"

urlpatterns = [
    path("forecast/", views.forecast, name="forecast"),
    path("forecast/track-record/", views.track_record, name="track_record"),
    path("watch-list/", views.watch_list, name="watch_list"),
]
