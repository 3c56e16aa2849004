from depots.models.activity import AuditEntry, Job
from depots.models.catalogue import (
    Component,
    Grade,
    Level,
    Locomotive,
    LocomotiveModel,
    Named,
    Subgroup,
    Team,
)
from depots.models.depot import Depot
from depots.models.people import Membership, Role, User

__all__ = [
    "AuditEntry",
    "Component",
    "Depot",
    "Grade",
    "Job",
    "Level",
    "Locomotive",
    "LocomotiveModel",
    "Membership",
    "Named",
    "Role",
    "Subgroup",
    "Team",
    "User",
]
