"""The heuristic-ranked linear model: Eq. 4 and 6 of Lolaev et al. 2023."""

from collections.abc import Iterator, Sequence

import numpy as np

from ..dataset import Sample
from ..ranking import Ranked, best_border, best_ranked
from ..scorers import SumOfCurves
from ..scorers.curve import Curve
from ..scorers.lookup import Lookup
from .method import Fit


def _term(ranked: Ranked) -> Curve | Lookup:
    feature, border = ranked.feature, ranked.border
    if ranked.encoding is not None:
        *values, unknown = (border.rank * ranked.encoding).tolist()
        return Lookup(values=values, unknown=unknown, missing=values[int(feature.fill)])
    slope = border.direction * border.rank / (float(np.ptp(feature.values)) or 1)
    knots = sorted(set(feature.input.bounds))
    values = [slope * (knot - border.value) for knot in knots]
    return Curve(knots=knots, values=values, missing=slope * (feature.fill - border.value))


def path(sample: Sample, sizes: Sequence[int]) -> Iterator[Fit]:
    ranked = best_ranked(sample, sizes)
    terms, score = [_term(entry) for entry in ranked], np.zeros(len(sample.positive))
    for size, (entry, term) in enumerate(zip(ranked, terms, strict=True), start=1):
        score += term(entry.feature.values)
        if size in sizes:
            # The midpoint, so that no training row sits on the threshold.
            threshold = best_border(score, sample.positive).midpoint
            yield Fit(
                [entry.index for entry in ranked[:size]], SumOfCurves(bias=0, terms=terms[:size]), threshold
            )
