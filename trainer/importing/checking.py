"""Checking an export against the source that it came from."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import CheckError
from ..inputs.input import NO_POSITION
from ..model.model import Model
from ..scorers import IntegerBlend
from ..support.arrays import Bools, Floats
from .probing import Prober, lone_text_refusal
from .reading import Reading
from .tolerances import PROBABILITY_ERROR
from .wrappers import Source

_MIXED_ROWS = 2_000
_PROBABILITY_ROWS = 50_000  # of those given. The scores that they follow from are checked on all.
_SWAPPED = 0.25  # of the values in rows that are mixed from those given
_ROWS_PER_DISAGREEMENT = 1_000
_SINGLE_NOISE, _DOUBLE_NOISE = 1e-4, 1e-8  # of a score, from the source's arithmetic in float32 or float64


@dataclass(frozen=True)
class Answers:
    """The source's own, on the rows given."""

    scores: Floats
    results: NDArray[Any]  # labels or values


def answers_of(source: Source, X: Any) -> Answers:
    return Answers(source.scores(X), source.predict(X))


def check_export(model: Model, prober: Prober, reading: Reading, answers: Answers) -> None:
    noise = _noise(prober, answers.scores)
    for index, column in prober.columns.items():
        if column.unnamed:
            _check_unnamed(prober, index, noise)
    _check_rows(model, prober, reading, answers, noise)
    _check_corners(model, prober, reading)
    # A step that the user has chosen may move a probability, and the certificate says how far.
    columns = [prober.columns[index] for index in reading.used]
    if not any(column.fixed_grid and not column.input.categories for column in columns):
        _check_probabilities(model, prober, reading)


def _noise(prober: Prober, scores: Floats) -> float:
    """Of the source's own arithmetic."""
    is_single = prober.is_single or prober.source.member.is_single
    least = 0 if prober.source.member.classes is None else 1  # a value may be in any unit
    return (_SINGLE_NOISE if is_single else _DOUBLE_NOISE) * (least + float(np.abs(scores).max()))


def _by_row(differences: Floats) -> Floats:
    """The largest in size. One that is no number is larger than any."""
    largest: Floats = np.nan_to_num(np.abs(differences), nan=np.inf).reshape(len(differences), -1).max(axis=1)
    return largest


def _check_unnamed(prober: Prober, index: int, noise: float) -> None:
    """The model takes the texts that it does not name for unknown ones, so the source must do the same."""
    column = prober.columns[index]
    values = {other: each.values[:_MIXED_ROWS] for other, each in prober.columns.items()}
    values[index] = np.full(len(values[index]), column.input.span + 1.0)
    as_unknown = prober.source.scores(prober.rows(values))
    *named, _, gap = column.cells
    for text in column.unnamed:
        columns = prober.columns | {index: replace(column, cells=[*named, text, gap])}
        as_text = prober.source.scores(replace(prober, columns=columns).rows(values))
        if np.abs(as_text - as_unknown).max() > noise:
            raise lone_text_refusal(column.input.name)


def _check_rows(model: Model, prober: Prober, reading: Reading, answers: Answers, noise: float) -> None:
    """The float model gives the source's scores and labels on the rows given."""
    values = [prober.columns[index].values for index in reading.used]
    errors = _by_row(reading.scorer.score(model.screen(values)[0]) - answers.scores)
    allowed = noise + reading.approximation
    wrong = errors > allowed
    if prober.source.member.classes is not None:
        results = model.results_of(values)
        turned = ~results.lacking & (model.head.spell(results) != answers.results.astype(object))
        # At a tie, the source's label follows the last bit of a double.
        blending = prober.source.member.blending()
        near_tie = noise + model.approximation + (blending.tie if blending else 0)
        turned &= model.head.least_move(results, results) > near_tie
        if turned.any():
            turned[turned] = ~_is_tied(prober, turned)
        wrong |= turned
    if wrong.any():
        raise CheckError(
            f"The export disagrees with {prober.source.name} on {wrong.sum():,} of the rows given, "
            f"first on row {wrong.argmax() + 1}. "
            "Spell every gap as NaN, and check any range or missing code in the schema."
        )


