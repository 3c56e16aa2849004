"""The priority W = F(X, Y, Z) of a repair that is falling due."""

from dataclasses import dataclass
from typing import NamedTuple

GRADES = ("good", "medium", "poor")


@dataclass(frozen=True, slots=True)
class Settings:
    # Rows are the locomotive's condition and columns its route, both in the order of GRADES.
    x_table: tuple[tuple[float, ...], ...] = (
        (0.3, 0.5, 0.7),
        (0.45, 0.65, 0.85),
        (0.6, 0.8, 1.0),
    )
    x_weight: float = 0.2
    y_weight: float = 0.5
    z_weight: float = 0.3
    recent_days: int = 180  # Z compares the faults of this many days, at the recent rate
    prior_faults: float = 3  # how many faults' worth of evidence pulls r toward 1


DEFAULTS = Settings()


class Priority(NamedTuple):
    """Y, and so W, is None for a level with no baseline."""

    x: float
    y: float | None
    z: float
    w: float | None


def basic_factor(condition: str, route: str, settings: Settings = DEFAULTS) -> float:
    """X, from two of GRADES."""
    return settings.x_table[GRADES.index(condition)][GRADES.index(route)]


def dynamic_factor(faults: float, model_mean: float, settings: Settings = DEFAULTS) -> float:
    """Z = r / (1 + r), from a locomotive's recent faults and the mean of its model's fleet."""
    own, usual = faults + settings.prior_faults, model_mean + settings.prior_faults
    return own / (own + usual) if own + usual else 0.5


def priority(x: float, y: float | None, z: float, settings: Settings = DEFAULTS) -> Priority:
    """Y is `Due.share_used`. It passes 1 with the limit, so W keeps rising while work is late."""
    if y is None:
        return Priority(x, None, z, None)
    return Priority(x, y, z, settings.x_weight * x + settings.y_weight * y + settings.z_weight * z)
