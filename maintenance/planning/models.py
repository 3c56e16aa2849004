"""Django finds an app's models here. Each sub-package keeps its own."""

from maintenance.planning.fleet import models as fleet
from maintenance.planning.orders import models as orders
from maintenance.planning.plan import models as plan

__all__ = ["fleet", "orders", "plan"]
