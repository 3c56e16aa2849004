from depots.merging import STEPS
from maintenance.alerts.merging import follow_merge

STEPS.register("alerts", follow_merge)
