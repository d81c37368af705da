"""A linear model, or any other sum over features, as a sum of curves over raw inputs."""

from collections.abc import Sequence

import numpy as np

from ..errors import InputError
from ..scorers import CurvesPerClass, Parabolas, SumOfCurves, WideParabolas
from ..scorers.curves.parabolas import Square
from ..scorers.curves.term import Curve
from ..scorers.lookup import Lookup
from ..support.arrays import Floats
from .probing import Prober
from .reading import Reading
from .sampling import Samples, lines_through, sample_columns
from .structures import Dense, FeatureSum
from .tolerances import Tolerance

_NO_EFFECT = 1e-13  # of the score: a double's own rounding


def read_sum(prober: Prober, structure: Dense | FeatureSum, tolerance: Tolerance) -> Reading | None:
    """Each term is 0 at its column's typical value."""
    if isinstance(structure, FeatureSum) and prober.found.mixed:
        raise InputError(
            f'The step "{prober.found.mixer}" mixes columns, so {prober.source.name} is no sum over the inputs. '
            "Leave it out, or follow it with a linear model or a network."
        )
    typical_scores = np.ravel(prober.source.scores(prober.typical_row))
    negligible = _NO_EFFECT * np.abs(typical_scores).max()
    uncut = structure.uncut if isinstance(structure, FeatureSum) else None
    biases = np.ravel(uncut(prober.typical_features[np.newaxis])) if uncut else typical_scores

    def rises(index: int, features: Floats) -> Floats:
        own = prober.features_of(index)
        typical = prober.typical_features[np.newaxis, own]
        if isinstance(structure, Dense):
            return (features - typical) @ structure.weights[:, own].T
        total = np.zeros((len(features), len(biases)))
        for place, feature in enumerate(own):
            total += structure.term(feature, features[:, place]) - structure.term(feature, typical[:, place])
        return total

    terms: dict[int, Sequence[Curve | Lookup]] = {}
    curvatures: dict[int, Floats] = {}
    errors, each_curve = np.zeros(len(biases)), tolerance.of_each(prober.curve_count)
    for samples in sample_columns(prober, rises, each_curve):
        heights, missing = rises(samples.index, samples.features), rises(samples.index, samples.at_gap)[0]
        index, column = samples.index, prober.columns[samples.index]
        if max(np.abs(heights).max(), np.abs(missing).max()) <= negligible:
            continue
        if isinstance(structure, FeatureSum) and not (column.input.categories or prober.is_curved(index)):
            # The samples are the two ends of the range, and the features are straight between them.
            middle = rises(index, samples.features.mean(axis=0, keepdims=True))[0]
            curvatures[index] = (heights.mean(axis=0) - middle) / (np.ptp(samples.values) / 2) ** 2
            heights = heights - np.outer((samples.values - column.typical) ** 2, curvatures[index])
        terms[index], own_errors = _terms(prober, samples, heights, missing, each_curve)
        errors += own_errors
    if not terms:
        return None
    used = sorted(terms)
    sums = [
        SumOfCurves(bias=bias, terms=[terms[index][output] for index in used])
        for output, bias in enumerate(biases)
    ]
    curves = sums[0] if len(sums) == 1 else CurvesPerClass(sums=sums)
    squares = [
        Square(
            input=used.index(index), output=output, centre=prober.columns[index].typical, curvature=curvature
        )
        for index, own in sorted(curvatures.items())
        for output, curvature in enumerate(own)
        if curvature
    ]
    scorer, error = Parabolas(inner=curves, squares=squares) if squares else curves, float(errors.max())
    if isinstance(structure, FeatureSum) and uncut:
        wide = WideParabolas(inner=scorer, models=structure.models)
        return Reading(used, wide, wide.error_after(error))
    return Reading(used, scorer, error)


def _terms(
    prober: Prober, samples: Samples, heights: Floats, missing: Floats, tolerance: float
) -> tuple[Sequence[Curve | Lookup], Floats]:
    """A column's term in each score, and their errors."""
    lines = lines_through(prober, samples, heights, tolerance)
    by_score = zip(lines.heights.T.tolist(), missing.tolist(), strict=True)
    if prober.columns[samples.index].input.categories:
        return [Lookup(values=own[:-1], unknown=own[-1], missing=gap) for own, gap in by_score], lines.errors
    return [Curve(knots=lines.knots.tolist(), values=own, missing=gap) for own, gap in by_score], lines.errors
