from maintenance.dashboard import locomotive

app_name = "dashboard"
urlpatterns = [*locomotive.urlpatterns]
