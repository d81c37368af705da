"""The rule of choice: which settings are worth more folds, and which one wins."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from ..support.arrays import Floats, Ints
from .settings import Setting

_EQUAL = 0.001  # of the criterion
# Where settings are told apart finely: a share of what the best one lacks, but no less than this.
_EQUAL_SHARE, _FINEST = 0.1, 0.0001
# In standard errors of the difference between two settings.
_LEAD_OVER_CURVES = 1.0
_CLEARLY_BEHIND = 2.0
_ENOUGH_DRAWS = 20  # a few subjects may all favour one setting by chance, and then show no noise


class Standings:
    """Settings that were tested on the same rows. Rows with equal `draws` are not independent.

    Close to a perfect score, a thousandth is a large part of all errors. `finely` lets the smallest lose less there.
    """

    def __init__(
        self, credits: Mapping[Setting, Floats], draws: Ints | None, outputs: int, finely: bool = False
    ) -> None:
        self._finely = finely
        self._credits, self._outputs = credits, outputs
        self._draws = None if draws is None else np.unique(draws, return_inverse=True)[1]
        self._merits = {setting: float(own.mean()) for setting, own in credits.items()}
        self._curves = [setting for setting in credits if setting.gives_curves]

    def winner(self) -> Setting:
        """The smallest of the most accurate. Only a lead beyond the noise takes the choice away from curves."""
        among = list(self._credits)
        if self._curves and not self._leads(self._first(among), self._first(self._curves), _LEAD_OVER_CURVES):
            among = self._curves
        best = self._merits[self._first(among)]
        enough = best - (np.clip(_EQUAL_SHARE * (1 - best), _FINEST, _EQUAL) if self._finely else _EQUAL)
        accurate = [setting for setting in among if self._merits[setting] >= enough]
        return min(accurate, key=lambda setting: (setting.flash(self._outputs), -self._merits[setting]))

    def contenders(self) -> list[Setting]:
        """Those that may still win: not clearly behind, and either curves or ahead of all curves."""
        leader = self._first(list(self._credits))
        to_beat = self._merits[self._first(self._curves)] + _EQUAL if self._curves else -math.inf
        hopeful = [
            setting for setting in self._credits if setting.gives_curves or self._merits[setting] > to_beat
        ]
        if self._draws is not None and self._draws.max() + 1 < _ENOUGH_DRAWS:
            return hopeful
        return [setting for setting in hopeful if not self._leads(leader, setting, _CLEARLY_BEHIND)]

    def _first(self, among: Sequence[Setting]) -> Setting:
        return max(among, key=self._merits.__getitem__)

    def _leads(self, one: Setting, other: Setting, errors: float) -> bool:
        lead = self._merits[one] - self._merits[other]
        deviations = self._credits[one] - self._credits[other] - lead
        by_draw = deviations if self._draws is None else np.bincount(self._draws, deviations)
        standard_error = math.sqrt(by_draw @ by_draw) / len(deviations)
        return lead > max(_EQUAL, errors * standard_error)
