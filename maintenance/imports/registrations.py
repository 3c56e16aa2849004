from depots.models import Locomotive

from .journal import FACTS, Instances
from .kinds import KINDS
from .ledger.kind import Ledger

KINDS.register(Ledger.name, Ledger)
FACTS.register(Locomotive._meta.label_lower, Instances(Locomotive))
