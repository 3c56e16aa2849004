"""Django finds an app's models here. Each sub-package keeps its own."""

from maintenance.planning.failures import models as failures
from maintenance.planning.fleet import models as fleet
from maintenance.planning.orders import models as orders
from maintenance.planning.photos import models as photos
from maintenance.planning.plan import models as plan

__all__ = ["failures", "fleet", "orders", "photos", "plan"]
