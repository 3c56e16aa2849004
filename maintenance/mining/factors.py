"""Where α tips the root from one attribute to another. Adjusted gain is linear in α."""

from collections.abc import Mapping
from decimal import ROUND_CEILING, Context

from maintenance.mining.entropy import Gain
from maintenance.mining.tree import TIE_DECIMALS

_ROUND_UP = Context(prec=3, rounding=ROUND_CEILING)


def break_even_alpha(gain: Gain, beta: float, rival: float) -> float | None:
    """The α in [0, 1] at which an attribute's adjusted gain equals `rival`, if there is one."""
    if round(gain.part_entropy, TIE_DECIMALS) == 0:
        return None
    alpha = (gain.plain + beta - rival) / gain.part_entropy
    return alpha if 0 <= alpha <= 1 else None


def alphas_that_restore(
    favourite: str,
    gains: Mapping[str, Gain],
    adjusted: Mapping[str, float],
    beta: Mapping[str, float],
) -> dict[str, float] | None:
    """The smallest α, to three digits, for each attribute that beats `favourite` at the root.

    None where no α can do it. The favourite must be the one that wins ties.
    """
    needed = {}
    for attribute, gain in gains.items():
        if round(adjusted[attribute] - adjusted[favourite], TIE_DECIMALS) > 0:
            alpha = break_even_alpha(gain, beta[attribute], adjusted[favourite])
            if alpha is None:
                return None
            needed[attribute] = float(_ROUND_UP.create_decimal(alpha))
    return needed
