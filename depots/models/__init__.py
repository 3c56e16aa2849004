from depots.models.activity import AuditEntry, Job, Submission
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
from depots.models.mileage import MeterChange, Reading
from depots.models.people import FormerMember, Membership, Role, User
from depots.models.states import Move, ServiceState, StateChange

__all__ = [
    "AuditEntry",
    "Component",
    "Depot",
    "FormerMember",
    "Grade",
    "Job",
    "Level",
    "Locomotive",
    "LocomotiveModel",
    "Membership",
    "MeterChange",
    "Move",
    "Named",
    "Reading",
    "Role",
    "ServiceState",
    "StateChange",
    "Subgroup",
    "Submission",
    "Team",
    "User",
]
