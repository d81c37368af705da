"""Scoring a frozen model's integer form on new labelled data."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.stats import rankdata

from .assembly import flag_warnings
from .errors import InputError
from .frozen import Bools, Floats, Ints
from .inputs import Flag
from .labels import Label, Name, choose_labels
from .metrics import Confusion
from .model import Model
from .tables import Table, as_table

_Z = 1.959964  # 95% of a normal distribution
_SMALLEST_GROUP = 5  # smaller subgroups are pooled, lest a report point to a patient
_MOST_GROUPS = 30
_SEEN = "These are the rows that the model was trained on, so they flatter it."


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Figures:
    """Over the rows with a result, with 95% confidence intervals."""

    rows: int
    no_result: int
    confusion: Confusion
    metrics: dict[str, Estimate]


@dataclass(frozen=True)
class CalibrationBin:
    rows: int
    predicted: float
    observed: float


@dataclass(frozen=True)
class Evaluation:
    overall: Figures
    subgroups: dict[str, Figures]
    calibration: list[CalibrationBin]
    brier: float | None
    flagged: dict[str, dict[str, int]]  # per input: rows missing, unknown and out of range
    unlabelled: int
    warnings: list[str]
    data_sha256: str
    # Per row, for plots.
    positive: Bools
    answered: Bools
    scores: Ints
    values: list[Floats]


def wilson(hits: int, trials: int) -> Estimate:
    centre, half = hits + _Z**2 / 2, _Z * math.sqrt(hits * (trials - hits) / trials + _Z**2 / 4)
    return Estimate(
        hits / trials, max(0, (centre - half) / (trials + _Z**2)), min(1, (centre + half) / (trials + _Z**2))
    )


def delong(truth: Bools, scores: Ints) -> Estimate:
    """AUC with DeLong's variance, on the logit scale so that the interval stays within 0 and 1."""
    ranks, sides = rankdata(scores), (truth, ~truth)
    shares = [(ranks[side] - rankdata(scores[side])) / np.count_nonzero(~side) for side in sides]
    area, fewest = float(shares[0].mean()), min(map(len, shares))
    if area in (0, 1) or fewest < 2:  # the variance says nothing here, but the smaller class's size does
        bounds = wilson(round(area * fewest), fewest)
        return Estimate(area, min(area, bounds.low), max(area, bounds.high))
    half = _Z * math.sqrt(sum(share.var(ddof=1) / len(share) for share in shares)) / (area * (1 - area))
    return Estimate(area, *(area / (area + (1 - area) * math.exp(min(sign * half, 700))) for sign in (1, -1)))


def _figures(truth: Bools, scores: Ints, labels: Ints) -> Figures:
    answered = labels != Label.NO_RESULT
    truth, scores = truth[answered], scores[answered]
    confusion = Confusion.of(truth, labels[answered] == Label.POSITIVE)
    metrics = {name: wilson(*fraction) for name, fraction in confusion.fractions.items() if fraction[1]}
    if "f1" in metrics:
        # F1 is 2J / (1 + J), where J is a true proportion: TP out of TP + FP + FN.
        jaccard = wilson(confusion.true_positives, len(truth) - confusion.true_negatives)
        metrics["f1"] = Estimate(*(2 * j / (1 + j) for j in (jaccard.value, jaccard.low, jaccard.high)))
    if 0 < truth.sum() < len(truth):
        metrics["auc"] = delong(truth, scores)
    return Figures(len(answered), int((~answered).sum()), confusion, metrics)


def _subgroups(table: Table, by: str) -> dict[str, Bools]:
    """A group per category, or for a measurement about a quarter of the rows each."""
    codes, names = table.categories(by)
    if table.kind(by) == "number" and len(names) > 10:
        values = table.numbers(by)
        quartiles = np.quantile(values[np.isfinite(values)], [0.25, 0.5, 0.75])
        cuts = np.unique(
            quartiles.round(1 - math.floor(math.log10(np.ptp(quartiles) or abs(quartiles[0]) or 1)))
        )
        codes = np.where(np.isnan(values), -1, np.searchsorted(cuts, values))
        names = [
            f"up to {cuts[0]:g}",
            *(f"over {a:g} to {b:g}" for a, b in pairwise(cuts)),
            f"over {cuts[-1]:g}",
        ]
    counts = np.bincount(codes + 1, minlength=len(names) + 1)[1:]
    large = np.sort(
        np.argsort(-counts, kind="stable")[: min(_MOST_GROUPS, np.count_nonzero(counts >= _SMALLEST_GROUP))]
    )
    groups = {names[code]: codes == code for code in large}
    groups |= {"(small groups)": (codes >= 0) & ~np.isin(codes, large), "(blank)": codes < 0}
    return {name: rows for name, rows in groups.items() if rows.any()}


def evaluate(
    model: Model,
    data: object,
    *,
    target: str | None = None,
    positive: Sequence[Name] = (),
    negative: Sequence[Name] = (),
    by: str | None = None,
) -> Evaluation:
    """`target`, `positive` and `negative` are for data that names or spells its labels in another way."""
    table, target = as_table(data), model.labels.target if target is None else target
    if target is None:
        raise InputError("The model does not know the name of its label column. Give it with --target.")
    labels = choose_labels(table, target, positive, negative) if positive else model.labels
    truth, digest = labels.read(table, target), table.digest
    labelled = truth != Label.NO_RESULT
    codes, names = table.categories(target)
    if not labelled.any() or (not labels.excludes_others and (codes[~labelled] >= 0).any()):
        odd = ", ".join(f'"{names[code]}"' for code in np.unique(codes[~labelled])[:6] if code >= 0)
        held = f"labels that the model does not know: {odd}" if odd else "no labels"
        raise InputError(
            f'{table.source}, column "{target}" has {held}. '
            "Say which are which with --positive and --negative."
        )
    table, truth_of = table.take(labelled), truth[labelled] == Label.POSITIVE
    values = model.read(table)
    results = model.results_of(values, integer=True)
    chance = model.probability(results)
    known = np.flatnonzero(~np.isnan(chance))
    bins = np.array_split(known[np.argsort(chance[known], kind="stable")], min(10, max(1, len(known) // 20)))
    groups = {} if by is None else _subgroups(table, by)
    return Evaluation(
        overall=_figures(truth_of, results.score, results.label),
        subgroups={
            name: _figures(truth_of[rows], results.score[rows], results.label[rows])
            for name, rows in groups.items()
        },
        calibration=[
            CalibrationBin(len(b), float(chance[b].mean()), float(truth_of[b].mean())) for b in bins if len(b)
        ],
        brier=float(np.mean((chance - truth_of)[known] ** 2)) if len(known) else None,
        flagged={
            input.name: {str(flag.name).lower(): int(np.count_nonzero(status == flag)) for flag in Flag}
            for input, status in zip(model.inputs, model.screen(values)[1], strict=True)
        },
        unlabelled=int((~labelled).sum()),
        warnings=flag_warnings(model.inputs, values) + [_SEEN] * (digest == model.origin.data_sha256),
        data_sha256=digest,
        positive=truth_of,
        answered=results.label != Label.NO_RESULT,
        scores=results.score,
        values=values,
    )
