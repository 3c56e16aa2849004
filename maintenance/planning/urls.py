from django.urls import path

from maintenance.planning.due.views import due_list
from maintenance.planning.failures import urls as failures
from maintenance.planning.fleet import urls as fleet
from maintenance.planning.orders import urls as orders
from maintenance.planning.photos import urls as photos
from maintenance.planning.plan import urls as plan
from maintenance.planning.roster import urls as roster

app_name = "planning"
urlpatterns = [
    path("due/", due_list, name="due"),
    *fleet.urlpatterns,
    *orders.urlpatterns,
    *failures.urlpatterns,
    *photos.urlpatterns,
    *plan.urlpatterns,
    *roster.urlpatterns,
]
