"""The optimized weighted objective distance, as Noonpan et al. 2025 publish it."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from ..data.dataset import Sample
from ..errors import InputError
from ..scorers import Owod
from ..scorers.lookup import Lookup
from ..scorers.owod.term import Distance, entropy
from ..support.arrays import Bools, Floats
from ..support.options import check_choice, check_whole
from .method import Fit, Method, along, curves_flash, every_size, round_off
from .ranking import Ranked, best_border, best_ranked

VARIANTS = [{"bins": bins, "k": k} for bins in (5, 10, 20) for k in (1, 2, 3)]
CUTOFFS = ("fitted", "five-percent")


def positives_in_best_bin(values: Floats, positive: Bools, edges: Floats) -> Floats:
    """Eq. 2: the bin where the positives' histogram most exceeds the negatives'. `edges` are the inner ones."""
    bins = np.searchsorted(edges, values, side="right")
    given, others = (
        np.bincount(bins[side], minlength=len(edges) + 1) / side.sum() for side in (positive, ~positive)
    )
    inside: Floats = values[positive & (bins == np.argmax(np.where(given > 0, given - others, -np.inf)))]
    return inside


def _target(ranked: Ranked, positive: Bools, bins: int) -> float:
    """The commonest value among the positives of the best bin, or if none repeats their median."""
    feature, values = ranked.feature, ranked.numbers
    if feature.column.rules.target is not None:
        return feature.column.rules.target
    inside = positives_in_best_bin(values, positive, np.linspace(values.min(), values.max(), bins + 1)[1:-1])
    distinct, counts = np.unique(inside, return_counts=True)
    if counts.max() > 1:
        return float(distinct[counts.argmax()])
    median = float(np.median(inside))
    return median if feature.categories else float(round_off(feature, np.array(median), float(values.std())))


def _distance(ranked: Ranked, target: float, k: float) -> Distance:
    feature, values = ranked.feature, ranked.numbers
    acceptable, deviation = feature.column.rules.acceptable, float(values.std())
    if acceptable is None:
        acceptable = float(values.mean()) + k * deviation
    if ranked.encoding is not None:
        return Distance(target=target, acceptable=acceptable, fill=ranked.encoding[int(feature.fill)])
    fill = float(round_off(feature, np.array(feature.fill), deviation))
    return Distance(target=target, acceptable=acceptable, fill=fill)


def distances_of(ranked: Sequence[Ranked], positive: Bools, bins: int, k: float) -> list[Distance]:
    """Each feature's target and acceptable level. Those of a category are on its encoding."""
    return [_distance(entry, _target(entry, positive, bins), k) for entry in ranked]


def _lookup(entries: Floats) -> Lookup:
    return Lookup(values=entries[:-2].tolist(), unknown=entries[-2], missing=entries[-1])


def path(sample: Sample, sizes: Sequence[int], bins: int, k: float, cutoff: str = "fitted") -> Iterator[Fit]:
    check_choice("--cutoff", cutoff, CUTOFFS)
    check_whole("bins", bins, 1)
    if not math.isfinite(k):
        raise InputError(f"k is a number of standard deviations, not {k}.")
    ranked = best_ranked(sample, sizes)
    distances = distances_of(ranked, sample.truth, bins, k)
    terms: list[Distance | Lookup] = list(distances)
    entropies = {}
    for index, (entry, distance) in enumerate(zip(ranked, distances, strict=True)):
        if entry.encoding is not None:
            encoded = np.append(entry.encoding, np.nan)
            terms[index], entropies[index] = _lookup(distance(encoded)), _lookup(entropy(distance.u(encoded)))
    for size in sizes:
        on_numbers = Owod(terms=distances[:size], cutoff=0)
        if cutoff == "five-percent":
            five_percent_below = [np.array([0.95 * term.target]) for term in distances[:size]]
            level = float(on_numbers.owod(five_percent_below)[0])
        else:
            level = best_border(
                on_numbers.owod([entry.numbers for entry in ranked[:size]]), sample.truth
            ).midpoint
        kept = {index: lookup for index, lookup in entropies.items() if index < size}
        scorer = Owod(terms=terms[:size], cutoff=min(level, 1), entropies=kept)
        yield Fit([entry.index for entry in ranked[:size]], scorer, 0.0)


METHOD = Method(
    along(path),
    every_size(VARIANTS),
    lambda plan, outputs: curves_flash(plan.features, 1),
    fewest_features=3,
    keeps_directions=False,
    two_classes_only=True,
)
