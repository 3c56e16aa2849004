from maintenance.diagnosis.importing import Cases, Training
from maintenance.imports.kinds import KINDS

KINDS.register(Training.name, Training)
KINDS.register(Cases.name, Cases)