def _is_tied(prober: Prober, chosen: Bools) -> Bools:
    """Of these rows, those whose two likeliest classes the source cannot tell apart.

    One against the rest, two scores can be far apart and both have a double's probability of exactly 1, or 0.
    """
    source = prober.source
    rows = prober.rows({index: column.values[chosen] for index, column in prober.columns.items()})
    probabilities = source.member.probabilities(source.transform(rows))
    if probabilities is None or source.member.outputs == 1:
        return np.zeros(np.count_nonzero(chosen), dtype=np.bool_)
    ranked = np.sort(probabilities, axis=1)
    is_tied: Bools = ranked[:, -1] == ranked[:, -2]
    return is_tied


def _check_corners(model: Model, prober: Prober, reading: Reading) -> None:
    """The integer model is within its bound on both sides of every threshold, or at every knot and category."""
    integer, inputs = model.integer.scorer, model.inputs
    step, bound = model.score_step, model.certificate.error
    if isinstance(integer, IntegerBlend):  # whose own bound may be too loose to show anything
        integer = integer.inner
        step = 2.0**-integer.bits
        bound = reading.scorer.error(inputs, integer) * step + reading.approximation
    random = np.random.default_rng(0)
    ends = [range(NO_POSITION, i.span + 2) if i.categories else [NO_POSITION, 0, i.span] for i in inputs]
    mixed = np.array([random.choice(choices, _MIXED_ROWS) for choices in ends])
    positions = np.concatenate([integer.corners(inputs).T, mixed], axis=1)
    values = [input.decode(at) for input, at in zip(inputs, positions, strict=True)]
    wanted = prober.source.scores(prober.rows(dict(zip(reading.used, values, strict=True))))
    error = _by_row(integer.score(list(positions)) * step - wanted).max()
    if error > bound + _noise(prober, wanted):
        advice = " Its float32 arithmetic may be that coarse: fit it on float64." if prober.is_single else ""
        raise CheckError(
            f"The export is {error:.3g} away from {prober.source.name} at a threshold or a range end, "
            f"beyond its bound of {bound:.3g}.{advice}"
        )


def _check_probabilities(model: Model, prober: Prober, reading: Reading) -> None:
    """The device gives the source's own on 99.9% of the rows given, and of rows that are mixed from those."""
    source, member = prober.source, prober.source.member
    if member.link() is None:
        return
    values = {index: _with_mixed_rows(column.values, index) for index, column in prober.columns.items()}
    wanted = member.probabilities(source.transform(prober.rows(values)))
    if wanted is None:
        return
    results = model.results_of([values[index] for index in reading.used], integer=True)
    errors = _by_row(model.probabilities(results) - wanted)[~results.lacking]
    wrong = np.count_nonzero(errors > PROBABILITY_ERROR + member.link_error)
    if wrong > len(errors) // _ROWS_PER_DISAGREEMENT:
        raise CheckError(
            f"The device's probabilities would be up to {errors.max():.2g} away from those of {source.name}, and "
            f"over {PROBABILITY_ERROR} away on {wrong / len(errors):.1%} of rows like those given. {member.advice}"
        )


def _with_mixed_rows(values: Floats, seed: int) -> Floats:
    """A column's values, and then more rows, some of which have another row's value."""
    values = values[:: math.ceil(len(values) / _PROBABILITY_ROWS)]
    random, mixed = np.random.default_rng(seed), np.resize(values, _MIXED_ROWS)
    is_swapped = random.random(_MIXED_ROWS) < _SWAPPED
    return np.append(values, np.where(is_swapped, random.choice(values, _MIXED_ROWS), mixed))
