"""Finding the limits that a budget comes to, where the estimates are off by known factors."""

import numpy as np
import pytest

from firmfit.trainer.errors import CheckError
from firmfit.trainer.fitting.admission import Refusal
from firmfit.trainer.learning.costs import FLASH, INSTRUCTIONS, RAM, Costs
from firmfit.trainer.learning.limits import Choice, within_budget
from firmfit.trainer.learning.lines import Line
from firmfit.trainer.signals.features import Feature
from firmfit.trainer.signals.pace import Pace
from firmfit.trainer.signals.streams import Stream
from firmfit.trainer.support.progress import silent

BANK = [
    Feature(pool="size", stream=Stream(channels=[channel], highpass=shift))
    for channel in range(4)
    for shift in range(8)
]
COSTS = {mode: Costs(BANK, Pace(50, 128, 64), 6, mode) for mode in ("speed", "size")}
ANY = np.inf


def _first_that_fit(mode, limits):
    """Each feature more lowers the loss."""
    count = sum((COSTS[mode].total(range(count + 1)) <= limits).all() for count in range(len(BANK)))
    return Choice(Line(list(range(count)), np.zeros((count + 1, 6)), loss=-count), 1, COSTS, mode, limits)


def _verdict(chosen, budget, factors):
    """As a `Budget` gives it: the faster mode first, and no count of instructions above another limit."""
    measured = []
    for costs in COSTS.values():
        shares = costs.total(chosen) * factors / budget
        if shares.max() <= 1:
            return "admitted"
        if max(shares[FLASH], shares[RAM]) > 1:
            shares[INSTRUCTIONS] = 0
        measured.append(shares)
        if shares[RAM] > 1 or shares[FLASH] <= 1:
            break
    instructions, flash, ram = min(measured, key=max)
    return Refusal("It is too large.", flash, instructions, ram)


@pytest.mark.parametrize("factors", [(1, 1, 1), (0.7, 0.8, 1), (1.3, 1.15, 0.8)])
@pytest.mark.parametrize(
    "budget", [(ANY, 2000, ANY), (9000, ANY, ANY), (ANY, 3000, 200), (5000, 2500, ANY), (9000, 1600, 512)]
)
def test_it_comes_within_a_feature_of_the_most_that_fit(budget, factors):
    def verdict_on(chosen):
        return _verdict(chosen, np.array(budget), np.array(factors))

    most = max(count for count in range(1, len(BANK) + 1) if verdict_on(range(count)) == "admitted")
    chosen = within_budget(_first_that_fit, lambda choice: verdict_on(choice.line.chosen), silent).line.chosen
    assert most - 1 <= len(chosen) <= most


def test_a_budget_that_nothing_fits_is_refused_after_a_few_compilations():
    sizes = []

    def verdict_on(choice):
        sizes.append(len(choice.line.chosen))
        return _verdict(choice.line.chosen, np.array([ANY, 100, ANY]), np.ones(3))

    with pytest.raises(CheckError, match="too large"):
        within_budget(_first_that_fit, verdict_on, silent)
    assert sizes == [len(BANK), 1]
