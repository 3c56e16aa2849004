from django.urls import path

from maintenance.demo import views

app_name = "demo"

urlpatterns = [path("diagnosis/example/", views.oil_samples, name="oil_samples")]
