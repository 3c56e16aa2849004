from maintenance.planning.fleet import urls as fleet
from maintenance.planning.orders import urls as orders
from maintenance.planning.plan import urls as plan

app_name = "planning"
urlpatterns = [*fleet.urlpatterns, *orders.urlpatterns, *plan.urlpatterns]
