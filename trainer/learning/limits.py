"""Turning a budget into limits on estimated costs, by compiling a few models and seeing how far off they are."""

from collections.abc import Callable

import numpy as np

from ..errors import CheckError
from ..fitting.admission import Refusal
from ..model.model import Model
from ..support.arrays import Floats
from ..support.progress import Progress
from .costs import NO_LIMITS, Costs
from .lines import Line

_MOST_TRIES = 8
_LOOSER = 1.08  # an admitted model may have left room, so the next try gets more
_TIGHTER = 0.99  # so that a refused model cannot come again


def within_budget(
    choose: Callable[[Floats], Line],
    verdict_on: Callable[[list[int]], Model | Refusal],
    costs: Costs,
    progress: Progress,
) -> tuple[Floats, Line]:
    """Limits, and the best features found within them, whose straight lines were compiled and admitted."""
    limits, admitted, refusal = NO_LIMITS, [], Refusal("No feature varies.")
    verdicts: dict[frozenset[int], Model | Refusal] = {}
    for tries in range(_MOST_TRIES):
        progress("Fitting the budget", tries, _MOST_TRIES)
        line = choose(limits)
        # If nothing seems to fit, the compiler has the last word on the cheapest feature.
        while not line.chosen and np.isfinite(limits).any():
            limits = limits * _LOOSER
            line = choose(limits)
        key = frozenset(line.chosen)
        if key not in verdicts:
            verdicts[key] = verdict_on(line.chosen)
        if isinstance(verdict := verdicts[key], Refusal):
            refusal = verdict
            limits = _corrected(limits, costs.total(line.chosen), refusal)
            continue
        admitted.append((limits, line))
        if not np.isfinite(limits).any():
            break
        limits = limits * _LOOSER
    if not admitted:
        raise CheckError(refusal.reason)
    return min(admitted, key=lambda entry: entry[1].loss)


def _corrected(limits: Floats, estimate: Floats, refusal: Refusal) -> Floats:
    """Estimates are taken to be off by the same factor as they were for the refused model."""
    shares = np.array([refusal.instructions, refusal.flash, refusal.ram])
    measured = shares > 0
    return np.where(measured, _TIGHTER * estimate / np.where(measured, shares, 1), limits)
