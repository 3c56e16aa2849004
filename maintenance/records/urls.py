from django.urls import path

from maintenance.records import views

app_name = "records"
urlpatterns = [
    path("records/", views.record_list, name="list"),
    path("records/new/", views.new_record, name="new"),
    path("records/suggest/", views.suggest, name="suggest"),
    path("records/<int:pk>/", views.record_detail, name="detail"),
    path("records/<int:pk>/correct/", views.correct, name="correct"),
    path("records/<int:pk>/void/", views.void_or_reinstate, name="void"),
]
