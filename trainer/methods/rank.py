"""The heuristic-ranked linear model: Eq. 4 and 6 of Lolaev et al. 2023."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from ..data.dataset import Sample
from ..scorers import SumOfCurves
from ..scorers.curves.term import Curve
from ..scorers.lookup import Lookup
from ..support.arrays import Floats
from ..support.threads import map_blocks, map_threads
from .method import Fit, Method, along, curves_flash, every_size
from .ranking import Ranked, best_border, best_ranked


def _term(ranked: Ranked) -> Curve | Lookup:
    feature, border = ranked.feature, ranked.border
    if ranked.encoding is not None:
        *values, unknown = (border.rank * ranked.encoding).tolist()
        return Lookup(values=values, unknown=unknown, missing=values[int(feature.fill)])
    slope = border.direction * border.rank / (float(np.ptp(feature.values)) or 1)
    if border.direction == -feature.sign:
        slope = 0
    knots = sorted(set(feature.input.bounds))
    values = [slope * (knot - border.value) for knot in knots]
    return Curve(knots=knots, values=values, missing=slope * (feature.fill - border.value))


def _score(scorer: SumOfCurves, ranked: list[Ranked], rows: slice) -> Floats:
    return scorer.score([entry.feature.values[rows] for entry in ranked])


def path(sample: Sample, sizes: Sequence[int]) -> Iterator[Fit]:
    ranked = best_ranked(sample, sizes)
    terms = map_threads(_term, ranked, len(sample.truth))
    for size in sizes:
        scorer = SumOfCurves(bias=0, terms=terms[:size])
        blocks = map_blocks(partial(_score, scorer, ranked[:size]), len(sample.truth))
        # The midpoint, so that no training row sits on the threshold.
        threshold = best_border(np.concatenate(blocks), sample.truth).midpoint
        yield Fit([entry.index for entry in ranked[:size]], scorer, threshold)


METHOD = Method(
    along(path), every_size(), lambda plan, outputs: curves_flash(plan.features, 1), two_classes_only=True
)
