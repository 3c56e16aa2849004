from maintenance.imports.journal import FACTS, Instances
from maintenance.imports.kinds import KINDS
from maintenance.planning import merging
from maintenance.planning.fleet.importing import entries, states
from maintenance.planning.fleet.importing.locomotives import Locomotives
from maintenance.planning.fleet.importing.mileage import Mileage
from maintenance.planning.fleet.importing.repairs import Repairs
from maintenance.planning.fleet.importing.rules import Rules
from maintenance.planning.fleet.models import Rule
from maintenance.planning.orders.owning import Orders
from maintenance.records.owners import OWNERS

# In the order in which a new depot imports them.
for kind in (Rules, Locomotives, Repairs, Mileage, states.States):
    KINDS.register(kind.name, kind)
FACTS.register(entries.TABLE, entries.LogbookFacts())
FACTS.register(states.TABLE, states.StateFacts())
FACTS.register(Rule._meta.label_lower, Instances(Rule))
OWNERS.register("orders", Orders())
merging.register()
