"""Turning a budget into limits on estimated costs, by compiling a few models and seeing how far off they are."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from ..errors import CheckError
from ..fitting.admission import Refusal
from ..model.model import Model, Optimize
from ..support.arrays import Floats
from ..support.progress import Progress
from .costs import FLASH, INSTRUCTIONS, NO_LIMITS, Costs
from .lines import Line

_MOST_TRIES = 8
_MOST_TRIES_FOR_ANY = 20  # while nothing has been admitted
_LOOSER = 1.04  # an admitted model may have left room, so the next try gets more
_TIGHTER = 0.99  # so that a refused model cannot come again


@dataclass(frozen=True)
class Choice:
    """The best features that were found within some limits."""

    line: Line
    stride: int
    costs: Mapping[Optimize, Costs]  # of that stride's bank
    optimize: Optimize  # the mode whose costs met the limits
    limits: Floats


Choose = Callable[[Optimize, Floats], Choice]


def within_budget(
    choose: Choose, verdict_on: Callable[[Choice], Model | Refusal], progress: Progress
) -> Choice:
    """The best choice whose straight lines were compiled and admitted."""
    limits, admitted, refusal = NO_LIMITS, list[Choice](), Refusal("No feature varies.")
    verdicts: dict[tuple[int, frozenset[int]], Model | Refusal] = {}
    for tries in range(_MOST_TRIES_FOR_ANY):
        progress("Fitting the budget", min(tries, _MOST_TRIES - 1), _MOST_TRIES)
        choice = _best(choose, limits)
        chosen, limits = choice.line.chosen, choice.limits
        key = choice.stride, frozenset(chosen)
        is_new = key not in verdicts
        if is_new:
            verdicts[key] = verdict_on(choice)
        if isinstance(verdict := verdicts[key], Refusal):
            refusal = verdict
            if not is_new and (admitted or len(chosen) == 1):
                break
            estimates = {mode: costs.total(chosen) for mode, costs in choice.costs.items()}
            limits = _corrected(limits, estimates, refusal)
        else:
            admitted.append(choice)
            limits = limits * _LOOSER
        if admitted and (tries + 1 >= _MOST_TRIES or not np.isfinite(limits).any()):
            break
    if not admitted:
        raise CheckError(refusal.reason)
    return min(admitted, key=lambda choice: choice.line.loss)


def _best(choose: Choose, limits: Floats) -> Choice:
    """Of the modes that may make the most of these limits."""
    modes: list[Optimize] = ["speed"]
    if np.isfinite(limits[FLASH]):
        modes = ["speed", "size"] if np.isfinite(limits[INSTRUCTIONS]) else ["size"]
    while True:
        choices = [choose(mode, limits) for mode in modes]
        if found := [choice for choice in choices if choice.line.chosen]:
            return min(found, key=lambda choice: choice.line.loss)
        # If nothing seems to fit, the compiler has the last word on the cheapest feature.
        limits = limits * _LOOSER


def _corrected(limits: Floats, estimates: Mapping[Optimize, Floats], refusal: Refusal) -> Floats:
    """Estimates are taken to be off by the same factor as they were for the refused model."""
    shares = np.array([refusal.instructions, refusal.flash, refusal.ram])
    mode = refusal.optimize
    corrected, measured = limits.copy(), shares > 0
    corrected[measured] = _TIGHTER * estimates[mode][measured] / shares[measured]
    if mode == "speed" and refusal.flash > 1 and refusal.ram <= 1:
        # The smaller mode was further still from the budget, which can only be for its instructions.
        corrected[INSTRUCTIONS] = min(limits[INSTRUCTIONS], estimates["size"][INSTRUCTIONS] / refusal.flash)
    return corrected
